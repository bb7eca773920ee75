//! Graphs of work, which are described once and launched many times.

mod capture;
mod exec;
mod nodes;

use std::any::Any;
use std::cell::Cell;
use std::collections::HashSet;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Arc;

pub use capture::{CaptureMode, CaptureStatus};
pub use exec::GraphExec;

use crate::resource::Resource;
use crate::{Context, Error, Result, sys};

/// Kernels, copies and host functions, with the order among them.
///
/// A graph holds addresses, and does not borrow the memory at them. So adding a node that uses
/// memory is `unsafe`, and its promise covers every later launch.
///
/// The driver lets one thread at a time use a graph, so it is not `Sync`:
///
/// ```compile_fail,E0277
/// fn share(_: &impl Sync) {}
/// # fn f(graph: warpline_cuda::Graph) {
/// share(&graph);
/// # }
/// ```
#[derive(Debug)]
pub struct Graph {
    graph: Resource,
    /// The driver would follow a stale node's handle, so each is checked against these.
    members: HashSet<Node>,
    kept: Kept,
    one_thread: PhantomData<Cell<()>>,
}

/// The kernels and host functions that nodes point to.
type Kept = Vec<Arc<dyn Any + Send + Sync>>;

/// Names a node of one [`Graph`]. Any other graph refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Node(usize);

impl Node {
    /// The `CUgraphNode`, valid while the node is in its graph.
    pub fn as_raw(self) -> *mut c_void {
        self.0 as sys::CUgraphNode
    }
}

/// What a node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NodeKind {
    /// Launches a kernel.
    Kernel,
    /// Copies memory.
    Copy,
    /// Fills memory.
    Fill,
    /// Calls a host function.
    Host,
    /// Runs another graph.
    Child,
    /// Only joins its dependencies.
    Empty,
    /// Another `CUgraphNodeType`, from a capture or another library.
    Other(u32),
}

