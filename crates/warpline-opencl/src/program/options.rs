//! Carries separate options through the one line that OpenCL takes.
//!
//! OpenCL defines quoting only for the folder of `-I`, and PoCL splits even that at its spaces.

use std::ffi::CString;
use std::fs::File;

use crate::info::c_string;
use crate::{Context, Error, Result};

pub(super) struct Options {
    pub line: CString,
    /// The definitions that the line cannot hold, as directives to put before the source.
    pub prelude: String,
    /// Names that stand for include folders in the line, with the folders' own.
    pub aliases: Vec<(String, String)>,
    /// An alias is good while its folder is open.
    _folders: Vec<File>,
}

fn is_plain(text: &str) -> bool {
    !text.contains(|c: char| c.is_whitespace() || "\"'".contains(c))
}

impl Options {
    pub fn new(context: &Context, options: &[impl AsRef<str>]) -> Result<Self> {
        let (mut words, mut prelude) = (Vec::new(), String::new());
        #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
        let (mut aliases, mut folders) = (Vec::new(), Vec::new());
        let mut options = options.iter().map(AsRef::as_ref).filter(|option| !option.is_empty());
        while let Some(option) = options.next() {
            let refuse = |why| Error::invalid(format!("the option {option:?} {why}"));
            let (flag, value) = match option.split_at_checked(2) {
                Some((flag @ ("-I" | "-D"), "")) => {
                    (flag, options.next().ok_or_else(|| refuse("needs a value"))?)
                }
                Some((flag @ ("-I" | "-D"), value)) => (flag, value.trim_start()),
                _ if is_plain(option) => {
                    words.push(option.to_owned());
                    continue;
                }
                _ => {
                    return Err(refuse(
                        "has a space or a quote; give each option as its own string",
                    ));
                }
            };
            if value.contains(['\n', '\r']) {
                return Err(refuse("has a line break in its value"));
            } else if is_plain(value) && (flag == "-I" || !value.contains('\\')) {
                words.push(format!("{flag} {value}"));
            } else if flag == "-D" {
                let (name, body) = value.split_once('=').unwrap_or((value, "1"));
                // The empty line is there for a body that ends in a backslash.
                prelude += &format!("#define {name} {body}\n\n");
            } else if cfg!(target_os = "linux") && context.is_pocl() {
                // A folder that cannot be opened holds no header, which is no error by itself.
                #[cfg(target_os = "linux")]
                if let Ok(folder) = File::open(value) {
                    let alias =
                        format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&folder));
                    words.push(format!("-I {alias}"));
                    aliases
                        .push((format!("{alias}/"), format!("{}/", value.trim_end_matches('/'))));
                    folders.push(folder);
                }
            } else if value.contains('"') {
                return Err(refuse("has a double quote in its folder, which OpenCL cannot pass"));
            } else {
                words.push(format!("-I \"{value}\""));
            }
        }
        Ok(Self {
            line: c_string("an option", &words.join(" "))?,
            prelude,
            aliases,
            _folders: folders,
        })
    }
}
