//! What a closure can do wrong while it runs.

use super::Site;
use crate::{Error, ErrorKind};

/// A failed check in a closure or a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    OutOfBounds {
        index: u64,
        len: u64,
    },
    /// A check in a user's code, with the two numbers that it compared.
    At(Site, [u64; 2]),
    /// A bounded vector was given more items than it has room for.
    Overflow {
        items: u64,
        capacity: u64,
    },
    /// Two bounded vectors are not equally long.
    Lengths {
        keys: u64,
        values: u64,
    },
    /// The offset at `index` does not rise from 0 to the length.
    Offsets {
        index: u64,
        offset: u64,
    },
}

impl Fault {
    /// Reads what `fault()` in `dialect.h` wrote: a `FAULT_` code or a site's, then an index and a length.
    pub(super) fn decode([code, index, len]: [u64; 3]) -> Option<Self> {
        match code {
            0 => None,
            5 => Some(Self::Overflow { items: index, capacity: len }),
            6 => Some(Self::Offsets { index, offset: len }),
            7 => Some(Self::Lengths { keys: index, values: len }),
            _ => Some(
                Site::of(code)
                    .map_or(Self::OutOfBounds { index, len }, |site| Self::At(site, [index, len])),
            ),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::OutOfBounds { index, len } => Self::new(
                ErrorKind::OutOfBounds,
                format!("index {index} is out of bounds for a length of {len}"),
            ),
            Fault::At(site, [first, second]) => site.error(first, second),
            Fault::Overflow { items, capacity } => Self::new(
                ErrorKind::OutOfBounds,
                format!("{items} items do not fit a bounded vector's capacity of {capacity}"),
            ),
            Fault::Lengths { keys, values } => Self::new(
                ErrorKind::LengthMismatch,
                format!(
                    "keys and values must be equally long, but have {keys} and {values} elements"
                ),
            ),
            Fault::Offsets { index, offset } => Self::new(
                ErrorKind::InvalidInput,
                format!("offsets must rise from 0 to the length, but offset {index} is {offset}"),
            ),
        }
    }
}
