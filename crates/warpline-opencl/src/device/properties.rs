//! What a device says about itself.

use crate::info::{Answer, words};
use crate::{AffinityDomain, Device, QueueProperties, Result, Version, sys};

flags! {
    /// Kinds of device. One device may be of several, so test with [`DeviceKind::contains`].
    DeviceKind {
        /// The platform's own choice.
        DEFAULT = CL_DEVICE_TYPE_DEFAULT,
        /// The host's processor.
        CPU = CL_DEVICE_TYPE_CPU,
        /// A graphics processor.
        GPU = CL_DEVICE_TYPE_GPU,
        /// Another coprocessor, such as an FPGA.
        ACCELERATOR = CL_DEVICE_TYPE_ACCELERATOR,
        /// A device with built-in kernels only.
        CUSTOM = CL_DEVICE_TYPE_CUSTOM,
    }
}

flags! {
    /// What a device's floating-point arithmetic can do. Empty if it lacks the type.
    FpConfig {
        /// Subnormal numbers are kept.
        DENORM = CL_FP_DENORM,
        /// There are infinities and quiet NaNs.
        INF_NAN = CL_FP_INF_NAN,
        /// Rounding to the nearest even.
        ROUND_TO_NEAREST = CL_FP_ROUND_TO_NEAREST,
        /// Rounding towards zero.
        ROUND_TO_ZERO = CL_FP_ROUND_TO_ZERO,
        /// Rounding up and down.
        ROUND_TO_INF = CL_FP_ROUND_TO_INF,
        /// Fused multiply-add.
        FMA = CL_FP_FMA,
        /// The basic operations run in software.
        SOFT_FLOAT = CL_FP_SOFT_FLOAT,
        /// `-cl-fp32-correctly-rounded-divide-sqrt` is accepted.
        CORRECTLY_ROUNDED_DIVIDE_SQRT = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    }
}

flags! {
    /// What a device can run.
    ExecutionCapabilities {
        /// OpenCL kernels.
        KERNEL = CL_EXEC_KERNEL,
        /// Host functions.
        NATIVE_KERNEL = CL_EXEC_NATIVE_KERNEL,
    }
}

flags! {
    /// The forms of shared virtual memory that a device has.
    SvmCapabilities {
        /// Allocations that the host maps before use.
        COARSE_GRAIN_BUFFER = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER,
        /// Allocations that need no mapping.
        FINE_GRAIN_BUFFER = CL_DEVICE_SVM_FINE_GRAIN_BUFFER,
        /// All of the host's memory.
        FINE_GRAIN_SYSTEM = CL_DEVICE_SVM_FINE_GRAIN_SYSTEM,
        /// Atomics between the host and the device.
        ATOMICS = CL_DEVICE_SVM_ATOMICS,
    }
}

codes! {
    /// The cache in front of global memory.
    CacheKind {
        NONE = CL_NONE,
        READ_ONLY = CL_READ_ONLY_CACHE,
        READ_WRITE = CL_READ_WRITE_CACHE,
    }
}

codes! {
    /// Whether local memory is dedicated, or a part of global memory.
    LocalMemoryKind {
        NONE = CL_NONE,
        LOCAL = CL_LOCAL,
        GLOBAL = CL_GLOBAL,
    }
}

/// A scalar type of OpenCL C, signed or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scalar {
    /// `i8` and `u8`.
    Char,
    /// `i16` and `u16`.
    Short,
    /// `i32` and `u32`.
    Int,
    /// `i64` and `u64`.
    Long,
    /// A 16-bit float.
    Half,
    /// `f32`.
    Float,
    /// `f64`.
    Double,
}

