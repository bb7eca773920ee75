//! Finds the errors and warnings in a build log.

use std::fmt;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The build fails.
    Error,
    /// The code is suspect.
    Warning,
    /// More about another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

/// One message of a compiler, about one place.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The name of the source or of a header, if the message has a place.
    pub file: Option<String>,
    /// The line, from 1.
    pub line: Option<u32>,
    /// The byte in the line, from 1.
    pub column: Option<u32>,
    /// How serious it is.
    pub severity: Severity,
    /// What the compiler said.
    pub message: String,
}

const LABELS: [(&str, Severity); 4] = [
    ("fatal error: ", Severity::Error),
    ("error: ", Severity::Error),
    ("warning: ", Severity::Warning),
    ("note: ", Severity::Note),
];

impl Diagnostic {
    /// The diagnostics in the log of a clang-based compiler, such as NVIDIA's, Intel's or PoCL's.
    ///
    /// ```
    /// use warpline_opencl::{Diagnostic, Severity};
    ///
    /// let found = Diagnostic::parse_log("blur.cl:3:5: error: expected ';'\n  x = 1\n    ^");
    /// assert_eq!((found.len(), found[0].line, found[0].severity), (1, Some(3), Severity::Error));
    /// ```
    pub fn parse_log(log: &str) -> Vec<Self> {
        let lines: Vec<_> = log.lines().collect();
        // A line of source is echoed above a caret, and may itself look like a diagnostic.
        let is_echo = |index: usize| lines.get(index + 1).is_some_and(|next| is_caret(next));
        let mut found: Vec<_> = (0..lines.len())
            .filter(|&index| !is_echo(index))
            .filter_map(|index| parse(lines[index]))
            .collect();
        // PoCL preprocesses twice, and reports both times.
        let mut seen = std::collections::HashSet::new();
        found.retain(|diagnostic| {
            diagnostic.severity == Severity::Note || seen.insert(diagnostic.clone())
        });
        found
    }

    fn new(place: Option<Place<'_>>, severity: Severity, message: &str) -> Self {
        let (file, line, column) =
            place.map_or((None, None, None), |at| (Some(at.0.to_owned()), Some(at.1), at.2));
        Self { file, line, column, severity, message: message.trim().to_owned() }
    }
}

type Place<'a> = (&'a str, u32, Option<u32>);

fn is_caret(line: &str) -> bool {
    line.contains('^') && line.chars().all(|c| " \t|~^".contains(c))
}

fn label(text: &str) -> Option<(Severity, &str)> {
    LABELS.iter().find_map(|(label, severity)| Some((*severity, text.strip_prefix(label)?)))
}

/// Each way to cut `text` at a colon and a space.
fn cuts(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.match_indices(": ").map(|(at, _)| (&text[..at], &text[at + 2..]))
}

fn parse(line: &str) -> Option<Diagnostic> {
    // PoCL writes `error: PLACE: MESSAGE`.
    if let Some((severity, rest)) = label(line) {
        let placed = cuts(rest).find_map(|(head, message)| Some((Some(place(head)?), message)));
        let (place, message) = placed.unwrap_or((None, rest));
        return Some(Diagnostic::new(place, severity, message));
    }
    // NVIDIA's assembler writes `ptxas fatal   : MESSAGE`, about code that the user never sees.
    if let Some((head, message)) =
        line.strip_prefix("ptxas ").and_then(|rest| rest.split_once(" : "))
    {
        let severity = match head.split_whitespace().last() {
            Some("error" | "fatal") => Some(Severity::Error),
            Some("warning") => Some(Severity::Warning),
            _ => None,
        };
        if let Some(severity) = severity {
            return Some(Diagnostic::new(None, severity, message));
        }
    }
    // Clang writes `PLACE: error: MESSAGE`.
    cuts(line).find_map(|(head, rest)| {
        let (severity, message) = label(rest)?;
        Some(Diagnostic::new(Some(place(head)?), severity, message))
    })
}

/// Reads `FILE:LINE` or `FILE:LINE:COLUMN`. Within a macro PoCL adds where it was defined.
fn place(text: &str) -> Option<Place<'_>> {
    let text = text.split_once(" <Spelling=").map_or(text, |parts| parts.0);
    let (head, last) = text.rsplit_once(':')?;
    let last = last.parse().ok()?;
    let longer =
        head.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?, Some(last))));
    Some(longer.unwrap_or((head, last, None)))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, "{file}:{line}:")?;
            self.column.iter().try_for_each(|column| write!(f, "{column}:"))?;
            f.write_str(" ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)
    }
}
