//! Launches a map that walks a grid, so that no cell's index takes a division of its own.

use super::bricks::{Bricks, crossing};
use super::{MAX_GROUPS, Sink, Variant, declare};
use crate::iter::{Grid, Walk, declare_quotient};
use crate::primitives::shared::Input;
use crate::primitives::tuning::{
    GRID_BYTES, GRID_CELL_THREADS, GRID_HEIGHT, GRID_STENCIL_STEPS, GRID_STEPS, GRID_THREADS,
    GRID_WIDTH, MAP_LANES, SQUARE_BYTES, SQUARE_CELLS,
};
use crate::runtime::{Bindings, Blueprint, Dispatch, Entry, Profile, is_narrow};
use crate::{Element, Result};

/// Larger elements fill the memory's sectors however they are read.
const MAX_CROSSED_BYTES: usize = 32;

/// A cell of this size leaves a lane with 48 registers enough for a second copy and its addresses.
const MAX_LIGHT_BYTES: usize = 48;

const SMALL_SIDE: usize = 32;

/// What a grid decides of a program.
struct Form {
    walk: Walk,
    /// The crossed views' fastest axis, if there are any.
    across: Option<usize>,
    /// Whether few of the largest squares would be whole.
    is_small: bool,
}

impl Form {
    fn of(grid: &Grid, profile: &Profile) -> Self {
        let mut bytes = 0;
        let axis = crossing(grid);
        let is_crossed = |(fastest, size): (&Option<usize>, &usize)| {
            let fits = axis.is_some() && *fastest == axis && bytes + size <= MAX_CROSSED_BYTES;
            bytes += if fits { size } else { &0 };
            fits
        };
        let crossed = grid.fastest_axes.iter().zip(&grid.sizes).map(is_crossed).collect();
        let is_narrow = is_narrow(Bricks::for_steps(grid, brick(profile, 1)).count());
        let walk = Walk { dimensions: grid.shape.len(), is_narrow, crossed };
        let across = axis.filter(|_| bytes > 0);
        let is_small = across.is_some_and(|axis| {
            grid.shape[axis].min(grid.shape[walk.dimensions - 1]) < 8 * SMALL_SIDE
        });
        Self { walk, across, is_small }
    }
}

fn brick(profile: &Profile, steps: usize) -> [usize; 3] {
    [steps, GRID_HEIGHT.get(profile), GRID_WIDTH.get(profile)]
}

/// The entry's `tile` is a lane's steps, or a square's side.
fn generate(
    profile: &Profile,
    input: &Input<'_>,
    (variant, form): (Variant, &Form),
    sink: Sink<'_>,
) -> Result<Blueprint> {
    let mut tiling =
        declare(profile, input, variant, sink, (1, GRID_BYTES.get(profile)), Some(&form.walk));
    // A chain that gets one row of a tile is too long to repeat often.
    let (lanes, is_long) = (MAP_LANES.lanes(profile), tiling.rows == 1);
    let (name, kernel, tile, cells) = match form.across {
        None => {
            let steps = if tiling.unit.soft_checks > 0 || !tiling.unit.prechecks.is_empty() {
                GRID_STENCIL_STEPS
            } else {
                GRID_STEPS
            };
            let steps = if is_long { 1 } else { steps.get(profile) };
            ("map_grid", include_str!("steps.cl"), steps, steps)
        }
        Some(axis) => {
            tiling.unit.define("ACROSS", axis);
            let cells = if is_long { 1 } else { SQUARE_CELLS.get(profile) };
            let room = SQUARE_BYTES.get(profile) / tiling.crossed_bytes;
            let side = 1usize << room.clamp(1, lanes * cells).isqrt().ilog2();
            let side = if form.is_small { side.min(SMALL_SIDE) } else { side };
            ("map_squares", include_str!("squares.cl"), side, (side * side).div_ceil(lanes))
        }
    };
    let is_light = !tiling.unit.is_heavy && tiling.held_bytes <= MAX_LIGHT_BYTES;
    tiling.close(lanes);
    let unit = &mut tiling.unit;
    let quotient = declare_quotient(unit, form.walk.is_narrow);
    let mut word = || format!("(Index){}", unit.value(&u64::layout()));
    let (bits, step) = (word(), word());
    let axis = |_| format!("{{{}}}", [(); Bricks::AXIS_WORDS].map(|()| word()).join(", "));
    let axes = Vec::from_iter((0..form.walk.dimensions).map(axis));
    unit.define("AXES", format_args!("{{{}}}", axes.join(", ")));
    unit.define("DIMENSIONS", axes.len());
    unit.define("PLACE_BITS", bits);
    unit.define("STEP", step);
    unit.define("quotient", quotient);
    // With one cell and no check, the careful way is as fast.
    let quiet_if = unit.quiet_condition().filter(|_| cells > 1 || unit.can_fault);
    unit.define("TRIES_QUIETLY", u8::from(quiet_if.is_some()));
    if !unit.prechecks.is_empty() && form.across.is_none() {
        unit.define("PRECHECK", format!("({})", unit.prechecks.join(" & ")));
    }
    unit.define("CAN_BE_QUIET", quiet_if.unwrap_or_default());
    let resident = match is_long {
        false => GRID_THREADS.groups(profile, lanes),
        true if is_light => GRID_CELL_THREADS.groups(profile, lanes),
        true => 1,
    };
    unit.define("RESIDENT", resident);
    unit.define("CELLS", cells);
    unit.define("SIDE", tile);
    unit.append(include_str!("grid.h"));
    unit.append(kernel);
    tiling.unit.into_blueprint(profile, vec![Entry { name, lanes, tile, local_bytes: 0 }])
}

pub(super) fn launch(
    mut dispatch: Dispatch<'_>,
    (input, grid): (&Input<'_>, &Grid),
    variant: Variant,
    sink: Sink<'_>,
) -> Result<()> {
    let (profile, mut captured) = (dispatch.profile(), input.captured.clone());
    let form = Form::of(grid, profile);
    captured
        .form(form.walk.is_narrow)
        .form(form.is_small)
        .form(form.across.map_or(0, |axis| axis + 1));
    form.walk.crossed.iter().for_each(|&is_crossed| _ = captured.form(is_crossed));
    let generate = |profile: &Profile| generate(profile, input, (variant, &form), sink);
    let program = dispatch.program_with(input.key, &captured, &generate)?;
    let Entry { lanes, tile, .. } = program.entries()[0];
    let (bricks, per_group) = match form.across {
        Some(axis) => (Bricks::squares(grid, axis, tile), 1),
        None => (Bricks::for_steps(grid, brick(profile, tile)), lanes),
    };
    bricks.bind(&mut captured, form.walk.is_narrow);
    let mut args = Bindings::new();
    if let Sink::Store(out) = sink {
        args.region(out);
    }
    let most = if form.walk.is_narrow { usize::MAX } else { MAX_GROUPS };
    let groups = bricks.count().div_ceil(per_group).min(most);
    args.size(bricks.count()).word(super::runs_backwards(&mut dispatch).into());
    // SAFETY: the kernel skips cells outside the grid, which has one for each position of the chain and of `out`.
    unsafe { dispatch.launch(&program, 0, groups, &args, &captured) }?;
    dispatch.finish()
}