impl Device {
    queries! { clGetDeviceInfo;
        /// The device's name.
        name: String = CL_DEVICE_NAME;
        /// Who made the device.
        vendor: String = CL_DEVICE_VENDOR;
        /// The vendor's PCI or Khronos number, such as `0x10de` for NVIDIA.
        vendor_id: u32 = CL_DEVICE_VENDOR_ID;
        /// What kind of device it is.
        kind: DeviceKind = CL_DEVICE_TYPE;
        /// The version of OpenCL that it implements.
        version: Version = CL_DEVICE_VERSION;
        /// The version with the vendor's own details.
        version_text: String = CL_DEVICE_VERSION;
        /// The newest OpenCL C that it implements in full.
        c_version: Version = CL_DEVICE_OPENCL_C_VERSION;
        /// The driver's version, in the vendor's form.
        driver_version: String = CL_DRIVER_VERSION;
        /// `FULL_PROFILE` or `EMBEDDED_PROFILE`.
        profile: String = CL_DEVICE_PROFILE;
        /// Whether it takes work.
        is_available: bool = CL_DEVICE_AVAILABLE;
        /// Whether it builds programs from source.
        has_compiler: bool = CL_DEVICE_COMPILER_AVAILABLE;
        /// Whether it links compiled units.
        has_linker: bool = CL_DEVICE_LINKER_AVAILABLE;
        /// What it can run.
        execution_capabilities: ExecutionCapabilities = CL_DEVICE_EXECUTION_CAPABILITIES;
        /// The modes that its queues can have.
        queue_properties: QueueProperties = CL_DEVICE_QUEUE_PROPERTIES;

        /// How many work-groups can make progress side by side, at the least.
        compute_units: u32 = CL_DEVICE_MAX_COMPUTE_UNITS;
        /// The highest clock rate, in MHz.
        max_clock_mhz: u32 = CL_DEVICE_MAX_CLOCK_FREQUENCY;
        /// The step of the profiling clock, in nanoseconds.
        timer_resolution: usize = CL_DEVICE_PROFILING_TIMER_RESOLUTION;
        /// The most work-items in a group.
        max_work_group_size: usize = CL_DEVICE_MAX_WORK_GROUP_SIZE;
        /// The most dimensions of a launch.
        max_work_item_dimensions: u32 = CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS;
        /// The longest side of a group, for each dimension.
        max_work_item_sizes: Vec<usize> = CL_DEVICE_MAX_WORK_ITEM_SIZES;
        /// The most parts that it can be split into.
        max_sub_devices: u32 = CL_DEVICE_PARTITION_MAX_SUB_DEVICES;
        /// The levels of memory by which it can be split.
        affinity_domains: AffinityDomain = CL_DEVICE_PARTITION_AFFINITY_DOMAIN;

        /// Global memory, in bytes.
        global_memory_size: u64 = CL_DEVICE_GLOBAL_MEM_SIZE;
        /// The largest single allocation, in bytes.
        max_allocation_size: u64 = CL_DEVICE_MAX_MEM_ALLOC_SIZE;
        /// Local memory for one group, in bytes.
        local_memory_size: u64 = CL_DEVICE_LOCAL_MEM_SIZE;
        /// Whether local memory is dedicated.
        local_memory_kind: LocalMemoryKind = CL_DEVICE_LOCAL_MEM_TYPE;
        /// The cache of global memory, in bytes.
        cache_size: u64 = CL_DEVICE_GLOBAL_MEM_CACHE_SIZE;
        /// A line of that cache, in bytes.
        cache_line_size: u32 = CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE;
        /// What that cache holds.
        cache_kind: CacheKind = CL_DEVICE_GLOBAL_MEM_CACHE_TYPE;
        /// Whether it shares its memory with the host.
        has_unified_memory: bool = CL_DEVICE_HOST_UNIFIED_MEMORY;
        /// Whether its memory corrects errors.
        has_error_correction: bool = CL_DEVICE_ERROR_CORRECTION_SUPPORT;
        /// The width of a pointer.
        address_bits: u32 = CL_DEVICE_ADDRESS_BITS;
        /// Whether the least significant byte comes first.
        is_little_endian: bool = CL_DEVICE_ENDIAN_LITTLE;
        /// The alignment of a buffer or sub-buffer, in bits.
        base_alignment_bits: u32 = CL_DEVICE_MEM_BASE_ADDR_ALIGN;
        /// An alignment that suits every built-in type, in bytes.
        min_type_alignment: u32 = CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE;

        /// The most `constant` parameters of a kernel.
        max_constant_args: u32 = CL_DEVICE_MAX_CONSTANT_ARGS;
        /// The largest `constant` buffer, in bytes.
        max_constant_buffer_size: u64 = CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE;
        /// The most bytes in all of a kernel's arguments.
        max_parameter_size: usize = CL_DEVICE_MAX_PARAMETER_SIZE;
        /// Room for a launch's `printf` output, in bytes.
        printf_buffer_size: usize = CL_DEVICE_PRINTF_BUFFER_SIZE;

        /// Whether it has images and samplers.
        has_images: bool = CL_DEVICE_IMAGE_SUPPORT;
        /// The most images that a kernel reads.
        max_read_image_args: u32 = CL_DEVICE_MAX_READ_IMAGE_ARGS;
        /// The most images that a kernel writes.
        max_write_image_args: u32 = CL_DEVICE_MAX_WRITE_IMAGE_ARGS;
        /// The most samplers in a kernel.
        max_samplers: u32 = CL_DEVICE_MAX_SAMPLERS;
        /// The most layers in an array of images.
        max_image_array_size: usize = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;

        /// What `float` arithmetic can do.
        single_fp_config: FpConfig = CL_DEVICE_SINGLE_FP_CONFIG;
        /// What `double` arithmetic can do: nothing if there is none.
        double_fp_config: FpConfig = CL_DEVICE_DOUBLE_FP_CONFIG;
    }

