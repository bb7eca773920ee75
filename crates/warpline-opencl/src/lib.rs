//! Safe OpenCL 1.2 to 3.0 bindings, loaded at run time.
