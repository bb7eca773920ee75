use crate::ErrorKind;

upper_case_statuses! {
    /// A result code of the driver API (`CUresult`).
    ///
    /// ```
    /// use warpline_cuda::Status;
    ///
    /// let error = Status::from_code(700).check("myOwnCall").unwrap_err();
    /// assert_eq!(error.status(), Some(Status::ILLEGAL_ADDRESS));
    /// assert!(!error.context_survives());
    /// ```
    Status, Driver, "CUDA_ERROR_", "CUDA_SUCCESS";

    INVALID_VALUE = 1, "An argument is out of range. For a launch, check the grid, block and shared memory sizes.";
    OUT_OF_MEMORY = 2, "There is not enough free memory. Free some, or ask for less; nvidia-smi shows who holds it.";
    NOT_INITIALIZED = 3, "The driver is not started in this process. A child made by fork cannot use its parent's CUDA.";
    DEINITIALIZED = 4, "The driver has already shut down, because the process is exiting.";
    PROFILER_DISABLED = 5, "Profiling cannot be controlled in this run, usually because an outside tool has taken it over.";
    PROFILER_NOT_INITIALIZED = 6, "The profiler was not set up. Current drivers never return this.";
    PROFILER_ALREADY_STARTED = 7, "The profiler was running already. Current drivers never return this.";
    PROFILER_ALREADY_STOPPED = 8, "The profiler was stopped already. Current drivers never return this.";
    STUB_LIBRARY = 34, "The loaded libcuda is the toolkit's stub for linking. Take the stubs folder off the library path.";
    CALL_REQUIRES_NEWER_DRIVER = 36, "The installed driver is too old for this call. Update it.";
    DEVICE_UNAVAILABLE = 46, "The GPU takes no new contexts: another process has it exclusively, or its compute mode forbids them.";
    NO_DEVICE = 100, "The driver sees no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES, and that a container was given the GPU.";
    INVALID_DEVICE = 101, "No GPU has this number, or that GPU cannot do what was asked.";
    DEVICE_NOT_LICENSED = 102, "This virtual GPU has no valid licence.";
    INVALID_IMAGE = 200, "The bytes are not a module that this driver can read. They may be damaged, or from a newer toolkit.";
    INVALID_CONTEXT = 201, "The thread has no current context, or the context's handle is not valid.";
    CONTEXT_ALREADY_CURRENT = 202, "The context was current already. Current drivers never return this.";
    MAP_FAILED = 205, "Memory or a graphics resource could not be mapped or registered.";
    UNMAP_FAILED = 206, "Memory or a graphics resource could not be unmapped or unregistered.";
    ARRAY_IS_MAPPED = 207, "The array must be unmapped before it is destroyed.";
    ALREADY_MAPPED = 208, "The resource is mapped already.";
    NO_BINARY_FOR_GPU = 209, "The module has no code for this GPU's architecture. Compile for its capability, or include PTX.";
    ALREADY_ACQUIRED = 210, "The resource is held already.";
    NOT_MAPPED = 211, "The resource must be mapped first.";
    NOT_MAPPED_AS_ARRAY = 212, "The resource is mapped, but not in the form of an array.";
    NOT_MAPPED_AS_POINTER = 213, "The resource is mapped, but not in the form of a pointer.";
    ECC_UNCORRECTABLE = 214, "The GPU's memory has an error that ECC could not repair. Check the hardware with nvidia-smi -q.";
    UNSUPPORTED_LIMIT = 215, "This device has no such limit.";
    CONTEXT_ALREADY_IN_USE = 216, "The context admits one thread at a time, and another has it.";
    PEER_ACCESS_UNSUPPORTED = 217, "These two GPUs cannot reach each other's memory directly. Copy between them instead.";
    INVALID_PTX = 218, "The driver could not compile the PTX. The log gives the line.";
    INVALID_GRAPHICS_CONTEXT = 219, "The OpenGL or DirectX context is missing or unsuitable.";
    NVLINK_UNCORRECTABLE = 220, "An NVLink transfer was damaged beyond repair. Check the hardware.";
    JIT_COMPILER_NOT_FOUND = 221, "The driver's PTX compiler, libnvidia-ptxjitcompiler, is not installed. Install it, or load a cubin.";
    UNSUPPORTED_PTX_VERSION = 222, "The PTX comes from a toolkit newer than the driver. Compile to a cubin, or update the driver.";
    JIT_COMPILATION_DISABLED = 223, "Compiling PTX is switched off. Unset CUDA_DISABLE_PTX_JIT, or load a cubin.";
    UNSUPPORTED_EXEC_AFFINITY = 224, "This device cannot confine a context in the way asked.";
    UNSUPPORTED_DEVSIDE_SYNC = 225, "The kernel calls cudaDeviceSynchronize, which device code may no longer do.";
    CONTAINED = 226, "The GPU isolated a fault, typically a bad access to a peer's memory or a hardware error.";
    INVALID_SOURCE = 300, "The device code was refused, by the compiler or the linker.";
    FILE_NOT_FOUND = 301, "The file does not exist.";
    SHARED_OBJECT_SYMBOL_NOT_FOUND = 302, "A symbol of a shared object could not be resolved.";
    SHARED_OBJECT_INIT_FAILED = 303, "A shared object failed to start.";
    OPERATING_SYSTEM = 304, "The operating system refused a request of the driver. Check a sandbox's rules and the limit on locked memory.";
    INVALID_HANDLE = 400, "A handle is destroyed, unsuited to the call, or from another context.";
    ILLEGAL_STATE = 401, "The object is not in a state that allows this call.";
    LOSSY_QUERY = 402, "This form of the query would leave out something that matters, such as the data on a graph's edges.";
    NOT_FOUND = 500, "Nothing has this name. C++ mangles a kernel's name unless it is declared extern \"C\".";
    NOT_READY = 600, "The work has not finished yet. This is an answer, not a failure.";
    ILLEGAL_ADDRESS = 700, "A kernel, perhaps an earlier one, touched memory that it does not own. compute-sanitizer finds the line.";
    LAUNCH_OUT_OF_RESOURCES = 701, "A block needs more registers than there are, or the arguments do not fit the kernel. Try fewer threads a block.";
    LAUNCH_TIMEOUT = 702, "A kernel ran so long that the display's watchdog ended it. Split the work.";
    LAUNCH_INCOMPATIBLE_TEXTURING = 703, "The kernel mixes texturing modes that do not go together.";
    PEER_ACCESS_ALREADY_ENABLED = 704, "Access to this peer was granted already.";
    PEER_ACCESS_NOT_ENABLED = 705, "Access to this peer was never granted.";
    PRIMARY_CONTEXT_ACTIVE = 708, "The primary context is running, so this setting comes too late.";
    CONTEXT_IS_DESTROYED = 709, "The context was destroyed or reset while still in use, perhaps by another library.";
    ASSERT = 710, "An assert in a kernel failed. Its file and line went to standard error.";
    TOO_MANY_PEERS = 711, "The GPU has as many peers as its hardware allows.";
    HOST_MEMORY_ALREADY_REGISTERED = 712, "Some of this host memory is pinned already.";
    HOST_MEMORY_NOT_REGISTERED = 713, "This host memory was not pinned by registration.";
    HARDWARE_STACK_ERROR = 714, "A kernel overran or damaged its stack. Recurse less, or raise the stack limit.";
    ILLEGAL_INSTRUCTION = 715, "A kernel reached an instruction that the GPU cannot run.";
    MISALIGNED_ADDRESS = 716, "A kernel used an address that is not a multiple of the access's size. Check pointer casts and vector loads.";
    INVALID_ADDRESS_SPACE = 717, "A kernel used an instruction on a kind of memory that it does not serve, such as an atomic on local memory.";
    INVALID_PC = 718, "A kernel jumped outside its code, usually through a bad function pointer.";
    LAUNCH_FAILED = 719, "A kernel, perhaps an earlier one, crashed or trapped. compute-sanitizer finds the line.";
    COOPERATIVE_LAUNCH_TOO_LARGE = 720, "A cooperative grid must fit on the GPU all at once, and this one does not. Launch fewer blocks.";
    TENSOR_MEMORY_LEAK = 721, "A kernel ended while it still held tensor memory.";
    NOT_PERMITTED = 800, "The call is not allowed here, for example inside a callback.";
    NOT_SUPPORTED = 801, "This device, driver or operating system lacks the feature.";
    SYSTEM_NOT_READY = 802, "The machine is not ready for CUDA. With NVSwitch, check that the fabric manager runs.";
    SYSTEM_DRIVER_MISMATCH = 803, "The driver's library and its kernel module differ in version. After an update, reboot.";
    COMPAT_NOT_SUPPORTED_ON_DEVICE = 804, "A forward-compatibility library is loaded, and does not serve this GPU. Remove cuda-compat, or update the driver.";
    MPS_CONNECTION_FAILED = 805, "The Multi-Process Service could not be reached.";
    MPS_RPC_FAILURE = 806, "An exchange with the Multi-Process Service broke off.";
    MPS_SERVER_NOT_READY = 807, "The Multi-Process Service is starting or recovering. Try again later.";
    MPS_MAX_CLIENTS_REACHED = 808, "The Multi-Process Service has no room for another client.";
    MPS_MAX_CONNECTIONS_REACHED = 809, "The Multi-Process Service has no room for another connection to the GPU.";
    MPS_CLIENT_TERMINATED = 810, "The Multi-Process Service has cut this process off.";
    CDP_NOT_SUPPORTED = 811, "The module launches kernels from kernels, which this set-up does not allow.";
    CDP_VERSION_MISMATCH = 812, "The code mixes the two generations of dynamic parallelism.";
    STREAM_CAPTURE_UNSUPPORTED = 900, "The call cannot be made while a stream is being captured. Move waits and allocations outside.";
    STREAM_CAPTURE_INVALIDATED = 901, "An earlier error spoiled this capture. End it and start again.";
    STREAM_CAPTURE_MERGE = 902, "The call would join two separate captures.";
    STREAM_CAPTURE_UNMATCHED = 903, "A capture must end on the stream on which it began.";
    STREAM_CAPTURE_UNJOINED = 904, "The capture spread to another stream, which the first never waited for.";
    STREAM_CAPTURE_ISOLATION = 905, "Captured work cannot wait for work outside its capture.";
    STREAM_CAPTURE_IMPLICIT = 906, "The legacy default stream would have to wait for a capture. Use non-blocking streams.";
    CAPTURED_EVENT = 907, "The event was recorded in a capture, so there is nothing to query or wait for.";
    STREAM_CAPTURE_WRONG_THREAD = 908, "A capture that is not relaxed must end on the thread that began it.";
    TIMEOUT = 909, "The wait ran out of time.";
    GRAPH_EXEC_UPDATE_FAILURE = 910, "The change is too great for an instantiated graph. Instantiate it again.";
    EXTERNAL_DEVICE = 911, "A device outside CUDA, whose signal the GPU was waiting for, failed.";
    INVALID_CLUSTER_SIZE = 912, "The cluster's shape does not suit the grid, the kernel or the device.";
    FUNCTION_NOT_LOADED = 913, "The kernel must be loaded before this call.";
    INVALID_RESOURCE_TYPE = 914, "A device resource is of the wrong type for this call.";
    INVALID_RESOURCE_CONFIGURATION = 915, "The device resources are too few for this call, or do not go together.";
    KEY_ROTATION = 916, "Confidential computing failed to change its encryption keys.";
    UNKNOWN = 999, "The driver gave no cause. Look in the system's log; after a suspend, reloading nvidia_uvm often helps.";
}

impl Status {
    /// Whether a context can still be used after it has reported this status.
    pub const fn context_survives(self) -> bool {
        !matches!(self.0, 214 | 220 | 226 | 700 | 702 | 709 | 710 | 714..=719 | 721 | 810 | 911)
    }

    pub(super) fn kind(self) -> ErrorKind {
        match self {
            _ if !self.context_survives() => ErrorKind::ContextLost,
            Self::INVALID_VALUE => ErrorKind::InvalidInput,
            Self::OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            Self::STUB_LIBRARY => ErrorKind::NoLibrary,
            Self::NO_DEVICE | Self::INVALID_DEVICE | Self::DEVICE_UNAVAILABLE => {
                ErrorKind::NoDevice
            }
            Self::NOT_FOUND | Self::FILE_NOT_FOUND => ErrorKind::NotFound,
            Self::NOT_SUPPORTED
            | Self::CALL_REQUIRES_NEWER_DRIVER
            | Self::UNSUPPORTED_LIMIT
            | Self::PEER_ACCESS_UNSUPPORTED => ErrorKind::Unsupported,
            _ => ErrorKind::Driver,
        }
    }
}
