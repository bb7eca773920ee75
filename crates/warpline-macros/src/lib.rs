//! The macros of Warpline's device language.
