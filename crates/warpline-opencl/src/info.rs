//! Turns the bytes of a `clGet*Info` answer into a Rust value.

use std::ffi::c_void;
use std::ptr::null_mut;

use crate::{Error, ErrorKind, Pod, Result, Version};

pub(crate) trait Answer: Sized {
    fn decode(bytes: &[u8]) -> Option<Self>;
}

type Ask<'a> = &'a dyn Fn(usize, *mut c_void, *mut usize) -> Result<()>;

/// Asks for the answer's size, then for the answer.
pub(crate) fn query<T: Answer>(call: &'static str, ask: Ask<'_>) -> Result<T> {
    let mut size = 0;
    ask(0, null_mut(), &mut size)?;
    // Drivers store through typed pointers, so the room is aligned for the widest of them.
    let mut room = vec![0u64; size.div_ceil(8)];
    if size > 0 {
        ask(size, room.as_mut_ptr().cast(), null_mut())?;
    }
    T::decode(&bytemuck::cast_slice(&room)[..size]).ok_or_else(|| {
        let wanted = std::any::type_name::<T>();
        Error::new(ErrorKind::Driver, format!("{call} gave {size} bytes that are not a {wanted}"))
    })
}

macro_rules! plain_answers {
    ($($type:ty),*) => {$(
        impl Answer for $type {
            fn decode(bytes: &[u8]) -> Option<Self> {
                bytemuck::try_pod_read_unaligned(bytes).ok()
            }
        }
    )*};
}
plain_answers!(i32, u32, u64, usize, [u32; 2], [usize; 3]);

impl Answer for bool {
    fn decode(bytes: &[u8]) -> Option<Self> {
        u32::decode(bytes).map(|value| value != 0)
    }
}

impl Answer for *mut c_void {
    fn decode(bytes: &[u8]) -> Option<Self> {
        usize::decode(bytes).map(std::ptr::with_exposed_provenance_mut)
    }
}

impl Answer for String {
    fn decode(bytes: &[u8]) -> Option<Self> {
        Some(String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned())
    }
}

impl Answer for Version {
    fn decode(bytes: &[u8]) -> Option<Self> {
        String::decode(bytes)?.parse().ok()
    }
}

impl<T: Pod> Answer for Vec<T> {
    fn decode(bytes: &[u8]) -> Option<Self> {
        (bytes.len().checked_rem(size_of::<T>())? == 0)
            .then(|| bytes.chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }
}

/// Splits a list whose items are set apart by spaces or semicolons.
pub(crate) fn words(list: String) -> Vec<String> {
    list.split([' ', ';']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The pointer that OpenCL wants for a list: null if it is empty.
pub(crate) fn list_ptr<T>(list: &[T]) -> *const T {
    if list.is_empty() { std::ptr::null() } else { list.as_ptr() }
}

/// Text for the driver, which cannot hold a NUL.
pub(crate) fn c_string(what: &str, text: &str) -> Result<std::ffi::CString> {
    std::ffi::CString::new(text).map_err(|error| {
        Error::invalid(format!("{what} has a NUL character at byte {}", error.nul_position()))
    })
}

/// Runs a call that lists handles: once for their number, then for the handles.
pub(crate) fn list(
    ask: impl Fn(u32, *mut *mut c_void, *mut u32) -> Result<()>,
) -> Result<Vec<*mut c_void>> {
    let mut count = 0;
    ask(0, null_mut(), &mut count)?;
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 {
        ask(count, handles.as_mut_ptr(), null_mut())?;
    }
    Ok(handles)
}
