//! What a build found, and how it is shown.

use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// The outcome of either compiler.
pub struct Report {
    /// The architecture or device.
    pub target: String,
    pub messages: Vec<Message>,
    /// Shown for a failure that no message explains.
    pub log: String,
    /// A table whose first row names its columns, unless the build failed.
    pub kernels: Option<Vec<[String; 5]>>,
}

pub struct Message {
    pub level: Level<'static>,
    pub text: String,
    /// The file, the line and the byte in it, both from 1.
    pub place: Option<(String, u32, Option<u32>)>,
}

/// Converts the diagnostics of either crate, which are alike but are not one type.
macro_rules! messages {
    ($library:ident, $diagnostics:expr) => {{
        use annotate_snippets::Level;
        let convert = |found: &$library::Diagnostic| super::report::Message {
            level: match found.severity {
                $library::Severity::Error => Level::ERROR,
                $library::Severity::Warning => Level::WARNING,
                _ => Level::NOTE,
            },
            text: found.message.clone(),
            place: found
                .file
                .clone()
                .zip(found.line)
                .map(|(file, line)| (file, line, found.column)),
        };
        $diagnostics.iter().map(convert).collect()
    }};
}
pub(super) use messages;

impl Report {
    /// Writes the messages to standard error, and the kernels to standard output.
    pub fn print(&self, file: &str) -> io::Result<()> {
        for message in &self.messages {
            anstream::eprintln!("{}\n", message.render());
        }
        let Some(table) = &self.kernels else {
            if !self.messages.iter().any(|message| message.level == Level::ERROR) {
                anstream::eprintln!("{}", self.log.trim_end());
            }
            let text = format!("could not compile {file} for {}", self.target);
            anstream::eprintln!("{}", Message { level: Level::ERROR, text, place: None }.render());
            return Ok(());
        };
        let mut out = io::stdout();
        writeln!(out, "compiled {file} for {}", self.target)?;
        if table.len() == 1 {
            return writeln!(out, "it has no kernels");
        }
        let width =
            |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in table {
            write!(out, "{:1$}", row[0], width(0))?;
            (1..row.len()).try_for_each(|i| write!(out, "  {:>1$}", row[i], width(i)))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Message {
    fn render(&self) -> String {
        let (title, details) = self.text.split_once('\n').unwrap_or((&self.text, ""));
        let mut group = Group::with_title(self.level.clone().primary_title(title));
        if let Some((file, line, column)) = &self.place {
            let (line, source) = (*line as usize, super::read(file.as_ref()).unwrap_or_default());
            group = match line.checked_sub(1).and_then(|index| source.lines().nth(index)) {
                Some(text) if !text.is_empty() => {
                    let mark = AnnotationKind::Primary.span(token_at(text, *column));
                    group.element(
                        Snippet::source(text.to_owned())
                            .path(file)
                            .line_start(line)
                            .annotation(mark),
                    )
                }
                _ => group.element(Origin::path(file).line(line)),
            };
        }
        let notes = details.lines().map(|detail| Level::NOTE.message(detail));
        Renderer::styled().render(&[group.elements(notes)])
    }
}

/// The word, or else the character, that starts at a column. With no column, the whole line.
fn token_at(line: &str, column: Option<u32>) -> Range<usize> {
    let Some(column) = column else { return line.len() - line.trim_start().len()..line.len() };
    let start = line.floor_char_boundary(column.saturating_sub(1) as usize);
    let rest = &line[start..];
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    start..line.ceil_char_boundary(start + word.max(1))
}
