//! What a twin is made of: handles for values, and C's control flow, written in sequence.

use std::any::TypeId;
use std::marker::PhantomData;

use super::capture::Call;
use super::closure::{Value, zero};
use super::indexing::Indexed;
use super::tracer::{Id, Node, Tracer, trace};
use super::tuples::Vals;
use crate::element::Layout;
use crate::{Element, Error, ErrorKind};

/// Stands for a `T` in the C function being written.
#[derive(Debug)]
pub struct Val<T> {
    pub(super) id: Id,
    of: PhantomData<fn() -> T>,
}

impl<T> Clone for Val<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Val<T> {}

/// Writes an operation on some operands, and returns its result, which has the layout given.
pub(super) type Emit = fn(&mut Tracer, &[Node], &Layout) -> Node;

/// The one function behind every operation, so that instances of generic code stay small.
fn apply(operands: &[Id], result: Option<Layout>, emit: Emit) -> Id {
    trace(|t| {
        let operands: Vec<_> = operands.iter().map(|id| t.node(*id)).collect();
        let node = emit(t, &operands, &result.unwrap_or(Node::unit().layout));
        t.keep(node)
    })
}

pub(super) fn operation<R: Value>(operands: &[Id], emit: Emit) -> Val<R> {
    Val::new(apply(operands, R::shape(), emit))
}

impl<T> Val<T> {
    pub(super) fn new(id: Id) -> Self {
        Self { id, of: PhantomData }
    }

    /// Gives the compiler a `T` in code that is never run.
    pub fn never(self) -> T {
        unreachable!("only its type is used")
    }

    /// Calls a captured closure.
    pub fn twin<A: Vals>(self, args: A) -> Val<T::Return>
    where
        T: Call<A::Types, Return: Value>,
    {
        Val::new(call(self.id, &args.ids(), T::Return::shape()))
    }
}

fn call(function: Id, args: &[Id], result: Option<Layout>) -> Id {
    trace(|t| {
        let args: String = args.iter().map(|id| format!(", {}", t.node(*id))).collect();
        let call = format!("{}(c{args})", t.node(function));
        let node = match result {
            Some(layout) => t.bind(&layout, call),
            None => t.statement(format_args!("{call};")),
        };
        t.keep(node)
    })
}

impl<T: Value> Val<T> {
    /// A variable that starts as a copy.
    pub fn variable(self) -> Self {
        let variable = slot();
        variable.set(self);
        variable
    }

    /// A copy that later assignments leave alone.
    pub fn load(self) -> Self {
        operation(&[self.id], Tracer::copy)
    }

    pub fn set(self, value: Self) -> Val<()> {
        operation(&[self.id, value.id], Tracer::store)
    }

    /// The part that `project` borrows.
    pub fn field<U: Element>(self, project: fn(&T) -> &U) -> Val<U> {
        let whole = zero::<T>();
        let address = std::ptr::from_ref(project(&whole)).addr();
        Val::new(part(self.id, address.wrapping_sub((&raw const whole).addr()), U::layout()))
    }
}

fn part(whole: Id, offset: usize, layout: Layout) -> Id {
    trace(|t| {
        let part = t.node(whole).part(offset, &layout).unwrap_or_else(|| {
            let message = "device code uses a field that `Deref` finds outside the element";
            t.unit.error = Some(Error::new(ErrorKind::Unsupported, message));
            t.slot(&layout)
        });
        t.keep(part)
    })
}

pub fn unit() -> Val<()> {
    operation(&[], |_, _, _| Node::unit())
}

/// The function's next parameter.
pub fn parameter<T: Element>() -> Val<T> {
    Val::new(next_parameter(T::layout(), TypeId::of::<T>()))
}

fn next_parameter(layout: Layout, type_id: TypeId) -> Id {
    trace(|t| t.parameter(layout, type_id))
}

pub fn constant<T: Element>(value: T) -> Val<T> {
    // SAFETY: `Element` promises that the layout describes the value.
    Val::new(unsafe { constant_at((&raw const value).cast(), T::layout()) })
}

/// # Safety
///
/// `start` points to a value of this layout.
unsafe fn constant_at(start: *const u8, layout: Layout) -> Id {
    trace(|t| {
        // SAFETY: the caller promises the same.
        let node = unsafe { t.constant(start, &layout) };
        t.keep(node)
    })
}

pub fn tuple<V: Vals<Types: Element>>(fields: V) -> Val<V::Types> {
    operation(&fields.ids(), Tracer::compose)
}

pub fn array<T: Element, const N: usize>(lanes: [Val<T>; N]) -> Val<[T; N]> {
    operation(&lanes.map(|lane| lane.id), Tracer::compose)
}

pub fn repeat<T: Element, const N: usize>(lane: Val<T>, _len: [(); N]) -> Val<[T; N]> {
    operation(&[lane.id], Tracer::repeat)
}

/// `base[index]`. An array's element is not copied, and so can be assigned to.
pub fn at<B: Indexed>(base: Val<B>, index: Val<usize>) -> Val<B::Item> {
    operation(
        &[base.id, index.id],
        if B::IS_CHECKED { Tracer::index } else { Tracer::index_unchecked },
    )
}

/// A variable that starts as zero.
pub fn slot<T: Value>() -> Val<T> {
    if size_of::<T>() == 0 { Val::new(unit().id) } else { operation(&[], Tracer::zeroed) }
}

/// A [`slot`] for what `example` would return.
pub fn slot_like<T: Element>(_example: impl FnOnce() -> T) -> Val<T> {
    slot()
}

pub fn begin_if(condition: Val<bool>) {
    trace(|t| t.begin_if(condition.id));
}

pub fn otherwise() {
    trace(Tracer::begin_else);
}

/// Ends an `if` or a loop.
pub fn close() {
    trace(Tracer::end_scope);
}

/// A block that can be left early, with a value.
#[derive(Clone, Copy, Debug)]
pub struct Block<T> {
    result: Val<T>,
}

pub fn block<T: Value>() -> Block<T> {
    let result = slot();
    on_block(result.id, Tracer::begin_block);
    Block { result }
}

impl<T: Value> Block<T> {
    /// Sets the value for a path that reaches the end.
    pub fn set(self, value: Val<T>) {
        self.result.set(value);
    }

    pub fn leave(self, value: Val<T>) -> Val<()> {
        self.result.set(value);
        on_block(self.result.id, |t, block| {
            let jump = t.jump(block);
            t.line(jump);
        });
        unit()
    }

    /// Begins an endless loop, which leaves this block once a check has failed.
    pub fn begin_loop(self) {
        on_block(self.result.id, Tracer::begin_loop);
    }

    pub fn end(self) -> Val<T> {
        close();
        self.result
    }
}

fn on_block(block: Id, work: fn(&mut Tracer, Id)) {
    trace(|t| work(t, block));
}
