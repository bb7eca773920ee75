//! Compiler logs, and the messages in them.

use std::fmt;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// Further detail, or a remark.
    Note,
    /// The build goes on.
    Warning,
    /// The build fails.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One message of NVRTC, the PTX assembler or the linker.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The name of the source or header, if the message has a place.
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<u32>,
    /// The byte in the line, counted from 1.
    pub column: Option<u32>,
    /// How serious it is.
    pub severity: Severity,
    /// The compiler's words, which may run to several lines.
    pub message: String,
}

impl Diagnostic {
    /// The messages in a log. Lines that belong to none are passed over.
    pub fn parse_log(log: &str) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        let mut lines = log.lines().peekable();
        let mut open = false;
        while let Some(line) = lines.next() {
            let last = found.last_mut().filter(|_| open);
            // The front end quotes a line of source, indented by two, with a caret under it.
            if let Some(caret) = lines.next_if(|next| next.trim() == "^") {
                if let Some(last) = last {
                    last.column = last.column.or(column(caret));
                }
            } else if let (Some(last), true) = (last, line.starts_with("  ")) {
                last.message = format!("{}\n{}", last.message, line.trim());
            } else {
                let heading = from_front_end(line).or_else(|| from_tool(line));
                open = heading.is_some();
                found.extend(heading);
            }
        }
        found
    }
}

/// The byte of a quoted line at which a caret points.
fn column(caret: &str) -> Option<u32> {
    u32::try_from(caret.find('^')?.checked_sub(2)? + 1).ok()
}

fn severity(label: &str) -> Option<Severity> {
    // A warning's label ends in its number: `warning #177-D`.
    match label.split('#').next()?.trim() {
        "error" | "catastrophic error" | "internal error" | "fatal" | "fatal error" => {
            Some(Severity::Error)
        }
        "Error" | "Command-line error" => Some(Severity::Error),
        "warning" | "Warning" => Some(Severity::Warning),
        "note" | "remark" => Some(Severity::Note),
        _ => None,
    }
}

fn diagnostic(place: Option<(&str, u32)>, severity: Severity, message: &str) -> Diagnostic {
    let (file, line) = place.map(|(file, line)| (file.to_owned(), line)).unzip();
    Diagnostic { file, line, column: None, severity, message: message.trim().to_owned() }
}

/// Reads `FILE(LINE): SEVERITY: MESSAGE`. The file's name may hold brackets and colons itself.
fn from_front_end(text: &str) -> Option<Diagnostic> {
    text.match_indices("): ").find_map(|(at, mark)| {
        let (file, line) = text[..at].rsplit_once('(')?;
        let (label, message) = text[at + mark.len()..].split_once(':')?;
        Some(diagnostic(Some((file, line.parse().ok()?)), severity(label)?, message))
    })
}

/// Reads `ptxas FILE, line LINE; SEVERITY : MESSAGE`, and the forms with no place or no tool.
fn from_tool(text: &str) -> Option<Diagnostic> {
    let tools = ["ptxas", "nvrtc:", "nvlink", "At end of source:"];
    let text = tools.iter().find_map(|tool| text.strip_prefix(tool)).unwrap_or(text).trim_start();
    let placed = text.split_once(", line ").and_then(|(file, rest)| {
        let (line, rest) = rest.split_once(';')?;
        Some(((file, line.parse().ok()?), rest))
    });
    let (place, rest) = placed.unzip();
    let (label, message) = rest.unwrap_or(text).split_once(':')?;
    Some(diagnostic(place, severity(label)?, message))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            f.write_str(file)?;
            self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))?;
            f.write_str(": ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)
    }
}

/// All that is known of a failed compilation, link or module load. The status is on the
/// [`Error`](crate::Error).
#[derive(Clone, Debug)]
pub struct BuildFailure {
    log: String,
    options: Vec<String>,
    source: Option<String>,
    diagnostics: Vec<Diagnostic>,
}

impl BuildFailure {
    pub(crate) fn new(log: String, options: Vec<String>, source: Option<String>) -> Self {
        Self { diagnostics: Diagnostic::parse_log(&log), log, options, source }
    }

    /// The compiler's log, as it wrote it.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// The options that the compiler was given.
    pub fn options(&self) -> &[String] {
        &self.options
    }

    /// The CUDA C++ or PTX, unless the input was binary.
    pub fn source(&self) -> Option<&str> {
        self.source.as_deref()
    }

    /// The messages in the log, warnings included.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
