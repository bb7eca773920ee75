//! Queues that kernels put further kernels in.

use std::ffi::c_void;

use crate::handle::{self, Handle};
use crate::kernel::{Bind, bind_value};
use crate::{Context, Device, Queue, Result, sys};

/// A queue on the device: a kernel's `queue_t`. Needs OpenCL 2.0.
#[derive(Debug)]
pub struct DeviceQueue {
    handle: Handle<handle::Queue>,
    context: Context,
    device: Device,
}

identity!(DeviceQueue);

impl DeviceQueue {
    /// A queue to pass to kernels as an argument.
    pub fn new(context: &Context, device: &Device) -> Result<Self> {
        Self::create(context, device, 0)
    }

    /// The queue that `get_default_queue()` gives to kernels. It is made if there is none yet.
    pub fn new_default(context: &Context, device: &Device) -> Result<Self> {
        Self::create(context, device, sys::CL_QUEUE_ON_DEVICE_DEFAULT)
    }

    fn create(context: &Context, device: &Device, default: u64) -> Result<Self> {
        context.has_device(device)?;
        device.version()?.require(2, 0, "clCreateCommandQueueWithProperties")?;
        device.require(device.max_device_queues()? > 0, "queues on the device")?;
        let modes = sys::CL_QUEUE_ON_DEVICE | sys::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | default;
        let properties = [sys::CL_QUEUE_PROPERTIES.into(), modes, 0];
        // SAFETY: the platform has the call, the properties end in zero, and the queue comes with
        // one reference.
        let handle = unsafe {
            let (context, device) = (context.as_raw(), device.as_raw());
            Handle::new(sys::clCreateCommandQueueWithProperties(
                context,
                device,
                properties.as_ptr(),
            )?)
        }?;
        Ok(Self { handle, context: context.clone(), device: device.clone() })
    }

    /// Makes this the queue that `get_default_queue()` gives. Needs OpenCL 2.1.
    ///
    /// # Safety
    /// Drivers need not retain it, so it must outlive its time as the default.
    pub unsafe fn set_default(&self) -> Result<()> {
        self.device.version()?.require(2, 1, "clSetDefaultDeviceCommandQueue")?;
        let (context, device) = (self.context.as_raw(), self.device.as_raw());
        // SAFETY: the platform has the call, and the handles are live.
        unsafe { sys::clSetDefaultDeviceCommandQueue(context, device, self.as_raw()) }
    }

    /// Whether this is the default for the kernels of a host queue. Needs OpenCL 2.1.
    pub fn is_default_for(&self, queue: &Queue) -> Result<bool> {
        queue.device().version()?.require(
            2,
            1,
            "clGetCommandQueueInfo(CL_QUEUE_DEVICE_DEFAULT)",
        )?;
        Ok(queue.info::<usize>(sys::CL_QUEUE_DEVICE_DEFAULT)? == [self.as_raw().addr()])
    }

    raw_query!(clGetCommandQueueInfo);

    /// The `cl_command_queue`.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}

impl Bind for DeviceQueue {
    unsafe fn bind(&self, kernel: *mut c_void, index: u32) -> Result<()> {
        // SAFETY: the contract is the same, and the handle is live.
        unsafe { bind_value(kernel, index, &self.as_raw()) }
    }
}
