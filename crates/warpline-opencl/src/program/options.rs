//! Joins separate options into the one line that OpenCL takes.

use std::ffi::CString;

use crate::info::c_string;
use crate::{Error, Result};

pub(super) fn join(options: &[impl AsRef<str>]) -> Result<CString> {
    let mut words = Vec::new();
    for option in options.iter().map(AsRef::as_ref).filter(|option| !option.is_empty()) {
        if option.contains(['"', '\n', '\r']) {
            return Err(Error::invalid(format!(
                "OpenCL cannot pass a double quote or a line break in the option {option:?}"
            )));
        }
        if !option.contains(char::is_whitespace) {
            words.push(option.to_owned());
        } else if let Some((flag @ ("-I" | "-D"), value)) = option.split_at_checked(2) {
            words.push(format!("{flag} \"{}\"", value.trim_start()));
        } else {
            words.push(format!("\"{option}\""));
        }
    }
    c_string("an option", &words.join(" "))
}
