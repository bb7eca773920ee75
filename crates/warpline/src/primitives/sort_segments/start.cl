// Lists the first round's segments: the caller's, or all rows as one.

#if !NUMBERS
// A warp takes the segments that start in one stretch of rows, and fills one job after another.
KERNEL(PLAN_LANES, 1) start_segments(SORT_PARAMS REGION(offsets), u64 stretch, KERNEL_PARAMS) {
  SORT_CONTEXT
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  u64 from = ((u64)GROUP * (PLAN_LANES / WARP) + WARP_INDEX) * stretch, to = LESSER(from + stretch, keys_len);
  if (from >= to || sort.tally->has_bad_offsets) return;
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

// Whether start_whole may leave the rows to the plain passes, which are faster for some keys. It weighs
// the two in tenths of a pass: ROUND_COST for a round, and FINISH_COST.
#define CAN_DECLINE (!NUMBERS && HAS_VALUES && KEY_BITS >= 32)
#define MOST_DIGITS (KEY_BITS / DIGIT_BITS)

typedef struct {
  Sorter sorter;
  u32 varies[2];
  u32 needing[MOST_DIGITS + 1]; // the samples that need so many rounds
} SampleLocal;

#if CAN_DECLINE
// The rounds that part two ranks. A common key is rid of its rare neighbours within 32 bits.
INLINE u32 rounds_to_part(u64 difference, u64 may_vary) {
  u32 rounds = 0;
  while (may_vary != 0 && (difference != 0 || rounds < 32 / DIGIT_BITS)) {
    u32 shift = shift_of(may_vary);
    rounds++;
    may_vary = difference >> shift ? 0 : may_vary & LOW_BITS(shift);
  }
  return rounds;
}

// Samples that are `apart` in their order have about a job's rows between them. So a row needs about as
// many rounds as it takes to part those.
INLINE void count_rounds(LOCAL SampleLocal* shared, u32 n, u64 varies) {
  LOCAL Sorter* sorter = &shared->sorter;
  sort_rows(sorter, CAPACITY, LANE == 0);
  u32 apart = GREATER((u32)((u64)CAPACITY * CAPACITY / n), 1u);
  for (u32 i = LANE; i + apart < CAPACITY; i += FINISH_LANES) {
    u64 difference = sorter->rows.ranks[ORIGIN_AT(sorter, i)] ^ sorter->rows.ranks[ORIGIN_AT(sorter, i + apart)];
    add_atomic(&shared->needing[rounds_to_part(difference, varies)], 1u);
  }
  barrier_local();
}

INLINE bool passes_are_faster(LOCAL const SampleLocal* shared, u32 n, u64 varies) {
  // Few samples fall in each bucket of many rows. If a share `all` meet one, all buckets count as long.
  u64 all = LESSER((u64)CAPACITY / 2, (u64)CAPACITY * CAPACITY / 4 * 3 * CAPACITY / n), rounds = 0;
  u32 needing = 0, passes = 0;
  for (u32 k = MOST_DIGITS; k > 0; k--) {
    needing += shared->needing[k];
    rounds += needing > all ? CAPACITY : needing;
    passes += (varies >> (k - 1) * DIGIT_BITS) % RADIX != 0;
  }
  u32 passes_cost = PASSES_LOOK_BACK ? 10 * (passes + passes % 2) + 2 : 12 * MOST_DIGITS;
  return passes_cost < rounds * ROUND_COST / CAPACITY + FINISH_COST;
}
#endif

// One group guesses from a sample which bits vary. There are over CAPACITY rows.
KERNEL(FINISH_LANES, 1) start_whole(SORT_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(SampleLocal, shared);
  SORT_CONTEXT
  for (u32 k = LANE; k <= MOST_DIGITS; k += FINISH_LANES) shared->needing[k] = 0;
  if (LANE == 0) shared->varies[0] = shared->varies[1] = 0;
  barrier_local();
  Rank first = rank_of(order, sort.home.keys[sort.n - 1]), own = 0;
  UNROLL for (u32 j = 0; j < WINDOW; j++) {
    u32 i = j * FINISH_LANES + LANE, stride = sort.n / CAPACITY;
    Rank rank = rank_of(order, sort.home.keys[i * stride + (u32)((u64)(i * 0x9e3779b9u) * stride >> 32)]);
    own |= rank ^ first;
    shared->sorter.rows.ranks[i] = (Key)rank;
  }
  OR_INTO(shared->varies, own);
  barrier_local();
  u64 varies = (u64)shared->varies[1] << 32 | shared->varies[0];
#if CAN_DECLINE
  count_rounds(shared, sort.n, varies);
  if (LANE == 0 && passes_are_faster(shared, sort.n, varies)) {
    sort.tally->for_passes = sort.n;
    return;
  }
#endif
  if (LANE == 0) add_segment(&sort, 0, 0, sort.n, HOME, varies ? varies : LAST_RANK);
}
