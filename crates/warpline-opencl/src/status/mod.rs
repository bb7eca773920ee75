//! OpenCL's status codes. None of this needs a driver.

use std::fmt;

use crate::{Error, Result};

/// A status code. Any integer is one, so the code of a newer driver is kept.
///
/// ```
/// use warpline_opencl::Status;
///
/// let error = Status::from_code(-11).check("clBuildProgram").unwrap_err();
/// assert_eq!(error.status(), Status::from_name("cl_build_program_failure"));
/// assert_eq!(error.call(), Some("clBuildProgram"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Status(i32);

macro_rules! statuses {
    ($($name:ident = $code:literal, $text:literal;)*) => {
        impl Status {
            $(#[doc = $text] pub const $name: Self = Self($code);)*

            /// Every status that has a name.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }

        const TABLE: &[(Status, &str, &str)] =
            &[$((Status::$name, concat!("CL_", stringify!($name)), $text)),*];
    };
}
include!("table.rs");

impl Status {
    /// The status with this number.
    pub const fn from_code(code: i32) -> Self {
        Self(code)
    }

    /// The status with this name, in any letter case, with or without `CL_`.
    pub fn from_name(name: &str) -> Option<Self> {
        let matches = |full: &str| [full, &full[3..]].iter().any(|n| n.eq_ignore_ascii_case(name));
        TABLE.iter().find(|row| matches(row.1)).map(|row| row.0)
    }

    /// The number.
    pub const fn code(self) -> i32 {
        self.0
    }

    /// The name, such as `CL_INVALID_VALUE`, if the code is known.
    pub fn name(self) -> Option<&'static str> {
        TABLE.iter().find(|row| row.0 == self).map(|row| row.1)
    }

    /// What the status means.
    pub fn description(self) -> &'static str {
        TABLE
            .iter()
            .find(|row| row.0 == self)
            .map_or("the code is a vendor's own, or newer than this crate", |row| row.2)
    }

    /// Whether a context can be trusted after this status.
    ///
    /// OpenCL has no code for a crashed kernel. This is false for the codes by which drivers
    /// report one, even though some of them also have harmless causes.
    pub fn context_survives(self) -> bool {
        !matches!(
            self,
            Self::OUT_OF_RESOURCES
                | Self::INVALID_COMMAND_QUEUE
                | Self::DEVICE_NOT_AVAILABLE
                | Self::CONTEXT_TERMINATED_KHR
                | Self::ILLEGAL_ACCESS_NV
        )
    }

    /// `Ok` for success, and otherwise an error that names `call`.
    pub fn check(self, call: &str) -> Result<()> {
        match self {
            Self::SUCCESS => Ok(()),
            _ => Err(Error::from_status(self, call.to_owned().into())),
        }
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name().unwrap_or("unknown status"), self.0)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}: {}", self.description())
    }
}
