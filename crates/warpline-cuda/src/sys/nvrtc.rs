functions! {
    NvrtcApi, NvrtcStatus;

    nvrtcVersion(major: *mut c_int, minor: *mut c_int);
    nvrtcGetNumSupportedArchs(count: *mut c_int);
    nvrtcGetSupportedArchs(architectures: *mut c_int);
    nvrtcCreateProgram(program: *mut nvrtcProgram, source: *const c_char, name: *const c_char, count: c_int, headers: *const *const c_char, names: *const *const c_char);
    nvrtcDestroyProgram(program: *mut nvrtcProgram);
    nvrtcAddNameExpression(program: nvrtcProgram, expression: *const c_char);
    nvrtcCompileProgram(program: nvrtcProgram, count: c_int, options: *const *const c_char);
    nvrtcGetLoweredName(program: nvrtcProgram, expression: *const c_char, name: *mut *const c_char);
    nvrtcGetProgramLogSize(program: nvrtcProgram, bytes: *mut usize);
    nvrtcGetProgramLog(program: nvrtcProgram, log: *mut c_char);
    nvrtcGetPTXSize(program: nvrtcProgram, bytes: *mut usize);
    nvrtcGetPTX(program: nvrtcProgram, ptx: *mut c_char);
    nvrtcGetCUBINSize(program: nvrtcProgram, bytes: *mut usize);
    nvrtcGetCUBIN(program: nvrtcProgram, cubin: *mut c_char);
}
