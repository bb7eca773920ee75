//! Adding nodes. Each runs after those in `after`.

use std::ffi::c_void;
use std::sync::Arc;

use bytemuck::Pod;

use super::{Graph, Node};
use crate::memory::rect::Side;
use crate::memory::{fill_pattern, same_length};
use crate::sys::{self, Api, CUgraph, CUgraphNode};
use crate::{Args, Error, Function, LaunchConfig, Rect, Result, Slice, SliceMut, Window, callback};

type HostFunction = Box<dyn Fn() + Send + Sync>;

unsafe extern "system" fn run_host(data: *mut c_void) {
    // SAFETY: `data` is the function that `add_host` keeps, as does each executable until idle.
    callback::guarded(unsafe { &*data.cast::<HostFunction>() });
}

/// Lends the driver's record of a launch.
pub(super) fn with_kernel<R>(
    function: &Function,
    config: LaunchConfig,
    args: impl Args,
    then: impl FnOnce(&sys::CUDA_KERNEL_NODE_PARAMS) -> Result<R>,
) -> Result<R> {
    if config.cooperative {
        return Err(Error::invalid("a cooperative launch enters a graph only by capture"));
    }
    args.with_pointers(function, |pointers| {
        then(&sys::CUDA_KERNEL_NODE_PARAMS {
            func: function.as_raw(),
            gridDimX: config.grid.x,
            gridDimY: config.grid.y,
            gridDimZ: config.grid.z,
            blockDimX: config.block.x,
            blockDimY: config.block.y,
            blockDimZ: config.block.z,
            sharedMemBytes: config.shared_memory,
            kernelParams: pointers.as_ptr().cast_mut(),
            ..Default::default()
        })
    })
}

impl Graph {
    /// `add` gets the place for the new node, the graph, and the dependencies with their count.
    fn add(
        &mut self,
        after: &[Node],
        add: impl FnOnce(&Api, *mut CUgraphNode, CUgraph, *const CUgraphNode, usize) -> Result<()>,
    ) -> Result<Node> {
        let after = after.iter().map(|&node| self.member(node)).collect::<Result<Vec<_>>>()?;
        let first = if after.is_empty() { std::ptr::null() } else { after.as_ptr() };
        let raw =
            self.context().ask(|api, out| add(api, out, self.as_raw(), first, after.len()))?;
        self.members.insert(Node(raw as usize));
        Ok(Node(raw as usize))
    }

    /// Adds a node that only joins its dependencies.
    pub fn add_empty(&mut self, after: &[Node]) -> Result<Node> {
        // SAFETY: `add` has checked the dependencies.
        self.add(after, |api, out, graph, after, n| unsafe {
            api.cuGraphAddEmptyNode(out, graph, after, n)
        })
    }

    /// Adds a copy of `child` as one node.
    pub fn add_child(&mut self, after: &[Node], child: &Graph) -> Result<Node> {
        self.context().must_own("the child graph", child.context())?;
        self.kept.extend(child.kept.iter().cloned());
        // SAFETY: the child is live, and what its nodes point to is now kept here too.
        self.add(after, |api, out, graph, after, n| unsafe {
            api.cuGraphAddChildGraphNode(out, graph, after, n, child.as_raw())
        })
    }

    /// Adds a host function. As with [`Stream::on_complete`](crate::Stream::on_complete), it
    /// cannot call CUDA, and a panic ends only that call.
    pub fn add_host(
        &mut self,
        after: &[Node],
        function: impl Fn() + Send + Sync + 'static,
    ) -> Result<Node> {
        let function = Arc::new(Box::new(function) as HostFunction);
        let data = Arc::as_ptr(&function).cast_mut().cast();
        self.kept.push(function);
        let host = sys::CUDA_HOST_NODE_PARAMS { function: Some(run_host), userData: data };
        // SAFETY: the function is kept by this graph, and by all that are made from it.
        self.add(after, |api, out, graph, after, n| unsafe {
            api.cuGraphAddHostNode(out, graph, after, n, &host)
        })
    }

    /// Adds a kernel launch. The arguments' values are copied, and the kernel is kept loaded.
    ///
    /// # Safety
    /// As for [`Stream::launch`](crate::Stream::launch), at each launch. The memory stays
    /// allocated while this graph, or anything made from it, is in use.
    pub unsafe fn add_kernel(
        &mut self,
        after: &[Node],
        function: &Function,
        config: LaunchConfig,
        args: impl Args,
    ) -> Result<Node> {
        self.context().must_own("the kernel", function.context())?;
        self.kept.push(Arc::new(function.clone()));
        with_kernel(function, config, args, |kernel| {
            // SAFETY: the record is whole, and the caller vouches for the launch.
            self.add(after, |api, out, graph, after, n| unsafe {
                api.cuGraphAddKernelNode_v2(out, graph, after, n, kernel)
            })
        })
    }

    /// Adds a copy. Pinned memory takes part through [`Slice::from_raw`].
    ///
    /// # Safety
    /// The memory stays allocated while this graph, or anything made from it, is in use, and the
    /// host holds no slice of it while a launch runs.
    pub unsafe fn add_copy<'a, 'b, T: Pod>(
        &mut self,
        after: &[Node],
        to: impl Into<SliceMut<'a, T>>,
        from: impl Into<Slice<'b, T>>,
    ) -> Result<Node> {
        let (to, from) = (to.into(), from.into());
        same_length(to.len(), from.len())?;
        let row = Window::new(from.len());
        // SAFETY: the caller makes the same promise.
        unsafe { self.add_copy_rect(after, to, from, Rect::new(from.len(), 1, row, row)) }
    }

    /// Adds a copy of a rectangle or box.
    ///
    /// # Safety
    /// As for [`add_copy`](Self::add_copy).
    pub unsafe fn add_copy_rect<'a, 'b, T: Pod>(
        &mut self,
        after: &[Node],
        to: impl Into<SliceMut<'a, T>>,
        from: impl Into<Slice<'b, T>>,
        rect: Rect,
    ) -> Result<Node> {
        let (to, from) = (Side::device(to.into().0), Side::device(from.into()));
        let Some(copy) = rect.describe::<T>(to, from)? else { return self.add_empty(after) };
        let context = self.context().as_raw();
        // SAFETY: the copy lies within both sides, for which the caller vouches.
        self.add(after, |api, out, graph, after, n| unsafe {
            api.cuGraphAddMemcpyNode(out, graph, after, n, &copy, context)
        })
    }

    /// Adds a fill, with a value that [`Stream::fill`](crate::Stream::fill) would take.
    ///
    /// # Safety
    /// As for [`add_copy`](Self::add_copy).
    pub unsafe fn add_fill<'a, T: Pod>(
        &mut self,
        after: &[Node],
        to: impl Into<SliceMut<'a, T>>,
        value: T,
    ) -> Result<Node> {
        let (to, context) = (to.into().0, self.context().as_raw());
        if to.bytes() == 0 {
            return self.add_empty(after);
        }
        let (value, size) = fill_pattern(bytemuck::bytes_of(&value), to.address)?;
        let fill = sys::CUDA_MEMSET_NODE_PARAMS {
            dst: to.address,
            pitch: 0,
            value,
            elementSize: size as u32,
            width: to.bytes() / size,
            height: 1,
        };
        // SAFETY: the fill covers the slice, for which the caller vouches.
        self.add(after, |api, out, graph, after, n| unsafe {
            api.cuGraphAddMemsetNode(out, graph, after, n, &fill, context)
        })
    }
}
