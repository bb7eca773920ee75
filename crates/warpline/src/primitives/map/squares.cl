// A map over a grid in which some views are *crossed*: their elements are neighbours along the axis ACROSS, and
// not along the last. A group takes one of `n` squares of those two axes. Its lanes load the crossed views column
// by column, and swap them through local memory. They do all else row by row, so that every access is coalesced.

INLINE void load_columns(Ctx* c, const Axis* axes, const Index* corner, LOCAL Crossed* square, bool whole) {
  Raw raw[CELLS];
  if (whole) {
    UNROLL for (u32 j = 0; j < CELLS; j++) {
      move_to(axes, corner, MINOR(j), MAJOR(j), &raw[j]);
      load_crossed(c, 0, &raw[j]);
    }
    UNROLL for (u32 j = 0; j < CELLS; j++) put_crossed(SLOT(MINOR(j), MAJOR(j)), &raw[j]);
    return;
  }
  ROLLED for (u32 j = 0; j < CELLS; j++) {
    if (!move_to(axes, corner, MINOR(j), MAJOR(j), raw) || !IS_OWN(j)) continue;
    load_crossed(c, 0, raw);
    put_crossed(SLOT(MINOR(j), MAJOR(j)), raw);
  }
}

// The slots of a lane whose check has failed still have the old elements.
INLINE void store_columns(Ctx* c, const Axis* axes, const Index* corner, LOCAL Crossed* square) {
  UNROLL for (u32 j = 0; j < CELLS; j++) {
    Raw raw;
    if (!move_to(axes, corner, MINOR(j), MAJOR(j), &raw) || !IS_OWN(j)) continue;
    take_crossed(SLOT(MINOR(j), MAJOR(j)), &raw);
    store_crossed(c, 0, &raw);
  }
}

KERNEL(LANES, RESIDENT) map_squares(OUTPUT_PARAMS u64 n, u64 backwards, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LOCAL_VARIABLE Crossed square[SIDE * (SIDE + 1)];
  const Axis axes[DIMENSIONS] = AXES;
  for (u64 number = GROUP_IN_TURN; number < n; number += GROUPS) {
    Index corner[DIMENSIONS];
    Raw last;
    locate(c, axes, (Index)number, corner);
    const bool whole = move_to(axes, corner, SIDE - 1, SIDE - 1, &last) && SIDE * SIDE % LANES == 0;
    load_columns(c, axes, corner, square, whole);
    barrier_local();
    map_lane(c, axes, corner, square, OUTPUT, whole);
    // One launch covers a narrow grid. Otherwise a lane next fills only the slots that it has just stored.
    if (WRITES_CROSSED || sizeof(Index) > 4) barrier_local();
    if (WRITES_CROSSED) store_columns(c, axes, corner, square);
    if (sizeof(Index) == 4) break;
  }
}
