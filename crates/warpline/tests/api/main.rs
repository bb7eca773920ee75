//! The shape of the public API, and of the code behind it. Everything here runs on the host.

mod claims;
mod layers;
mod names;
mod traits;
