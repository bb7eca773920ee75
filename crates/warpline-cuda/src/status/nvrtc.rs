use crate::ErrorKind;

upper_case_statuses! {
    /// A result code of the run-time compiler (`nvrtcResult`).
    NvrtcStatus, Nvrtc, "NVRTC_ERROR_", "NVRTC_SUCCESS";

    OUT_OF_MEMORY = 1, "The compiler ran out of host memory.";
    PROGRAM_CREATION_FAILURE = 2, "The compiler could not set up the program.";
    INVALID_INPUT = 3, "An argument to the compiler is missing or malformed.";
    INVALID_PROGRAM = 4, "The program's handle is not valid.";
    INVALID_OPTION = 5, "The compiler does not know an option or an architecture. The log names it.";
    COMPILATION = 6, "The source has errors. The log lists them.";
    BUILTIN_OPERATION_FAILURE = 7, "The nvrtc-builtins library of the same version must lie beside NVRTC, and did not load.";
    NO_NAME_EXPRESSIONS_AFTER_COMPILATION = 8, "Name expressions must be added before compiling.";
    NO_LOWERED_NAMES_BEFORE_COMPILATION = 9, "Mangled names are known only after compiling.";
    NAME_EXPRESSION_NOT_VALID = 10, "The name expression was not added before compiling, or names nothing.";
    INTERNAL_ERROR = 11, "The compiler itself failed. Try another version of it.";
    TIME_FILE_WRITE_FAILED = 12, "The file of compile times could not be written.";
    NO_PCH_CREATE_ATTEMPTED = 13, "This compilation did not try to make a precompiled header.";
    PCH_CREATE_HEAP_EXHAUSTED = 14, "The heap for precompiled headers is too small. Enlarge it.";
    PCH_CREATE = 15, "The precompiled header could not be made.";
    CANCELLED = 16, "The caller's callback stopped the compilation.";
    TIME_TRACE_FILE_WRITE_FAILED = 17, "The file of the compiler's time trace could not be written.";
}

impl NvrtcStatus {
    fn kind(self) -> ErrorKind {
        match self {
            Self::OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            Self::BUILTIN_OPERATION_FAILURE => ErrorKind::NoLibrary,
            Self::COMPILATION | Self::INVALID_OPTION => ErrorKind::Build,
            _ => ErrorKind::Driver,
        }
    }
}
