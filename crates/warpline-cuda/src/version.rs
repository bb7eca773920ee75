//! Version numbers and compute capabilities.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// A CUDA release, such as 12.4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The 12 of 12.4.
    pub major: u32,
    /// The 4 of 12.4.
    pub minor: u32,
}

impl Version {
    /// The release `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// From the driver's form, in which 12.4 is 12040.
    pub(crate) const fn from_code(code: i32) -> Self {
        Self::new(code as u32 / 1000, code as u32 % 1000 / 10)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// A GPU's generation, such as 9.0. It parses from `9.0`, `90`, `sm_90` or `compute_90`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Capability {
    /// The 8 of 8.6.
    pub major: u32,
    /// The 6 of 8.6.
    pub minor: u32,
}

impl Capability {
    /// The capability `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// From the compiler's form, in which 8.6 is 86.
    pub(crate) const fn from_code(code: u32) -> Self {
        Self::new(code / 10, code % 10)
    }

    pub(crate) const fn code(self) -> u64 {
        self.major as u64 * 10 + self.minor as u64
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Version::new(self.major, self.minor).fmt(f)
    }
}

impl FromStr for Capability {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let bare = lower.strip_prefix("sm_").or(lower.strip_prefix("compute_")).unwrap_or(&lower);
        let parsed = match bare.split_once('.') {
            Some((major, minor)) if minor.len() == 1 => {
                major.parse().ok().zip(minor.parse().ok()).map(|(a, b)| Self::new(a, b))
            }
            Some(_) => None,
            // A bare 10 or 12 could be meant as 10.0 or as 1.0.
            None => bare.parse().ok().filter(|&code| code >= 20).map(Self::from_code),
        };
        parsed.ok_or_else(|| {
            Error::invalid(format!("{text:?} is not a compute capability: write 9.0 or sm_90"))
        })
    }
}
