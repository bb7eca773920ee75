//! What a compiler said, and what it was given.

use std::fmt;

use crate::{Device, Diagnostic, Error, Status};

/// The compiler's output for one device. It displays as its text.
#[derive(Clone, Debug)]
pub struct BuildLog {
    device: Device,
    text: String,
    diagnostics: Vec<Diagnostic>,
}

impl BuildLog {
    pub(super) fn new(device: &Device, text: String, aliases: &[(String, String)]) -> Self {
        let restore = |text: &str| {
            aliases.iter().fold(text.to_owned(), |text, (alias, name)| text.replace(alias, name))
        };
        // Parsed before the user's names go in, since those may look like anything.
        let mut diagnostics = Diagnostic::parse_log(&text);
        diagnostics
            .iter_mut()
            .for_each(|diagnostic| diagnostic.file = diagnostic.file.as_deref().map(restore));
        Self { device: device.clone(), text: restore(text.trim_end()), diagnostics }
    }

    /// This log, with that of an earlier step in front.
    pub(super) fn after(self, mut earlier: Self) -> Self {
        earlier.text = format!("{}\n{}", earlier.text, self.text).trim_matches('\n').to_owned();
        earlier.diagnostics.extend(self.diagnostics);
        earlier
    }

    /// The device that was compiled for.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The log as the compiler wrote it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The errors, warnings and notes in the log.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for BuildLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// All that is known of a failed build, link or load.
#[derive(Clone, Debug)]
pub struct BuildFailure {
    status: Status,
    logs: Vec<BuildLog>,
    diagnostics: Vec<Diagnostic>,
    options: Vec<String>,
    source: Option<String>,
}

impl BuildFailure {
    pub(super) fn attach(
        error: Error,
        logs: Vec<BuildLog>,
        options: &[impl AsRef<str>],
        source: Option<&str>,
    ) -> Error {
        let Some(status) = error.status() else { return error };
        let options = options.iter().map(|option| option.as_ref().to_owned()).collect();
        let mut diagnostics = Vec::new();
        for log in &logs {
            let new: Vec<_> =
                log.diagnostics.iter().filter(|d| !diagnostics.contains(*d)).cloned().collect();
            diagnostics.extend(new);
        }
        error.with_build(Self {
            status,
            logs,
            diagnostics,
            options,
            source: source.map(str::to_owned),
        })
    }

    /// The driver's status.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The log of each device.
    pub fn logs(&self) -> &[BuildLog] {
        &self.logs
    }

    /// The first log that is not empty.
    pub fn log(&self) -> &str {
        self.logs.iter().map(BuildLog::text).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The diagnostics of all devices. One that several devices gave is listed once.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The options that were given.
    pub fn options(&self) -> &[String] {
        &self.options
    }

    /// The text that was compiled. A link or a load has none.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }
}

/// The options and the logs, each starting on a new line.
impl fmt::Display for BuildFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.options.is_empty() {
            write!(f, "\noptions: {:?}", self.options)?;
        }
        for log in self.logs.iter().filter(|log| !log.text.is_empty()) {
            write!(f, "\nlog for {}:\n{log}", log.device.name().unwrap_or_default())?;
        }
        Ok(())
    }
}
