//! Gives each rank of a machine its own GPU.

use warpline::prelude::*;

/// A queue for the rank with this number on its machine. With more ranks than GPUs, they take turns.
pub(crate) fn own_queue(local_rank: usize) -> warpline::Result<Queue> {
    let selector = std::env::var("WARPLINE_DEVICE").unwrap_or_default().trim().to_lowercase();
    let own_among = |suits: &dyn Fn(&Device) -> bool| {
        Device::all().into_iter().filter(suits).cycle().nth(local_rank)
    };
    // `Device::best` would open the first GPU, and a context for each rank takes much of its memory.
    if matches!(&*selector, "" | "cuda")
        && let Some(gpu) = own_among(&|device| device.backend() == Backend::Cuda)
        && let Ok(queue) = Queue::new(&gpu)
    {
        return Ok(queue);
    }
    let best = Device::best()?;
    let is_alike = |device: &Device| match best.id() == selector {
        true => *device == best,
        false => (device.backend(), device.name()) == (best.backend(), best.name()),
    };
    Queue::new(own_among(&is_alike).as_ref().unwrap_or(&best))
}