    fn get<T: Answer>(&self, name: u32) -> Result<T> {
        query!(clGetDeviceInfo(self.as_raw(), name))
    }

    /// A query that is newer than 1.2. An older device lacks the feature.
    fn get_since<T: Answer + Default>(&self, major: u32, minor: u32, name: u32) -> Result<T> {
        if self.version()? < Version::new(major, minor) { Ok(T::default()) } else { self.get(name) }
    }

    /// The device's extensions.
    pub fn extensions(&self) -> Result<Vec<String>> {
        self.get(sys::CL_DEVICE_EXTENSIONS).map(words)
    }

    /// The names of its fixed-function kernels.
    pub fn built_in_kernels(&self) -> Result<Vec<String>> {
        self.get(sys::CL_DEVICE_BUILT_IN_KERNELS).map(words)
    }

    /// The intermediate languages that it loads, such as `SPIR-V_1.2`.
    pub fn il_versions(&self) -> Result<Vec<String>> {
        self.get_since(2, 1, sys::CL_DEVICE_IL_VERSION).map(words)
    }

    /// Its forms of shared virtual memory, if any.
    pub fn svm_capabilities(&self) -> Result<SvmCapabilities> {
        self.get_since(2, 0, sys::CL_DEVICE_SVM_CAPABILITIES)
    }

    /// The largest packet of a pipe, in bytes: 0 if it has no pipes.
    pub fn max_pipe_packet_size(&self) -> Result<u32> {
        self.get_since(2, 0, sys::CL_DEVICE_PIPE_MAX_PACKET_SIZE)
    }

    /// The most queues on the device: 0 if kernels cannot launch kernels.
    pub fn max_device_queues(&self) -> Result<u32> {
        self.get_since(2, 0, sys::CL_DEVICE_MAX_ON_DEVICE_QUEUES)
    }

    /// The most sub-groups in a group: 0 if it has no sub-groups.
    pub fn max_sub_groups(&self) -> Result<u32> {
        self.get_since(2, 1, sys::CL_DEVICE_MAX_NUM_SUB_GROUPS)
    }

    /// What `half` arithmetic can do: nothing without `cl_khr_fp16`.
    pub fn half_fp_config(&self) -> Result<FpConfig> {
        if !self.has_extension("cl_khr_fp16")? {
            return Ok(FpConfig::NONE);
        }
        self.get(sys::CL_DEVICE_HALF_FP_CONFIG)
    }

    /// The largest width and height of a 2D image.
    pub fn max_image_2d_size(&self) -> Result<[usize; 2]> {
        Ok([
            self.get(sys::CL_DEVICE_IMAGE2D_MAX_WIDTH)?,
            self.get(sys::CL_DEVICE_IMAGE2D_MAX_HEIGHT)?,
        ])
    }

    /// The largest width, height and depth of a 3D image.
    pub fn max_image_3d_size(&self) -> Result<[usize; 3]> {
        Ok([
            self.get(sys::CL_DEVICE_IMAGE3D_MAX_WIDTH)?,
            self.get(sys::CL_DEVICE_IMAGE3D_MAX_HEIGHT)?,
            self.get(sys::CL_DEVICE_IMAGE3D_MAX_DEPTH)?,
        ])
    }

    /// How many lanes a vector of this type should have: 0 if the device lacks the type.
    pub fn preferred_vector_width(&self, scalar: Scalar) -> Result<u32> {
        self.get(match scalar {
            Scalar::Char => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,
            Scalar::Short => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,
            Scalar::Int => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,
            Scalar::Long => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,
            Scalar::Half => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,
            Scalar::Float => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,
            Scalar::Double => sys::CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,
        })
    }

    /// The widths of sub-group that a kernel can require with `intel_reqd_sub_group_size`. None without
    /// `cl_intel_subgroups` and `cl_intel_required_subgroup_size`.
    pub fn intel_sub_group_sizes(&self) -> Result<Vec<usize>> {
        if !self.has_extension("cl_intel_subgroups")?
            || !self.has_extension("cl_intel_required_subgroup_size")?
        {
            return Ok(Vec::new());
        }
        self.get(sys::CL_DEVICE_SUB_GROUP_SIZES_INTEL)
    }

    /// The major and minor compute capability, on NVIDIA's platform.
    pub fn nvidia_compute_capability(&self) -> Result<Option<(u32, u32)>> {
        if !self.has_extension("cl_nv_device_attribute_query")? {
            return Ok(None);
        }
        let major = self.get(sys::CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?;
        Ok(Some((major, self.get(sys::CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV)?)))
    }
}
