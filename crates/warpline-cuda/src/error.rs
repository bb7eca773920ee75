//! The one error type.

use std::fmt;

use crate::{BuildFailure, NvrtcStatus, RuntimeStatus, Status, Version};

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The driver's or NVRTC's library is not installed, or does not load.
    NoLibrary,
    /// There is no such GPU, or it cannot be used.
    NoDevice,
    /// The driver, compiler or device is too old for the call, or lacks the feature.
    Unsupported,
    /// Device or pinned memory ran out, or a size overflowed.
    OutOfMemory,
    /// A compilation, link or module load failed: see [`Error::build_failure`].
    Build,
    /// A kernel, variable or file of that name does not exist.
    NotFound,
    /// An argument was refused.
    InvalidInput,
    /// Two lengths that must be equal are not.
    LengthMismatch,
    /// A range reaches outside its buffer.
    OutOfBounds,
    /// Objects of different contexts were mixed.
    WrongContext,
    /// A fault has ended the context.
    ContextLost,
    /// Any other status from the vendor's libraries.
    Driver,
    /// Made by [`Error::custom`].
    Custom,
}

/// A failure: which call, with what status, and whether the context survives.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    code: Option<Code>,
    call: Option<&'static str>,
    message: String,
    build: Option<Box<BuildFailure>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Code {
    Driver(Status),
    Runtime(RuntimeStatus),
    Nvrtc(NvrtcStatus),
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

    /// The driver's status, if the driver reported the failure.
    pub fn status(&self) -> Option<Status> {
        if let Some(Code::Driver(status)) = self.0.code { Some(status) } else { None }
    }

    /// The runtime's status, if the error came from [`RuntimeStatus::check`].
    pub fn runtime_status(&self) -> Option<RuntimeStatus> {
        if let Some(Code::Runtime(status)) = self.0.code { Some(status) } else { None }
    }

    /// NVRTC's status, if NVRTC reported the failure.
    pub fn nvrtc_status(&self) -> Option<NvrtcStatus> {
        if let Some(Code::Nvrtc(status)) = self.0.code { Some(status) } else { None }
    }

    /// The vendor's function that failed, such as `cuMemAlloc`.
    pub fn call(&self) -> Option<&str> {
        self.0.call.map(|symbol| symbol.strip_suffix("_v2").unwrap_or(symbol))
    }

    /// Whether the context can still be used. If not, all its later calls fail at once.
    pub fn context_survives(&self) -> bool {
        self.0.kind != ErrorKind::ContextLost
    }

    /// The log, options, source and diagnostics of a failed compilation, link or module load.
    pub fn build_failure(&self) -> Option<&BuildFailure> {
        self.0.build.as_deref()
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, code: None, call: None, message, build: None }))
    }

    pub(crate) fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }

    #[cold]
    pub(crate) fn from_code(kind: ErrorKind, code: Code, call: &'static str) -> Self {
        let mut error = Self::new(kind, "").in_call(call);
        error.0.code = Some(code);
        error
    }

    #[cold]
    pub(crate) fn too_new(call: &'static str, needed: Version, found: Version) -> Self {
        let message = format!(
            "{call} needs a driver for CUDA {needed} or later, and is absent from this one, \
             which is for CUDA {found}: update the driver"
        );
        Self::new(ErrorKind::Unsupported, message).in_call(call)
    }

    pub(crate) fn in_call(mut self, call: &'static str) -> Self {
        self.0.call = Some(call);
        self
    }

    /// Says what was being done, before the status.
    pub(crate) fn about(mut self, what: impl fmt::Display) -> Self {
        let rest = &self.0.message;
        self.0.message = if rest.is_empty() { what.to_string() } else { format!("{what}: {rest}") };
        self
    }

    /// Attaches a build's record, unless the failure has nothing to do with the code.
    pub(crate) fn with_build(mut self, failure: BuildFailure) -> Self {
        use ErrorKind::{Build, Driver, InvalidInput, NotFound};
        if matches!(self.0.kind, Build | Driver | InvalidInput | NotFound) {
            self.0.kind = Build;
            self.0.build = Some(Box::new(failure));
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let (Some(code), Some(call)) = (self.0.code, self.call()) {
            let separator = if self.0.message.is_empty() { "" } else { ": " };
            let (status, description): (&dyn fmt::Display, _) = match &code {
                Code::Driver(status) => (status, status.description()),
                Code::Runtime(status) => (status, status.description()),
                Code::Nvrtc(status) => (status, status.description()),
            };
            write!(f, "{separator}{call} failed with {status}. {description}")?;
        }
        if !self.context_survives() {
            f.write_str(" The context is lost, with its data: restart the process.")?;
        }
        match self.build_failure().map(|failure| failure.log().trim_end()) {
            Some(log) if !log.is_empty() => write!(f, "\n{log}"),
            _ => Ok(()),
        }
    }
}

/// Readable, since this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
