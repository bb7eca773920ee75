//! Chooses a device from a user's text, or by default.

use std::cmp::Reverse;
use std::fmt::Write;

use super::{Backend, Device};
use crate::{Error, ErrorKind, Result};

/// A back end's devices, best first.
fn ranked(backend: Backend) -> Vec<&'static Device> {
    let mut devices: Vec<_> = backend.devices().unwrap_or_default().iter().collect();
    devices.sort_by_key(|device| {
        let facts = device.description();
        Reverse((facts.is_gpu, facts.is_discrete, facts.power))
    });
    devices
}

fn works(device: &Device) -> bool {
    let opened = device.open();
    opened.inspect_err(|error| tracing::warn!(%device, %error, "passed over a device")).is_ok()
}

pub(super) fn first_working_gpu() -> Option<Device> {
    Backend::ALL
        .into_iter()
        .flat_map(ranked)
        .find(|device| device.is_gpu() && works(device))
        .cloned()
}

pub(super) fn find(selector: &str) -> Result<Device> {
    let wanted = selector.trim().to_lowercase();
    let prefix = wanted.split(':').next().unwrap_or_default();
    let matches: Vec<&Device> = match Backend::ALL.into_iter().find(|b| b.to_string() == prefix) {
        Some(backend) if prefix == wanted => ranked(backend),
        Some(backend) => {
            ranked(backend).into_iter().filter(|device| device.id() == wanted).collect()
        }
        None if wanted.is_empty() => Vec::new(),
        None => {
            let all = Backend::ALL.into_iter().flat_map(ranked);
            all.filter(|device| device.name().to_lowercase().contains(&wanted)).collect()
        }
    };
    // If no match works, the first is returned all the same: its queue's error says what is wrong.
    let working = matches.iter().find(|device| matches.len() == 1 || works(device));
    working.or(matches.first()).map(|&device| device.clone()).ok_or_else(|| not_found(selector))
}

fn not_found(selector: &str) -> Error {
    let mut message = format!("no device matches {selector:?}. These were found:");
    for device in Device::all() {
        let _ = write!(message, "\n  {device}");
    }
    for backend in Backend::ALL {
        let _ = match backend.devices() {
            Ok([]) => write!(message, "\n{backend} has no devices"),
            Ok(_) => continue,
            Err(why) if why.to_string().starts_with(&format!("{backend} ")) => {
                write!(message, "\n{why}")
            }
            Err(why) => write!(message, "\n{backend} is absent: {why}"),
        };
    }
    Error::new(ErrorKind::NoDevice, message)
}
