//! The C types of the OpenCL interface.

use std::ffi::{c_char, c_void};

pub(crate) type cl_int = i32;
pub(crate) type cl_uint = u32;
pub(crate) type cl_ulong = u64;

pub(crate) type cl_platform_id = *mut c_void;
pub(crate) type cl_device_id = *mut c_void;
pub(crate) type cl_context = *mut c_void;
pub(crate) type cl_command_queue = *mut c_void;
pub(crate) type cl_mem = *mut c_void;
pub(crate) type cl_program = *mut c_void;
pub(crate) type cl_kernel = *mut c_void;
pub(crate) type cl_event = *mut c_void;

pub(crate) type ContextFn =
    Option<unsafe extern "system" fn(*const c_char, *const c_void, usize, *mut c_void)>;
pub(crate) type EventFn = Option<unsafe extern "system" fn(cl_event, cl_int, *mut c_void)>;
pub(crate) type MemFn = Option<unsafe extern "system" fn(cl_mem, *mut c_void)>;
pub(crate) type ProgramFn = Option<unsafe extern "system" fn(cl_program, *mut c_void)>;

#[repr(C)]
pub(crate) struct cl_buffer_region {
    pub origin: usize,
    pub size: usize,
}
