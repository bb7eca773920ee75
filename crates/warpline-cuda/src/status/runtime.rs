use crate::{ErrorKind, Status};

/// The description of a code that means the same to the runtime as to the driver.
const fn as_driver(code: i32) -> &'static str {
    Status::from_code(code).description()
}

statuses! {
    /// A result code of the runtime API (`cudaError_t`), for checking your own foreign calls.
    RuntimeStatus, Runtime, "cudaError", "cudaSuccess";

    INVALID_VALUE = 1, "InvalidValue", as_driver(1);
    MEMORY_ALLOCATION = 2, "MemoryAllocation", as_driver(2);
    INITIALIZATION_ERROR = 3, "InitializationError", "The runtime could not start the driver. A child made by fork cannot use its parent's CUDA.";
    CUDART_UNLOADING = 4, "CudartUnloading", "The runtime has already shut down, because the process is exiting.";
    PROFILER_DISABLED = 5, "ProfilerDisabled", as_driver(5);
    PROFILER_NOT_INITIALIZED = 6, "ProfilerNotInitialized", as_driver(6);
    PROFILER_ALREADY_STARTED = 7, "ProfilerAlreadyStarted", as_driver(7);
    PROFILER_ALREADY_STOPPED = 8, "ProfilerAlreadyStopped", as_driver(8);
    INVALID_CONFIGURATION = 9, "InvalidConfiguration", "The grid or block is empty or too large for this device, or asks for too much shared memory.";
    INVALID_PITCH_VALUE = 12, "InvalidPitchValue", "A row pitch is smaller than the row, or larger than the device allows.";
    INVALID_SYMBOL = 13, "InvalidSymbol", "The symbol is not a device variable that the runtime knows.";
    INVALID_HOST_POINTER = 16, "InvalidHostPointer", "A host pointer was not valid. Current runtimes never return this.";
    INVALID_DEVICE_POINTER = 17, "InvalidDevicePointer", "A device pointer was not valid. Current runtimes never return this.";
    INVALID_TEXTURE = 18, "InvalidTexture", "The texture is not valid.";
    INVALID_TEXTURE_BINDING = 19, "InvalidTextureBinding", "The texture is not bound to any memory.";
    INVALID_CHANNEL_DESCRIPTOR = 20, "InvalidChannelDescriptor", "The channel description gives a format or widths that textures do not have.";
    INVALID_MEMCPY_DIRECTION = 21, "InvalidMemcpyDirection", "The direction of the copy is none of those defined.";
    ADDRESS_OF_CONSTANT = 22, "AddressOfConstant", "The address of a constant was taken. Current runtimes never return this.";
    TEXTURE_FETCH_FAILED = 23, "TextureFetchFailed", "A texture read failed under emulation. Current runtimes never return this.";
    TEXTURE_NOT_BOUND = 24, "TextureNotBound", "An unbound texture was read under emulation. Current runtimes never return this.";
    SYNCHRONIZATION_ERROR = 25, "SynchronizationError", "A barrier failed under emulation. Current runtimes never return this.";
    INVALID_FILTER_SETTING = 26, "InvalidFilterSetting", "Linear filtering needs a texture that is read as floats.";
    INVALID_NORM_SETTING = 27, "InvalidNormSetting", "Only 8-bit and 16-bit integer textures can be read as normalised floats.";
    MIXED_DEVICE_EXECUTION = 28, "MixedDeviceExecution", "Real and emulated device code were mixed. Current runtimes never return this.";
    NOT_YET_IMPLEMENTED = 31, "NotYetImplemented", "The call had no implementation. Current runtimes never return this.";
    MEMORY_VALUE_TOO_LARGE = 32, "MemoryValueTooLarge", "An emulated address did not fit in 32 bits. Current runtimes never return this.";
    STUB_LIBRARY = 34, "StubLibrary", as_driver(34);
    INSUFFICIENT_DRIVER = 35, "InsufficientDriver", "The driver is missing, or older than the runtime. Update it, or build with an older toolkit.";
    CALL_REQUIRES_NEWER_DRIVER = 36, "CallRequiresNewerDriver", as_driver(36);
    INVALID_SURFACE = 37, "InvalidSurface", "The surface is not valid.";
    DUPLICATE_VARIABLE_NAME = 43, "DuplicateVariableName", "Two device variables in different files share a name.";
    DUPLICATE_TEXTURE_NAME = 44, "DuplicateTextureName", "Two textures in different files share a name.";
    DUPLICATE_SURFACE_NAME = 45, "DuplicateSurfaceName", "Two surfaces in different files share a name.";
    DEVICES_UNAVAILABLE = 46, "DevicesUnavailable", as_driver(46);
    INCOMPATIBLE_DRIVER_CONTEXT = 49, "IncompatibleDriverContext", "The current context was made in a way that the runtime cannot use. Use the primary context.";
    MISSING_CONFIGURATION = 52, "MissingConfiguration", "A kernel was started with no grid and block sizes.";
    PRIOR_LAUNCH_FAILURE = 53, "PriorLaunchFailure", "An earlier kernel had failed. Current runtimes never return this.";
    LAUNCH_MAX_DEPTH_EXCEEDED = 65, "LaunchMaxDepthExceeded", "Kernels that launch kernels are nested too deeply.";
    LAUNCH_FILE_SCOPED_TEX = 66, "LaunchFileScopedTex", "A kernel launched from the device may not use a file-scope texture. Pass a texture object.";
    LAUNCH_FILE_SCOPED_SURF = 67, "LaunchFileScopedSurf", "A kernel launched from the device may not use a file-scope surface. Pass a surface object.";
    SYNC_DEPTH_EXCEEDED = 68, "SyncDepthExceeded", "A kernel waited for its children at a depth beyond the context's limit.";
    LAUNCH_PENDING_COUNT_EXCEEDED = 69, "LaunchPendingCountExceeded", "Too many launches from the device are pending. Raise the context's limit.";
    INVALID_DEVICE_FUNCTION = 98, "InvalidDeviceFunction", "The kernel does not exist, or was not compiled for this GPU's architecture.";
    NO_DEVICE = 100, "NoDevice", as_driver(100);
    INVALID_DEVICE = 101, "InvalidDevice", as_driver(101);
    DEVICE_NOT_LICENSED = 102, "DeviceNotLicensed", as_driver(102);
    SOFTWARE_VALIDITY_NOT_ESTABLISHED = 103, "SoftwareValidityNotEstablished", "The self-test of the runtime or driver failed.";
    STARTUP_FAILURE = 127, "StartupFailure", "The runtime failed while starting.";
    INVALID_KERNEL_IMAGE = 200, "InvalidKernelImage", as_driver(200);
    DEVICE_UNINITIALIZED = 201, "DeviceUninitialized", as_driver(201);
    MAP_BUFFER_OBJECT_FAILED = 205, "MapBufferObjectFailed", as_driver(205);
    UNMAP_BUFFER_OBJECT_FAILED = 206, "UnmapBufferObjectFailed", as_driver(206);
    ARRAY_IS_MAPPED = 207, "ArrayIsMapped", as_driver(207);
    ALREADY_MAPPED = 208, "AlreadyMapped", as_driver(208);
    NO_KERNEL_IMAGE_FOR_DEVICE = 209, "NoKernelImageForDevice", as_driver(209);
    ALREADY_ACQUIRED = 210, "AlreadyAcquired", as_driver(210);
    NOT_MAPPED = 211, "NotMapped", as_driver(211);
    NOT_MAPPED_AS_ARRAY = 212, "NotMappedAsArray", as_driver(212);
    NOT_MAPPED_AS_POINTER = 213, "NotMappedAsPointer", as_driver(213);
    ECC_UNCORRECTABLE = 214, "ECCUncorrectable", as_driver(214);
    UNSUPPORTED_LIMIT = 215, "UnsupportedLimit", as_driver(215);
    DEVICE_ALREADY_IN_USE = 216, "DeviceAlreadyInUse", as_driver(216);
    PEER_ACCESS_UNSUPPORTED = 217, "PeerAccessUnsupported", as_driver(217);
    INVALID_PTX = 218, "InvalidPtx", as_driver(218);
    INVALID_GRAPHICS_CONTEXT = 219, "InvalidGraphicsContext", as_driver(219);
    NVLINK_UNCORRECTABLE = 220, "NvlinkUncorrectable", as_driver(220);
    JIT_COMPILER_NOT_FOUND = 221, "JitCompilerNotFound", as_driver(221);
    UNSUPPORTED_PTX_VERSION = 222, "UnsupportedPtxVersion", as_driver(222);
    JIT_COMPILATION_DISABLED = 223, "JitCompilationDisabled", as_driver(223);
    UNSUPPORTED_EXEC_AFFINITY = 224, "UnsupportedExecAffinity", as_driver(224);
    UNSUPPORTED_DEV_SIDE_SYNC = 225, "UnsupportedDevSideSync", as_driver(225);
    CONTAINED = 226, "Contained", as_driver(226);
    INVALID_SOURCE = 300, "InvalidSource", as_driver(300);
    FILE_NOT_FOUND = 301, "FileNotFound", as_driver(301);
    SHARED_OBJECT_SYMBOL_NOT_FOUND = 302, "SharedObjectSymbolNotFound", as_driver(302);
    SHARED_OBJECT_INIT_FAILED = 303, "SharedObjectInitFailed", as_driver(303);
    OPERATING_SYSTEM = 304, "OperatingSystem", as_driver(304);
    INVALID_RESOURCE_HANDLE = 400, "InvalidResourceHandle", as_driver(400);
    ILLEGAL_STATE = 401, "IllegalState", as_driver(401);
    LOSSY_QUERY = 402, "LossyQuery", as_driver(402);
    SYMBOL_NOT_FOUND = 500, "SymbolNotFound", as_driver(500);
    NOT_READY = 600, "NotReady", as_driver(600);
    ILLEGAL_ADDRESS = 700, "IllegalAddress", as_driver(700);
    LAUNCH_OUT_OF_RESOURCES = 701, "LaunchOutOfResources", as_driver(701);
    LAUNCH_TIMEOUT = 702, "LaunchTimeout", as_driver(702);
    LAUNCH_INCOMPATIBLE_TEXTURING = 703, "LaunchIncompatibleTexturing", as_driver(703);
    PEER_ACCESS_ALREADY_ENABLED = 704, "PeerAccessAlreadyEnabled", as_driver(704);
    PEER_ACCESS_NOT_ENABLED = 705, "PeerAccessNotEnabled", as_driver(705);
    SET_ON_ACTIVE_PROCESS = 708, "SetOnActiveProcess", as_driver(708);
    CONTEXT_IS_DESTROYED = 709, "ContextIsDestroyed", as_driver(709);
    ASSERT = 710, "Assert", as_driver(710);
    TOO_MANY_PEERS = 711, "TooManyPeers", as_driver(711);
    HOST_MEMORY_ALREADY_REGISTERED = 712, "HostMemoryAlreadyRegistered", as_driver(712);
    HOST_MEMORY_NOT_REGISTERED = 713, "HostMemoryNotRegistered", as_driver(713);
    HARDWARE_STACK_ERROR = 714, "HardwareStackError", as_driver(714);
    ILLEGAL_INSTRUCTION = 715, "IllegalInstruction", as_driver(715);
    MISALIGNED_ADDRESS = 716, "MisalignedAddress", as_driver(716);
    INVALID_ADDRESS_SPACE = 717, "InvalidAddressSpace", as_driver(717);
    INVALID_PC = 718, "InvalidPc", as_driver(718);
    LAUNCH_FAILURE = 719, "LaunchFailure", as_driver(719);
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, "CooperativeLaunchTooLarge", as_driver(720);
    TENSOR_MEMORY_LEAK = 721, "TensorMemoryLeak", as_driver(721);
    NOT_PERMITTED = 800, "NotPermitted", as_driver(800);
    NOT_SUPPORTED = 801, "NotSupported", as_driver(801);
    SYSTEM_NOT_READY = 802, "SystemNotReady", as_driver(802);
    SYSTEM_DRIVER_MISMATCH = 803, "SystemDriverMismatch", as_driver(803);
    COMPAT_NOT_SUPPORTED_ON_DEVICE = 804, "CompatNotSupportedOnDevice", as_driver(804);
    MPS_CONNECTION_FAILED = 805, "MpsConnectionFailed", as_driver(805);
    MPS_RPC_FAILURE = 806, "MpsRpcFailure", as_driver(806);
    MPS_SERVER_NOT_READY = 807, "MpsServerNotReady", as_driver(807);
    MPS_MAX_CLIENTS_REACHED = 808, "MpsMaxClientsReached", as_driver(808);
    MPS_MAX_CONNECTIONS_REACHED = 809, "MpsMaxConnectionsReached", as_driver(809);
    MPS_CLIENT_TERMINATED = 810, "MpsClientTerminated", as_driver(810);
    CDP_NOT_SUPPORTED = 811, "CdpNotSupported", as_driver(811);
    CDP_VERSION_MISMATCH = 812, "CdpVersionMismatch", as_driver(812);
    STREAM_CAPTURE_UNSUPPORTED = 900, "StreamCaptureUnsupported", as_driver(900);
    STREAM_CAPTURE_INVALIDATED = 901, "StreamCaptureInvalidated", as_driver(901);
    STREAM_CAPTURE_MERGE = 902, "StreamCaptureMerge", as_driver(902);
    STREAM_CAPTURE_UNMATCHED = 903, "StreamCaptureUnmatched", as_driver(903);
    STREAM_CAPTURE_UNJOINED = 904, "StreamCaptureUnjoined", as_driver(904);
    STREAM_CAPTURE_ISOLATION = 905, "StreamCaptureIsolation", as_driver(905);
    STREAM_CAPTURE_IMPLICIT = 906, "StreamCaptureImplicit", as_driver(906);
    CAPTURED_EVENT = 907, "CapturedEvent", as_driver(907);
    STREAM_CAPTURE_WRONG_THREAD = 908, "StreamCaptureWrongThread", as_driver(908);
    TIMEOUT = 909, "Timeout", as_driver(909);
    GRAPH_EXEC_UPDATE_FAILURE = 910, "GraphExecUpdateFailure", as_driver(910);
    EXTERNAL_DEVICE = 911, "ExternalDevice", as_driver(911);
    INVALID_CLUSTER_SIZE = 912, "InvalidClusterSize", as_driver(912);
    FUNCTION_NOT_LOADED = 913, "FunctionNotLoaded", as_driver(913);
    INVALID_RESOURCE_TYPE = 914, "InvalidResourceType", as_driver(914);
    INVALID_RESOURCE_CONFIGURATION = 915, "InvalidResourceConfiguration", as_driver(915);
    UNKNOWN = 999, "Unknown", as_driver(999);
}

impl RuntimeStatus {
    /// Whether a context can still be used after it has reported this status.
    pub const fn context_survives(self) -> bool {
        Status::from_code(self.0).context_survives()
    }

    fn kind(self) -> ErrorKind {
        match self {
            Self::INSUFFICIENT_DRIVER => ErrorKind::Unsupported,
            Self::INVALID_CONFIGURATION | Self::INVALID_PITCH_VALUE => ErrorKind::InvalidInput,
            _ => Status::from_code(self.0).kind(),
        }
    }
}
