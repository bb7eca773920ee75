//! What buffers, images and pipes have in common.

use std::ffi::c_void;
use std::sync::{Arc, Mutex};

use crate::callback::{self, lock};
use crate::handle::{self, Handle};
use crate::{Context, Error, Event, Result, sys};

flags! {
    /// Who may use a memory object, and where it lives. By default kernels and the host both read
    /// and write it.
    MemFlags {
        /// Kernels read and write it.
        READ_WRITE = CL_MEM_READ_WRITE,
        /// Kernels only write it.
        WRITE_ONLY = CL_MEM_WRITE_ONLY,
        /// Kernels only read it.
        READ_ONLY = CL_MEM_READ_ONLY,
        /// It is in host memory that the driver allocates, which is usually pinned.
        ALLOC_HOST_PTR = CL_MEM_ALLOC_HOST_PTR,
        /// The host only writes it.
        HOST_WRITE_ONLY = CL_MEM_HOST_WRITE_ONLY,
        /// The host only reads it.
        HOST_READ_ONLY = CL_MEM_HOST_READ_ONLY,
        /// The host neither reads nor writes it.
        HOST_NO_ACCESS = CL_MEM_HOST_NO_ACCESS,
    }
}

impl MemFlags {
    /// The bits for a new object. Flags read back from another may say how that one got its data.
    pub(crate) fn with_source(self, source: u64) -> u64 {
        self.0 & !(sys::CL_MEM_USE_HOST_PTR | sys::CL_MEM_COPY_HOST_PTR) | source
    }
}

codes! {
    /// The kind of a memory object.
    MemoryKind {
        BUFFER = CL_MEM_OBJECT_BUFFER,
        IMAGE_1D = CL_MEM_OBJECT_IMAGE1D,
        IMAGE_1D_ARRAY = CL_MEM_OBJECT_IMAGE1D_ARRAY,
        IMAGE_2D = CL_MEM_OBJECT_IMAGE2D,
        IMAGE_2D_ARRAY = CL_MEM_OBJECT_IMAGE2D_ARRAY,
        IMAGE_3D = CL_MEM_OBJECT_IMAGE3D,
        PIPE = CL_MEM_OBJECT_PIPE,
    }
}

/// The untyped side of a buffer, an image or a pipe.
#[derive(Debug)]
pub struct Memory {
    handle: Handle<handle::Memory>,
    pub(crate) usage: Arc<Usage>,
}

impl Memory {
    pub(crate) fn new(handle: Handle<handle::Memory>, usage: Arc<Usage>) -> Self {
        Self { handle, usage }
    }

    /// # Safety
    /// `raw` must be a live memory object.
    pub(crate) unsafe fn retain(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the object, which keeps its context alive.
        unsafe {
            let handle = Handle::retain(raw)?;
            let context = Context::from_raw(query!(clGetMemObjectInfo(raw, sys::CL_MEM_CONTEXT))?)?;
            Ok(Self::new(handle, Usage::new(&context)))
        }
    }

    queries! { clGetMemObjectInfo;
        /// What kind of object it is.
        kind: MemoryKind = CL_MEM_TYPE;
        /// The flags that it was made with.
        flags: MemFlags = CL_MEM_FLAGS;
        /// Its size in bytes. An empty buffer has one, since OpenCL allows no fewer.
        size: usize = CL_MEM_SIZE;
        /// Where a sub-buffer starts in its parent, in bytes.
        offset: usize = CL_MEM_OFFSET;
        /// The host memory that backs it, or null.
        host_ptr: *mut c_void = CL_MEM_HOST_PTR;
        /// How many mappings it has.
        map_count: u32 = CL_MEM_MAP_COUNT;
    }

    /// The object's context.
    pub fn context(&self) -> &Context {
        &self.usage.context
    }

    /// Calls `callback` when the driver frees the object: after it is dropped, and its last
    /// command has ended. It runs as those of [`Event::on_complete`] do.
    pub fn on_release(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        extern "system" fn notify(_: *mut c_void, key: *mut c_void) {
            callback::fire(key, 0);
        }
        // SAFETY: the object is live, and `notify` accepts any key.
        callback::register(None, Box::new(|_| callback()), |key| unsafe {
            sys::clSetMemObjectDestructorCallback(self.as_raw(), Some(notify), key)
        })
    }

