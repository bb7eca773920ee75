// Sorts keys and their values stably, with one pass for each digit from the least significant up.
//
// With LOOKS_BACK, count_all reads the keys once for all passes, and each tile of a pass learns from
// the board how many keys of each digit precede it. Otherwise each pass starts with count_runs, in which
// a group counts a run of tiles, and sum_runs. Either way groups take the tiles in order, so that neighbouring
// writes meet in the cache.
//
// Inputs, besides those of rank.h: LOOKS_BACK, LOOK, AHEAD, UNITS, RESIDENT, COUNT_LANES, COUNT_RESIDENT,
// COUNTS_MARGIN, and LOOPS if a group takes several tiles.

#define PASSES (KEY_BITS / DIGIT_BITS)

// `scratch` has RADIX counts for each pass, the bits that vary and the board, or else a Tally. The board is the
// sort's own and not the queue's, so that it can share memory. A pass's epoch is its number from one.
#define PAIRS_PARAMS                                                                                \
  REGION(keys), REGION(values), REGION(bound), GLOBAL Key* spare_keys, GLOBAL Value* spare_values,  \
  REGION(scratch), ORDER_PARAMS u64 pass, u64 runs,
#define PAIRS_CONTEXT KERNEL_CONTEXT GLOBAL u64* counts = REGION_START(u64, scratch);
#define OWN_BOARD (counts + PASSES * RADIX + COUNTS_MARGIN)

// Otherwise the groups of a pass that is admitted early would crowd on the idle multiprocessors.
#define FILLS_THE_DEVICE(n) ((n) >= (u64)UNITS * RESIDENT * TILE)

typedef struct {
  RankLocal ranked;
  u32 tile;
} PairsLocal;

#if LOOKS_BACK
// The number of keys that precede this tile's keys of digit d. Reads LOOK tiles at a time.
INLINE u64 look_back(GLOBAL u64* board, u32 epoch, u32 tile, u32 d) {
  u64 before = 0;
  while (true) {
    u64 words[LOOK];
    UNROLL for (u32 k = 0; k < LOOK; k++) words[k] = k < tile ? peek(board + (u64)(tile - 1 - k) * RADIX + d) : 0;
    UNROLL for (u32 k = 0; k < LOOK; k++) {
      if (TAG_OF(words[k]) / 2 != epoch) break;
      before += words[k] & BOARD_DATA;
      if (TAG_OF(words[k]) == TAG_PREFIX(epoch)) return before;
      tile--;
    }
  }
}
#endif

// The first three have RADIX counts for each run, for all of them, and for each tile.
typedef struct {
  GLOBAL u64* runs;   // its own, and then those of the runs before it
  GLOBAL u64* totals;
  GLOBAL u32* tiles;  // those of the tiles before it in its run
  GLOBAL u32* taken;  // the tiles that groups have taken after their first
  u32 tiles_each;
} Tally;

#define TALLY(n)                                                                                       \
  {counts + RADIX, counts, (GLOBAL u32*)(counts + (runs + 1) * RADIX) + RADIX,                         \
   (GLOBAL u32*)(counts + (runs + 1) * RADIX), (u32)CEILING(CEILING(n, TILE), runs)}

typedef struct {
  Pairs from, to;
  GLOBAL u64* board;
  GLOBAL Signals* signals;
  Order order;
  u64 n;
  u32 shift, epoch, tickets;
  Tally tally;
} Pass;

INLINE u32 tile_len(u32 tile, u32 end, u64 n) { return tile < end ? (u32)LESSER(n - (u64)tile * TILE, (u64)TILE) : 0; }

// A tile's entries of the tally for one digit. They load with its pairs, and are added later.
typedef struct { u64 runs; u32 tiles; } Earlier;

