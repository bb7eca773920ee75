//! The warpline command: devices, diagnosis, kernel builds and benchmarks.
fn main() {}
