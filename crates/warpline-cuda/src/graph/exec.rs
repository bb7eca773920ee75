use std::collections::HashMap;
use std::ffi::c_void;

use super::nodes::with_kernel;
use super::{Graph, Node};
use crate::resource::Resource;
use crate::sys::{self, Api};
use crate::{Args, Function, LaunchConfig, Result, Stream};

/// A [`Graph`] made ready to launch. Later changes to the graph do not reach it, and it may
/// outlive the graph. Dropping it waits for the context's work.
#[derive(Debug)]
pub struct GraphExec {
    exec: Resource,
    /// The kernels that have replaced the graph's own.
    replacements: HashMap<Node, Function>,
}

impl Graph {
    /// Checks the graph and readies it. An error gives the driver's reason, and the node at fault.
    pub fn instantiate(&self) -> Result<GraphExec> {
        unsafe fn destroy(api: &Api, exec: u64) -> Result<()> {
            // SAFETY: it is ours, and after the wait no launch can call its host functions.
            unsafe { api.cuCtxSynchronize().and_then(|()| api.cuGraphExecDestroy(exec as _)) }
        }
        let mut outcome = sys::CUDA_GRAPH_INSTANTIATE_PARAMS::default();
        // SAFETY: the graph is live, and the call writes a handle and the outcome.
        let raw = self.context().ask(|api, out| unsafe {
            api.cuGraphInstantiateWithParams(out, self.as_raw(), &mut outcome)
        });
        let raw = raw.map_err(|error| error.about(self.refusal(&outcome)))?;
        // SAFETY: the executable is new.
        let exec = unsafe { Resource::owned(self.context(), raw as u64, destroy) };
        Ok(GraphExec { exec: exec.keeping(self.kept.clone()), replacements: HashMap::new() })
    }

    fn refusal(&self, outcome: &sys::CUDA_GRAPH_INSTANTIATE_PARAMS) -> String {
        let reason = match outcome.result_out {
            sys::CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE => "has a cycle or another bad structure",
            sys::CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED => "has an unsupported node",
            sys::CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED => "spans several contexts",
            _ => "cannot be instantiated",
        };
        let node = Node(outcome.hErrNode_out as usize);
        match self.kind(node) {
            Ok(kind) => format!("the graph {reason}, at the {kind:?} {node:?}"),
            Err(_) => format!("the graph {reason}"),
        }
    }
}

impl GraphExec {
    /// Queues the whole graph, without waiting. Its launches never overlap each other.
    pub fn launch(&mut self, stream: &Stream) -> Result<()> {
        stream.context().must_own("the graph", &self.exec.context)?;
        // SAFETY: both handles are live, and whoever added each node vouched for every launch.
        stream.context().call(|api| unsafe { api.cuGraphLaunch(self.as_raw(), stream.as_raw()) })
    }

    /// Changes a kernel node for later launches. `graph` is the one that this was made from.
    ///
    /// # Safety
    /// As for [`Graph::add_kernel`].
    pub unsafe fn set_kernel(
        &mut self,
        graph: &Graph,
        node: Node,
        function: &Function,
        config: LaunchConfig,
        args: impl Args,
    ) -> Result<()> {
        let (context, raw) = (&self.exec.context, graph.member(node)?);
        context.must_own("the kernel", function.context())?;
        with_kernel(function, config, args, |kernel| {
            // SAFETY: the node is live, the record is whole, and the caller vouches for the launch.
            context.call(|api| unsafe {
                api.cuGraphExecKernelNodeSetParams_v2(self.as_raw(), raw, kernel)
            })
        })?;
        self.replacements.insert(node, function.clone());
        Ok(())
    }

    /// The `CUgraphExec`, valid while this handle lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.exec.handle()
    }
}
