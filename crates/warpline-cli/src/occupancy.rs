//! `warpline occupancy`: how much of a multiprocessor a kernel fills.

use std::io::{Write, stdout};
use std::process::ExitCode;

use clap::value_parser;
use warpline_cuda::occupancy::{Multiprocessor, Usage};
use warpline_cuda::{Capability, Device};

use crate::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// The compute capability, as 9.0 or sm_90 [default: the first GPU's]
    #[arg(long)]
    capability: Option<Capability>,
    /// Threads in a block
    #[arg(long, value_parser = value_parser!(u32).range(1..=1024))]
    threads: u32,
    /// Registers for each thread, as `warpline build` shows them
    #[arg(long, value_parser = value_parser!(u32).range(..=255))]
    registers: u32,
    /// Bytes of shared memory for each block, static and dynamic together
    #[arg(long, default_value_t = 0)]
    shared: usize,
}

pub fn run(args: Args) -> Outcome {
    let sm = match args.capability {
        Some(capability) => Multiprocessor::of(capability)?,
        None => Device::get(0)
            .and_then(|device| Multiprocessor::of_device(&device))
            .map_err(|error| format!("give --capability, as there is no GPU to ask: {error}"))?,
    };
    let usage = Usage::new(args.registers, args.shared);
    let found = sm.occupancy(args.threads, usage);
    let limits: Vec<_> = found.limited_by.iter().map(ToString::to_string).collect();
    let active = match found.blocks {
        0 => "not even one block fits".to_owned(),
        n => format!(
            "{} of {} warps; blocks on a multiprocessor: {n}",
            found.warps,
            sm.max_threads / 32
        ),
    };
    let best = match sm.best_block_size(|_| usage) {
        Some(best) => format!("{} threads, for {:.1}%", best.block_size, best.percent),
        None => format!(
            "none: a block has at most {} bytes of shared memory",
            sm.shared_memory_per_block
        ),
    };
    let mut out = stdout();
    writeln!(out, "capability       {}", sm.capability)?;
    writeln!(out, "occupancy        {:.1}% ({active})", found.percent)?;
    writeln!(out, "limited by       {}", limits.join(", "))?;
    writeln!(out, "best block size  {best}")?;
    Ok(ExitCode::SUCCESS)
}
