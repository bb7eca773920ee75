// A map over a grid. Each of `n` lanes finds its cell, and takes CELLS steps from it along the first axis.

KERNEL(LANES, RESIDENT) map_grid(OUTPUT_PARAMS u64 n, u64 backwards, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  const Axis axes[DIMENSIONS] = AXES;
  for (u64 number = (u64)GROUP_IN_TURN * LANES + LANE; number < n; number += (u64)GROUPS * LANES) {
    Index first[DIMENSIONS];
    Raw last;
    locate(c, axes, (Index)number, first);
    map_lane(c, axes, first, 0, OUTPUT, move_to(axes, first, MAJOR(CELLS - 1), 0, &last));
    // One launch covers a narrow grid. Without a loop, the compiler holds nothing in registers for a next round.
    if (sizeof(Index) == 4) return;
  }
}
