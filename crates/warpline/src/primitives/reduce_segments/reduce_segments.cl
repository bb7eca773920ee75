// Combines INIT and the items of each segment in order. combine() sees only items of one segment.
//
// A warp walks its range (see search.h) a run at a time. A run within one segment is reduced in registers.
// Any other goes to local memory, where a lane reduces a short piece of a segment, and the whole warp a long
// one. join_ranges then ends the segments that span ranges. No group waits for another.
//
// With `checks`, reduce_ranges also checks the offsets, and so cannot yet trust them. Whatever they are, it
// ends, stays within its memory, and combines only items and INIT. join_ranges then replaces all its totals.
//
// Inputs, besides those of tile.h: INIT, combine, RESIDENT, and SHORT, the longest of few pieces for a lane.

#define PADDED(i) ((i) + (i) / 32) // spreads over the banks lanes whose distance is a power of two
#define RUN_SLOTS PADDED(WARP_TILE)
#define SHORT_JOIN 8                // a lane joins so many ranges by itself

// `heads` has each range's head and then its tail, and `owners` its owner and then where that starts.
#define SEGMENT_PARAMS                                                                          \
  REGION(totals), REGION(offsets), GLOBAL Item* heads, GLOBAL u64* owners,                     \
  u64 n, u64 range_len, u64 ranges, u64 checks, u64 may_be_empty,

typedef struct { Item slots[WARPS * RUN_SLOTS]; } Runs;

DECLARE_SHUFFLE(Item, read_item, warp_read)
DECLARE_SHUFFLE(Item, read_item_back, warp_read_back)

// Combines `total` with `item` for each i in from..to, in order. FOLD takes floats in blocks, for a cascade.
#define FOLD_SERIALLY(total, Index, i, from, to, item, unrolling) \
  _Pragma(unrolling) for (Index i = (from); i < (to); i++) total = combine(c, total, item)
#if IS_INEXACT
#define FOLD(total, Index, i, from, to, item, unrolling)                         \
  do {                                                                           \
    Item levels[LEVELS];                                                         \
    u32 blocks = 0;                                                              \
    ROLLED for (Index i = (from);; i++) {                                        \
      const Index block_end = LESSER(i + FAN - 1, (Index)(to));                  \
      _Pragma(unrolling) for (; i < block_end; i++) total = combine(c, total, item); \
      if (i >= (to)) break;                                                      \
      cascade_add(c, levels, blocks++, total);                                   \
      total = item;                                                              \
    }                                                                            \
    if (blocks > 0) total = combine(c, cascade_total(c, levels, blocks), total); \
  } while (0)
#else
#define FOLD FOLD_SERIALLY
#endif

INLINE void stage_run(LOCAL Item* run, const Item* items, const bool whole, Share share) {
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    if (EXISTS(share, j)) run[PADDED(WARP_LANE * PACK + OFFSET(j))] = items[j];
  }
}

// Gives each lane the total of a whole run. The rows go in step, so that their shuffles overlap.
INLINE Item reduce_run(Ctx* c, const Item* items) {
  Item rows[ROWS];
  UNROLL for (u32 r = 0; r < ROWS; r++) {
    rows[r] = items[r * PACK];
    UNROLL for (u32 k = 1; k < PACK; k++) rows[r] = combine(c, rows[r], items[r * PACK + k]);
  }
  UNROLL for (u32 step = 1; step < WARP; step *= 2) {
    UNROLL for (u32 r = 0; r < ROWS; r++) {
      const Item before = read_item_back(rows[r], step);
      if (WARP_LANE >= step) rows[r] = combine(c, before, rows[r]);
    }
  }
  UNROLL for (u32 r = 1; r < ROWS; r++) {
    if (WARP_LANE == WARP - 1) rows[0] = combine(c, rows[0], rows[r]);
  }
  return read_item(rows[0], WARP - 1);
}

INLINE Item reduce_by_lane(Ctx* c, LOCAL const Item* run, u32 from, u32 to) {
  Item total = run[PADDED(from)];
#if WARP == 1 && ITEMS > SHORT
  FOLD(total, u32, i, from + 1, to, run[PADDED(i)], "unroll 4");
#else
  FOLD_SERIALLY(total, u32, i, from + 1, to, run[PADDED(i)], "unroll 4");
#endif
  return total;
}

