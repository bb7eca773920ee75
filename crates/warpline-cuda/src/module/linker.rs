use std::path::Path;
use std::time::Instant;

use super::jit::Jit;
use super::{JitOptions, Module, Notes, ptx_bytes, read, terminated};
use crate::resource::Resource;
use crate::sys::{self, c_string};
use crate::{Compiled, Context, Error, Result, Target};

/// The form of an input to the [`Linker`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum LinkInput {
    /// Machine code for one architecture.
    Cubin = sys::CU_JIT_INPUT_CUBIN,
    /// PTX text.
    Ptx = sys::CU_JIT_INPUT_PTX,
    /// A bundle of cubins and PTX.
    Fatbin = sys::CU_JIT_INPUT_FATBINARY,
    /// A host object file with device code in it.
    Object = sys::CU_JIT_INPUT_OBJECT,
    /// An archive of such files.
    Library = sys::CU_JIT_INPUT_LIBRARY,
}

/// Joins pieces of device code, compiled with `--relocatable-device-code=true`, into a module.
#[derive(Debug)]
pub struct Linker {
    // The driver writes to `jit` until `state` is dropped, which comes first.
    state: Resource,
    jit: Jit,
    notes: Notes,
}

impl Linker {
    /// A linker with no inputs yet.
    pub fn new(context: &Context, options: &JitOptions) -> Result<Self> {
        let mut jit = Jit::new(options);
        let (count, keys, values) = jit.arrays();
        // SAFETY: `jit` holds the arrays for as long as the state, which is new.
        let state = unsafe {
            let raw = context.ask(|api, out| api.cuLinkCreate_v2(count, keys, values, out))?;
            Resource::owned(context, raw as u64, |api, raw| api.cuLinkDestroy(raw as _))
        };
        Ok(Self { state, jit, notes: Notes::default() })
    }

    /// Adds what NVRTC compiled. The log will call it `name`.
    pub fn add(&mut self, name: &str, compiled: &Compiled) -> Result<&mut Self> {
        let kind = match compiled.target() {
            Target::Cubin(_) => LinkInput::Cubin,
            Target::Ptx(_) => LinkInput::Ptx,
        };
        self.notes.symbols.extend_from_slice(&compiled.symbols);
        // SAFETY: the image is the compiler's own.
        unsafe { self.add_bytes(name, kind, compiled.image()) }
    }

    /// Adds PTX. The log will call it `name`.
    pub fn add_ptx(&mut self, name: &str, ptx: &str) -> Result<&mut Self> {
        // SAFETY: it is text, which the driver parses up to its end.
        unsafe { self.add_bytes(name, LinkInput::Ptx, ptx_bytes(ptx)?) }
    }

    /// Adds a file.
    ///
    /// # Safety
    /// As for [`Module::load`].
    pub unsafe fn add_file(
        &mut self,
        path: impl AsRef<Path>,
        kind: LinkInput,
    ) -> Result<&mut Self> {
        let path = path.as_ref();
        // SAFETY: the caller vouches for the file.
        unsafe { self.add_bytes(&path.to_string_lossy(), kind, &read(path)?) }
    }

    /// Adds an image. The log will call it `name`.
    ///
    /// # Safety
    /// As for [`Module::load`].
    pub unsafe fn add_bytes(
        &mut self,
        name: &str,
        kind: LinkInput,
        image: &[u8],
    ) -> Result<&mut Self> {
        let (label, mut padded, start) =
            (c_string("the name", name)?, terminated(image), Instant::now());
        let (data, bytes) =
            (padded.as_mut_ptr().cast(), image.len() + usize::from(kind == LinkInput::Ptx));
        let (state, none) = (self.state.handle(), std::ptr::null_mut());
        // SAFETY: the state is live, text ends in NUL, and the driver keeps no pointer to the data.
        let added = self.state.context.call(|api| unsafe {
            api.cuLinkAddData_v2(
                state,
                kind as u32,
                data,
                bytes,
                label.as_ptr(),
                0,
                none,
                none.cast(),
            )
        });
        added.map_err(|error| {
            self.jit.explain(error.about(format_args!("linking {name}")), image)
        })?;
        self.notes.time += start.elapsed();
        Ok(self)
    }

    /// Links the inputs, and loads the result.
    pub fn finish(mut self) -> Result<Module> {
        let (context, state) = (&self.state.context, self.state.handle());
        let (mut bytes, start) = (0, Instant::now());
        // SAFETY: the state is live, and the call writes a pointer and a size.
        let linked = context.ask(|api, out| unsafe { api.cuLinkComplete(state, out, &mut bytes) });
        let image = linked.map_err(|error| self.jit.explain(error, &[]))?;
        if image.is_null() {
            return Err(Error::invalid("the linker was given no code"));
        }
        self.notes.time += start.elapsed();
        self.notes.log = self.jit.log();
        // SAFETY: the image is the linker's own, and lives as long as the state.
        unsafe {
            let image = std::slice::from_raw_parts(image.cast(), bytes);
            Module::load_noting(context, image, &JitOptions::default(), self.notes)
        }
    }
}
