// Sorts keys and their values stably, with one pass for each digit from the least significant up.
//
// With LOOKS_BACK, count_all reads the keys once for all passes, and each tile of a pass learns from
// the board how many keys of each digit precede it. Otherwise a group takes a run of tiles, and
// count_runs counts each run before each pass.

#define RADIX (1 << DIGIT_BITS)
#define PASSES (KEY_BITS / DIGIT_BITS)
#define WARPS (LANES / WARP)
#define TILE (LANES * ITEMS)
#define DIGITS_EACH CEILING(RADIX, LANES)
#define DIGIT_OF(rank) ((u32)((rank) >> shift) % RADIX)
#define FOR_OWN_DIGITS(k, d) \
  UNROLL for (u32 k = 0, d = LANE * DIGITS_EACH; k < DIGITS_EACH; k++, d++) if (d < RADIX)

// `counts` has RADIX entries for each pass and then the bits that vary, or RADIX for each group.
#define PAIRS_PARAMS                                                                            \
  REGION(keys), REGION(values), GLOBAL Key* spare_keys, GLOBAL Value* spare_values,             \
  GLOBAL u64* counts, ORDER_PARAMS u64 pass,

typedef struct {
  Value values[HAS_VALUES ? TILE : 1];
  Key ranks[TILE];
  u64 places[RADIX];      // added to a pair's place in the tile, gives its place in the output
  u32 bins[WARPS][RADIX]; // counts, then cursors into the tile
  u32 totals[WARPS], tile, shift;
} PairsLocal;

// The lanes of the warp that have this lane's digit.
INLINE u32 lanes_alike(u32 digit) {
  u32 alike = ~0u;
  UNROLL for (u32 bit = 0; bit < DIGIT_BITS; bit++) alike &= lanes_agreeing(digit & (1u << bit));
  return alike;
}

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

typedef struct {
  GLOBAL const Key* keys;
  GLOBAL const Value* values;
  GLOBAL Key* to_keys;
  GLOBAL Value* to_values;
  GLOBAL u64* board;
  GLOBAL Signals* signals;
  Order order;
  u32 shift, epoch, tickets;
} Pass;

INLINE u32 tile_len(u32 tile, u32 end, u64 n) { return tile < end ? (u32)LESSER(n - (u64)tile * TILE, (u64)TILE) : 0; }

// An incomplete tile is padded with keys that rank last, and that are not stored.
INLINE void load_pairs(u32 len, const bool whole, const Pass* pass, u32 tile, Rank* ranks, Value* values) {
  u32 first = WARP_INDEX * (WARP * ITEMS) + WARP_LANE;
  GLOBAL const Key* keys = pass->keys + ((u64)tile * TILE + first);
  GLOBAL const Value* from = pass->values + ((u64)tile * TILE + first);
  const Value nothing = {{0}};
#define HOLDS(j) (whole || (int)((j) * WARP) < (int)len - (int)first)
  UNROLL for (u32 j = 0; j < ITEMS; j++) ranks[j] = HOLDS(j) ? keys[j * WARP] : key_of(pass->order, LAST_RANK);
  UNROLL for (u32 j = 0; j < ITEMS; j++) values[j] = HAS_VALUES && HOLDS(j) ? from[j * WARP] : nothing;
}

