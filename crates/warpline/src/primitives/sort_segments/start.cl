// Brings the caller's rows to the sort: keys that are to be numbered, or else segments.

#if NUMBERS

// Gives each lane four rows at a time, all of whose loads can come first.
#define FOR_BLOCKS(first) \
  for (u64 n = BOUNDED(keys_len), first = (u64)GROUP * 4 * COUNT_LANES + LANE; first < n; first += (u64)GROUPS * 4 * COUNT_LANES)
#define FOR_BLOCK(j, i) UNROLL for (u64 j = 0, i = first; j < 4; j++, i += COUNT_LANES) if (i < n)

// The plain passes sort a numbered copy of the keys, in OTHER_SPARE.
KERNEL(COUNT_LANES, 1) number_rows(SORT_PARAMS REGION(bound), KERNEL_PARAMS) {
  SORT_CONTEXT
  const Pairs copy = rows_at(&sort, OTHER_SPARE, 0);
  FOR_BLOCKS(first) {
    Key own[4] = {0};
    FOR_BLOCK(j, i) own[j] = sort.home.keys[i];
    FOR_BLOCK(j, i) copy.keys[i] = own[j], copy.values[i].e[0] = (u32)i;
  }
}

KERNEL(COUNT_LANES, 1) store_numbers(SORT_PARAMS REGION(bound), KERNEL_PARAMS) {
  SORT_CONTEXT
  FOR_BLOCKS(first) {
    u32 own[4] = {0};
    FOR_BLOCK(j, i) own[j] = rows_at(&sort, OTHER_SPARE, 0).values[i].e[0];
    FOR_BLOCK(j, i) ((GLOBAL Size*)sort.home.values)[i] = own[j];
  }
}

#else

// A warp takes the segments that start in one stretch of rows, and fills one job after another.
KERNEL(PLAN_LANES, 1) start_segments(SORT_PARAMS REGION(offsets), REGION(bound), u64 stretch, KERNEL_PARAMS) {
  SORT_CONTEXT
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  u64 from = ((u64)GROUP * (PLAN_LANES / WARP) + WARP_INDEX) * stretch, to = LESSER(from + stretch, keys_len);
  if (from >= to || signals->has_bad_offsets) return;
  offsets_len = BOUNDED(offsets_len);
  u64 s = first_offset_from(offsets, 0, offsets_len, from), end = first_offset_from(offsets, s, offsets_len, to);
  while (s < end) {
    u64 start = offsets[s], fitting = first_offset_from(offsets, s + 1, end + 1, start + CAPACITY + 1) - 1;
    u32 len = (u32)(offsets[GREATER(fitting, s + 1)] - start);
    if (WARP_LANE == 0 && fitting == s) add_segment(&sort, 0, (u32)start, len, HOME, LAST_RANK);
    if (WARP_LANE == 0 && fitting > s) add_jobs(&sort, (u32)start, len, HOME, len < 2);
    s = GREATER(fitting, s + 1);
  }
}

#endif
