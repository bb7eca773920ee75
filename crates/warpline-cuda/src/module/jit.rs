//! Options and logs of the driver's own compiler.

use std::ffi::c_void;

use crate::{BuildFailure, Capability, Error, sys};

/// How the driver compiles PTX, when it loads or links it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct JitOptions(Vec<(&'static str, u32, usize)>);

impl JitOptions {
    fn set(mut self, name: &'static str, key: u32, value: usize) -> Self {
        self.0.retain(|option| option.1 != key);
        self.0.push((name, key, value));
        self
    }

    /// Caps the registers of each thread.
    pub fn max_registers(self, registers: u32) -> Self {
        self.set("max_registers", sys::CU_JIT_MAX_REGISTERS, registers as usize)
    }

    /// Keeps registers low enough for blocks of this size. It cannot go with a target.
    pub fn threads_per_block(self, threads: u32) -> Self {
        self.set("threads_per_block", sys::CU_JIT_THREADS_PER_BLOCK, threads as usize)
    }

    /// From 0 to 4, which is the default.
    pub fn optimization_level(self, level: u32) -> Self {
        self.set("optimization_level", sys::CU_JIT_OPTIMIZATION_LEVEL, level as usize)
    }

    /// Compiles for this capability, and not for the context's.
    pub fn target(self, capability: Capability) -> Self {
        self.set("target", sys::CU_JIT_TARGET, capability.code() as usize)
    }

    /// Where a fatbin has no exact match, takes a compatible cubin before PTX. Not for linking.
    pub fn prefer_binary(self) -> Self {
        self.set("prefer_binary", sys::CU_JIT_FALLBACK_STRATEGY, sys::CU_PREFER_BINARY as usize)
    }

    /// Keeps what a debugger needs.
    pub fn debug_info(self) -> Self {
        self.set("debug_info", sys::CU_JIT_GENERATE_DEBUG_INFO, 1)
    }

    /// Keeps line numbers, for profilers and compute-sanitizer.
    pub fn line_info(self) -> Self {
        self.set("line_info", sys::CU_JIT_GENERATE_LINE_INFO, 1)
    }

    /// Writes each kernel's use of resources to the log.
    pub fn verbose(self) -> Self {
        self.set("verbose", sys::CU_JIT_LOG_VERBOSE, 1)
    }
}

const LOG_BYTES: usize = 32 * 1024;

/// The arrays that the driver reads options from and writes logs to. They are on the heap, and
/// stay where they are when this moves.
#[derive(Debug)]
pub(super) struct Jit {
    options: JitOptions,
    keys: Vec<u32>,
    values: Vec<*mut c_void>,
    errors: Vec<u8>,
    notes: Vec<u8>,
}

impl Jit {
    pub fn new(options: &JitOptions) -> Self {
        let (mut errors, mut notes) = (vec![0; LOG_BYTES], vec![0; LOG_BYTES]);
        let logs = [
            (sys::CU_JIT_ERROR_LOG_BUFFER, errors.as_mut_ptr().cast()),
            (sys::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, LOG_BYTES as *mut c_void),
            (sys::CU_JIT_INFO_LOG_BUFFER, notes.as_mut_ptr().cast()),
            (sys::CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, LOG_BYTES as *mut c_void),
        ];
        let chosen = options.0.iter().map(|&(_, key, value)| (key, value as *mut c_void));
        let (keys, values) = chosen.chain(logs).unzip();
        Self { options: options.clone(), keys, values, errors, notes }
    }

    /// The count, keys and values.
    pub fn arrays(&mut self) -> (u32, *mut u32, *mut *mut c_void) {
        (self.keys.len() as u32, self.keys.as_mut_ptr(), self.values.as_mut_ptr())
    }

    pub fn log(&self) -> String {
        [sys::text(&self.errors), sys::text(&self.notes)].join("\n").trim().to_owned()
    }

    /// Attaches the log, the options, and the input if it is text.
    pub fn explain(&self, error: Error, input: &[u8]) -> Error {
        let options = self.options.0.iter().map(|(name, _, value)| format!("{name}={value}"));
        let source = str::from_utf8(input).ok().filter(|t| !t.is_empty() && !t.contains('\0'));
        error.with_build(BuildFailure::new(self.log(), options.collect(), source.map(Into::into)))
    }
}
