use std::ffi::c_void;
use std::sync::Arc;

use crate::sys;
use crate::{Attribute, CachePreference, Capability, Context, Error, ErrorKind, Module, Result};

/// A kernel. It keeps its module loaded, and clones share it.
#[derive(Clone, Debug)]
pub struct Function(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    context: Context,
    raw: usize,
    name: String,
    parameters: Option<Vec<usize>>,
    _module: Option<Module>,
}

/// What a kernel needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionAttributes {
    /// Registers for each thread.
    pub registers: u32,
    /// Bytes of shared memory that the source declares with a size.
    pub static_shared_memory: usize,
    /// The most bytes of further shared memory that a launch may ask for.
    pub max_dynamic_shared_memory: usize,
    /// Bytes of constant memory.
    pub constant_memory: usize,
    /// Bytes of local memory for each thread: its stack and spilled registers.
    pub local_memory: usize,
    /// The largest block that can be launched.
    pub max_threads_per_block: u32,
    /// The capability that its machine code is for.
    pub compiled_for: Capability,
}

impl Function {
    pub(super) fn new(
        context: &Context,
        module: Option<Module>,
        raw: sys::CUfunction,
        name: &str,
    ) -> Result<Self> {
        let mut sizes = Vec::new();
        let parameters = loop {
            let (index, mut offset) = (sizes.len(), 0);
            // SAFETY: the function is live, and the call writes two sizes.
            let size = context
                .ask(|api, out| unsafe { api.cuFuncGetParamInfo(raw, index, &mut offset, out) });
            match size {
                Ok(size) => sizes.push(size),
                Err(error) if error.kind() == ErrorKind::InvalidInput => break Some(sizes),
                Err(error) if error.kind() == ErrorKind::Unsupported => break None,
                Err(error) => return Err(error),
            }
        };
        let (context, raw, name) = (context.clone(), raw as usize, name.to_owned());
        Ok(Self(Arc::new(Inner { context, raw, name, parameters, _module: module })))
    }

    /// Uses another library's `CUfunction`. Errors will call it `name`.
    ///
    /// # Safety
    /// `raw` is a kernel of `context` that stays loaded while the result and its clones live.
    pub unsafe fn borrow_raw(context: &Context, raw: *mut c_void, name: &str) -> Result<Self> {
        Self::new(context, None, raw, name)
    }

    /// The `CUfunction`, valid while this handle lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.raw as sys::CUfunction
    }

    /// The context that the kernel is loaded in.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The name by which it was found.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The bytes that each parameter takes. Drivers before CUDA 12.4 do not tell.
    #[inline]
    pub fn parameter_sizes(&self) -> Option<&[usize]> {
        self.0.parameters.as_deref()
    }

    /// The kernel's registers, memory and largest block.
    pub fn attributes(&self) -> Result<FunctionAttributes> {
        let get = |which| {
            // SAFETY: the function is live, and the call writes one integer.
            let value = self
                .context()
                .ask(|api, out| unsafe { api.cuFuncGetAttribute(out, which, self.as_raw()) });
            value.map(|value| value as u32)
        };
        let bytes = |which| get(which).map(|value| value as usize);
        Ok(FunctionAttributes {
            registers: get(sys::CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            static_shared_memory: bytes(sys::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)?,
            max_dynamic_shared_memory: bytes(sys::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?,
            constant_memory: bytes(sys::CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)?,
            local_memory: bytes(sys::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)?,
            max_threads_per_block: get(sys::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            compiled_for: Capability::from_code(get(sys::CU_FUNC_ATTRIBUTE_BINARY_VERSION)?),
        })
    }

    /// Lets launches ask for up to `bytes` of dynamic shared memory. Beyond 48 KiB they must.
    pub fn set_max_dynamic_shared_memory(&self, bytes: usize) -> Result<()> {
        self.set(sys::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes)
            .map_err(|error| error.about(format_args!("allowing {bytes} bytes of shared memory")))
    }

    /// Hints what percentage of the largest possible shared memory to take from the L1 cache.
    pub fn set_shared_memory_carveout(&self, percent: u32) -> Result<()> {
        self.set(sys::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent as usize)
    }

    /// Hints how to divide on-chip memory for this kernel. It outranks the context's hint.
    pub fn set_cache_preference(&self, preference: CachePreference) -> Result<()> {
        let (raw, code) = (self.as_raw(), preference as u32);
        // SAFETY: the function is live.
        self.context().call(|api| unsafe { api.cuFuncSetCacheConfig(raw, code) })
    }

    fn set(&self, which: u32, value: usize) -> Result<()> {
        let value = int(value)?;
        // SAFETY: the function is live, and the driver checks the value.
        self.context().call(|api| unsafe { api.cuFuncSetAttribute(self.as_raw(), which, value) })
    }

    /// How many blocks one multiprocessor holds at once, by the driver's reckoning.
    pub fn max_active_blocks(&self, threads: u32, dynamic_shared_memory: usize) -> Result<u32> {
        let (raw, threads) = (self.as_raw(), int(threads as usize)?);
        // SAFETY: the function is live, and the call writes one integer.
        let blocks = self.context().ask(|api, out| unsafe {
            api.cuOccupancyMaxActiveBlocksPerMultiprocessor(
                out,
                raw,
                threads,
                dynamic_shared_memory,
            )
        })?;
        Ok(blocks as u32)
    }

    /// How many blocks the whole device holds at once: the largest cooperative grid.
    pub fn max_resident_blocks(&self, threads: u32, dynamic_shared_memory: usize) -> Result<u32> {
        let multiprocessors = self.context().device().attribute(Attribute::MULTIPROCESSOR_COUNT)?;
        Ok(self.max_active_blocks(threads, dynamic_shared_memory)? * multiprocessors as u32)
    }
}

fn int(value: usize) -> Result<i32> {
    i32::try_from(value).map_err(|_| Error::invalid(format!("{value} is too large for the driver")))
}
