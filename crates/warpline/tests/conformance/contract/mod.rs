//! Memory, faults, threads, processes and huge inputs.

mod allocators;
mod by_hand;
mod cache;
mod checkers;
mod child;
mod drivers;
mod faults;
mod first_calls;
#[cfg(unix)]
mod forks;
#[cfg(target_os = "linux")]
mod headers;
mod huge;
mod interop;
mod lifetimes;
mod load;
mod lost_device;
mod memory;
#[cfg(target_os = "linux")]
mod opengl;
mod out_of_core;
mod own_opencl;
mod selectors;
mod terminated;
mod transfers;
mod unloading;

use warpline::prelude::*;

pub use child::serve_as_child;

pub const MODULES: &[&[crate::harness::Case]] = &[
    allocators::CASES,
    cache::CASES,
    checkers::CASES,
    drivers::CASES,
    faults::CASES,
    first_calls::CASES,
    #[cfg(unix)]
    forks::CASES,
    #[cfg(target_os = "linux")]
    headers::CASES,
    huge::CASES,
    interop::CASES,
    lifetimes::CASES,
    load::CASES,
    lost_device::CASES,
    memory::CASES,
    #[cfg(target_os = "linux")]
    opengl::CASES,
    out_of_core::CASES,
    own_opencl::CASES,
    selectors::CASES,
    terminated::CASES,
    transfers::CASES,
    unloading::CASES,
];

const SCENARIOS: &[&[child::Scenario]] = &[
    cache::SCENARIOS,
    checkers::SCENARIOS,
    drivers::SCENARIOS,
    faults::SCENARIOS,
    #[cfg(unix)]
    forks::SCENARIOS,
    #[cfg(target_os = "linux")]
    headers::SCENARIOS,
    lifetimes::SCENARIOS,
    load::SCENARIOS,
    lost_device::SCENARIOS,
    memory::SCENARIOS,
    #[cfg(target_os = "linux")]
    opengl::SCENARIOS,
    own_opencl::SCENARIOS,
    selectors::SCENARIOS,
    terminated::SCENARIOS,
    transfers::SCENARIOS,
    unloading::SCENARIOS,
];

// These cases share a few kernels, since each one costs a compilation in every child process.

fn plus(x: &DeviceSlice<u32>, k: u32) -> warpline::Result<DeviceVec<u32>> {
    x.iter().map(func!(|x: u32| x + k)).collect()
}

fn running_sums(x: &DeviceSlice<u32>) -> warpline::Result<DeviceVec<u32>> {
    x.iter().inclusive_scan(func!(|a: u32, b: u32| a + b))
}

fn odd_ones(x: &DeviceSlice<u32>) -> warpline::Result<DeviceVec<u32>> {
    x.iter().filter(func!(|x: u32| x & 1 == 1)).collect()
}

fn wide_sum(x: &DeviceSlice<u32>) -> warpline::Result<u64> {
    x.iter().map(func!(|x: u32| x as u64)).sum()
}

fn keys(seed: u64, len: usize) -> Vec<u32> {
    crate::data::random(seed, len, |bits| bits as u32)
}

fn sorted<K: Ord + Copy>(keys: &[K]) -> Vec<K> {
    let mut keys = keys.to_vec();
    keys.sort_unstable();
    keys
}

fn serial_sum(x: &[u32]) -> u64 {
    x.iter().map(|&x| u64::from(x)).sum()
}

fn serial_plus(x: &[u32], k: u32) -> Vec<u32> {
    x.iter().map(|x| x.wrapping_add(k)).collect()
}
