//! Collections that live on a device, and arithmetic on whole arrays.
//!
//! | for | use |
//! |---|---|
//! | a growable array, a stack, a string of bytes | [`DeviceVec`](crate::DeviceVec) |
//! | `a * 2.0 + b`, element by element | the operators of iterators: see [`Elementwise`] |
//! | one bit for each index | [`BitSet`] |
//! | distinct keys, or a value for each | [`HashSet`], [`HashMap`] |
//! | the same in the keys' order | [`FlatSet`], [`FlatMap`] |
//!
//! A call that takes or returns one element costs a transfer. The calls that take an iterator do
//! all of its items at once, and are the way to use a GPU. A closure can also capture a set or a
//! map, and look keys up in it.

mod bit_set;
mod elementwise;
mod flat_map;
mod flat_set;
mod growth;
mod hash_map;
mod hash_set;
mod operations;
mod operators;

pub use bit_set::BitSet;
pub use elementwise::{Elementwise, Operand};
pub use flat_map::FlatMap;
pub use flat_set::FlatSet;
pub use hash_map::HashMap;
pub use hash_set::HashSet;

pub use crate::lang::hash_key;
