//! One counted reference to a driver's object.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::{Error, ErrorKind, Result, sys};

type Count = unsafe fn(*mut c_void) -> Result<()>;

pub(crate) trait Kind {
    const RETAIN: Count;
    const RELEASE: Count;
}

macro_rules! kinds {
    ($($kind:ident: $retain:ident, $release:ident;)*) => {$(
        pub(crate) enum $kind {}

        impl Kind for $kind {
            const RETAIN: Count = sys::$retain;
            const RELEASE: Count = sys::$release;
        }
    )*};
}

kinds! {
    Device: clRetainDevice, clReleaseDevice;
    Context: clRetainContext, clReleaseContext;
    Queue: clRetainCommandQueue, clReleaseCommandQueue;
    Memory: clRetainMemObject, clReleaseMemObject;
    Program: clRetainProgram, clReleaseProgram;
    Kernel: clRetainKernel, clReleaseKernel;
    Event: clRetainEvent, clReleaseEvent;
    Sampler: clRetainSampler, clReleaseSampler;
}

pub(crate) struct Handle<K: Kind>(NonNull<c_void>, PhantomData<K>);

// SAFETY: OpenCL objects belong to no thread.
unsafe impl<K: Kind> Send for Handle<K> {}
// SAFETY: every OpenCL call is thread-safe but those that change or clone a kernel, and `Kernel`
// makes these through `&mut self`.
unsafe impl<K: Kind> Sync for Handle<K> {}

impl<K: Kind> Handle<K> {
    /// Takes over the caller's reference.
    ///
    /// # Safety
    /// `raw` must be null or a live object of this kind, with a reference to give.
    pub unsafe fn new(raw: *mut c_void) -> Result<Self> {
        let null = || Error::new(ErrorKind::Driver, "the driver gave a null handle");
        Ok(Self(NonNull::new(raw).ok_or_else(null)?, PhantomData))
    }

    /// Adds a reference.
    ///
    /// # Safety
    /// `raw` must be null or a live object of this kind.
    pub unsafe fn retain(raw: *mut c_void) -> Result<Self> {
        if raw.is_null() {
            return Err(Error::invalid("the handle is null"));
        }
        // SAFETY: the object is live, and the reference given to `new` is the one just added.
        unsafe { K::RETAIN(raw).and_then(|()| Self::new(raw)) }
    }

    /// Keeps the object for good.
    pub fn leak(&self) {
        // SAFETY: the object is live.
        let _ = unsafe { K::RETAIN(self.raw()) };
    }

    pub fn raw(&self) -> *mut c_void {
        self.0.as_ptr()
    }
}

impl<K: Kind> Drop for Handle<K> {
    fn drop(&mut self) {
        // SAFETY: this gives back the one reference that the handle owns. The driver keeps the
        // object until the commands that use it are done. A failure can only leak it.
        let _ = unsafe { K::RELEASE(self.raw()) };
    }
}

impl<K: Kind> fmt::Debug for Handle<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
