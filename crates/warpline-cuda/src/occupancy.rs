//! How many of a kernel's threads a multiprocessor holds at once, worked out with no GPU.
//!
//! ```
//! use warpline_cuda::Capability;
//! use warpline_cuda::occupancy::{Limiter, Multiprocessor, Usage};
//!
//! let hopper = Multiprocessor::of(Capability::new(9, 0))?;
//! let occupancy = hopper.occupancy(256, Usage::new(64, 0));
//! assert_eq!((occupancy.blocks, occupancy.percent), (4, 50.0));
//! assert_eq!(occupancy.limited_by, [Limiter::Registers]);
//! # Ok::<(), warpline_cuda::Error>(())
//! ```
//!
//! The figures assume the largest split of shared memory, a kernel that has asked for as much of
//! it as it uses, and at most one barrier.

use std::fmt;

use crate::{Capability, Device, Error, ErrorKind, Result};

const WARP: u32 = 32;
const MAX_BLOCK: u32 = 1024;
const REGISTERS: u32 = 64 * 1024;
/// A warp's registers come in units of this many, all from one partition of the register file.
const REGISTER_UNIT: u32 = 256;
const PARTITIONS: u32 = 4;
const KIB: usize = 1024;

/// Capability, `f32` cores, threads, blocks, KiB of shared memory, and KiB of it for one block.
const TABLE: &[(u32, u32, u32, u32, usize, usize)] = &[
    (50, 128, 2048, 32, 64, 48),
    (52, 128, 2048, 32, 96, 48),
    (53, 128, 2048, 32, 64, 48),
    (60, 64, 2048, 32, 64, 48),
    (61, 128, 2048, 32, 96, 48),
    (62, 128, 2048, 32, 64, 48),
    (70, 64, 2048, 32, 96, 96),
    (72, 64, 2048, 32, 96, 96),
    (75, 64, 1024, 16, 64, 64),
    (80, 64, 2048, 32, 164, 163),
    (86, 128, 1536, 16, 100, 99),
    (87, 128, 1536, 16, 164, 163),
    (88, 128, 1536, 16, 100, 99),
    (89, 128, 1536, 24, 100, 99),
    (90, 128, 2048, 32, 228, 227),
    (100, 128, 2048, 32, 228, 227),
    (101, 128, 1536, 24, 228, 227),
    (103, 128, 2048, 32, 228, 227),
    (110, 128, 1536, 24, 228, 227),
    (120, 128, 1536, 24, 100, 99),
    (121, 128, 1536, 24, 100, 99),
];

/// The resources of one multiprocessor. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Multiprocessor {
    /// The generation.
    pub capability: Capability,
    /// Its `f32` cores, unless the generation is newer than this crate.
    pub cores: Option<u32>,
    /// The threads that it holds at once.
    pub max_threads: u32,
    /// The blocks that it holds at once.
    pub max_blocks: u32,
    /// Its registers.
    pub registers: u32,
    /// The registers that one block may use.
    pub registers_per_block: u32,
    /// Its shared memory.
    pub shared_memory: usize,
    /// The shared memory that one block may use.
    pub shared_memory_per_block: usize,
    /// The shared memory that the driver adds to each block.
    pub shared_memory_reserved: usize,
}

/// What a kernel uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// Registers for each thread.
    pub registers: u32,
    /// Bytes of shared memory for each block, static and dynamic together.
    pub shared_memory: usize,
}

impl Usage {
    /// `registers` for each thread, and `shared_memory` bytes for each block.
    pub fn new(registers: u32, shared_memory: usize) -> Self {
        Self { registers, shared_memory }
    }
}

/// A resource that keeps a further block out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limiter {
    /// The slots for warps, or the largest block's size.
    Warps,
    /// The register file.
    Registers,
    /// Shared memory.
    SharedMemory,
    /// The slots for blocks.
    Blocks,
}

impl fmt::Display for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warps => "warp slots",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::Blocks => "block slots",
        })
    }
}

/// What one multiprocessor holds at once. All is zero for a block that cannot run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The threads in a block, as asked.
    pub block_size: u32,
    /// Active blocks.
    pub blocks: u32,
    /// Active warps.
    pub warps: u32,
    /// Active threads.
    pub threads: u32,
    /// Active warps, as a percentage of the slots for them.
    pub percent: f64,
    /// Each resource that has no room for another block.
    pub limited_by: Vec<Limiter>,
}

