//! Programs: building, loading, linking and exporting them.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use crate::handle::{self, Handle};
use crate::info::{c_string, words};
use crate::{Context, Device, Error, Kernel, Result, Status, sys};

mod diagnostic;
mod log;
mod options;
mod source;

pub use diagnostic::{Diagnostic, Severity};
pub use log::{BuildFailure, BuildLog};
use options::Options;
pub use source::Source;

/// Kernels that are ready to run, or a compiled unit to [`link`](Self::link).
///
/// Each option is its own string, as on a command line: `&["-I", "my headers", "-DN=4"]`.
#[derive(Clone, Debug)]
pub struct Program(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    handle: Handle<handle::Program>,
    context: Context,
    devices: Vec<Device>,
    source: Option<Source>,
    /// The names that the compiler was given for files and folders, with the user's.
    aliases: Vec<(String, String)>,
    /// The lines that went before the source.
    prelude_lines: usize,
    /// The compiled source, if it took a link to build it.
    unit: Option<Program>,
}

identity!(Program);

impl Program {
    /// Builds OpenCL C for all of the context's devices. [`Source`] has more settings.
    pub fn from_source(context: &Context, source: &str, options: &[&str]) -> Result<Self> {
        Source::new(source).options(options).build(context)
    }

    /// Loads one [`binary`](Self::binary) on all of the context's devices.
    ///
    /// # Safety
    /// Drivers trust a binary: it must be an unchanged one from the same driver.
    pub unsafe fn from_binary(context: &Context, binary: &[u8], options: &[&str]) -> Result<Self> {
        let binaries: Vec<_> = context.devices().iter().map(|device| (device, binary)).collect();
        // SAFETY: the contract is the same.
        unsafe { Self::from_binaries(context, &binaries, options) }
    }

    /// Loads a binary for each listed device. A failure's logs say which devices refused theirs.
    ///
    /// # Safety
    /// As for [`from_binary`](Self::from_binary).
    pub unsafe fn from_binaries(
        context: &Context,
        binaries: &[(&Device, &[u8])],
        options: &[&str],
    ) -> Result<Self> {
        let devices: Vec<_> = binaries.iter().map(|entry| entry.0.clone()).collect();
        devices.iter().try_for_each(|device| context.has_device(device))?;
        let raws = Device::raw_list(&devices);
        let (sizes, starts): (Vec<_>, Vec<_>) =
            binaries.iter().map(|entry| (entry.1.len(), entry.1.as_ptr())).unzip();
        let mut statuses = vec![0; raws.len()];
        // SAFETY: each list has one entry for each device, and the caller vouches for the contents.
        let made = unsafe {
            sys::clCreateProgramWithBinary(
                context.as_raw(),
                raws.len() as u32,
                raws.as_ptr(),
                sizes.as_ptr(),
                starts.as_ptr(),
                statuses.as_mut_ptr(),
            )
            .and_then(|raw| Handle::new(raw))
        };
        let handle = made.map_err(|error| {
            let refusals = devices.iter().zip(statuses).filter(|entry| entry.1 != 0);
            let logs = refusals.map(|(device, code)| {
                BuildLog::new(device, Status::from_code(code).to_string(), &[])
            });
            BuildFailure::attach(error, logs.collect(), options, None)
        })?;
        Self::wrap(handle, context, devices).build(&Options::new(context, options)?, options)
    }

    /// Builds a SPIR-V module for all of the context's devices. Needs OpenCL 2.1.
    ///
    /// # Safety
    /// The module must be valid: drivers need not check it.
    pub unsafe fn from_il(context: &Context, il: &[u8], options: &[&str]) -> Result<Self> {
        context.version().require(2, 1, "clCreateProgramWithIL")?;
        for device in context.devices() {
            device.require(!device.il_versions()?.is_empty(), "SPIR-V (cl_khr_il_program)")?;
        }
        // SAFETY: the platform has the call, and the caller vouches for the module.
        let made = unsafe {
            sys::clCreateProgramWithIL(context.as_raw(), il.as_ptr().cast(), il.len())
                .and_then(|raw| Handle::new(raw))
        };
        let handle =
            made.map_err(|error| BuildFailure::attach(error, Vec::new(), options, None))?;
        Self::wrap(handle, context, context.devices().to_vec())
            .build(&Options::new(context, options)?, options)
    }

