//! A failure of one rank, as all ranks get it.

use std::fmt;

use warpline::ErrorKind;

/// The result of a call that all ranks make.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure on some rank. Every rank gets the same one: that of the lowest rank that failed.
#[derive(Clone)]
pub struct Error {
    rank: usize,
    kind: ErrorKind,
    message: String,
}

/// A kind travels as its position here. One that is not listed becomes the first.
const KINDS: [ErrorKind; 11] = [
    ErrorKind::Driver,
    ErrorKind::NoDevice,
    ErrorKind::Build,
    ErrorKind::Unsupported,
    ErrorKind::OutOfMemory,
    ErrorKind::LengthMismatch,
    ErrorKind::OutOfBounds,
    ErrorKind::DivisionByZero,
    ErrorKind::WrongDevice,
    ErrorKind::InvalidInput,
    ErrorKind::DeviceLost,
];

impl Error {
    /// The rank that failed.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// What went wrong there. A rank that has left, or made another call than rank 0, is `InvalidInput`.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn out_of_step(rank: usize, message: &str) -> Self {
        Self { rank, kind: ErrorKind::InvalidInput, message: message.into() }
    }

    pub(crate) fn encode(error: &warpline::Error) -> Vec<u8> {
        let kind = KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0);
        [kind as u8].into_iter().chain(error.to_string().bytes()).collect()
    }

    pub(crate) fn decode(rank: usize, bytes: &[u8]) -> Self {
        let message = String::from_utf8_lossy(&bytes[1..]).into();
        Self { rank, kind: KINDS[usize::from(bytes[0])], message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "on rank {}: {}", self.rank, self.message)
    }
}

/// Reads well where `main` returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {self}", self.kind)
    }
}

impl std::error::Error for Error {}