impl Multiprocessor {
    /// Every generation in the table: 5.0, the oldest that CUDA 12 serves, to 12.1.
    pub fn known() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|&(code, cores, max_threads, max_blocks, shared, per_block)| Self {
            capability: Capability::from_code(code),
            cores: Some(cores),
            max_threads,
            max_blocks,
            registers: REGISTERS,
            registers_per_block: if matches!(code, 53 | 62) { REGISTERS / 2 } else { REGISTERS },
            shared_memory: shared * KIB,
            shared_memory_per_block: per_block * KIB,
            shared_memory_reserved: if code >= 80 { KIB } else { 0 },
        })
    }

    /// The figures of a generation. For one that is not known, see [`of_device`](Self::of_device).
    pub fn of(capability: Capability) -> Result<Self> {
        Self::known().find(|known| known.capability == capability).ok_or_else(|| {
            let known: Vec<_> = Self::known().map(|known| known.capability.to_string()).collect();
            let message = format!("capability {capability} is not among {}", known.join(", "));
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// The figures that the driver gives for a GPU, however new.
    pub fn of_device(device: &Device) -> Result<Self> {
        let gpu = device.properties()?;
        Ok(Self {
            capability: gpu.capability,
            cores: Self::of(gpu.capability).ok().and_then(|known| known.cores),
            max_threads: gpu.max_threads_per_multiprocessor,
            max_blocks: gpu.max_blocks_per_multiprocessor,
            registers: gpu.registers_per_multiprocessor,
            registers_per_block: gpu.registers_per_block,
            shared_memory: gpu.shared_memory_per_multiprocessor,
            shared_memory_per_block: gpu
                .shared_memory_per_block_opt_in
                .max(gpu.shared_memory_per_block),
            shared_memory_reserved: gpu.shared_memory_reserved_per_block,
        })
    }

    /// The occupancy of blocks of `block_size` threads.
    pub fn occupancy(&self, block_size: u32, usage: Usage) -> Occupancy {
        let (warps, slots) = (block_size.div_ceil(WARP), self.max_threads / WARP);
        let valid = (1..=MAX_BLOCK).contains(&block_size);
        let limits = [
            (Limiter::Warps, if valid { slots / warps } else { 0 }),
            (Limiter::Registers, self.blocks_by_registers(warps, usage.registers)),
            (Limiter::SharedMemory, self.blocks_by_shared_memory(usage.shared_memory)),
            (Limiter::Blocks, self.max_blocks),
        ];
        let blocks = limits.iter().fold(u32::MAX, |least, limit| least.min(limit.1));
        Occupancy {
            block_size,
            blocks,
            warps: blocks * warps,
            threads: blocks * block_size,
            percent: 100.0 * f64::from(blocks * warps) / f64::from(slots.max(1)),
            limited_by: limits
                .iter()
                .filter(|limit| limit.1 == blocks)
                .map(|limit| limit.0)
                .collect(),
        }
    }

    fn blocks_by_registers(&self, warps: u32, registers: u32) -> u32 {
        if registers > if self.capability.major >= 7 { 256 } else { 255 } {
            return 0;
        }
        let per_warp = (registers * WARP).next_multiple_of(REGISTER_UNIT);
        // A block must fit as if it filled each partition equally.
        if per_warp.saturating_mul(warps.next_multiple_of(PARTITIONS)) > self.registers_per_block {
            return 0;
        }
        let partitions = if self.capability == Capability::new(6, 0) { 2 } else { PARTITIONS };
        let warps_each = (self.registers / partitions).checked_div(per_warp);
        warps_each.and_then(|each| (each * partitions).checked_div(warps)).unwrap_or(u32::MAX)
    }

    fn blocks_by_shared_memory(&self, bytes: usize) -> u32 {
        if bytes > self.shared_memory_per_block {
            return 0;
        }
        let unit = if self.capability.major >= 8 { 128 } else { 256 };
        let taken = (bytes + self.shared_memory_reserved).next_multiple_of(unit);
        self.shared_memory.checked_div(taken).map_or(u32::MAX, |blocks| blocks as u32)
    }

    /// The smallest whole number of warps that gives the best occupancy, unless no block can run.
    /// `usage` tells what the kernel needs at each block size.
    pub fn best_block_size(&self, usage: impl FnMut(u32) -> Usage) -> Option<Occupancy> {
        self.best_block_size_of((1..=MAX_BLOCK / WARP).rev().map(|warps| warps * WARP), usage)
    }

    /// The best of the given block sizes, unless none can run. Of equals, the last wins.
    pub fn best_block_size_of(
        &self,
        sizes: impl IntoIterator<Item = u32>,
        mut usage: impl FnMut(u32) -> Usage,
    ) -> Option<Occupancy> {
        let candidates = sizes.into_iter().map(|size| self.occupancy(size, usage(size)));
        candidates.filter(|candidate| candidate.blocks > 0).max_by_key(|candidate| candidate.warps)
    }
}
