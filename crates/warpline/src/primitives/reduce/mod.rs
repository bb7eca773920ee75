//! Combines an iterator's items into one.

mod extreme;
mod host;

use std::mem::MaybeUninit;

pub(crate) use self::extreme::extreme;
use super::shared::{Declare, Input, Shape, cascade, fit_lanes};
use super::tuning::*;
use crate::element::Layout;
use crate::iter::Producer;
use crate::lang::host_fault;
use crate::runtime::{Bindings, Blueprint, Destination, Dispatch, Entry, Profile, Region, Shared};
use crate::{Element, Func, Result};

/// Larger items would take too many words on the board.
const MAX_POSTED_BYTES: usize = 64;

/// What may be assumed of an operator beyond associativity.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Law {
    KeepsOrder,
    /// It commutes, and rounds nothing.
    Commutes,
    /// It commutes, and rounds floats.
    Adds,
}

impl Law {
    fn commutes(self) -> bool {
        self != Self::KeepsOrder
    }

    /// Whether the grouping of such items can change the result.
    fn is_inexact(self, item: &Layout) -> bool {
        self != Self::Commutes && item.has_float()
    }
}

/// The kernel's `Partial`.
#[repr(C)]
struct Partial<T> {
    value: MaybeUninit<T>,
    present: u32,
}

#[derive(Clone, Copy, Hash)]
struct Variant {
    law: Law,
    /// Whether a value is bound that is the result if there are no items.
    has_empty: bool,
}

/// A reduction without its types.
struct Reduction<'a> {
    input: Input<'a>,
    op: Declare<'a>,
    /// The closure that makes a result of the total, and the result's type. Without one, the result is
    /// a `Partial`.
    finish: Option<(Declare<'a>, fn() -> Layout)>,
    variant: Variant,
    item_bytes: usize,
    partial_bytes: usize,
}

impl<'a> Reduction<'a> {
    /// `Closures` are the operator and any that finishes. Their arguments are still to be bound.
    fn new<Closures, I: Producer>(input: &'a I, op: Declare<'a>, variant: Variant) -> Result<Self> {
        let mut input = Input::open::<Closures, I>(input, &variant)?;
        input.needs_neighbours = !variant.law.commutes();
        let (item_bytes, partial_bytes) = (size_of::<I::Yield>(), size_of::<Partial<I::Yield>>());
        Ok(Self { input, op, finish: None, variant, item_bytes, partial_bytes })
    }
}

/// Combines the items with `op`, and waits. `None` if there are none. Evaluates each position once.
pub(crate) fn reduce<I, F>(input: &I, op: &F, law: Law) -> Result<Option<I::Yield>>
where
    I: Producer,
    F: Func<(I::Yield, I::Yield), Output = I::Yield>,
{
    reduce_with(input, op, law, |total| *total)
}

/// As [`reduce`], but returns what `read` takes of the total, which stays off the stack.
fn reduce_with<I, F, R>(
    input: &I,
    op: &F,
    law: Law,
    read: impl FnOnce(&I::Yield) -> R,
) -> Result<Option<R>>
where
    I: Producer,
    F: Func<(I::Yield, I::Yield), Output = I::Yield>,
{
    let declare = |unit: &mut _| op.declare(unit);
    let mut job = Reduction::new::<F, I>(input, &declare, Variant { law, has_empty: false })?;
    op.bind(&mut job.input.captured);
    let len = job.input.len;
    // SAFETY: zeros say that no value is present.
    let mut result = unsafe { Box::<Partial<I::Yield>>::new_zeroed().assume_init() };
    let to = Shared(&raw mut *result);
    // SAFETY: either version has `result` to itself. The host's has all its memory there.
    input.home().with_inputs(&job.input.captured, || unsafe {
        match input.home().dispatch() {
            _ if len == 0 => Ok(()),
            Some(dispatch) => {
                let dispatch = dispatch.within_call_over(len);
                job.launch(dispatch, Destination::Host(to.0.cast()), job.partial_bytes)
            }
            None => job.input.run_on_host(input.home(), &[&declare], &|| {
                if let Some(total) = host::reduce(input, len, op, law)? {
                    to.at(0).write(Partial { value: MaybeUninit::new(total), present: 1 });
                }
                Ok(())
            }),
        }
    })?;
    // SAFETY: a value that is present has been set.
    Ok((result.present != 0).then(|| read(unsafe { result.value.assume_init_ref() })))
}

/// As [`reduce`], but writes `finish` of the total to `out`, or any `empty` if there are no items.
/// Works on the queue of `out`, and does not wait.
///
/// # Safety
///
/// `out` is one `R` at the start of its buffer, which nothing else uses.
pub(crate) unsafe fn reduce_into<I, F, L, R>(
    input: &I,
    (op, law): (&F, Law),
    (finish, empty): (&L, Option<&R>),
    out: Region<'_>,
) -> Result<()>
where
    I: Producer,
    F: Func<(I::Yield, I::Yield), Output = I::Yield>,
    L: Func<(I::Yield,), Output = R>,
    R: Element,
{
    let (declare, declare_finish) =
        (|unit: &mut _| op.declare(unit), |unit: &mut _| finish.declare(unit));
    let mut job =
        Reduction::new::<(F, L), I>(input, &declare, Variant { law, has_empty: empty.is_some() })?;
    job.finish = Some((&declare_finish, R::layout));
    op.bind(&mut job.input.captured);
    finish.bind(&mut job.input.captured);
    if let Some(empty) = empty {
        job.input.captured.value(empty);
    }
    let (queue, len, to) = (out.queue(), job.input.len, Shared(out.host_ptr::<R>()));
    queue.check_device(input.home())?;
    // SAFETY: the caller's promise. The host's version has all its memory there.
    queue.with_inputs(&job.input.captured, || unsafe {
        match queue.dispatch() {
            Some(dispatch) => {
                job.launch(dispatch.over(len), Destination::Device(out.buffer), size_of::<R>())
            }
            None => job.input.run_on_host(queue, &[&declare, &declare_finish], &|| {
                let total = host::reduce(input, len, op, law)?;
                host_fault::catch(|| {
                    if let Some(result) = total.map(|x| finish.call((x,))).or(empty.copied()) {
                        to.at(0).write(result);
                    }
                })
            }),
        }
    })
}

