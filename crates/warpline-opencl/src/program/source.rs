//! OpenCL C text, and how to compile it.

use std::path::Path;
use std::ptr::null_mut;
use std::sync::Arc;

use super::{Options, Program, Shared, unbuilt};
use crate::handle::Handle;
use crate::info::{c_string, list_ptr};
use crate::{Context, Device, Error, ErrorKind, Result, sys};

/// What the compiler is told that the text is called. Each has a name of its own for it otherwise,
/// and a user's name could need escapes that the logs do not undo.
const MARKER: &str = "<source>";

/// What compilers that ignore `#line` in their logs may call the text.
const OWN_NAMES: [&str; 4] = ["<kernel>", "input.cl", "<program source>", "<stdin>"];

/// Does for a log what `#line` should have done, after `prelude_lines` that the user did not write.
pub(super) fn renumber(log: &str, prelude_lines: usize) -> String {
    let renumbered = |line: &str| {
        let place = line.strip_prefix("In file included from ").unwrap_or(line);
        let rest = OWN_NAMES.iter().find_map(|name| place.strip_prefix(name))?;
        let (number, rest) = rest.strip_prefix(':')?.split_once(':')?;
        let number = number.parse::<usize>().ok()?.checked_sub(prelude_lines).filter(|&n| n > 0)?;
        Some(format!("{}{MARKER}:{number}:{rest}", &line[..line.len() - place.len()]))
    };
    log.split_inclusive('\n')
        .map(|line| renumbered(line).unwrap_or_else(|| line.to_owned()))
        .collect()
}

/// OpenCL C text with its name, options and headers.
///
/// ```
/// # use warpline_opencl::{Context, Result, Source};
/// # fn f(context: &Context) -> Result<()> {
/// let program = Source::from_file("blur.cl")?.options(["-DRADIUS=3"]).build(context)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Source {
    text: String,
    name: String,
    options: Vec<String>,
    headers: Vec<(String, String)>,
    devices: Vec<Device>,
}

impl Source {
    /// Source with this text.
    pub fn new(text: impl Into<String>) -> Self {
        let (options, headers, devices) = Default::default();
        Self { text: text.into(), name: MARKER.to_owned(), options, headers, devices }
    }

    /// Source with a file's text, named by its path. `#include` also looks in the file's folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot read {}: {error}", path.display()))
        })?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new(".")).to_string_lossy();
        Ok(Self::new(String::from_utf8_lossy(&bytes))
            .name(path.to_string_lossy())
            .options(["-I", &folder]))
    }

    /// Sets the file name in logs and diagnostics, which is `<source>` otherwise.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Adds compiler options, each as its own string.
    pub fn options(mut self, options: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.options.extend(options.into_iter().map(|option| option.as_ref().to_owned()));
        self
    }

    /// Adds a header that `#include "name"` finds in memory.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Builds only for these of the context's devices.
    pub fn devices(mut self, devices: &[Device]) -> Self {
        self.devices = devices.to_vec();
        self
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Compiles and links the text.
    pub fn build(&self, context: &Context) -> Result<Program> {
        if self.headers.is_empty() {
            let (program, options) = self.load(context)?;
            return program.build(&options, &self.options);
        }
        let unit = self.compile(context)?;
        let mut program = Program::link(context, &[&unit], &[])?;
        if let Some(shared) = Arc::get_mut(&mut program.0) {
            (shared.source, shared.unit) = (Some(self.clone()), Some(unit));
        }
        Ok(program)
    }

    /// Compiles the text to a unit for [`Program::link`].
    pub fn compile(&self, context: &Context) -> Result<Program> {
        let (mut names, mut headers) = (Vec::new(), Vec::new());
        for (name, text) in &self.headers {
            names.push(c_string("a header's name", name)?);
            headers.push(unbuilt(context, &format!("{text}\n"))?);
        }
        let name_list: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let header_list: Vec<_> = headers.iter().map(Handle::raw).collect();
        let (program, options) = self.load(context)?;
        // SAFETY: the lists hold live objects and C strings, and with no callback the call is done
        // on return.
        program.translate(&options, &self.options, |program, devices, line| unsafe {
            sys::clCompileProgram(
                program,
                devices.len() as u32,
                devices.as_ptr(),
                line,
                headers.len() as u32,
                list_ptr(&header_list),
                list_ptr(&name_list),
                None,
                null_mut(),
            )
        })
    }

    /// Drivers are given text and no file, so they look in the current folder before any other. Where
    /// that would hide a named file's own header, this gives the header's full path. Returns the text,
    /// and each full path with the one to show for it.
    fn pin_includes(&self, text: &str) -> (String, Vec<(String, String)>) {
        let previous = std::iter::once("").chain(self.options.iter().map(String::as_str));
        let folders: Vec<_> = previous
            .zip(&self.options)
            .filter_map(|(previous, option)| match previous {
                "-I" => Some(option.as_str()),
                _ => option.strip_prefix("-I").map(str::trim_start).filter(|rest| !rest.is_empty()),
            })
            .collect();
        let mut aliases = Vec::new();
        let mut pinned = |line: &str| {
            let operand =
                line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
            let operand = operand.trim_start();
            let (name, rest) = match operand.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"')?,
                None => operand.strip_prefix('<')?.split_once('>')?,
            };
            let is_in_memory = self.headers.iter().any(|(header, _)| header == name);
            if self.name == MARKER || is_in_memory || !Path::new(name).is_file() {
                return None;
            }
            let mut paths = folders.iter().map(|folder| Path::new(folder).join(name));
            let own = paths.find(|path| path.is_file())?;
            let full = std::path::absolute(&own).ok()?.into_os_string().into_string().ok();
            let full = full.filter(|full| !full.contains(['"', '\n', '\r']))?;
            aliases.push((full.clone(), own.display().to_string()));
            Some(format!("#include \"{full}\"{rest}"))
        };
        let lines = text.split_inclusive('\n');
        (lines.map(|line| pinned(line).unwrap_or_else(|| line.into())).collect(), aliases)
    }

    fn load(&self, context: &Context) -> Result<(Program, Options)> {
        let devices = if self.devices.is_empty() { context.devices() } else { &self.devices };
        devices.iter().try_for_each(|device| context.has_device(device))?;
        c_string(&self.name, &self.text)?;
        let options = Options::new(context, &self.options)?;
        // A compiler skips a byte order mark only at the very start, where the directives now are.
        let text = self.text.trim_start_matches('\u{feff}');
        let (text, mut aliases) = self.pin_includes(text);
        aliases.extend(options.aliases.iter().cloned());
        aliases.push((MARKER.to_owned(), self.name.clone()));
        let shared = Shared {
            handle: unbuilt(
                context,
                &format!("{}#line 1 \"{MARKER}\"\n{text}\n", options.prelude),
            )?,
            context: context.clone(),
            devices: devices.to_vec(),
            source: Some(self.clone()),
            aliases,
            prelude_lines: options.prelude.lines().count() + 1,
            unit: None,
        };
        Ok((Program(Arc::new(shared)), options))
    }
}