INLINE void load_pairs(u32 len, const bool whole, const Pass* pass, u32 tile, Rank* ranks, Value* values, Earlier* earlier) {
#if !LOOKS_BACK
  FOR_OWN_DIGITS(k, d) {
    earlier[k].runs = len > 0 ? pass->tally.runs[tile / pass->tally.tiles_each * RADIX + d] : 0;
    earlier[k].tiles = len > 0 ? pass->tally.tiles[(u64)tile * RADIX + d] : 0;
  }
#endif
  load_keys(len, whole, pass->from.keys + (u64)tile * TILE, pass->order, ranks);
  load_values(len, whole, pass->from.values + (u64)tile * TILE, values);
}

// Puts the pairs in local memory in their order, and finds their places. before[k] is where the
// lane's digit k starts in the output, unless a look-back finds the tile's own start.
// Only the last tile is incomplete, so its padding can be counted.
INLINE void rank_pairs(const Pass* pass, LOCAL PairsLocal* shared, u32 tile, Rank* ranks, const Value* values,
                       const Earlier* earlier, u64* before) {
  u32 counts[DIGITS_EACH];
#if !LOOKS_BACK
  u32 taken = 0;
  if (LANE == LANES - 1) taken = add_atomic(pass->tally.taken, 1u);
#endif
  count_tile(TILE, &shared->ranked, pass->order, pass->shift, ranks, counts);
#if LOOKS_BACK
  // Post the tile's counts early, since later tiles wait for them.
  FOR_OWN_DIGITS(k, d) {
    if (tile > 0) post(pass->board + (u64)tile * RADIX + d, TAG_TILE(pass->epoch), counts[k]);
  }
  const u64 ahead = (u64)(tile + AHEAD) * TILE;
  if (AHEAD > 0 && ahead + TILE <= pass->n) PREFETCH(pass->from.keys + ahead, TILE, LANES)
#endif
  u32 start = place_pairs(TILE, &shared->ranked, ranks, values, counts);

#if !LOOKS_BACK
  if (LANE == LANES - 1) shared->tile = GROUPS + taken;
#elif LOOPS
  if (LANE == LANES - 1) shared->tile = take_ticket(pass->signals, pass->tickets);
#endif
  FOR_OWN_DIGITS(k, d) {
#if LOOKS_BACK
    if (tile > 0) before[k] = look_back(pass->board, pass->epoch, tile, d);
    post(pass->board + (u64)tile * RADIX + d, TAG_PREFIX(pass->epoch), before[k] + counts[k]);
    shared->ranked.places[d] = before[k] - start;
#else
    shared->ranked.places[d] = before[k] + earlier[k].runs + earlier[k].tiles - start;
#endif
    start += counts[k];
  }
}

// Replaces each of the lane's digits' totals by the sum of those of all lower digits.
INLINE void sum_lower_digits(LOCAL RankLocal* shared, u64* totals) {
  FOR_OWN_DIGITS(k, d) shared->places[d] = totals[k];
  barrier_local();
  FOR_OWN_DIGITS(k, d) {
    totals[k] = 0;
    for (u32 lower = 0; lower < d; lower++) totals[k] += shared->places[lower];
  }
  barrier_local();
}

#if LOOKS_BACK

