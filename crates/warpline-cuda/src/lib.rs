//! Safe CUDA driver and NVRTC bindings, loaded at run time.
