//! Finds the k best keys of a slice, of a chain or of each segment, in order.
//!
//! **The problem.** A sort would do, but it moves every key several times, and nearly all of them are of no
//! interest. One read of the keys should be enough.
//!
//! **The idea.** Find a *floor* that at least k keys reach and not many more, and sort only those. Keys are compared
//! together with their positions. Then no two are equal, so that ties, sorted input and NaNs are like any other input.
//! The ways differ in where the floor comes from, and [`plan::choose`] picks one:
//!
//! | way | for | the floor |
//! |---|---|---|
//! | `Lanes` | many short segments, and k up to 32 | the last of the best so far, which a lane keeps in its registers |
//! | `Groups` | longer segments or a short slice, and k up to 2,048 | the k-th best of the maxima of blocks of keys. Only the k best blocks are read again |
//! | `Buckets` | a long slice or chain, and k up to about a million | one of a random sample. The better samples cut the keys above it into buckets, which groups sort side by side |
//! | `Threshold` | any type, order and k | one of a sample too, for a filter and a plain sort in `algorithms::select` |
//!
//! **An example.** For the best 100,000 of 64 million floats, `Buckets` draws one key in 256. About 390 of those
//! are among the 100,000, give or take 20, so the 520th is a safe floor. Sorting the whole sample to find it would
//! be slow, so the sample is dealt into 1,600 *parts* and only each part's best is kept. Every fourth of those, down
//! to the 520th, is a splitter. One pass then drops the keys under the floor, and appends each of the other 160,000
//! to its bucket. A bucket has about 1,000 keys and room for 8,192. If one overflows, or all together have too few,
//! the last kernel says so and another way takes over.

mod buckets;
mod cuts;
mod groups;
mod host;
mod lanes;
mod plan;

pub(crate) use self::cuts::Cuts;
use self::groups::Launches;
pub(crate) use self::plan::{Keys, Way};
use super::shared::{Input, KeyOrder};
use crate::element::Scalar;
use crate::iter::{Dense, Producer};
use crate::lang::Unit;
use crate::runtime::{Bindings, Buffer, Destination, Dispatch, Region, is_rehearsal};
use crate::{DeviceSlice, DeviceVec, Ordered, Queue, Result};

/// Some keys, and their indices.
pub(crate) type Best<K> = (DeviceVec<K>, DeviceVec<usize>);

/// The way to the `k` best keys, where `k` is from 1 to their longest length. Only numbers in their own order
/// have a `number`.
pub(crate) fn way(queue: &Queue, keys: Keys, k: usize, number: Option<Scalar>) -> Way {
    let number_bytes = number.map(|number| KeyOrder::new(number, false).bytes);
    let way =
        plan::choose(keys, k, number_bytes, queue.dispatch().map(|dispatch| dispatch.profile()));
    if !is_rehearsal() {
        tracing::debug!(target: "warpline::plan", ?way, k, "top k");
    }
    way
}

/// The `k` greatest items or the `least`, unless the sample misleads. Waits.
///
/// # Safety
///
/// The [`way`] for the input's span and `k` is [`Way::Buckets`].
pub(crate) unsafe fn by_buckets<K: Ordered, I: Producer<Yield = K>>(
    input: &I,
    k: usize,
    least: bool,
) -> Result<Option<Best<K>>> {
    let (queue, order) = (input.home(), order_of::<K>(least));
    let input = Input::new::<(), I>(input, &buckets::Variant)?;
    let (picked, mut verdict) = (Picked::new::<K>(queue, k)?, 0u32);
    let to = Destination::Host((&raw mut verdict).cast());
    // SAFETY: the caller's promise, and the verdict is this call's.
    queue.with_inputs(&input.captured, || unsafe {
        buckets::launch(dispatch_of(queue), (&input, order), k, &picked, to)
    })?;
    // SAFETY: with that verdict all of the result is written.
    Ok((verdict == 0).then(|| unsafe { picked.into_vectors() }))
}

/// The `k` greatest keys or the `least`, unless the way fails. It does not wait if a group finds so many.
///
/// # Safety
///
/// `way` is [`Way::Groups`] or [`Way::Buckets`], and is the one for these keys and `k`.
pub(crate) unsafe fn of_slice<K: Ordered>(
    keys: &DeviceSlice<K>,
    way: Way,
    k: usize,
    least: bool,
) -> Result<Option<Best<K>>> {
    let (queue, order, items) = (keys.queue(), order_of::<K>(least), keys.iter());
    let (all, whole) = (Input::new::<(), _>(&items, &BySegment)?, Cuts::Rows([1, keys.len()]));
    let by_group = Launches::new(&dispatch_of(queue), (&all, order), whole, [k, 0])?;
    let Some(by_group) = by_group else {
        return if way == Way::Buckets {
            // SAFETY: the caller's promise.
            unsafe { by_buckets(&items, k, least) }
        } else {
            Ok(None)
        };
    };
    let picked = Picked::new::<K>(queue, k)?;
    // SAFETY: the caller's promise. The verdict is new, and the group writes all that the buckets do not.
    unsafe {
        if way == Way::Buckets {
            let verdict = Buffer::new(queue, 1, 4)?;
            let (input, to) =
                (Input::new::<(), _>(&items, &buckets::Variant)?, Destination::Device(&verdict));
            buckets::launch(dispatch_of(queue), (&input, order), k, &picked, to)?;
            by_group.into_reserve().run(
                &mut dispatch_of(queue),
                &picked,
                Some(verdict.region(1)),
            )?;
        } else {
            by_group.run(&mut dispatch_of(queue), &picked, None)?;
        }
        Ok(Some(picked.into_vectors()))
    }
}