// Also clears the board.
KERNEL(COUNT_LANES, COUNT_RESIDENT) count_all(PAIRS_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE u32 bins[PASSES * RADIX], all_varies[2];
  PAIRS_CONTEXT
  const Order order = ORDER;
  const u64 n = BOUNDED(keys_len);
  if (n == 0) return;
  if (FILLS_THE_DEVICE(n)) admit_next_kernel();
  for (u32 i = LANE; i < PASSES * RADIX; i += COUNT_LANES) bins[i] = 0;
  if (LANE < 2) all_varies[LANE] = 0;
  barrier_local();
  // Aligned chunks are read from the last to the first, which the first pass then finds in the cache.
  GLOBAL const Key* all = REGION_START(Key, keys);
  const u32 chunk = 4 * KEYS_PER_LOAD * COUNT_LANES, skew = (u32)((size_t)all % 16 / sizeof(Key));
  Rank sample = rank_of(order, *all), varies = 0;
  for (u64 chunks = CEILING(n + skew, chunk), k = GROUP; k < chunks; k += GROUPS) {
    const u64 end = (chunks - k) * chunk - skew, first = end - LESSER(end, (u64)chunk);
    FOR_EACH_RANK(all + first, LESSER(end, n) - first, COUNT_LANES, varies |= rank ^ sample;
                  UNROLL for (u32 p = 0; p < PASSES; p++) add_atomic(&bins[p * RADIX + (u32)(rank >> p * DIGIT_BITS) % RADIX], 1u));
  }
  OR_INTO(all_varies, varies);
  for (u64 i = (u64)GROUP * COUNT_LANES + LANE; i < CEILING(n, TILE) * RADIX; i += (u64)GROUPS * COUNT_LANES) OWN_BOARD[i] = 0;
  barrier_local();
  for (u32 i = LANE; i < PASSES * RADIX; i += COUNT_LANES) {
    if (bins[i] > 0) add_wide_atomic(counts + i, (u64)bins[i]);
  }
  if (LANE < 2) or_atomic((GLOBAL u32*)(counts + PASSES * RADIX) + LANE, all_varies[LANE]);
}

// The passes to make, a bit for each: those whose digit varies, and one more if that makes their
// number even, so that the pairs end up where they began.
INLINE u32 needed_passes(u64 varies) {
  u32 needed = 0;
  UNROLL for (u32 p = 0; p < PASSES; p++) needed |= (u32)((varies >> p * DIGIT_BITS) % RADIX != 0) << p;
  return PASSES == 1 ? 1 : popcount32(needed) % 2 ? needed | (needed + 1) : needed;
}

#else

// Atomics are slow on a CPU, where each lane has its own bins.
#define COPIES (ON_CPU ? LANES : 1)

KERNEL(LANES, 1) count_runs(PAIRS_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE u32 bins[COPIES][RADIX];
  PAIRS_CONTEXT
  const Order order = ORDER;
  const u64 n = BOUNDED(keys_len);
  const Tally tally = TALLY(n);
  const u32 shift = (u32)pass * DIGIT_BITS, end = LESSER((GROUP + 1) * tally.tiles_each, (u32)CEILING(n, TILE));
  GLOBAL const Key* keys = pass % 2 ? spare_keys : REGION_START(Key, keys);
  u32 sums[DIGITS_EACH];
  FOR_OWN_DIGITS(k, d) {
    for (u32 copy = sums[k] = 0; copy < COPIES; copy++) bins[copy][d] = 0;
  }
  for (u32 tile = GROUP * tally.tiles_each; tile < end; tile++) {
    Rank ranks[ITEMS];
    const u32 len = tile_len(tile, end, n);
    IN_TWO_VERSIONS(len == TILE, load_keys(len, whole, keys + (u64)tile * TILE, order, ranks));
    FOR_OWN_DIGITS(k, d) tally.tiles[(u64)tile * RADIX + d] = sums[k];
    barrier_local();
    UNROLL for (u32 j = 0; j < ITEMS; j++) {
      LOCAL u32* bin = &bins[LANE % COPIES][DIGIT_OF(rank_of(order, (Key)ranks[j]))];
      if (ON_CPU) ++*bin; else add_atomic(bin, 1u);
    }
    barrier_local();
    FOR_OWN_DIGITS(k, d) {
      for (u32 copy = sums[k] = 0; copy < COPIES; copy++) sums[k] += bins[copy][d];
    }
  }
  FOR_OWN_DIGITS(k, d) tally.runs[GROUP * RADIX + d] = sums[k];
}

