//! The few operations that have a kernel and a host version of their own. Everything else is
//! written over them. Each folder has a launcher in `mod.rs` and its kernel files. A host version is
//! in `host.rs`, in `mod.rs` if it is short, or in `shared` if several primitives use it.

mod compact;
pub(crate) mod cooperate;
mod group;
mod histogram;
mod lines;
mod map;
mod merge;
mod offsets;
mod radix_sort;
mod reduce;
mod reduce_segments;
mod scan;
mod scatter;
mod shared;
mod sort_keys;
mod sort_pairs;
mod sort_plan;
mod sort_segments;
pub(crate) mod top_k;
mod tuning;

pub(crate) use compact::{compact, compact_bounded, share_out};
pub(crate) use group::{Aim, Groups, MAX_GROUPED_BYTES, NoValue, cluster, group, method};
pub(crate) use histogram::histogram;
pub(crate) use lines::{Lines, reduce_lines, scan_lines, suits_flat_scan};
pub(crate) use map::{evaluate, for_each, map, overwrite};
pub(crate) use merge::{MAX_MERGED_BYTES, merge, merge_sort, merge_sort_segments};
pub(crate) use offsets::Offsets;
pub(crate) use radix_sort::{argsort, radix_sort};
pub(crate) use reduce::{Law, extreme, reduce, reduce_into};
pub(crate) use reduce_segments::reduce_segments;
pub(crate) use scan::{scan, scan_each, scan_over};
pub(crate) use scatter::scatter;
pub(crate) use shared::{Columns, KeyLayout, MAX_KEY_BYTES, Rows, can_fail, is_light};
pub(crate) use sort_plan::{Extent, MAX_CARRIED_BYTES, Plan, Request};
