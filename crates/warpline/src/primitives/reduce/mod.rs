//! Combines an iterator's items into one.

mod host;

use std::mem::MaybeUninit;

use super::shared::{Declare, Input, Shape, fit_lanes};
use super::tuning::{REDUCE_BYTES, REDUCE_LANES, REDUCE_RESIDENT};
use crate::iter::Producer;
use crate::runtime::{Bindings, Blueprint, Entry, Profile, Session};
use crate::{Func, Result};

/// What may be assumed of an operator beyond associativity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Law {
    KeepsOrder,
    Commutes,
}

/// The kernel's `Partial`.
#[repr(C)]
struct Partial<T> {
    value: MaybeUninit<T>,
    present: u32,
}

/// Combines the items with `op`, and waits. `None` if there are none.
pub(crate) fn reduce<I, F>(input: &I, op: &F, law: Law) -> Result<Option<I::Yield>>
where
    I: Producer,
    F: Func<(I::Yield, I::Yield), Output = I::Yield>,
{
    let mut job = match law {
        Law::KeepsOrder => Input::new::<(Partial<[F; 0]>, Law), I>(input)?,
        Law::Commutes => Input::new::<Partial<[F; 0]>, I>(input)?,
    };
    op.bind(&mut job.captured);
    input.home().with_inputs(&job.captured, || match input.home().session() {
        _ if job.len == 0 => Ok(None),
        Some(mut session) => {
            launch(
                &mut session,
                &job,
                &|unit| op.declare(unit),
                law,
                size_of::<Partial<I::Yield>>(),
            )?;
            // SAFETY: the kernel writes a `Partial`, whose value is set if it is present.
            unsafe {
                let result = session.receive::<Partial<I::Yield>>()?;
                Ok((result.present != 0).then(|| result.value.assume_init()))
            }
        }
        // SAFETY: all memory is on the host, and `len` is the span.
        None => unsafe { host::reduce(input, job.len, op, law) },
    })
}

fn draw(
    profile: &Profile,
    input: &Input<'_>,
    op: Declare<'_>,
    law: Law,
    partial_bytes: usize,
) -> Result<Blueprint> {
    let profile = &input.combining(profile);
    let shape =
        Shape { pack_bytes: 16, lane_bytes: REDUCE_BYTES.get(profile), max_pack: 16, output: None };
    let mut tiling = input.declare(profile, &shape, &[("combine", op)]);
    let local_bytes = |lanes| lanes / profile.warp() * partial_bytes + 256;
    let lanes = fit_lanes(profile, REDUCE_LANES.lanes(profile), profile.local_bytes, local_bytes)?;
    let mut entries =
        vec![Entry { name: "reduce", lanes, tile: tiling.close(lanes), local_bytes: 0 }];
    if !profile.traits.has_device_fence {
        entries.push(Entry { name: "reduce_groups", ..entries[0] });
    }
    let mut unit = tiling.unit;
    unit.define("COMMUTES", u8::from(law == Law::Commutes));
    unit.define("FINISHES_ITSELF", u8::from(entries.len() == 1));
    unit.define("RESIDENT", REDUCE_RESIDENT.get(profile));
    unit.append(include_str!("reduce.cl"));
    unit.into_blueprint(profile, entries)
}

fn launch(
    session: &mut Session<'_>,
    input: &Input<'_>,
    op: Declare<'_>,
    law: Law,
    partial_bytes: usize,
) -> Result<()> {
    let program =
        session.program(input.key, &|profile| draw(profile, input, op, law, partial_bytes))?;
    let most_groups = session.profile().units * REDUCE_RESIDENT.get(session.profile());
    let groups = input.len.div_ceil(program.entries()[0].tile).min(most_groups);
    let partials = session.scratch(groups, partial_bytes)?;
    session.reserve_mailbox(partial_bytes)?;
    // SAFETY: the kernels read positions below `len`, and write a partial for each group and one to
    // the mailbox.
    unsafe {
        session.launch(
            &program,
            0,
            groups,
            Bindings::new().buffer(&partials).size(input.len),
            &input.captured,
        )?;
        if groups > 1 && program.entries().len() > 1 {
            session.launch(
                &program,
                1,
                1,
                Bindings::new().buffer(&partials).size(groups),
                &input.captured,
            )?;
        }
    }
    Ok(())
}