// Puts the pairs in local memory in their order, and finds their places. before[k] is where the
// lane's digit k starts in the output: given if no look-back finds it, and advanced past this tile.
INLINE void rank_pairs(const Pass* pass, LOCAL PairsLocal* shared, u32 tile, Rank* ranks, const Value* values,
                       u64* before) {
  u32 shift = pass->shift;

  // Count in each warp, and post the tile's counts early, since later tiles wait for them.
  LOCAL u32* own_bins = shared->bins[WARP_INDEX];
  for (u32 d = WARP_LANE; d < RADIX; d += WARP) own_bins[d] = 0;
  barrier_warp();
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    ranks[j] = rank_of(pass->order, (Key)ranks[j]);
    if (WARP == 1) own_bins[DIGIT_OF(ranks[j])]++; else add_atomic(&own_bins[DIGIT_OF(ranks[j])], 1u);
  }
  barrier_local();
  u32 counts[DIGITS_EACH], sum = 0;
  FOR_OWN_DIGITS(k, d) {
    counts[k] = 0;
    UNROLL for (u32 w = 0; w < WARPS; w++) counts[k] += shared->bins[w][d];
    sum += counts[k];
#if LOOKS_BACK
    if (tile > 0) post(pass->board + (u64)tile * RADIX + d, TAG_TILE(pass->epoch), counts[k]);
#endif
  }

  // Lay out the tile by digit, then by warp.
  u32 start = group_sum_before(sum, shared->totals, LANES), cursor = start;
  FOR_OWN_DIGITS(k, d) {
    UNROLL for (u32 w = 0; w < WARPS; w++) {
      u32 count = shared->bins[w][d];
      shared->bins[w][d] = cursor;
      cursor += count;
    }
  }
  barrier_local();

  // Place the pairs in order. Of the lanes with one digit, the last reserves for all. Reading the
  // shift anew stops the compiler from holding every digit in a register.
  shift = shared->shift;
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    u32 d = DIGIT_OF(ranks[j]), alike = lanes_alike(d), last = 31 - leading_zeros32(alike);
    u32 earlier = popcount32(alike & LANES_BEFORE), place = 0;
    if (WARP_LANE == last) place = WARP == 1 ? own_bins[d]++ : add_atomic(&own_bins[d], earlier + 1);
    place = warp_read(place, last) + earlier;
    barrier_warp();
    shared->ranks[place] = (Key)ranks[j];
    if (HAS_VALUES) shared->values[place] = values[j];
  }

  // Find where each digit goes.
#if LOOKS_BACK && LOOPS
  if (LANE == LANES - 1) shared->tile = take_ticket(pass->signals, pass->tickets);
#endif
  FOR_OWN_DIGITS(k, d) {
#if LOOKS_BACK
    if (tile > 0) before[k] = look_back(pass->board, pass->epoch, tile, d);
    post(pass->board + (u64)tile * RADIX + d, TAG_PREFIX(pass->epoch), before[k] + counts[k]);
#endif
    shared->places[d] = before[k] - start;
    before[k] += counts[k];
    start += counts[k];
  }
}

INLINE void store_pairs(u32 len, const bool whole, const Pass* pass, LOCAL PairsLocal* shared) {
  u32 shift = pass->shift;
  _Pragma("unroll 4") for (u32 j = 0; j < ITEMS; j++) {
    u32 i = j * LANES + LANE;
    if (whole || i < len) {
      Rank rank = shared->ranks[i];
      u64 place = shared->places[DIGIT_OF(rank)] + i;
      pass->to_keys[place] = key_of(pass->order, rank);
      if (HAS_VALUES) pass->to_values[place] = shared->values[i];
    }
  }
}

// Replaces each of the lane's digits' totals by the sum of those of all lower digits.
INLINE void sum_lower_digits(LOCAL PairsLocal* shared, u64* totals) {
  FOR_OWN_DIGITS(k, d) shared->places[d] = totals[k];
  barrier_local();
  FOR_OWN_DIGITS(k, d) {
    totals[k] = 0;
    for (u32 lower = 0; lower < d; lower++) totals[k] += shared->places[lower];
  }
  barrier_local();
}

#if LOOKS_BACK

