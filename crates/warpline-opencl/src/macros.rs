//! The shapes that OpenCL repeats: bit sets, open enumerations and queries.

/// A set of bits. Bits that this crate has no name for are kept.
macro_rules! flags {
    ($(#[$doc:meta])* $name:ident { $($(#[$flag_doc:meta])* $flag:ident = $value:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u64);

        impl $name {
            /// The empty set.
            pub const NONE: Self = Self(0);
            $($(#[$flag_doc])* pub const $flag: Self = Self($crate::sys::$value as u64);)*

            /// The bits as OpenCL defines them.
            pub const fn bits(self) -> u64 {
                self.0
            }

            /// Whether every member of `other` is in the set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }

            /// The names of the members.
            pub fn names(self) -> impl Iterator<Item = &'static str> {
                [$((Self::$flag, stringify!($flag))),*]
                    .into_iter()
                    .filter_map(move |(flag, name)| self.contains(flag).then_some(name))
            }
        }

        impl std::ops::BitOr for $name {
            type Output = Self;
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(f, "{:#x} ({})", self.0, self.names().collect::<Vec<_>>().join(" | "))
            }
        }

        impl $crate::info::Answer for $name {
            fn decode(bytes: &[u8]) -> Option<Self> {
                <u64 as $crate::info::Answer>::decode(bytes).map(Self)
            }
        }
    };
}

/// An enumeration that a newer driver may extend, so any code is a value.
macro_rules! codes {
    ($(#[$doc:meta])* $name:ident { $($code:ident = $value:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            $(#[doc = concat!("`", stringify!($value), "`")]
            pub const $code: Self = Self($crate::sys::$value);)*

            /// The number as OpenCL defines it.
            pub const fn code(self) -> u32 {
                self.0
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match *self {
                    $(Self::$code => f.write_str(stringify!($code)),)*
                    Self(code) => write!(f, "{code:#x}"),
                }
            }
        }

        impl $crate::info::Answer for $name {
            fn decode(bytes: &[u8]) -> Option<Self> {
                <u32 as $crate::info::Answer>::decode(bytes).map(Self)
            }
        }
    };
}

/// Asks a `clGet*Info` function. The arguments must be live handles and the query's name.
macro_rules! query {
    ($function:ident($($arg:expr),*)) => {
        $crate::info::query(stringify!($function), &|size, out, needed| {
            #[allow(unused_unsafe)]
            // SAFETY: the handles are borrowed from live objects, and `query` passes `size`
            // writable bytes at `out`.
            unsafe { $crate::sys::$function($($arg,)* size, out, needed) }
        })
    };
}

/// Methods that each return the answer to one query.
macro_rules! queries {
    ($function:ident; $($(#[$doc:meta])* $method:ident: $type:ty = $name:ident;)*) => {
        $($(#[$doc])*
        pub fn $method(&self) -> $crate::Result<$type> {
            query!($function(self.as_raw(), $crate::sys::$name))
        })*
    };
}

/// The method that answers any query by its number.
macro_rules! raw_query {
    ($function:ident) => {
        #[doc = concat!("The answer of `", stringify!($function), "` to any query, as an array of `T`.")]
        pub fn info<T: $crate::Pod>(&self, name: u32) -> $crate::Result<Vec<T>> {
            query!($function(self.as_raw(), name))
        }
    };
}

/// Compares and hashes wrappers by the object they refer to.
macro_rules! identity {
    ($name:ident) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.as_raw() == other.as_raw()
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.as_raw().hash(state);
            }
        }
    };
}

/// Lets kernels take a typed memory object, by its handle.
macro_rules! bind_memory {
    ($type:ident) => {
        impl<T: $crate::Pod> $crate::kernel::Bind for $type<T> {
            unsafe fn bind(&self, kernel: *mut std::ffi::c_void, index: u32) -> $crate::Result<()> {
                // SAFETY: the contract is the same, and the handle is live.
                unsafe { $crate::kernel::bind_value(kernel, index, &self.as_raw()) }
            }

            fn usage(&self) -> Option<&$crate::memory::Usage> {
                Some(&self.memory().usage)
            }
        }
    };
}