    /// Keeps the host memory that backs a new object until the driver frees the object.
    pub(crate) fn backed_by(self, storage: impl Send + 'static) -> Result<Self> {
        // If this fails the storage leaks, since the driver may yet touch it.
        let storage = std::mem::ManuallyDrop::new(storage);
        self.on_release(move || drop(std::mem::ManuallyDrop::into_inner(storage))).map(|()| self)
    }

    raw_query!(clGetMemObjectInfo);

    /// The `cl_mem`.
    pub fn as_raw(&self) -> *mut c_void {
        self.handle.raw()
    }
}

/// Keeps commands away from an allocation while the host has a reference into it.
///
/// Borrows cannot do this alone: a command outlives the call that queued it, and sub-buffers alias
/// their parent, with which they share this.
#[derive(Debug)]
pub struct Usage {
    pub(crate) context: Context,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    mapped: bool,
    /// Calls that are queueing a command now.
    claims: usize,
    /// Commands that may not have ended.
    pending: Vec<Event>,
}

impl Usage {
    pub(crate) fn new(context: &Context) -> Arc<Self> {
        Arc::new(Self { context: context.clone(), state: Mutex::default() })
    }

    /// Admits a command, unless the memory is mapped.
    pub(crate) fn claim(&self) -> Result<Claim<'_>> {
        let mut state = lock(&self.state);
        if state.mapped {
            return Err(Error::invalid("the memory is mapped; drop its mapping first"));
        }
        state.claims += 1;
        Ok(Claim(self))
    }

    /// Shuts commands out until [`end_mapping`](Self::end_mapping).
    pub(crate) fn begin_mapping(&self) -> Result<()> {
        let mut state = lock(&self.state);
        if state.mapped || state.claims > 0 {
            return Err(Error::invalid(
                "the memory is already mapped, or in use by another thread",
            ));
        }
        state.mapped = true;
        Ok(())
    }

    /// The commands that may still use the memory.
    pub(crate) fn unfinished(&self) -> Vec<Event> {
        let mut pending = lock(&self.state).pending.clone();
        pending.retain(|event| !event.has_ended());
        pending
    }

    pub(crate) fn end_mapping(&self) {
        lock(&self.state).mapped = false;
    }

    pub(crate) fn record(&self, event: &Event) {
        let mut pending = std::mem::take(&mut lock(&self.state).pending);
        // Sweeping only a full list keeps the cost of a command constant. The driver is not called
        // under the lock, and the caller's claim holds mappings off meanwhile.
        if pending.len() == pending.capacity() {
            pending.retain(|event| !event.has_ended());
            pending.reserve(pending.len());
        }
        pending.push(event.clone());
        let mut state = lock(&self.state);
        pending.append(&mut state.pending);
        state.pending = pending;
    }
}

/// Holds mappings off until a command's event is recorded.
pub(crate) struct Claim<'a>(pub &'a Usage);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).claims -= 1;
    }
}

/// The bounds of `range`, if they lie within `len` elements.
pub(crate) fn bounds(
    range: impl std::ops::RangeBounds<usize>,
    len: usize,
) -> Result<std::ops::Range<usize>> {
    use std::ops::Bound::{Excluded, Included, Unbounded};
    let start = match range.start_bound() {
        Included(&start) => start as u128,
        Excluded(&start) => start as u128 + 1,
        Unbounded => 0,
    };
    let end = match range.end_bound() {
        Included(&end) => end as u128 + 1,
        Excluded(&end) => end as u128,
        Unbounded => len as u128,
    };
    if start > end || end > len as u128 {
        return Err(Error::outside(format!(
            "the range {start}..{end} is not within {len} elements"
        )));
    }
    Ok(start as usize..end as usize)
}

/// Checks that `count` elements from `offset` lie within `len`.
pub(crate) fn fits(offset: usize, count: usize, len: usize) -> Result<()> {
    if offset <= len && count <= len - offset {
        return Ok(());
    }
    Err(Error::outside(format!(
        "{count} elements at offset {offset} are not within {len} elements"
    )))
}
