// Carries out each segment's plan, a tile at a time. A tile is grouped by digit in local memory, so
// that it writes a run of neighbours to each bucket. The next tile loads while that one is stored.

#define SPLIT_BINS_EACH CEILING(MAX_BINS, SPLIT_LANES)

// Wide keys are faster if a warp issues its loads after its stores.
#define LOADS_FIRST (KEY_BITS < 64)

// One tile of a segment.
typedef struct {
  u64 start, skipped; // the segment's start, and its keys before this tile
  u32 len, first_bin;
  u8 action, in_spare, is_mapped, shift;
  u32 bits;
} Task;

typedef struct {
  Key tile[SPLIT_TILE];
  Task tasks[BATCH];
  Index places[MAX_BINS]; // added to a key's place in the tile, gives its place in the segment
  u32 bins[MAX_BINS];     // counts, then cursors into the tile
  u32 map[MAPS ? MAX_BINS : 1];
  u32 totals[SPLIT_LANES / WARP];
  u32 ends[BY_BUCKET ? MAX_BINS : 1]; // where each bin ends in the tile
  u32 fullest;            // the count and the digit of the fullest bin, if the bins are uneven
} SplitLocal;

// Each phase reads the digit's position anew, which stops the compiler from holding digits in
// registers.
#define READ_DIGIT(task)                                           \
  u32 shift = (task)->shift, digit_mask = (1u << (task)->bits) - 1; \
  const bool is_mapped = MAPS && (task)->is_mapped
#define DIGIT_OF(rank) digit_of(rank, shift, digit_mask, is_mapped, shared->map)
#define PHASE(task, statement) IN_TWO_VERSIONS((task)->len == SPLIT_TILE, statement)

// A team's keys are neighbours.
#define FIRST_KEY (TEAM_INDEX * (TEAM * SPLIT_ITEMS) + TEAM_LANE)
#define FOR_KEYS(j, from, to) \
  UNROLL for (int j = from, left = (int)task->len - (int)FIRST_KEY; j < to; j++) if (whole || j * TEAM < left)
#define FOR_OWN_KEYS(j) FOR_KEYS(j, 0, SPLIT_ITEMS)

INLINE Task task_of(const Sort* sort, u32 tile) {
  GLOBAL const Segment* segment = owner_of(sort, tile);
  u64 skipped = (u64)(tile - segment->first_tile) * SPLIT_TILE;
  Task task = {segment->start, skipped, (u32)LESSER(segment->len - skipped, (u64)SPLIT_TILE), segment->first_bin,
               (u8)segment->action, (u8)segment->in_spare, (u8)segment->is_mapped, (u8)segment->shift, segment->bits};
  return task;
}

INLINE GLOBAL const Key* keys_of(LOCAL const Task* task, const Sort* sort) {
  return (task->in_spare ? sort->spare : sort->keys) + (task->start + task->skipped);
}

INLINE void load_keys(LOCAL const Task* task, const bool whole, const Sort* sort, Rank* ranks) {
  GLOBAL const Key* from = keys_of(task, sort) + FIRST_KEY;
  FOR_OWN_KEYS(j) ranks[j] = from[j * TEAM];
}

INLINE void count_keys(LOCAL const Task* task, const bool whole, LOCAL SplitLocal* shared, Order order, Rank* ranks) {
  READ_DIGIT(task);
  UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) ranks[j] = rank_of(order, (Key)ranks[j]);
  FOR_OWN_KEYS(j) add_atomic(&shared->bins[DIGIT_OF(ranks[j])], 1u);
}

