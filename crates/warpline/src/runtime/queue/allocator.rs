//! Memory that another library's allocator lends to a queue.

use std::any::Any;
use std::error::Error as StdError;
use std::fmt;

use super::pool::Block;
use crate::runtime::backend::Memory;
use crate::runtime::common::Shared;
use crate::runtime::common::calls::aside;
use crate::{Error, ErrorKind, Result};

/// What the kernels assume of the start of an allocation.
const ALIGN: usize = 256;

/// Gives a queue the memory for its vectors and its scratch, in place of the queue's own pool. See
/// [`Queue::with_allocator`](crate::Queue::with_allocator).
///
/// # Safety
///
/// A loan is of the queue's device, has at least the bytes that were asked for, and nothing else uses it
/// until its owner is dropped. On CUDA, kernels that use it may then still be queued. So its next user must
/// come later on the queue's stream, or wait for that, as with PyTorch's and CuPy's allocators.
pub unsafe trait Allocator: Send + Sync + 'static {
    /// Lends `bytes`, which is never 0. The call that needed them returns an error as `OutOfMemory`.
    /// On CUDA the address must be a multiple of 256, as the driver's are.
    fn allocate(&self, bytes: usize) -> Result<Loan, Box<dyn StdError + Send + Sync>>;
}

/// One allocation of an [`Allocator`].
pub struct Loan {
    address: u64,
    owner: Box<dyn Any + Send + Sync>,
}

impl Loan {
    /// The memory at `address`, which dropping `owner` gives back. On the host, that is a pointer's
    /// `expose_provenance`.
    pub fn new(address: u64, owner: impl Send + Sync + 'static) -> Self {
        Self { address, owner: Box::new(owner) }
    }
}

impl fmt::Debug for Loan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a loan at {:#x}", self.address)
    }
}

/// A block of `bytes`, for the host or else for CUDA.
pub(super) fn borrow(allocator: &dyn Allocator, bytes: usize, is_host: bool) -> Result<Block> {
    let _aside = aside();
    // The host's allocators align less.
    let lent = allocator.allocate(if is_host { bytes.saturating_add(ALIGN) } else { bytes });
    let Loan { address, owner } = lent.map_err(|error| {
        Error::new(ErrorKind::OutOfMemory, format!("the allocator refused: {error}"))
    })?;
    let start = address.next_multiple_of(ALIGN as u64);
    let memory = match is_host {
        true => Memory::Borrowed(Shared(std::ptr::with_exposed_provenance_mut(start as usize))),
        #[cfg(feature = "cuda")]
        false if start == address => {
            Memory::Device(Box::new(crate::runtime::backend::cuda::Allocation::External(address)))
        }
        false => {
            let message =
                format!("the allocator gave {address:#x}, which is no multiple of {ALIGN}");
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
    };
    Ok(Block { memory, bytes, lender: Some(owner) })
}
