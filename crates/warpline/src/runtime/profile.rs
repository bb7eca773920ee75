//! What kernels need to know of a device.

/// The kinds of device that get kernels of different shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// Has warps of 32 lanes with shuffles, and a running group may wait for an earlier one.
    Nvidia,
    /// Any other GPU. Nothing is assumed of it.
    Gpu,
    /// An OpenCL device that runs each group on one thread.
    Cpu,
}

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    pub(crate) family: Family,
    /// NVIDIA's compute capability, as 90 for 9.0, and 0 elsewhere.
    pub(crate) capability: u32,
    /// Multiprocessors or cores.
    pub(crate) units: usize,
    /// The most lanes in a group.
    pub(crate) max_lanes: usize,
    /// The most local memory for a group, in bytes.
    pub(crate) local_bytes: usize,
    /// The same for a kernel that keeps nearly all of it in a `LARGE_LOCAL` block.
    pub(crate) large_local_bytes: usize,
    pub(crate) has_f64: bool,
    /// Tuning values that replace the table's, by name. Only tests and sweeps set any.
    pub(crate) overrides: Vec<(String, usize)>,
}

impl Profile {
    /// Lanes that exchange values without a barrier.
    pub(crate) fn warp(&self) -> usize {
        if self.family == Family::Nvidia { 32 } else { 1 }
    }
}