// Atomics on one address queue up. So if a warp expects many keys of one digit, one lane reserves for
// them all. That digit is its first lane's in ordered input, or else that of a crowded bin.
INLINE void group_keys(LOCAL const Task* task, const bool whole, LOCAL SplitLocal* shared, const Rank* ranks) {
  READ_DIGIT(task);
  u32 fullest = shared->fullest;
  bool is_ordered = WARP > 1 && lanes_in(ballot(((ranks[0] ^ ranks[SPLIT_ITEMS / 8]) >> shift) == 0)) == WARP;
  if (WARP > 1 && whole && (is_ordered || fullest / MAX_BINS > SPLIT_TILE / CROWD)) {
    shift = afresh(shift);
    FOR_OWN_KEYS(j) {
      u32 d = DIGIT_OF(ranks[j]), likely = is_ordered ? warp_read(d, 0) : fullest % MAX_BINS;
      Mask alike = ballot(d == likely);
      u32 earlier = d == likely ? lanes_in(alike & LANES_BEFORE) : 0, place = 0;
      if (earlier == 0) place = add_atomic(&shared->bins[d], d == likely ? lanes_in(alike) : 1u);
      u32 reserved = warp_read(place, first_lane(alike));
      shared->tile[d == likely ? reserved + earlier : place] = (Key)ranks[j];
    }
    return;
  }
  // Several keys find their places before any is stored, so that the atomics overlap.
  UNROLL for (int from = 0; from < SPLIT_ITEMS; from += OVERLAP) {
    u32 places[OVERLAP] = {0};
    const int to = LESSER(from + OVERLAP, SPLIT_ITEMS);
    FOR_KEYS(j, from, to) places[j - from] = add_atomic(&shared->bins[DIGIT_OF(ranks[j])], 1u);
    FOR_KEYS(j, from, to) shared->tile[places[j - from]] = (Key)ranks[j];
  }
}

INLINE void store_keys(LOCAL const Task* task, const bool whole, LOCAL SplitLocal* shared, const Sort* sort,
                       Order order, bool is_even) {
  READ_DIGIT(task);
  GLOBAL Key* to = (task->in_spare ? sort->keys : sort->spare) + task->start;
#if BY_BUCKET
  // With short runs and no crowded bin, each team takes some bins, and starts its stores at a sector.
  if (is_even) {
    _Pragma("unroll 2") for (u32 d = TEAM_INDEX; d <= digit_mask; d += SPLIT_LANES / TEAM) {
      int begin = d ? shared->ends[d - 1] : 0, end = shared->ends[d];
      Index place = shared->places[d];
      int i = begin + (int)TEAM_LANE - (int)((size_t)(to + (Index)(place + begin)) % LESSER(32, TEAM * sizeof(Key)) / sizeof(Key));
      if (i >= begin && i < end) to[(Index)(place + i)] = key_of(order, shared->tile[i]);
      _Pragma("unroll 2") for (i += TEAM; i < end; i += TEAM) to[(Index)(place + i)] = key_of(order, shared->tile[i]);
    }
    return;
  }
#endif
  u32 len = task->len;
  _Pragma("unroll 8") for (u32 j = 0; j < SPLIT_ITEMS; j++) {
    u32 i = j * SPLIT_LANES + LANE;
    if (whole || i < len) {
      Rank rank = shared->tile[i];
      to[(Index)(shared->places[DIGIT_OF(rank)] + i)] = key_of(order, rank);
    }
  }
}

// Takes the task's keys from `ranks` to the tile, and reserves their room in the buckets. The bins
// must be zero. The batch of tasks goes on to `end`.
INLINE void fill_tile(LOCAL const Task* task, LOCAL const Task* end, LOCAL SplitLocal* shared, const Sort* sort,
                      Order order, Rank* ranks) {
  if (LANE == 0) shared->fullest = 0;
  PHASE(task, count_keys(task, whole, shared, order, ranks));
  barrier_local();

  u32 counts[SPLIT_BINS_EACH], sum = 0, buckets = 1u << task->bits;
  Index places[SPLIT_BINS_EACH];
  UNROLL for (u32 k = 0; k < SPLIT_BINS_EACH; k++) {
    u32 d = LANE * SPLIT_BINS_EACH + k;
    sum += counts[k] = d < buckets ? shared->bins[d] : 0;
    places[k] = counts[k] > 0 ? add_index_atomic(sort->cursors + task->first_bin + d, (Index)counts[k]) : 0;
    if (counts[k] > SPLIT_TILE / (BY_BUCKET ? 32 : CROWD)) max_atomic(&shared->fullest, counts[k] * MAX_BINS + d);
  }
  u32 start = group_sum_before(sum, shared->totals, SPLIT_LANES);
  UNROLL for (u32 k = 0, at = start; k < SPLIT_BINS_EACH; at += counts[k++]) {
    if (counts[k] > 0) shared->bins[LANE * SPLIT_BINS_EACH + k] = at;
    if (BY_BUCKET && LANE * SPLIT_BINS_EACH + k < buckets) shared->ends[LANE * SPLIT_BINS_EACH + k] = at + counts[k];
  }
  barrier_local();

  if (SPLIT_AHEAD > 0 && task + 1 < end && task[1].action == SCATTER) {
    PREFETCH(keys_of(task + 1, sort), task[1].len * SPLIT_AHEAD / 100, SPLIT_LANES)
  }
  PHASE(task, group_keys(task, whole, shared, ranks));
  UNROLL for (u32 k = 0, at = start; k < SPLIT_BINS_EACH; at += counts[k++]) {
    if (counts[k] > 0) shared->places[LANE * SPLIT_BINS_EACH + k] = places[k] - at;
  }
}

