//! Buffers and events shared between processes.

use bytemuck::{Pod, Zeroable};

use crate::resource::Resource;
use crate::sys::{self, Api};
use crate::{Buffer, Context, Error, Event, Result, Slice};

/// Names a buffer to another process. It is plain data: send it with [`bytemuck::bytes_of`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct IpcBuffer {
    handle: [u8; 64],
    bytes: [u8; 8],
}

/// Names an event to another process. It is plain data: send it with [`bytemuck::bytes_of`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct IpcEvent([u8; 64]);

// SAFETY: it is only bytes, with no padding.
unsafe impl Zeroable for IpcBuffer {}
// SAFETY: as above.
unsafe impl Pod for IpcBuffer {}
// SAFETY: as above.
unsafe impl Zeroable for IpcEvent {}
// SAFETY: as above.
unsafe impl Pod for IpcEvent {}

impl<T: Pod> Buffer<T> {
    /// A handle by which another process can [`open`](Self::open) this buffer. The driver shares
    /// whole blocks of 2 MiB, so that process may also reach small buffers that lie beside it.
    pub fn export(&self) -> Result<IpcBuffer> {
        let address = self.address();
        // SAFETY: the call writes one handle.
        let raw = self.context().ask(|api, out| unsafe { api.cuIpcGetMemHandle(out, address) })?;
        let bytes = (Slice::from(self).bytes() as u64).to_le_bytes();
        Ok(IpcBuffer { handle: raw.reserved, bytes })
    }

    /// Maps another process's buffer, with peer access if it is on another GPU. Dropping the
    /// result waits for the context's work, and unmaps it.
    ///
    /// # Safety
    /// `handle` came from [`export`](Self::export), and that buffer outlives the result.
    pub unsafe fn open(context: &Context, handle: &IpcBuffer) -> Result<Self> {
        unsafe fn close(api: &Api, address: u64) -> Result<()> {
            // SAFETY: the mapping is ours, and is closed only once the context's work has ended.
            unsafe { api.cuCtxSynchronize().and_then(|()| api.cuIpcCloseMemHandle(address)) }
        }
        let (bytes, size) = (u64::from_le_bytes(handle.bytes) as usize, size_of::<T>());
        if bytes.checked_rem(size) != Some(0) {
            return Err(Error::invalid(format!(
                "{bytes} bytes are no array of {size}-byte elements"
            )));
        }
        let raw = sys::CUipcMemHandle { reserved: handle.handle };
        let flags = sys::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS;
        // SAFETY: the caller vouches for the handle, and the mapping is new.
        unsafe {
            let address = context.ask(|api, out| api.cuIpcOpenMemHandle_v2(out, raw, flags))?;
            Ok(Self::wrap(Resource::owned(context, address, close), bytes / size))
        }
    }
}

impl Event {
    /// A handle by which another process can [`open`](Self::open) this event.
    pub fn export(&self) -> Result<IpcEvent> {
        // SAFETY: the event is live, and the call writes one handle.
        let raw =
            self.context().ask(|api, out| unsafe { api.cuIpcGetEventHandle(out, self.as_raw()) });
        raw.map(|raw| IpcEvent(raw.reserved))
            .map_err(|error| error.about("exporting an event, which must be an interprocess one"))
    }

    /// Opens another process's event.
    ///
    /// # Safety
    /// `handle` came from [`export`](Self::export), and that event outlives the result's use.
    pub unsafe fn open(context: &Context, handle: &IpcEvent) -> Result<Self> {
        let raw = sys::CUipcEventHandle { reserved: handle.0 };
        // SAFETY: the caller vouches for the handle, and the opened event is ours to destroy.
        unsafe {
            Ok(Self::from_raw(context, context.ask(|api, e| api.cuIpcOpenEventHandle(e, raw))?))
        }
    }
}