    /// Opens some of a device's [`built_in_kernels`](Device::built_in_kernels).
    pub fn from_built_in_kernels(
        context: &Context,
        device: &Device,
        names: &[&str],
    ) -> Result<Self> {
        context.has_device(device)?;
        let known = device.built_in_kernels()?;
        for name in names {
            let present = known.iter().any(|kernel| kernel == name);
            device.require(present, format_args!("the built-in kernel {name:?}"))?;
        }
        let names = c_string("a kernel's name", &names.join(";"))?;
        // SAFETY: the list is one live device, and the new program comes with one reference.
        let handle = unsafe {
            let (context, device) = (context.as_raw(), device.as_raw());
            Handle::new(sys::clCreateProgramWithBuiltInKernels(
                context,
                1,
                &device,
                names.as_ptr(),
            )?)
        }?;
        let (program, none) = (Self::wrap(handle, context, vec![device.clone()]), [""; 0]);
        // The standard forbids building such a program, but PoCL requires it.
        if context.is_pocl() {
            program.build(&Options::new(context, &none)?, &none)
        } else {
            Ok(program)
        }
    }

    /// Links units from [`Source::compile`], for the devices of the first. With the option
    /// `-create-library` the result is a unit again.
    pub fn link(context: &Context, units: &[&Self], options: &[&str]) -> Result<Self> {
        let first = units.first().ok_or_else(|| Error::invalid("there are no units to link"))?;
        units.iter().try_for_each(|unit| context.owns(unit.context().as_raw(), "unit"))?;
        let raws: Vec<_> = units.iter().map(|unit| unit.as_raw()).collect();
        let (devices, line) =
            (Device::raw_list(first.devices()), Options::new(context, options)?.line);
        let mut code = 0;
        // SAFETY: the lists hold live objects. A program that is returned, even along with a
        // failure, comes with one reference.
        let handle = unsafe {
            Handle::new(sys::clLinkProgram(
                context.as_raw(),
                devices.len() as u32,
                devices.as_ptr(),
                line.as_ptr(),
                raws.len() as u32,
                raws.as_ptr(),
                None,
                null_mut(),
                &mut code,
            )?)
        };
        let program = handle.map(|handle| Self::wrap(handle, context, first.devices().to_vec()));
        if let Err(error) = Status::from_code(code).check("clLinkProgram") {
            let logs = program.and_then(|program| program.logs()).unwrap_or_default();
            return Err(BuildFailure::attach(error, logs, options, None));
        }
        program
    }

    fn wrap(handle: Handle<handle::Program>, context: &Context, devices: Vec<Device>) -> Self {
        let context = context.clone();
        Self(Arc::new(Shared {
            handle,
            context,
            devices,
            source: None,
            aliases: Vec::new(),
            prelude_lines: 0,
            unit: None,
        }))
    }

    fn build(self, options: &Options, given: &[impl AsRef<str>]) -> Result<Self> {
        // SAFETY: the devices are the program's, and with no callback the call is done on return.
        self.translate(options, given, |program, devices, line| unsafe {
            let count = devices.len() as u32;
            sys::clBuildProgram(program, count, devices.as_ptr(), line, None, null_mut())
        })
    }

    /// Runs the compiler, and gathers the logs if it fails.
    fn translate(
        self,
        options: &Options,
        given: &[impl AsRef<str>],
        step: impl FnOnce(*mut c_void, &[*mut c_void], *const c_char) -> Result<()>,
    ) -> Result<Self> {
        let outcome = step(self.as_raw(), &Device::raw_list(self.devices()), options.line.as_ptr());
        crate::exit::add_handler();
        match outcome {
            Ok(()) => Ok(self),
            Err(error) => {
                let logs = self.logs().unwrap_or_default();
                Err(BuildFailure::attach(error, logs, given, self.source()))
            }
        }
    }

