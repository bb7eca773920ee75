// Carries out each segment's plan, a tile at a time. A tile is grouped by digit in local memory, so
// that it writes a run of neighbours to each bucket.

#define SPLIT_BINS_EACH CEILING(MAX_BINS, SPLIT_LANES)

// How far a lane's key j lies from its first. A warp's keys are neighbours.
#define SPLIT_OFFSET(j) ((j) * WARP)

typedef struct {
  Key tile[SPLIT_TILE];
  Index places[MAX_BINS]; // added to a key's place in the tile, gives its place in the segment
  u32 bins[MAX_BINS];     // counts, then cursors into the tile
  u32 totals[SPLIT_LANES / WARP];
  u32 fullest;            // the count and the digit of the fullest bin, if that is crowded
  u32 shift;              // read anew, so that the compiler holds no digits in registers
} SplitLocal;

#define DIGIT_OF(rank) ((u32)((rank) >> shift) & digit_mask)

INLINE void scatter_tile(const Sort* sort, Order order, LOCAL SplitLocal* shared, GLOBAL const Key* from,
                         GLOBAL Key* to, u32 len, const bool whole, u32 shift, u32 digit_mask, u32 first_bin) {
  // Load and count.
  u32 first = WARP_INDEX * (WARP * SPLIT_ITEMS) + WARP_LANE;
  int left = (int)len - (int)first;
#define HOLDS(j) (whole || (int)SPLIT_OFFSET(j) < left)
  Rank ranks[SPLIT_ITEMS];
  from += first;
  UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) ranks[j] = HOLDS(j) ? from[SPLIT_OFFSET(j)] : 0;
  for (u32 d = LANE; d <= digit_mask; d += SPLIT_LANES) shared->bins[d] = 0;
  if (LANE == 0) shared->fullest = 0, shared->shift = shift;
  barrier_local();
  UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) {
    ranks[j] = rank_of(order, (Key)ranks[j]);
    if (HOLDS(j)) add_atomic(&shared->bins[DIGIT_OF(ranks[j])], 1u);
  }
  barrier_local();

  // Reserve room in the buckets, and lay the bins out in the tile.
  u32 counts[SPLIT_BINS_EACH], sum = 0;
  Index places[SPLIT_BINS_EACH];
  UNROLL for (u32 k = 0; k < SPLIT_BINS_EACH; k++) {
    u32 d = LANE * SPLIT_BINS_EACH + k;
    sum += counts[k] = d <= digit_mask ? shared->bins[d] : 0;
    places[k] = counts[k] > 0 ? add_index_atomic(cursor_of(sort, first_bin, d), (Index)counts[k]) : 0;
    if (counts[k] > SPLIT_TILE / CROWD) max_atomic(&shared->fullest, counts[k] * MAX_BINS + d);
  }
  u32 start = group_sum_before(sum, shared->totals, SPLIT_LANES);
  UNROLL for (u32 k = 0, at = start; k < SPLIT_BINS_EACH; at += counts[k++]) {
    if (LANE * SPLIT_BINS_EACH + k <= digit_mask) shared->bins[LANE * SPLIT_BINS_EACH + k] = at;
  }
  barrier_local();

  // Group the keys. Atomics on one address queue up, so if a bin is crowded, a lane reserves once
  // for all its keys of one likely digit: the tile's commonest, or in ordered input its own first.
  u32 fullest = shared->fullest;
  shift = shared->shift;
  if (fullest == 0) {
    UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) {
      if (HOLDS(j)) shared->tile[add_atomic(&shared->bins[DIGIT_OF(ranks[j])], 1u)] = (Key)ranks[j];
    }
  } else {
    bool is_ordered = DIGIT_OF(ranks[0] ^ ranks[SPLIT_ITEMS / 4]) == 0 && DIGIT_OF(ranks[0] ^ ranks[SPLIT_ITEMS / 8]) == 0;
    u32 likely = is_ordered ? DIGIT_OF(ranks[0]) : fullest % MAX_BINS, alike = 0;
    UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) alike += HOLDS(j) && DIGIT_OF(ranks[j]) == likely;
    u32 next = add_atomic(&shared->bins[likely], alike);
    UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) {
      u32 d = DIGIT_OF(ranks[j]);
      if (HOLDS(j)) shared->tile[d == likely ? next++ : add_atomic(&shared->bins[d], 1u)] = (Key)ranks[j];
    }
  }
  UNROLL for (u32 k = 0, at = start; k < SPLIT_BINS_EACH; at += counts[k++]) {
    if (counts[k] > 0) shared->places[LANE * SPLIT_BINS_EACH + k] = places[k] - at;
  }
  barrier_local();

  // Store.
  UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) {
    u32 i = j * SPLIT_LANES + LANE;
    if (whole || i < len) {
      Rank rank = shared->tile[i];
      to[(Index)(shared->places[DIGIT_OF(rank)] + i)] = key_of(order, rank);
    }
  }
}