KERNEL(COUNT_LANES, COUNT_RESIDENT) count_all(PAIRS_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE u32 bins[PASSES * RADIX], all_varies[2];
  const Order order = ORDER;
  for (u32 i = LANE; i < PASSES * RADIX; i += COUNT_LANES) bins[i] = 0;
  if (LANE < 2) all_varies[LANE] = 0;
  barrier_local();
  u64 run = CEILING(CEILING(keys_len, GROUPS), 128) * 128, first = LESSER(run * GROUP, keys_len), len = LESSER(run, keys_len - first);
  GLOBAL const Key* own = REGION_START(Key, keys) + first;
  Rank sample = rank_of(order, *REGION_START(Key, keys)), varies = 0;
  FOR_EACH_RANK(own, len, COUNT_LANES, varies |= rank ^ sample;
                UNROLL for (u32 p = 0; p < PASSES; p++) add_atomic(&bins[p * RADIX + (u32)(rank >> p * DIGIT_BITS) % RADIX], 1u));
  OR_INTO(all_varies, varies);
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

INLINE u64 tiles_each(u64 n) { return CEILING(CEILING(n, TILE), GROUPS); }

KERNEL(LANES, 1) count_runs(PAIRS_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE u32 bins[WARPS][RADIX];
  const Order order = ORDER;
  u32 shift = (u32)pass * DIGIT_BITS;
  for (u32 d = 0; d < RADIX; d++) bins[LANE][d] = 0;
  u64 run = tiles_each(keys_len) * TILE, first = LESSER(run * GROUP, keys_len), len = LESSER(run, keys_len - first);
  GLOBAL const Key* own = (pass % 2 ? spare_keys : REGION_START(Key, keys)) + first;
  FOR_EACH_RANK(own, len, LANES, bins[LANE][DIGIT_OF(rank)]++);
  barrier_local();
  FOR_OWN_DIGITS(k, d) {
    u64 count = 0;
    for (u32 w = 0; w < WARPS; w++) count += bins[w][d];
    counts[GROUP * RADIX + d] = count;
  }
}

#endif

KERNEL(LANES, RESIDENT) move_pairs(PAIRS_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(PairsLocal, shared);
  u64 before[DIGITS_EACH], n = keys_len;
  // A group that loops takes tickets until it gets one past the last tile.
  u32 tiles = (u32)CEILING(n, TILE), tickets = tiles + (LOOPS ? GROUPS : 0);
  if (LANE == 0) shared->shift = (u32)pass * DIGIT_BITS;
#if LOOKS_BACK
  u32 needed = needed_passes(counts[PASSES * RADIX]);
  if (!(needed >> pass & 1)) return;
  if (LANE == 0) shared->tile = take_ticket(signals, tickets);
  bool in_spare = popcount32(needed & ((1u << pass) - 1)) % 2;
  barrier_local();
  u32 tile = shared->tile, end = tiles;
  if (tile == 0) {
    FOR_OWN_DIGITS(k, d) before[k] = counts[pass * RADIX + d];
    sum_lower_digits(shared, before);
  }
#else
  bool in_spare = pass % 2;
  u32 tile = GROUP * (u32)tiles_each(n), end = LESSER(tile + (u32)tiles_each(n), tiles);
  FOR_OWN_DIGITS(k, d) {
    before[k] = 0;
    for (u32 g = 0; g < GROUPS; g++) before[k] += counts[g * RADIX + d];
  }
  sum_lower_digits(shared, before);
  FOR_OWN_DIGITS(k, d) {
    for (u32 g = 0; g < GROUP; g++) before[k] += counts[g * RADIX + d];
  }
#endif

  GLOBAL Key* own_keys = REGION_START(Key, keys);
  GLOBAL Value* own_values = REGION_START(Value, values);
  const Pass step = {in_spare ? spare_keys : own_keys, in_spare ? spare_values : own_values,
                     in_spare ? own_keys : spare_keys, in_spare ? own_values : spare_values,
                     board, signals, ORDER, (u32)pass * DIGIT_BITS, (u32)epoch, tickets};

  Rank ranks[ITEMS];
  Value carried[ITEMS];
  u32 len = tile_len(tile, end, n);
  IN_TWO_VERSIONS(len == TILE, load_pairs(len, whole, &step, tile, ranks, carried));
  while (len > 0) {
    rank_pairs(&step, shared, tile, ranks, carried, before);
    barrier_local();
    // The next tile loads while this one is stored.
    u32 stored = len;
    tile = LOOKS_BACK ? shared->tile : tile + 1;
    len = LOOPS ? tile_len(tile, end, n) : 0;
    if (LOOPS) IN_TWO_VERSIONS(len == TILE, load_pairs(len, whole, &step, tile, ranks, carried));
    IN_TWO_VERSIONS(stored == TILE, store_pairs(stored, whole, &step, shared));
  }
}