    /// The kernel with this name. Each call makes a new one, with no arguments set.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let text = c_string("the kernel's name", name)?;
        // SAFETY: the name is a C string, and the new kernel comes with one reference.
        let made = unsafe {
            sys::clCreateKernel(self.as_raw(), text.as_ptr()).and_then(|raw| Handle::new(raw))
        };
        let handle = made.map_err(|error| match error.status() {
            Some(Status::INVALID_KERNEL_NAME) => {
                let known = self.kernel_names().unwrap_or_default().join(", ");
                error.about(format_args!("kernel `{name}` (the program has: {known})"))
            }
            _ => error.about(format_args!("kernel `{name}`")),
        })?;
        Kernel::wrap(handle, self.context().clone())
    }

    /// The names of the program's kernels.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        query!(clGetProgramInfo(self.as_raw(), sys::CL_PROGRAM_KERNEL_NAMES)).map(words)
    }

    /// What the compiler said for one device, such as warnings. A driver that finds the program in
    /// a cache of its own may say nothing.
    pub fn log(&self, device: &Device) -> Result<BuildLog> {
        self.context().has_device(device)?;
        let name = sys::CL_PROGRAM_BUILD_LOG;
        let text: String = query!(clGetProgramBuildInfo(self.as_raw(), device.as_raw(), name))?;
        let earlier = self.0.unit.as_ref().map(|unit| unit.log(device)).transpose()?;
        let log =
            BuildLog::new(device, source::renumber(&text, self.0.prelude_lines), &self.0.aliases);
        Ok(earlier.into_iter().fold(log, BuildLog::after))
    }

    fn logs(&self) -> Result<Vec<BuildLog>> {
        self.devices().iter().map(|device| self.log(device)).collect()
    }

    /// Where the driver lists `device`, and how many devices it lists.
    fn position(&self, device: &Device) -> Result<(usize, usize)> {
        let listed = self.info::<usize>(sys::CL_PROGRAM_DEVICES)?;
        if let Some(index) = listed.iter().position(|&address| address == device.as_raw().addr()) {
            return Ok((index, listed.len()));
        }
        // PoCL lists a sub-device as its parent.
        let absent = || Error::invalid(format!("the program was not built for {device:?}"));
        self.position(&device.parent()?.ok_or_else(absent)?)
    }

    /// The program in the driver's own format, for [`from_binary`](Self::from_binary).
    pub fn binary(&self, device: &Device) -> Result<Vec<u8>> {
        let (index, count) = self.position(device)?;
        let mut sizes = self.info::<usize>(sys::CL_PROGRAM_BINARY_SIZES)?;
        sizes.resize(count, 0);
        let mut binaries: Vec<_> = sizes.into_iter().map(|size| vec![0u8; size]).collect();
        let mut starts: Vec<_> = binaries.iter_mut().map(|binary| binary.as_mut_ptr()).collect();
        let (size, out) = (size_of_val(&starts[..]), starts.as_mut_ptr().cast());
        // SAFETY: each pointer has the room that the driver asked for, and the program is never
        // built again.
        unsafe {
            sys::clGetProgramInfo(self.as_raw(), sys::CL_PROGRAM_BINARIES, size, out, null_mut())
        }?;
        Ok(binaries.swap_remove(index))
    }

    /// The SPIR-V that the program was made from: empty if it was not. Needs OpenCL 2.1.
    pub fn il(&self) -> Result<Vec<u8>> {
        self.context().version().require(2, 1, "clGetProgramInfo(CL_PROGRAM_IL)")?;
        self.info(sys::CL_PROGRAM_IL)
    }

    /// The text that the program was made from, if this crate compiled it.
    pub fn source(&self) -> Option<&str> {
        self.0.source.as_ref().map(Source::text)
    }

    /// The program's context.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The devices that it was built for.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// The answer of `clGetProgramInfo` to any query that only writes it, as an array of `T`.
    pub fn info<T: crate::Pod>(&self, name: u32) -> Result<Vec<T>> {
        if name == sys::CL_PROGRAM_BINARIES {
            return Err(Error::invalid(
                "CL_PROGRAM_BINARIES takes pointers; use `Program::binary`",
            ));
        }
        query!(clGetProgramInfo(self.as_raw(), name))
    }

    /// The `cl_program`.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// Wraps a `cl_program` and retains it, so the caller keeps its own reference.
    ///
    /// # Safety
    /// `raw` must be a live program, which is not built again while this one is in use.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the program, which keeps its context and devices alive.
        unsafe {
            let handle = Handle::retain(raw)?;
            let context =
                Context::from_raw(query!(clGetProgramInfo(raw, sys::CL_PROGRAM_CONTEXT))?)?;
            let devices =
                Device::from_addresses(query!(clGetProgramInfo(raw, sys::CL_PROGRAM_DEVICES))?)?;
            Ok(Self::wrap(handle, &context, devices))
        }
    }
}

/// A program that holds `text`, not yet compiled.
fn unbuilt(context: &Context, text: &str) -> Result<Handle<handle::Program>> {
    let text = c_string("the source", text)?;
    // SAFETY: the list is one C string, and the new program comes with one reference.
    unsafe {
        Handle::new(sys::clCreateProgramWithSource(context.as_raw(), 1, &text.as_ptr(), null())?)
    }
}
