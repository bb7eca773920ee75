//! Kernels, their arguments and their limits.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

use crate::handle::{self, Handle};
use crate::memory::Usage;
use crate::{Buffer, Context, Device, Error, Pod, Result, sys};

/// An entry point of a [`Program`](crate::Program), with its current arguments.
///
/// OpenCL lets only one thread at a time set arguments, so that takes `&mut self`:
///
/// ```compile_fail,E0596
/// # use warpline_opencl::Kernel;
/// fn from_any_thread(kernel: &Kernel) {
///     let _ = unsafe { kernel.set_arg(0, &1u32) };
/// }
/// ```
#[derive(Debug)]
pub struct Kernel {
    handle: Handle<handle::Kernel>,
    context: Context,
    name: String,
    arg_count: u32,
}

/// A kernel's limits and needs on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkGroupInfo {
    /// The most work-items in a group.
    pub max_size: usize,
    /// The group that `reqd_work_group_size` demands.
    pub required_size: Option<[usize; 3]>,
    /// Groups run best at a multiple of this.
    pub preferred_multiple: usize,
    /// Bytes of local memory for a group, with the arguments set so far.
    pub local_memory: u64,
    /// Bytes of private memory for a work-item.
    pub private_memory: u64,
}

/// How a device divides a group into sub-groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubGroupInfo {
    /// The most work-items in a sub-group.
    pub max_size: usize,
    /// The number of sub-groups.
    pub count: usize,
}

/// A parameter as its kernel declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArgInfo {
    /// Its name.
    pub name: String,
    /// Its type, such as `float*`.
    pub type_name: String,
    /// Where it points.
    pub address_space: AddressSpace,
    /// How an image or a pipe may be used.
    pub access: AccessQualifier,
    /// Its other qualifiers.
    pub qualifiers: TypeQualifiers,
}

codes! {
    /// The address space of a parameter.
    AddressSpace {
        GLOBAL = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        LOCAL = CL_KERNEL_ARG_ADDRESS_LOCAL,
        CONSTANT = CL_KERNEL_ARG_ADDRESS_CONSTANT,
        PRIVATE = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    }
}

codes! {
    /// The access qualifier of a parameter.
    AccessQualifier {
        READ_ONLY = CL_KERNEL_ARG_ACCESS_READ_ONLY,
        WRITE_ONLY = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        READ_WRITE = CL_KERNEL_ARG_ACCESS_READ_WRITE,
        NONE = CL_KERNEL_ARG_ACCESS_NONE,
    }
}

flags! {
    /// The type qualifiers of a parameter.
    TypeQualifiers {
        /// `const`
        CONST = CL_KERNEL_ARG_TYPE_CONST,
        /// `restrict`
        RESTRICT = CL_KERNEL_ARG_TYPE_RESTRICT,
        /// `volatile`
        VOLATILE = CL_KERNEL_ARG_TYPE_VOLATILE,
        /// `pipe`
        PIPE = CL_KERNEL_ARG_TYPE_PIPE,
    }
}

impl Kernel {
    pub(crate) fn wrap(handle: Handle<handle::Kernel>, context: Context) -> Result<Self> {
        let name = query!(clGetKernelInfo(handle.raw(), sys::CL_KERNEL_FUNCTION_NAME))?;
        let arg_count = query!(clGetKernelInfo(handle.raw(), sys::CL_KERNEL_NUM_ARGS))?;
        Ok(Self { handle, context, name, arg_count })
    }

    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of parameters.
    pub fn arg_count(&self) -> u32 {
        self.arg_count
    }

    /// The kernel's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Sets one argument for [`launch_raw`](crate::Queue::launch_raw). The kernel does not keep
    /// memory alive.
    ///
    /// # Safety
    /// The argument must be of the parameter's type: a driver takes any eight bytes for a handle.
    pub unsafe fn set_arg(&mut self, index: u32, arg: &dyn KernelArg) -> Result<()> {
        let owned = arg.usage().map_or(Ok(()), |u| self.context.owns(u.context.as_raw(), "memory"));
        // SAFETY: the caller vouches for the type, and `&mut self` shuts other threads out.
        owned
            .and_then(|()| unsafe { arg.bind(self.as_raw(), index) })
            .map_err(|error| self.about_arg(index, error))
    }

    /// Sets one argument to a copy of the `size` bytes at `value`, which may include padding.
    ///
    /// # Safety
    /// The bytes must be readable, and a value of the parameter's type.
    pub unsafe fn set_arg_raw(&mut self, index: u32, value: *const u8, size: usize) -> Result<()> {
        // SAFETY: the caller vouches for the value, and `&mut self` shuts other threads out.
        unsafe { sys::clSetKernelArg(self.as_raw(), index, size, value.cast()) }
            .map_err(|error| self.about_arg(index, error))
    }

    fn about_arg(&self, index: u32, error: Error) -> Error {
        error.about(format_args!("argument {index} of kernel `{}`", self.name))
    }

    /// The declaration of a parameter. Build the program with `-cl-kernel-arg-info`.
    pub fn arg_info(&self, index: u32) -> Result<ArgInfo> {
        let raw = self.as_raw();
        Ok(ArgInfo {
            name: query!(clGetKernelArgInfo(raw, index, sys::CL_KERNEL_ARG_NAME))?,
            type_name: query!(clGetKernelArgInfo(raw, index, sys::CL_KERNEL_ARG_TYPE_NAME))?,
            address_space: query!(clGetKernelArgInfo(
                raw,
                index,
                sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER
            ))?,
            access: query!(clGetKernelArgInfo(raw, index, sys::CL_KERNEL_ARG_ACCESS_QUALIFIER))?,
            qualifiers: query!(clGetKernelArgInfo(raw, index, sys::CL_KERNEL_ARG_TYPE_QUALIFIER))?,
        })
    }

