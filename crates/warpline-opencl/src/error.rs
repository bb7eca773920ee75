use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::{BuildFailure, Status};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The OpenCL library is missing, or lacks a function that version 1.2 requires.
    NoLibrary,
    /// No platform or device matches.
    NoDevice,
    /// The library, platform or device is too old for the call, or lacks a feature or extension.
    Unsupported,
    /// The host or the device is out of memory, or an allocation is above the device's limit.
    OutOfMemory,
    /// A program did not compile, link or load. See [`Error::build_failure`].
    Build,
    /// An argument was refused before it reached the driver.
    InvalidInput,
    /// A range, box or region reaches outside its memory.
    OutOfBounds,
    /// Objects of different contexts were mixed.
    WrongContext,
    /// A file could not be read.
    Io,
    /// Any other failure of the driver.
    Driver,
    /// Made by [`Error::custom`].
    Custom,
}

/// A failure, with the call and the status that caused it.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    status: Option<Status>,
    call: Option<Cow<'static, str>>,
    message: String,
    build: Option<Arc<BuildFailure>>,
}

impl Error {
    /// An error with a message of your own.
    pub fn custom(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Custom, message.to_string())
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The status, if the driver gave one.
    pub fn status(&self) -> Option<Status> {
        self.0.status
    }

    /// The OpenCL function that failed, or that could not be called.
    pub fn call(&self) -> Option<&str> {
        self.0.call.as_deref()
    }

    /// Whether the context can still be trusted. See [`Status::context_survives`].
    pub fn context_survives(&self) -> bool {
        self.0.status.is_none_or(Status::context_survives)
    }

    /// The logs, options and source of a failed build, link or load.
    pub fn build_failure(&self) -> Option<&BuildFailure> {
        self.0.build.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, status: None, call: None, message, build: None }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    pub(crate) fn outside(message: String) -> Self {
        Self::new(ErrorKind::OutOfBounds, message)
    }

    #[cold]
    pub(crate) fn from_status(status: Status, call: Cow<'static, str>) -> Self {
        let kind = match status {
            Status::DEVICE_NOT_FOUND | Status::PLATFORM_NOT_FOUND_KHR => ErrorKind::NoDevice,
            Status::MEM_OBJECT_ALLOCATION_FAILURE | Status::OUT_OF_HOST_MEMORY => {
                ErrorKind::OutOfMemory
            }
            Status::IMAGE_FORMAT_NOT_SUPPORTED => ErrorKind::Unsupported,
            _ => ErrorKind::Driver,
        };
        let mut error = Self::new(kind, format!("{call} failed with {status}"));
        error.0.status = Some(status);
        error.0.call = Some(call);
        error
    }

    pub(crate) fn in_call(mut self, call: &'static str) -> Self {
        self.0.call = Some(call.into());
        self
    }

    /// Puts what the call was about in front of the message.
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    pub(crate) fn with_build(mut self, failure: BuildFailure) -> Self {
        if self.0.kind == ErrorKind::Driver {
            self.0.kind = ErrorKind::Build;
        }
        self.0.build = Some(Arc::new(failure));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.build_failure().map_or(Ok(()), |failure| write!(f, "{failure}"))
    }
}

/// The kind and the message, so that `unwrap` and `?` in `main` show a build log as lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
