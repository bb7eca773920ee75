use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind, Result};

/// A version of OpenCL or of OpenCL C.
///
/// ```
/// use warpline_opencl::Version;
///
/// assert!("OpenCL 3.0 CUDA 13.0.84".parse::<Version>()? >= Version::new(2, 1));
/// # Ok::<(), warpline_opencl::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u32,
    /// The number after the dot.
    pub minor: u32,
}

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// Guards a newer call. The loader has every symbol whatever the platform's version, and
    /// jumps through a null pointer for one that the platform lacks.
    pub(crate) fn require(self, major: u32, minor: u32, call: &'static str) -> Result<()> {
        if self >= Self::new(major, minor) {
            return Ok(());
        }
        let message = format!("{call} needs OpenCL {major}.{minor}, but found OpenCL {self}");
        Err(Error::new(ErrorKind::Unsupported, message).in_call(call))
    }
}

/// Reads `1.2`, `OpenCL 1.2 ...` or `OpenCL C 1.2 ...`.
impl FromStr for Version {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let word = text.split_whitespace().find(|word| !matches!(*word, "OpenCL" | "C"))?;
            let (major, rest) = word.split_once('.')?;
            let minor = rest.split(|c: char| !c.is_ascii_digit()).next()?;
            Some(Self::new(major.parse().ok()?, minor.parse().ok()?))
        };
        parse().ok_or_else(|| Error::invalid(format!("{text:?} is not an OpenCL version")))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
