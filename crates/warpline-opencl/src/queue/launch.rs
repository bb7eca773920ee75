//! Running kernels.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use super::{Links, Pace};
use crate::callback::shield;
use crate::{Error, Event, ExecutionCapabilities, Kernel, KernelArg, Queue, Result, sys};

/// The work-items of a launch, in `N` dimensions.
///
/// ```
/// # use warpline_opencl::Grid;
/// let tiles = Grid::new([640, 480]).group([16, 8]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Grid<const N: usize> {
    size: [usize; N],
    group: Option<[usize; N]>,
    offset: [usize; N],
}

impl<const N: usize> Grid<N> {
    /// This many work-items in each of one to three dimensions, in groups of the driver's choice.
    /// A grid with no work-items runs nothing.
    pub const fn new(size: [usize; N]) -> Self {
        const { assert!(N >= 1 && N <= 3, "a grid has one to three dimensions") };
        Self { size, group: None, offset: [0; N] }
    }

    /// Sets the work-items in a group.
    pub const fn group(self, group: [usize; N]) -> Self {
        Self { group: Some(group), ..self }
    }

    /// Sets the first global id.
    pub const fn offset(self, offset: [usize; N]) -> Self {
        Self { offset, ..self }
    }
}

impl Queue {
    /// Runs a host function in the queue's order, on a device with native kernels.
    ///
    /// It runs on a thread of the driver's, and must not wait for the device. A panic ends only the
    /// function.
    pub fn launch_native(&self, function: impl FnOnce() + Send + 'static) -> Result<Event> {
        type Function = Box<dyn FnOnce() + Send>;

        unsafe extern "system" fn run(args: *mut c_void) {
            // SAFETY: the driver calls this at most once, with its copy of the pointer below.
            shield(unsafe { Box::from_raw(args.cast::<*mut Function>().read_unaligned()) });
        }
        let native = ExecutionCapabilities::NATIVE_KERNEL;
        let device = self.device();
        device.require(device.execution_capabilities()?.contains(native), "native kernels")?;
        self.submit(&[], |l| {
            let mut boxed: *mut Function = Box::into_raw(Box::new(Box::new(function)));
            let (args, size) = ((&raw mut boxed).cast(), size_of_val(&boxed));
            // SAFETY: the driver copies the pointer. If it refuses the command, the box is ours.
            #[rustfmt::skip]
            let queued = unsafe {
                sys::clEnqueueNativeKernel(
                    self.as_raw(), Some(run), args, size, 0, null(), null(), l.count, l.list, l.event,
                )
                .inspect_err(|_| drop(Box::from_raw(boxed)))
            };
            queued
        })
    }

    /// Sets all of the kernel's arguments, and runs it.
    ///
    /// # Safety
    /// Each argument must be of its parameter's type. With these arguments and this grid, the
    /// kernel must stay within its memory and have no other undefined behaviour.
    pub unsafe fn launch<const N: usize>(
        &self,
        kernel: &mut Kernel,
        grid: Grid<N>,
        args: &[&dyn KernelArg],
    ) -> Result<Event> {
        self.context().owns(kernel.context().as_raw(), "kernel")?;
        if args.len() != kernel.arg_count() as usize {
            let (name, wanted, given) = (kernel.name(), kernel.arg_count(), args.len());
            let message = format!("kernel `{name}` takes {wanted} arguments, but got {given}");
            return Err(Error::invalid(message));
        }
        for (index, arg) in args.iter().enumerate() {
            // SAFETY: the caller vouches for the type, and the argument outlives this call.
            unsafe { kernel.set_arg(index as u32, *arg) }?;
        }
        let memories: Vec<_> = args.iter().filter_map(|arg| arg.usage()).collect();
        // SAFETY: the caller vouches for the kernel.
        self.submit_as(Pace::Prompt, &memories, |l| unsafe {
            self.launch_command(kernel, &grid, l)
        })
    }

    /// Runs a kernel with the arguments that it has. Returns no event and does not flush.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch). The kernel must be of the queue's context, and the memory
    /// in its arguments must be alive now, and not mapped until the kernel has ended.
    pub unsafe fn launch_raw<const N: usize>(&self, kernel: &Kernel, grid: Grid<N>) -> Result<()> {
        // SAFETY: the caller vouches for the kernel.
        self.link(Pace::Prompt, null_mut(), |l| unsafe { self.launch_command(kernel, &grid, l) })
    }

    /// # Safety
    /// As for [`launch_raw`](Self::launch_raw).
    unsafe fn launch_command<const N: usize>(
        &self,
        kernel: &Kernel,
        grid: &Grid<N>,
        l: Links,
    ) -> Result<()> {
        if grid.size.contains(&0) {
            return self.mark(l);
        }
        let (queue, raw) = (self.as_raw(), kernel.as_raw());
        let (offset, size) = (grid.offset.as_ptr(), grid.size.as_ptr());
        let group = grid.group.as_ref().map_or(null(), |group| group.as_ptr());
        // SAFETY: each array has `N` entries, and the caller vouches for the kernel.
        unsafe {
            sys::clEnqueueNDRangeKernel(
                queue, raw, N as u32, offset, size, group, l.count, l.list, l.event,
            )
        }
        .map_err(|error| error.about(format_args!("kernel `{}` on {grid:?}", kernel.name())))
    }
}