// Writes `len` keys from place `first` of a segment whose buckets each hold one value.
INLINE void rewrite_tile(const Sort* sort, Order order, LOCAL SplitLocal* shared, GLOBAL const Segment* segment,
                         u64 first, u32 len) {
  u32 buckets = 1u << segment->bits, shift = segment->shift;
  u64 common = segment->common;
  GLOBAL Key* to = sort->keys + segment->start + first;
  barrier_local();
  for (u32 d = LANE; d < buckets; d += SPLIT_LANES) shared->places[d] = *cursor_of(sort, segment->first_bin, d);
  barrier_local();
  u64 bucket_end = 0;
  Key key = 0;
  u32 run = WARP_INDEX * (WARP * SPLIT_ITEMS);
  for (u32 i = run + WARP_LANE; i < LESSER(len, run + WARP * SPLIT_ITEMS); i += WARP) {
    if (first + i >= bucket_end) {
      u32 next = count_up_to(shared->places, buckets, first + i);
      bucket_end = next < buckets ? shared->places[next] : ~(u64)0;
      key = key_of(order, (Rank)(common | (u64)(next - 1) << shift));
    }
    to[i] = key;
  }
}

KERNEL(SPLIT_LANES, SPLIT_RESIDENT) split(SORT_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(SplitLocal, shared);
  const Sort sort = SORT;
  const Order order = ORDER;
  u32 tiles = tiles_in_round(&sort);
  if (GROUP >= tiles) return;
  GLOBAL const Segment* next = owner_of(&sort, GROUP);

  for (u32 tile = GROUP; tile < tiles; tile += GROUPS) {
    GLOBAL const Segment* segment = next;
    next = owner_of(&sort, LESSER(tile + GROUPS, tiles - 1));
    u64 first = (u64)(tile - segment->first_tile) * SPLIT_TILE;
    u32 len = (u32)LESSER(segment->len - first, (u64)SPLIT_TILE);
    if (segment->action == REWRITE) rewrite_tile(&sort, order, shared, segment, first, len);
    if (segment->action != SCATTER) continue;

    GLOBAL const Key* from = (segment->in_spare ? sort.spare : sort.keys) + segment->start + first;
    GLOBAL Key* to = (segment->in_spare ? sort.keys : sort.spare) + segment->start;
    u32 digit_mask = (1u << segment->bits) - 1;
#if SPLIT_PREFETCH
    if (tile + GROUPS < tiles) {
      u64 ahead = (u64)(tile + GROUPS - next->first_tile) * SPLIT_TILE + LANE * SPLIT_ITEMS;
      if (ahead < next->len) prefetch_line((next->in_spare ? sort.spare : sort.keys) + next->start + ahead);
    }
#endif
    if (!ON_CPU && len == SPLIT_TILE) {
      scatter_tile(&sort, order, shared, from, to, len, true, segment->shift, digit_mask, segment->first_bin);
    } else {
      scatter_tile(&sort, order, shared, from, to, len, false, segment->shift, digit_mask, segment->first_bin);
    }
  }
}
