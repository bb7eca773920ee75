//! The status codes of the driver, the runtime and NVRTC, with no need of their libraries.

/// Declares a status type from rows of `CONSTANT = code, "vendorName", description;`.
macro_rules! statuses {
    (
        $(#[$doc:meta])* $type:ident, $variant:ident, $prefix:literal, $success:literal;
        $($name:ident = $code:literal, $suffix:expr, $description:expr;)*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $type(i32);

        impl $type {
            #[doc = concat!("`", $success, "`: no error.")]
            pub const SUCCESS: Self = Self(0);
            $(
                #[doc = concat!("`", $prefix, $suffix, "`, code ", $code, ".")]
                pub const $name: Self = Self($code);
            )*

            /// Every status that has a name, by rising code.
            pub const ALL: &[Self] = &[Self::SUCCESS, $(Self::$name),*];

            /// The status with this code. An unknown code is kept as it is.
            pub const fn from_code(code: i32) -> Self {
                Self(code)
            }

            /// The status with this name, in any letter case, with or without its prefix.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|status| {
                    status.name().is_some_and(|full| super::is_named(full, $prefix, name))
                })
            }

            /// The vendor's number.
            pub const fn code(self) -> i32 {
                self.0
            }

            /// The vendor's name, unless the code is unknown.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    0 => Some($success),
                    $($code => Some(concat!($prefix, $suffix)),)*
                    _ => None,
                }
            }

            /// What the status means and, where that is known, what to do.
            pub const fn description(self) -> &'static str {
                match self.0 {
                    0 => "The call succeeded.",
                    $($code => $description,)*
                    _ => "This code is unknown here. It may come from a newer CUDA release.",
                }
            }

            /// `Ok` for success, and otherwise an error that names `call`.
            #[inline]
            pub fn check(self, call: &'static str) -> crate::Result<()> {
                if self.0 == 0 {
                    return Ok(());
                }
                Err(crate::Error::from_code(self.kind(), crate::error::Code::$variant(self), call))
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.name() {
                    Some(name) => write!(f, "{name} ({})", self.0),
                    None => write!(f, "status {}", self.0),
                }
            }
        }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

/// Declares a status type whose vendor names are a prefix and the constants' own names.
macro_rules! upper_case_statuses {
    (
        $(#[$doc:meta])* $type:ident, $variant:ident, $prefix:literal, $success:literal;
        $($name:ident = $code:literal, $description:expr;)*
    ) => {
        statuses! {
            $(#[$doc])* $type, $variant, $prefix, $success;
            $($name = $code, stringify!($name), $description;)*
        }
    };
}

mod driver;
mod nvrtc;
mod runtime;

pub use driver::Status;
pub use nvrtc::NvrtcStatus;
pub use runtime::RuntimeStatus;

fn is_named(full: &str, prefix: &str, name: &str) -> bool {
    let name = name.trim();
    full.eq_ignore_ascii_case(name)
        || full.strip_prefix(prefix).is_some_and(|short| short.eq_ignore_ascii_case(name))
}