// A group takes a digit, and a lane some neighbouring runs.
KERNEL(LANES, 1) sum_runs(PAIRS_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE u64 sums[LANES];
  PAIRS_CONTEXT
  const Tally tally = TALLY(keys_len);
  const u32 each = CEILING((u32)runs, LANES), end = LESSER((LANE + 1) * each, (u32)runs);
  u64 sum = 0;
  for (u32 run = LANE * each; run < end; run++) sum += tally.runs[run * RADIX + GROUP];
  sums[LANE] = sum;
  barrier_local();
  sum = 0;
  for (u32 lane = 0; lane < LESSER(LANE, (u32)runs); lane++) sum += sums[lane];
  for (u32 run = LANE * each; run < end; run++) {
    const u64 count = tally.runs[run * RADIX + GROUP];
    tally.runs[run * RADIX + GROUP] = sum;
    sum += count;
  }
  if (LANE == LANES - 1) tally.totals[GROUP] = sum;
  if (LANE == 0 && GROUP == 0) *tally.taken = 0;
}

#endif

KERNEL(LANES, RESIDENT) move_pairs(PAIRS_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(PairsLocal, shared);
  PAIRS_CONTEXT
  u64 before[DIGITS_EACH], n = BOUNDED(keys_len);
  // A group that loops takes tickets until it gets one past the last tile.
  u32 tiles = (u32)CEILING(n, TILE), tickets = tiles + (LOOPS ? GROUPS : 0);
#if LOOKS_BACK
  if (n == 0 || (!LOOPS && GROUP >= tiles)) return;
  u32 needed = needed_passes(counts[PASSES * RADIX]);
  if (!(needed >> pass & 1)) return;
  if (FILLS_THE_DEVICE(n) && pass + 1 < PASSES) admit_next_kernel();
  if (LANE == 0) shared->tile = take_ticket(signals, tickets);
  bool in_spare = popcount32(needed & ((1u << pass) - 1)) % 2;
  barrier_local();
  u32 tile = shared->tile, end = tiles;
  if (tile == 0) {
    FOR_OWN_DIGITS(k, d) before[k] = counts[pass * RADIX + d];
    sum_lower_digits(&shared->ranked, before);
  }
#else
  bool in_spare = pass % 2;
  FOR_OWN_DIGITS(k, d) before[k] = counts[d];
  sum_lower_digits(&shared->ranked, before);
  u32 tile = GROUP, end = tiles;
#endif

  const Pairs own = {REGION_START(Key, keys), REGION_START(Value, values)}, spare = {spare_keys, spare_values};
  const Pass step = {{in_spare ? spare.keys : own.keys, in_spare ? spare.values : own.values},
                     {in_spare ? own.keys : spare.keys, in_spare ? own.values : spare.values},
                     OWN_BOARD, signals, ORDER, n, (u32)pass * DIGIT_BITS, (u32)pass + 1, tickets, TALLY(n)};

  Rank ranks[ITEMS];
  Value carried[ITEMS];
  Earlier earlier[DIGITS_EACH];
  u32 len = tile_len(tile, end, n);
  stagger(tile, tiles);
  IN_TWO_VERSIONS(len == TILE, load_pairs(len, whole, &step, tile, ranks, carried, earlier));
  while (len > 0) {
    rank_pairs(&step, shared, tile, ranks, carried, earlier, before);
    barrier_local();
    // The next tile loads while this one is stored.
    u32 stored = len;
    tile = shared->tile;
    len = LOOPS ? tile_len(tile, end, n) : 0;
    if (LOOPS) IN_TWO_VERSIONS(len == TILE, load_pairs(len, whole, &step, tile, ranks, carried, earlier));
    IN_TWO_VERSIONS(stored == TILE, store_pairs(stored, whole, &shared->ranked, step.order, step.shift, step.to));
  }
}

#if PASSES % 2
// An odd number of passes ends in the spare pairs. The driver cannot copy those within a bound.
KERNEL(COUNT_LANES, 1) copy_back(PAIRS_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  for (u64 n = BOUNDED(keys_len), i = (u64)GROUP * COUNT_LANES + LANE; i < n; i += (u64)GROUPS * COUNT_LANES) {
    REGION_START(Key, keys)[i] = spare_keys[i];
    if (HAS_VALUES) REGION_START(Value, values)[i] = spare_values[i];
  }
}
#endif
