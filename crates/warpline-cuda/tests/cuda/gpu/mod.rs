//! Each capability, on a real GPU.

mod contexts;
mod graphs;
mod kernels;
mod memory;
mod streams;

use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};
use std::thread::{self, Thread};

use warpline_cuda::*;

pub(crate) const CASES: &[&[crate::Case]] =
    &[contexts::CASES, graphs::CASES, kernels::CASES, memory::CASES, streams::CASES];

pub fn source() -> Source {
    Source::new("kernels.cu", include_str!("kernels.cu")).instantiate("scale<float>")
}

const CALLER: &str = "__device__ unsigned twice(unsigned);
    extern \"C\" __global__ void caller(unsigned* x) { *x = twice(*x); }";
const CALLEE: &str = "__device__ unsigned twice(unsigned x) { return 2 * x; }";

pub fn linked_sources() -> [Source; 2] {
    [CALLER, CALLEE]
        .map(|text| Source::new("part.cu", text).option("--relocatable-device-code=true"))
}

struct Gpu {
    context: Context,
    stream: Stream,
    module: Module,
}

impl Gpu {
    fn new() -> Result<Self> {
        Self::within(Context::primary(&Device::get(0)?)?)
    }

    fn within(context: Context) -> Result<Self> {
        Ok(Self {
            stream: Stream::new(&context)?,
            module: Module::compile(&context, &source())?,
            context,
        })
    }

    /// Launches a test kernel. Only tests call this, each with the arguments of its kernel.
    fn run(&self, name: &str, config: LaunchConfig, args: impl Args) -> Result<()> {
        // SAFETY: see above.
        unsafe { self.stream.launch(&self.module.function(name)?, config, args) }
    }

    fn dawdle(&self) -> Result<()> {
        self.run("dawdle", one(), ())
    }
}

fn one() -> LaunchConfig {
    LaunchConfig::new(1, 1)
}

fn counting(len: u32) -> Vec<u32> {
    (0..len).collect()
}

/// Awaits an event, polling only when woken.
pub fn block_on(event: Event) -> Result<()> {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = std::pin::pin!(async { event.await });
    loop {
        match future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => thread::park(),
        }
    }
}