INLINE Item reduce_by_warp(Ctx* c, LOCAL const Item* run, u32 from, u32 to) {
  u32 shift = 32 - leading_zeros32((to - from - 1) / WARP), last = (to - from - 1) >> shift;
  from += LESSER(WARP_LANE, last) << shift;
  Item total = reduce_by_lane(c, run, from, LESSER(from + (1u << shift), to));
  UNROLL for (u32 step = 1; step < WARP; step *= 2) {
    Item before = read_item_back(total, step);
    if (WARP_LANE >= step && WARP_LANE <= last) total = combine(c, before, total);
  }
  return read_item(total, last);
}

// Each lane gets the total of its piece of the run, if that is not empty. The warp takes long pieces in turn, so
// among many a lane takes longer ones.
INLINE void reduce_pieces(Ctx* c, LOCAL const Item* run, u32 from, u32 to, Item* total) {
  const u32 most = lanes_in(ballot(to > from)) * 2 * SHORT >= WARP_TILE ? 2 * SHORT : SHORT;
  const bool is_long = WARP > 1 && to > from + most;
  if (to > from && !is_long) *total = reduce_by_lane(c, run, from, to);
#if WARP > 1
  for (Mask longs = ballot(is_long); longs; longs &= longs - 1) {
    u32 lane = first_lane(longs);
    Item piece = reduce_by_warp(c, run, warp_read(from, lane), warp_read(to, lane));
    if (WARP_LANE == lane) *total = piece;
  }
#endif
}

KERNEL(LANES, RESIDENT) reduce_ranges(SEGMENT_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Runs, runs);
  LOCAL Item* run = runs->slots + WARP_INDEX * RUN_SLOTS;
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  const u64 range = (u64)GROUP * WARPS + WARP_INDEX, first = range * range_len, end = LESSER(first + range_len, n);
  admit_next_kernel();
  if (range >= ranges || (!checks && signals->has_bad_offsets)) return;
  for (u64 i = range * WARP + WARP_LANE; checks && i < offsets_len; i += ranges * WARP) {
    check_offset(signals, epoch, offsets, offsets_len, n, i);
  }
  u64 s = segment_at(offsets, 0, totals_len, first);
  if (WARP_LANE == 0) owners[range] = owner_of_range(offsets, s, first, end), owners[ranges + range] = offsets[s];

  Item open = INIT; // of the segment s, from this range's earlier runs
#if IS_INEXACT
  // After every FAN of those runs, `open` moves to a cascade.
  Item levels[LEVELS];
  u32 open_runs = 0;
#endif
  for (u64 at = first; at < end; at += WARP_TILE) {
    const u64 run_end = LESSER(at + WARP_TILE, end);
    const Share share = share_of_run(at / WARP_TILE, n);
    const bool is_whole = can_read_whole(c, at + WARP_TILE, n);
    Item items[ITEMS];
    bool kept[ITEMS];
    if (is_whole) read_items(c, share, true, items, kept); else read_items(c, share, false, items, kept);
    u64 own = LESSER(s + WARP_LANE, totals_len), start = offsets[own], stop = offsets[LESSER(own + 1, totals_len)];
    // The input's alignment has no say in this, and so none in how floats round.
    const bool is_within = WARP > 1 && at + WARP_TILE <= n && ballot(start <= at && stop >= run_end);
    Item within = open;
    if (is_within) within = reduce_run(c, items);
    else if (is_whole) stage_run(run, items, true, share);
    else stage_run(run, items, false, share);
    barrier_warp();

    // Each lane takes a segment, until one reaches the run's end.
    Mask reaching = 0;
    for (u32 idle = 0; reaching == 0;) {
      u32 from = (u32)(LESSER(GREATER(start, at), run_end) - at), to = (u32)(LESSER(GREATER(stop, at), run_end) - at);
      Item total = within;
      if (!is_within) reduce_pieces(c, run, from, to, &total);
#if IS_INEXACT
      const bool goes_on = start < at && at > first, ends = stop <= run_end || run_end == end;
#endif
      if (to > from) {
#if IS_INEXACT
        if (goes_on && open_runs % FAN > 0) total = combine(c, open, total);
        if (goes_on && ends && open_runs >= FAN) total = combine(c, cascade_total(c, levels, open_runs / FAN), total);
#else
        if (start < at && at > first) total = combine(c, open, total);
#endif
        if (start >= first && stop <= run_end) REGION_START(Item, totals)[own] = combine(c, INIT, total);
        else if (stop <= run_end || run_end == end) heads[start < first ? range : ranges + range] = total;
      }
      reaching = ballot(stop >= run_end || own == totals_len);
      if (reaching) open = read_item(total, first_lane(reaching));
#if IS_INEXACT
      open_runs = ballot(goes_on && !ends) ? open_runs + 1 : 1;
      if (open_runs % FAN == 0) cascade_add(c, levels, open_runs / FAN - 1, open);
#endif
      s += lanes_in(ballot(own < totals_len && stop <= run_end));

      // A search passes over a long row of empty segments.
      idle = ballot(to > from) ? 0 : idle + 1;
      if (idle > 8 && !reaching) s = segment_at(offsets, s, totals_len, offsets[s]);
      if (!reaching) own = LESSER(s + WARP_LANE, totals_len), start = offsets[own], stop = offsets[LESSER(own + 1, totals_len)];
    }
    barrier_warp();
  }
}

