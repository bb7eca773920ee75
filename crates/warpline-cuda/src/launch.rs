//! Starting kernels.

use std::ffi::c_void;
use std::fmt;
use std::ptr::null_mut;

use crate::{Args, Error, ErrorKind, Function, Result, Stream, sys};

/// A size in up to three dimensions. It converts from `x`, `(x, y)` and `(x, y, z)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim3 {
    /// The dimension that varies fastest.
    pub x: u32,
    /// The second dimension.
    pub y: u32,
    /// The third dimension.
    pub z: u32,
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(u32, u32)> for Dim3 {
    fn from((x, y): (u32, u32)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(u32, u32, u32)> for Dim3 {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self { x, y, z }
    }
}

impl fmt::Display for Dim3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}x{}", self.x, self.y, self.z)
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct LaunchConfig {
    /// The number of blocks. A launch of none does nothing.
    pub grid: Dim3,
    /// The number of threads in each.
    pub block: Dim3,
    /// Bytes of `extern __shared__` memory for each block.
    pub shared_memory: u32,
    /// Whether all blocks run at once, so that they can wait for each other.
    pub cooperative: bool,
    /// Whether the kernel may start before the one ahead of it in the stream has ended.
    pub overlapping: bool,
}

impl LaunchConfig {
    /// `grid` blocks of `block` threads.
    #[inline]
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self {
            grid: grid.into(),
            block: block.into(),
            shared_memory: 0,
            cooperative: false,
            overlapping: false,
        }
    }

    /// Enough blocks of `threads` threads for each of `len` elements to have one. If no grid is
    /// that large, the launch fails.
    pub fn cover(len: usize, threads: u32) -> Self {
        let blocks = len.div_ceil(threads.max(1) as usize);
        Self::new(u32::try_from(blocks).unwrap_or(u32::MAX), threads)
    }

    /// Gives each block dynamic shared memory.
    #[inline]
    pub fn shared_memory(self, bytes: u32) -> Self {
        Self { shared_memory: bytes, ..self }
    }

    /// Runs all blocks at once. [`Function::max_resident_blocks`] says how many fit.
    pub fn cooperative(self) -> Self {
        Self { cooperative: true, ..self }
    }

    /// Lets the kernel start before the one ahead of it has ended, which hides the time of starting.
    /// It must call `cudaGridDependencySynchronize` before it uses memory that the other does. This
    /// needs capability 9.0, and is ignored in a cooperative launch and in a graph's node.
    #[inline]
    pub fn overlapping(self) -> Self {
        Self { overlapping: true, ..self }
    }
}

impl Stream {
    /// Queues a kernel, without waiting. `args` is a tuple of [`Arg`](crate::Arg)s, whose number
    /// and sizes are checked if the driver is for CUDA 12.4 or later.
    ///
    /// # Safety
    /// The arguments have the kernel's types, and the kernel stays within them, writes only to
    /// those passed as mutable, and has no data race. The host leaves any pinned or managed
    /// argument alone until the kernel has finished, and so does a drop of another context's.
    #[inline]
    pub unsafe fn launch(
        &self,
        function: &Function,
        config: LaunchConfig,
        args: impl Args,
    ) -> Result<()> {
        // SAFETY: the pointers are to the arguments' bytes, and the caller vouches for the rest.
        args.with_pointers(function, |pointers| unsafe {
            self.launch_raw(function, config, pointers)
        })
    }

    /// Queues a kernel, given a pointer to each argument's value. It neither waits nor allocates.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch), and there is one valid pointer for each parameter. The
    /// values are copied before the call returns.
    #[inline]
    pub unsafe fn launch_raw(
        &self,
        function: &Function,
        config: LaunchConfig,
        parameters: &[*mut c_void],
    ) -> Result<()> {
        // SAFETY: the driver only reads the array, and the caller vouches for the rest.
        unsafe { self.start(function, config, parameters.as_ptr().cast_mut(), null_mut()) }
    }

    /// Queues a kernel whose arguments are laid out in one block, as in a C struct.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_packed(
        &self,
        function: &Function,
        config: LaunchConfig,
        arguments: &[u8],
    ) -> Result<()> {
        if config.cooperative {
            return Err(Error::invalid("a cooperative launch cannot take packed arguments"));
        }
        let mut size = arguments.len();
        let mut extra = [
            sys::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize as *mut c_void,
            arguments.as_ptr().cast_mut().cast(),
            sys::CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT as usize as *mut c_void,
            (&raw mut size).cast(),
            null_mut(),
        ];
        // SAFETY: `extra` describes the block, and the caller vouches for the rest.
        unsafe { self.start(function, config, null_mut(), extra.as_mut_ptr()) }
    }

    #[inline]
    unsafe fn start(
        &self,
        function: &Function,
        config: LaunchConfig,
        args: *mut *mut c_void,
        extra: *mut *mut c_void,
    ) -> Result<()> {
        self.context().must_own("the kernel", function.context())?;
        let LaunchConfig { grid: g, block: b, shared_memory: shared, cooperative, overlapping } =
            config;
        let f = function.as_raw();
        // SAFETY: the handles are live, and the caller vouches for the kernel and its arguments.
        self.transfer(g.x.min(g.y).min(g.z) as usize, |api, s| unsafe {
            if cooperative {
                api.cuLaunchCooperativeKernel(f, g.x, g.y, g.z, b.x, b.y, b.z, shared, s, args)
            } else if overlapping {
                let mut attribute = sys::CUlaunchAttribute {
                    id: sys::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                    ..Default::default()
                };
                attribute.value.as_mut_ptr().cast::<i32>().write(1);
                let config = sys::CUlaunchConfig {
                    gridDimX: g.x,
                    gridDimY: g.y,
                    gridDimZ: g.z,
                    blockDimX: b.x,
                    blockDimY: b.y,
                    blockDimZ: b.z,
                    sharedMemBytes: shared,
                    hStream: s,
                    attrs: &raw mut attribute,
                    numAttrs: 1,
                };
                api.cuLaunchKernelEx(&raw const config, f, args, extra)
            } else {
                api.cuLaunchKernel(f, g.x, g.y, g.z, b.x, b.y, b.z, shared, s, args, extra)
            }
        })
        .map_err(|error| explain(error, function, config))
    }
}

/// Says which launch failed and, if its shape may be why, what the kernel allows.
#[cold]
fn explain(error: Error, function: &Function, config: LaunchConfig) -> Error {
    let LaunchConfig { grid, block, shared_memory, .. } = config;
    let mut what = format!(
        "launching {} as {grid} blocks of {block} threads with {shared_memory} bytes of dynamic \
         shared memory",
        function.name()
    );
    if error.kind() != ErrorKind::ContextLost
        && let Ok(most) = function.attributes()
    {
        let (threads, bytes) = (most.max_threads_per_block, most.max_dynamic_shared_memory);
        what += &format!(" (it allows {threads} threads and {bytes} bytes)");
    }
    error.about(what)
}