    /// The kernel's limits and needs on a device.
    pub fn work_group_info(&self, device: &Device) -> Result<WorkGroupInfo> {
        self.context.has_device(device)?;
        macro_rules! ask {
            ($name:ident) => {
                query!(clGetKernelWorkGroupInfo(self.as_raw(), device.as_raw(), sys::$name))?
            };
        }
        let required: [usize; 3] = ask!(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        Ok(WorkGroupInfo {
            max_size: ask!(CL_KERNEL_WORK_GROUP_SIZE),
            required_size: (required != [0; 3]).then_some(required),
            preferred_multiple: ask!(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            local_memory: ask!(CL_KERNEL_LOCAL_MEM_SIZE),
            private_memory: ask!(CL_KERNEL_PRIVATE_MEM_SIZE),
        })
    }

    /// How a device would divide a group with these sides. Needs OpenCL 2.1.
    pub fn sub_group_info(&self, device: &Device, group: &[usize]) -> Result<SubGroupInfo> {
        self.context.has_device(device)?;
        device.version()?.require(2, 1, "clGetKernelSubGroupInfo")?;
        device.require(device.max_sub_groups()? > 0, "sub-groups")?;
        if !(1..=3).contains(&group.len()) || group.contains(&0) {
            return Err(Error::invalid(format!("{group:?} is not the size of a group")));
        }
        let (raw, device) = (self.as_raw(), device.as_raw());
        let (size, group) = (size_of_val(group), group.as_ptr().cast());
        let ask = |name| {
            let mut answer = 0usize;
            let (room, out) = (size_of::<usize>(), (&raw mut answer).cast());
            // SAFETY: the device has the call, and both sizes are those of their memory.
            unsafe {
                sys::clGetKernelSubGroupInfo(raw, device, name, size, group, room, out, null_mut())
            }
            .map(|()| answer)
        };
        Ok(SubGroupInfo {
            max_size: ask(sys::CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE)?,
            count: ask(sys::CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)?,
        })
    }

    /// A second kernel with the same arguments. Needs OpenCL 2.1; before that, ask the program for
    /// the kernel again.
    ///
    /// # Safety
    /// The memory in the arguments must still be alive.
    pub unsafe fn try_clone(&mut self) -> Result<Self> {
        self.context.version().require(2, 1, "clCloneKernel")?;
        // SAFETY: the platform has the call, `&mut self` shuts other threads out, and the new
        // kernel comes with one reference.
        Self::wrap(
            unsafe { Handle::new(sys::clCloneKernel(self.as_raw())?) }?,
            self.context.clone(),
        )
    }

    raw_query!(clGetKernelInfo);

    /// The `cl_kernel`.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.raw()
    }

    /// Wraps a `cl_kernel` and retains it, so the caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` must be a live kernel, not used through another handle while this one is in use.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the kernel, which keeps its context alive.
        unsafe {
            let handle = Handle::retain(raw)?;
            Self::wrap(
                handle,
                Context::from_raw(query!(clGetKernelInfo(raw, sys::CL_KERNEL_CONTEXT))?)?,
            )
        }
    }
}

/// What a kernel can take: any [`Pod`] value, such as `3u32` or `[f32; 4]` for a `float4`, a
/// [`Buffer`], [`Local`] memory, an image, a sampler, a pipe, shared memory or a device queue.
pub trait KernelArg: Bind {}

impl<T: Bind> KernelArg for T {}

/// The sealed side of [`KernelArg`].
pub trait Bind {
    /// # Safety
    /// `kernel` must be live, unshared, and have a parameter of this type at `index`.
    #[doc(hidden)]
    unsafe fn bind(&self, kernel: *mut c_void, index: u32) -> Result<()>;

    #[doc(hidden)]
    fn usage(&self) -> Option<&Usage> {
        None
    }
}

/// # Safety
/// As for [`Bind::bind`].
pub(crate) unsafe fn bind_value<T>(kernel: *mut c_void, index: u32, value: &T) -> Result<()> {
    // SAFETY: the driver copies `size_of::<T>()` bytes before it returns.
    unsafe { sys::clSetKernelArg(kernel, index, size_of::<T>(), std::ptr::from_ref(value).cast()) }
}

impl<T: Pod> Bind for T {
    unsafe fn bind(&self, kernel: *mut c_void, index: u32) -> Result<()> {
        // SAFETY: the contract is the same.
        unsafe { bind_value(kernel, index, self) }
    }
}

bind_memory!(Buffer);

/// An argument that gives each group an array of `T` in local memory.
#[derive(Clone, Copy, Debug)]
pub struct Local<T>(usize, PhantomData<T>);

impl<T: Pod> Local<T> {
    /// An array of `len` elements.
    pub const fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

impl<T: Pod> Bind for Local<T> {
    unsafe fn bind(&self, kernel: *mut c_void, index: u32) -> Result<()> {
        let overflow = || Error::invalid(format!("{} local elements overflow a size", self.0));
        let size = self.0.checked_mul(size_of::<T>()).ok_or_else(overflow)?;
        // SAFETY: the caller vouches for the kernel, and local memory has no value to read.
        unsafe { sys::clSetKernelArg(kernel, index, size, null()) }
    }
}