// Writes the task's keys, in a segment whose buckets each hold one value.
INLINE void rewrite_tile(LOCAL const Task* task, u32 tile, LOCAL SplitLocal* shared, const Sort* sort, Order order) {
  u32 buckets = 1u << task->bits, shift = task->shift, run = TEAM_INDEX * (TEAM * SPLIT_ITEMS);
  u64 common = owner_of(sort, tile)->common, first = task->skipped, bucket_end = 0;
  GLOBAL Key* to = sort->keys + task->start + first;
  for (u32 d = LANE; d < buckets; d += SPLIT_LANES) shared->places[d] = sort->cursors[task->first_bin + d];
  barrier_local();
  Key key = 0;
  for (u32 i = run + TEAM_LANE, end = LESSER(task->len, run + TEAM * SPLIT_ITEMS); i < end; i += TEAM) {
    if (first + i >= bucket_end) {
      u32 next = count_up_to(shared->places, buckets, first + i);
      bucket_end = next < buckets ? shared->places[next] : ~(u64)0;
      key = key_of(order, (Rank)(common | (u64)(next - 1) << shift));
    }
    to[i] = key;
  }
  barrier_local();
}

// Sets `ranks` in any case, so that its old values need no registers.
INLINE void load_next(LOCAL const Task* next, LOCAL const Task* end, const Sort* sort, Rank* ranks) {
  UNROLL for (u32 j = 0; j < SPLIT_ITEMS; j++) ranks[j] = 0;
  if (next < end) PHASE(next, load_keys(next, whole, sort, ranks));
}

INLINE LOCAL const Task* next_scatter(LOCAL const Task* task, LOCAL const Task* end) {
  while (task < end && task->action != SCATTER) task++;
  return task;
}

KERNEL(SPLIT_LANES, SPLIT_RESIDENT) split(SORT_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(SplitLocal, shared);
  KERNEL_CONTEXT
  const Sort sort = SORT(SPLIT_LANES);
  const Order order = ORDER;
  const u32 tiles = tiles_in_round(&sort);
  if (STAGGER > 0 && GROUP < tiles && owner_of(&sort, GROUP)->action == SCATTER) stagger(GROUP, tiles);
  for (u32 tile = GROUP; tile < tiles; tile += BATCH * GROUPS) {
    u32 count = LESSER(CEILING(tiles - tile, GROUPS), (u32)BATCH);
    for (u32 t = LANE; t < count; t += SPLIT_LANES) shared->tasks[t] = task_of(&sort, tile + t * GROUPS);
    for (u32 d = LANE; d < MAX_BINS; d += SPLIT_LANES) shared->bins[d] = 0;
    load_map(&sort, shared->map, SPLIT_LANES);
    barrier_local();

    LOCAL const Task* end = shared->tasks + count;
    LOCAL const Task* next = next_scatter(shared->tasks, end);
    Rank ranks[SPLIT_ITEMS];
    load_next(next, end, &sort, ranks);
    while (next < end) {
      LOCAL const Task* task = next;
      fill_tile(task, end, shared, &sort, order, ranks);
      bool is_even = shared->fullest == 0;
      next = next_scatter(task + 1, end);
      if (LOADS_FIRST) load_next(next, end, &sort, ranks);
      barrier_local();
      for (u32 d = LANE; d < MAX_BINS; d += SPLIT_LANES) shared->bins[d] = 0;
      PHASE(task, store_keys(task, whole, shared, &sort, order, is_even));
      if (!LOADS_FIRST) load_next(next, end, &sort, ranks);
      barrier_local();
    }

    for (u32 t = 0; t < count; t++) {
      if (shared->tasks[t].action == REWRITE) rewrite_tile(shared->tasks + t, tile + t * GROUPS, shared, &sort, order);
    }
    barrier_local();
  }
}