impl Graph {
    /// A graph with no nodes.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the call writes a new graph, which nothing else owns.
        unsafe { Self::from_raw(context, context.ask(|api, out| api.cuGraphCreate(out, 0))?) }
    }

    /// Takes over a `CUgraph`, and destroys it when dropped.
    ///
    /// # Safety
    /// `raw` is a live graph that nothing else uses, and its nodes are sound at every launch.
    pub unsafe fn from_raw(context: &Context, raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller gives up the graph.
        let graph = unsafe {
            Resource::owned(context, raw as u64, |api, raw| api.cuGraphDestroy(raw as _))
        };
        let mut graph =
            Self { graph, members: HashSet::new(), kept: Kept::new(), one_thread: PhantomData };
        graph.members = graph.nodes()?.into_iter().collect();
        Ok(graph)
    }

    /// The `CUgraph`, valid while this handle lives. Do not remove nodes through it.
    pub fn as_raw(&self) -> *mut c_void {
        self.graph.handle()
    }

    fn context(&self) -> &Context {
        &self.graph.context
    }

    fn member(&self, node: Node) -> Result<sys::CUgraphNode> {
        match self.members.contains(&node) {
            true => Ok(node.as_raw()),
            false => Err(Error::invalid("the node is not in this graph")),
        }
    }

    /// A copy. [`find_clone_of`](Self::find_clone_of) leads from this graph's nodes to its.
    pub fn try_clone(&self) -> Result<Self> {
        // SAFETY: the graph is this one.
        unsafe { self.clone_of(self.as_raw()) }
    }

    /// A copy of the graph that a child node runs.
    pub fn child(&self, node: Node) -> Result<Self> {
        let node = self.member(node)?;
        // SAFETY: the node is live, and the call writes a graph that lives in this one.
        unsafe {
            self.clone_of(
                self.context().ask(|api, out| api.cuGraphChildGraphNodeGetGraph(node, out))?,
            )
        }
    }

    /// # Safety
    /// `raw` is this graph, or one inside it.
    unsafe fn clone_of(&self, raw: sys::CUgraph) -> Result<Self> {
        let context = self.context();
        // SAFETY: the clone is new, and its nodes are ours, for which the same is kept alive.
        let clone =
            unsafe { Self::from_raw(context, context.ask(|api, out| api.cuGraphClone(out, raw))?) };
        clone.map(|clone| Self { kept: self.kept.clone(), ..clone })
    }

    /// The node of this graph that is a copy of `original`'s `node`.
    pub fn find_clone_of(&self, original: &Graph, node: Node) -> Result<Node> {
        let (node, graph) = (original.member(node)?, self.as_raw());
        // SAFETY: the node and the graph are live, and the call writes one handle.
        let found =
            self.context().ask(|api, out| unsafe { api.cuGraphNodeFindInClone(out, node, graph) });
        found.map(|raw| Node(raw as usize))
    }

    /// Makes `to` wait for `from`.
    pub fn add_edge(&mut self, from: Node, to: Node) -> Result<()> {
        let (from, to) = (self.member(from)?, self.member(to)?);
        // SAFETY: both nodes are this graph's.
        self.context()
            .call(|api| unsafe { api.cuGraphAddDependencies(self.as_raw(), &from, &to, 1) })
    }

    /// Lets `to` run without waiting for `from`.
    pub fn remove_edge(&mut self, from: Node, to: Node) -> Result<()> {
        let (from, to) = (self.member(from)?, self.member(to)?);
        // SAFETY: both nodes are this graph's.
        self.context()
            .call(|api| unsafe { api.cuGraphRemoveDependencies(self.as_raw(), &from, &to, 1) })
    }

    /// Removes a node and its edges.
    pub fn remove(&mut self, node: Node) -> Result<()> {
        let raw = self.member(node)?;
        // SAFETY: the node is this graph's, and is refused from now on.
        self.context().call(|api| unsafe { api.cuGraphDestroyNode(raw) })?;
        self.members.remove(&node);
        Ok(())
    }

    /// Every node.
    pub fn nodes(&self) -> Result<Vec<Node>> {
        // SAFETY: the first call counts the nodes, and the second writes that many.
        self.context().call(|api| unsafe {
            let mut count = sys::answer(|out| api.cuGraphGetNodes(self.as_raw(), null_mut(), out))?;
            let mut nodes = vec![Node(0); count];
            if count > 0 {
                api.cuGraphGetNodes(self.as_raw(), nodes.as_mut_ptr().cast(), &mut count)?;
            }
            Ok(nodes)
        })
    }

    /// Every edge, as the node that runs first and the one that waits for it.
    pub fn edges(&self) -> Result<Vec<(Node, Node)>> {
        let (graph, none) = (self.as_raw(), null_mut());
        // SAFETY: the first call counts the edges, and the second writes that many to each array.
        self.context().call(|api| unsafe {
            let mut count = sys::answer(|out| api.cuGraphGetEdges(graph, none, none, out))?;
            let (mut from, mut to) = (vec![Node(0); count], vec![Node(0); count]);
            if count > 0 {
                api.cuGraphGetEdges(
                    graph,
                    from.as_mut_ptr().cast(),
                    to.as_mut_ptr().cast(),
                    &mut count,
                )?;
            }
            Ok(from.into_iter().zip(to).collect())
        })
    }

    /// The nodes that wait for nothing.
    pub fn roots(&self) -> Result<Vec<Node>> {
        let waiting: HashSet<Node> = self.edges()?.into_iter().map(|(_, to)| to).collect();
        Ok(self.nodes()?.into_iter().filter(|node| !waiting.contains(node)).collect())
    }

    /// The nodes that `node` waits for.
    pub fn dependencies(&self, node: Node) -> Result<Vec<Node>> {
        self.member(node)?;
        Ok(self.edges()?.into_iter().filter(|edge| edge.1 == node).map(|edge| edge.0).collect())
    }

    /// The nodes that wait for `node`.
    pub fn dependents(&self, node: Node) -> Result<Vec<Node>> {
        self.member(node)?;
        Ok(self.edges()?.into_iter().filter(|edge| edge.0 == node).map(|edge| edge.1).collect())
    }

    /// What `node` does.
    pub fn kind(&self, node: Node) -> Result<NodeKind> {
        let node = self.member(node)?;
        // SAFETY: the node is live, and the call writes one integer.
        let code = self.context().ask(|api, out| unsafe { api.cuGraphNodeGetType(node, out) })?;
        Ok(match code {
            sys::CU_GRAPH_NODE_TYPE_KERNEL => NodeKind::Kernel,
            sys::CU_GRAPH_NODE_TYPE_MEMCPY => NodeKind::Copy,
            sys::CU_GRAPH_NODE_TYPE_MEMSET => NodeKind::Fill,
            sys::CU_GRAPH_NODE_TYPE_HOST => NodeKind::Host,
            sys::CU_GRAPH_NODE_TYPE_GRAPH => NodeKind::Child,
            sys::CU_GRAPH_NODE_TYPE_EMPTY => NodeKind::Empty,
            other => NodeKind::Other(other),
        })
    }
}