// Combines the partial results from..to of a segment that starts in the range `first`.
INLINE Item join(Ctx* c, GLOBAL const Item* heads, u64 ranges, u64 first, u64 from, u64 to) {
  Item total = heads[from == first ? ranges + from : from];
  FOLD(total, u64, range, from + 1, to, heads[range], "unroll 8");
  return total;
}

// A lane takes a range. One of a group's segments may start before all of its ranges, and so be very long.
// All lanes share that one.
KERNEL(LANES, 1) join_ranges(SEGMENT_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Runs, parts);
  LOCAL_VARIABLE u64 longest[2];
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  GLOBAL Item* totals = REGION_START(Item, totals);
  const u64 range = (u64)GROUP * LANES + LANE;
  const bool has_bad_offsets = signals->has_bad_offsets;
  const u64 owner = range < ranges && (checks || !has_bad_offsets) ? owners[range] : NO_OWNER;
  const u64 start = range < ranges && (checks || !has_bad_offsets) ? owners[ranges + range] : 0;
  if (range == 0 && signals->alarm == 0) *(GLOBAL u32*)mailbox = has_bad_offsets;
  for (u64 s = range; (may_be_empty || has_bad_offsets) && s < totals_len; s += (u64)GROUPS * LANES) {
    if (has_bad_offsets | (offsets[s] == offsets[s + 1])) totals[s] = INIT;
  }

  const bool owns = owner != NO_OWNER && !has_bad_offsets;
  const u64 first = owns ? start / range_len : range;
  const bool is_longest = first < range - LANE && range - first > SHORT_JOIN;
  if (LANE == 0) longest[0] = longest[1] = 0;
  barrier_local();
  if (is_longest) longest[0] = first, longest[1] = range + 1;
  else if (owns) totals[owner] = combine(c, INIT, join(c, heads, ranges, first, first, range + 1));
  barrier_local();

  // Each lane joins a stretch of the longest, and then those are joined as a tree.
  const u32 count = (u32)(longest[1] - longest[0]), each = CEILING(count, LANES), lanes = count ? CEILING(count, each) : 0;
  const u64 from = longest[0] + LANE * each;
  if (LANE < lanes) parts->slots[LANE] = join(c, heads, ranges, longest[0], from, LESSER(from + each, longest[1]));
  barrier_local();
  for (u32 step = 1; step < lanes; step *= 2) {
    if ((LANE & (2 * step - 1)) == 0 && LANE + step < lanes) {
      parts->slots[LANE] = combine(c, parts->slots[LANE], parts->slots[LANE + step]);
    }
    barrier_local();
  }
  // PoCL 5 miscompiles a branch that follows a loop of barriers, unless one more comes between.
  if (ON_POCL) barrier_local();
  if (is_longest) totals[owner] = combine(c, INIT, parts->slots[0]);
}
