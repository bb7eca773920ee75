//! Iterator chains, sorts and scans on CUDA, OpenCL or the CPU, in stable Rust.