/// The `k` greatest keys of each segment or the `least`, unless the way fails. `stored` has the keys, if they are a slice's.
///
/// # Safety
///
/// The cuts are for the keys' span, and `way` is the one for their lengths and `k`. It is not [`Way::Sort`], and
/// for [`Way::Lanes`] the keys are stored. For [`Way::Groups`] they are [light](super::is_light).
pub(crate) unsafe fn of_segments<K: Ordered, I: Dense<Yield = K>>(
    (keys, stored): (&I, Option<Region<'_>>),
    (cuts, way): (Cuts<'_>, Way),
    (k, least): (usize, bool),
) -> Result<Option<Best<K>>> {
    let (queue, input) = (keys.home(), Input::new::<(), I>(keys, &BySegment)?);
    let (picked, mut inputs) = (Picked::new::<K>(queue, cuts.results(k))?, Bindings::new());
    cuts.bind(inputs.extend(&input.captured), k, &picked);
    // SAFETY: the caller's promise. The host's version has all its memory there, and the results are new.
    let is_found = queue.with_inputs(&inputs, || unsafe {
        match queue.dispatch() {
            Some(dispatch) => {
                let short = stored.filter(|_| way == Way::Lanes);
                launch_segments(dispatch, (&input, order_of::<K>(least)), short, cuts, k, &picked)
            }
            None => {
                let places = host::Places::new(queue, cuts, k, &picked)?;
                input.run_on_host(queue, &[], &|| host::top(keys, &places, least).map(|()| true))
            }
        }
    })?;
    // SAFETY: each segment has filled its part of the results.
    Ok(is_found.then(|| unsafe { picked.into_vectors() }))
}

/// Returns whether the kernels can find `k` keys. Lanes take the short segments if they are given the keys as `short`.
///
/// # Safety
///
/// As for [`of_segments`].
unsafe fn launch_segments(
    mut dispatch: Dispatch<'_>,
    (keys, order): (&Input<'_>, KeyOrder),
    short: Option<Region<'_>>,
    cuts: Cuts<'_>,
    k: usize,
    picked: &Picked,
) -> Result<bool> {
    let by_lanes = short.zip(lanes::longest(dispatch.profile(), k));
    let above = by_lanes.map_or(0, |(_, most)| most);
    let Some(by_groups) = Launches::new(&dispatch, (keys, order), cuts, [k, above])? else {
        return Ok(false);
    };
    // SAFETY: the caller's promise. The groups come last, and replace what lanes have made of long segments.
    unsafe {
        if let Some((keys, most)) = by_lanes {
            lanes::launch(&mut dispatch, (keys, order), cuts, [k, most], picked)?;
        }
        by_groups.run(&mut dispatch, picked, None)?;
    }
    Ok(true)
}

#[derive(Hash)]
struct BySegment;

/// Room for the results.
struct Picked {
    values: Buffer,
    indices: Buffer,
    len: usize,
}

impl Picked {
    fn new<K>(queue: &Queue, len: usize) -> Result<Self> {
        let values = Buffer::new(queue, len, size_of::<K>())?;
        Ok(Self { values, indices: Buffer::new(queue, len, size_of::<usize>())?, len })
    }

    /// # Safety
    ///
    /// It was made for `K`, and all of it is written.
    unsafe fn into_vectors<K: Ordered>(self) -> Best<K> {
        let Self { values, indices, len } = self;
        // SAFETY: the caller's promise.
        unsafe { (DeviceVec::from_buffer(values, len), DeviceVec::from_buffer(indices, len)) }
    }
}

fn dispatch_of(queue: &Queue) -> Dispatch<'_> {
    queue.dispatch().expect("only a device is given kernels")
}

/// The order in which the best key has the greatest rank.
fn order_of<K: Ordered>(least: bool) -> KeyOrder {
    KeyOrder::new(K::AS_SCALAR.expect("only numbers are given kernels"), least)
}

/// Appends `key_order.h`. Its text depends only on the keys' width.
fn declare_order(unit: &mut Unit, key_bytes: usize) {
    KeyOrder::new(Scalar::Unsigned(key_bytes), false).declare(unit);
}

/// The size of an `Entry` of `entries.h`.
fn entry_bytes(key_bytes: usize) -> usize {
    2 * key_bytes.max(4)
}