/// The groups that share a multiprocessor, if a lane holds so many items.
fn resident(profile: &Profile, items: usize) -> usize {
    if items == 1 { REDUCE_THIN_RESIDENT } else { REDUCE_RESIDENT }.get(profile)
}

impl Reduction<'_> {
    /// The words on the board for a group's result.
    fn slot_words(&self) -> usize {
        self.item_bytes.div_ceil(4)
    }

    fn generate(&self, profile: &Profile) -> Result<Blueprint> {
        let profile = &self.input.combining(profile);
        let lane_bytes = REDUCE_BYTES.get(profile);
        let shape = Shape { pack_bytes: 16, lane_bytes, max_pack: 16, output: None };
        let mut tiling = self.input.declare(profile, &shape, &[("combine", self.op)]);
        if self.variant.law.commutes() {
            tiling.interleave(profile);
        }
        let local_bytes = |lanes| lanes / profile.warp() * self.partial_bytes + 256;
        let lanes =
            fit_lanes(profile, REDUCE_LANES.lanes(profile), profile.local_bytes, local_bytes)?;
        let mut entries =
            vec![Entry { name: "reduce", lanes, tile: tiling.close(lanes), local_bytes: 0 }];
        let posts = profile.looks_back() && self.item_bytes <= MAX_POSTED_BYTES;
        if !posts {
            entries.push(Entry { name: "reduce_groups", ..entries[0] });
        }
        let (items, mut unit) = (tiling.rows * tiling.pack, tiling.unit);
        unit.hold(self.item_bytes, Input::combining_copies(profile));
        if let Some((finish, result)) = self.finish {
            let finish = finish(&mut unit);
            let empty = self.variant.has_empty.then(|| unit.value(&result()));
            let result = unit.type_name(&result());
            unit.append(&format!("typedef {result} Result;"));
            unit.define("finish", finish);
            unit.define("HAS_EMPTY", u8::from(empty.is_some()));
            unit.define("EMPTY", empty.unwrap_or_default());
        }
        unit.define("FINISHES", u8::from(self.finish.is_some()));
        unit.define("COMMUTES", u8::from(self.variant.law.commutes()));
        unit.define("POSTS", u8::from(posts));
        unit.define("SLOT_WORDS", self.slot_words());
        unit.define("RESIDENT", resident(profile, items));
        let inexact = Some((self.input.item)()).filter(|item| self.variant.law.is_inexact(item));
        cascade::declare(&mut unit, profile, inexact.as_ref());
        unit.append(include_str!("reduce.cl"));
        unit.may_overlap = true;
        unit.has_no_draft |= unit.has_users_loop;
        unit.into_blueprint(profile, entries)
    }

    /// # Safety
    ///
    /// `to` has room for the result's `bytes`, and nothing else uses it.
    unsafe fn launch<'q>(
        &self,
        mut dispatch: Dispatch<'q>,
        to: Destination<'q>,
        bytes: usize,
    ) -> Result<()> {
        let (Input { key, len, captured, .. }, profile) = (&self.input, dispatch.profile());
        let program =
            dispatch.program_with(*key, &self.input.captured, &|profile| self.generate(profile))?;
        let Entry { lanes, tile, .. } = program.entries()[0];
        let posts = program.entries().len() == 1;

        // A short input is spread over the device, with only some of each group's warps at work.
        let warps = lanes / if posts { profile.warp() } else { 1 };
        let runs = len.div_ceil(tile / warps);
        let busy = match posts && runs > warps {
            true => runs.div_ceil(profile.units).max(REDUCE_LEAST_WARPS.get(profile)).min(warps),
            false => warps,
        };
        // Multiprocessors differ in speed. With several waves of groups, the faster ones take more. But each
        // wave ends with its groups' reductions, which take longer for wide items.
        let width = self.slot_words().div_ceil(2).max(1);
        let least = (REDUCE_WAVE_ITEMS.get(profile) * width * width).max(2 * tile);
        let wave = profile.units * resident(profile, tile / lanes);
        let waves = match posts && !self.input.stage.is_open() {
            true => (len / (wave * least)).min(REDUCE_WAVES.get(profile) / width),
            false => 1,
        };
        let groups = runs.div_ceil(busy).clamp(1, wave * waves.max(1));

        let partials =
            (!posts).then(|| dispatch.scratch(groups, self.partial_bytes)).transpose()?;
        let mut args = Bindings::new();
        match &partials {
            Some(partials) => args.buffer(partials),
            None => args.size(busy),
        };
        if posts && groups > 1 {
            dispatch.reserve_board(groups * self.slot_words() * 8)?;
        }
        // SAFETY: the kernels read positions below `len`, and write a partial for each group and the
        // result, for which the caller has room.
        unsafe {
            dispatch.deliver(to, bytes)?;
            dispatch.launch(&program, 0, groups, args.size(*len), captured)?;
            if let Some(partials) = partials.as_ref().filter(|_| groups > 1) {
                let mut args = Bindings::new();
                dispatch.launch(&program, 1, 1, args.buffer(partials).size(groups), captured)?;
            }
        }
        dispatch.finish()
    }
}
