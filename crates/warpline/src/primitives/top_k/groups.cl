// Finds the k greatest keys of each segment, greatest first, and of equal ones the earlier.
//
// A group takes a segment. The k-th greatest among the maxima of CAPACITY interleaved parts is a floor that
// few keys reach. Those are gathered in local memory, and sorted. The best keys lie in the k best blocks, so in a
// long segment the same is first done with the blocks' maxima, which find_maxima has stored.
//
// Inputs, besides those of entries.h and cuts.h: a chain's functions (see reader.rs), LANES, RESIDENT, MAXIMA_LANES,
// BLOCKS_EACH, and PARTS and LOADS for each lane. k is at most half of CAPACITY. The chain gives the same
// key whenever it is asked.

#define CAPACITY (PARTS * LANES)

DECLARE_SHUFFLE(Rank, read_rank, warp_read)

INLINE Rank rank_of_raw(Ctx* c, Order order, Raw* raw, u64 position) {
  Item item;
  produce(c, raw, position, 0, &item);
  return rank_of_item(order, item);
}

INLINE Rank rank_at(Ctx* c, Order order, u64 position) {
  Raw raw;
  load_one(c, position, 0, &raw);
  return rank_of_raw(c, order, &raw, position);
}

// Only whole blocks of 2^shift keys have a maximum. A warp takes BLOCKS_EACH.
KERNEL(MAXIMA_LANES, 1) find_maxima(u64 n, GLOBAL Key* maxima, u64 shift, ORDER_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  admit_next_kernel();
  const Order order = ORDER;
  const u64 blocks = n >> shift, first = ((u64)GROUP * (MAXIMA_LANES / WARP) + WARP_INDEX) * BLOCKS_EACH;
  Rank greatest[BLOCKS_EACH] = {0};
  for (u32 at = WARP_LANE; at < 1u << shift; at += 4 * WARP) {
#define PLACE(j) ((LESSER(first + (j) / 4, blocks - 1) << shift) + at + (j) % 4 * WARP)
    Raw raw[4 * BLOCKS_EACH];
    UNROLL for (u32 j = 0; j < 4 * BLOCKS_EACH; j++) load_one(c, PLACE(j), 0, &raw[j]);
    UNROLL for (u32 j = 0; j < 4 * BLOCKS_EACH; j++) {
      const Rank rank = rank_of_raw(c, order, &raw[j], PLACE(j));
      greatest[j / 4] = GREATER(greatest[j / 4], rank);
    }
  }
  UNROLL for (u32 b = 0; b < BLOCKS_EACH; b++) {
    UNROLL for (u32 step = 1; step < WARP; step *= 2) {
      Rank other = read_rank(greatest[b], WARP_LANE ^ step);
      greatest[b] = GREATER(greatest[b], other);
    }
    if (WARP_LANE == 0 && first + b < blocks) maxima[first + b] = (Key)greatest[b];
  }
}

typedef struct {
  Entry entries[CAPACITY];
  u32 blocks[CAPACITY + 2];
  u32 count, tallies[3];
} TopLocal;

// The keys at from..to: all, or if some are `listed` only those in so many of the group's blocks. With `is_blocks`
// the blocks' greatest ranks stand for the keys.
typedef struct {
  GLOBAL const Key* maxima;
  Order order;
  u32 is_blocks, from, to, shift, listed;
} Source;

// A batch is the LOADS keys that a lane loads at once, a stride apart. Those of a listed one are in one block.
#define STRIDE(source) ((source)->listed ? (1u << (source)->shift) / LOADS : LANES)
#define BATCHES(source) \
  ((source)->listed ? (source)->listed * STRIDE(source) : CEILING((source)->to - (source)->from, LOADS * LANES) * LANES)
#define EXISTS(source, position) ((position) - (source)->from < (source)->to - (source)->from)

// A key that exists stands in for the others, so that no branch parts the loads.
INLINE void load_keys(Ctx* c, const Source* source, u32 first, u32 stride, const bool whole, Rank* ranks) {
#define HAS_KEY(j) (whole || EXISTS(source, first + (j) * stride))
#define INSIDE(j) (HAS_KEY(j) ? first + (j) * stride : source->from)
  Raw raw[LOADS];
  UNROLL for (u32 j = 0; j < LOADS; j++) load_one(c, INSIDE(j), 0, &raw[j]);
  UNROLL for (u32 j = 0; j < LOADS; j++) {
    const Rank rank = rank_of_raw(c, source->order, &raw[j], INSIDE(j));
    ranks[j] = HAS_KEY(j) ? rank : 0;
  }
}

// Returns the first key's position. One that does not exist ranks least.
INLINE u32 load(Ctx* c, const Source* source, LOCAL const TopLocal* shared, u32 batch, Rank* ranks) {
  const u32 stride = STRIDE(source), block = batch * LOADS >> source->shift;
  const u32 first = source->listed ? shared->blocks[block] << source->shift | (batch & (stride - 1))
                                   : source->from + (batch - LANE) * LOADS + LANE;
  if (source->is_blocks) {
    UNROLL for (u32 j = 0, at = first; j < LOADS; j++, at += stride) ranks[j] = EXISTS(source, at) ? source->maxima[at] : 0;
    return first;
  }
  const bool is_whole = EXISTS(source, first) && EXISTS(source, first + (LOADS - 1) * stride);
  IN_TWO_VERSIONS(is_whole, load_keys(c, source, first, stride, whole, ranks));
  return first;
}

// Makes the lanes' entries the best of their parts. Positions matter only among many ties.
INLINE void find_parts(Ctx* c, const Source* source, const bool with_positions, LOCAL const TopLocal* shared, Entry* own) {
  UNROLL for (u32 p = 0; p < PARTS; p++) own[p].rank = own[p].lead = 0;
  ROLLED for (u32 batch = LANE; batch < BATCHES(source); batch += LANES) {
    Rank ranks[LOADS];
    u32 at = load(c, source, shared, batch, ranks);
    UNROLL for (u32 j = 0; j < LOADS; j++, at += STRIDE(source)) {
      const Entry entry = {ranks[j], with_positions && EXISTS(source, at) ? ~at : 0};
      if (with_positions ? reaches(entry, own[j % PARTS]) : entry.rank > own[j % PARTS].rank) own[j % PARTS] = entry;
    }
  }
}

// Raises the floor until little more than k of the lanes' entries reach it, a bit at a time. The 32 lowest are
// those of `lead`.
INLINE void raise_floor(LOCAL TopLocal* shared, const Entry* own, u32 k, int lowest_bit, Entry* floor) {
  if (LANE == 0) shared->tallies[0] = 0;
  barrier_local();
  Entry found = {0, 0};
  u32 turn = 0;
  for (int bit = KEY_BITS + 31; bit >= lowest_bit; bit--) {
    Entry trial = found;
    if (bit >= 32) trial.rank |= (Rank)1 << (bit - 32); else trial.lead |= 1u << bit;
    u32 reaching = 0, next = turn == 2 ? 0 : turn + 1;
    UNROLL for (u32 p = 0; p < PARTS; p++) reaching += reaches(own[p], trial);
    add_atomic(&shared->tallies[turn], reaching);
    if (LANE == 0) shared->tallies[next] = 0;
    barrier_local();
    reaching = shared->tallies[turn], turn = next;
    if (reaching >= k) found = trial;
    if (reaching >= k && reaching <= k + k / 8) bit = 0;
  }
  if (reaches(found, *floor)) *floor = found;
  barrier_local();
}

// Gathers the keys that reach the floor. Returns their number, or more than CAPACITY if only some fit.
INLINE u32 gather(Ctx* c, const Source* source, LOCAL TopLocal* shared, Entry floor) {
  if (LANE == 0) shared->count = 0;
  barrier_local();
  ROLLED for (u32 batch = LANE, place = 0; batch < BATCHES(source) && place < CAPACITY; batch += LANES) {
    Rank ranks[LOADS];
    u32 first = load(c, source, shared, batch, ranks), hits = 0;
    UNROLL for (u32 j = 0, at = first; j < LOADS; j++, at += STRIDE(source)) {
      const Entry entry = {ranks[j], ~at};
      if (reaches(entry, floor)) hits |= 1u << j;
    }
    // Those few are read again.
    for (; hits; hits &= hits - 1) {
      const u32 at = first + TRAILING_ZEROS(hits) * STRIDE(source);
      if (!EXISTS(source, at)) continue;
      const Entry entry = {source->is_blocks ? source->maxima[at] : rank_at(c, source->order, at), ~at};
      place = add_atomic(&shared->count, 1u);
      if (place < CAPACITY) shared->entries[place] = entry;
    }
  }
  barrier_local();
  return shared->count;
}

// Gathers at least the k best keys, and returns how many. If too many reach the floor, the parts and
// those that were gathered raise it in turn.
INLINE u32 gather_best(Ctx* c, const Source* source, LOCAL TopLocal* shared, u32 k, Entry* floor) {
  const u32 enough = LESSER(2 * k + 32, (u32)CAPACITY);
  u32 count = 0;
  for (u32 step = source->listed || source->to - source->from <= enough; step < 2 || count > enough; step++) {
    Entry own[PARTS];
    if (ON_POCL || (step % 2 == 0 && step > 0)) {
      UNROLL for (u32 p = 0; p < PARTS; p++) {
        own[p].rank = own[p].lead = 0;
        if (p * LANES + LANE < count) own[p] = shared->entries[p * LANES + LANE];
      }
      raise_floor(shared, own, k, 0, floor);
    }
    if (ON_POCL || step % 2 == 0) {
      if (step == 0) find_parts(c, source, false, shared, own); else find_parts(c, source, true, shared, own);
      raise_floor(shared, own, k, step == 0 ? 32 : 0, floor);
    }
    if (ON_POCL || step % 2 != 0) count = gather(c, source, shared, *floor);
  }
  return count;
}

// Takes the segments whose length is in `least..=most`. With a `stride`, which takes offsets, a
// group takes the segment whose first multiple of that is its own. A `verdict` of 0 leaves nothing to do.
KERNEL(LANES, RESIDENT) pick_best(CUT_PARAMS REGION(verdict), GLOBAL Key* maxima, GLOBAL Key* values, GLOBAL Size* indices,
                                  u64 shift, u64 blocks_from, u64 least, u64 most, u64 stride, ORDER_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(TopLocal, shared);
  KERNEL_CONTEXT
  admit_next_kernel();
  const u64 s = stride ? segment_at(REGION_START(Size, offsets), 0, segments, GROUP * stride) : GROUP, out = RESULTS_BEFORE(s);
  u32 start = KEYS_BEFORE(s), end = KEYS_BEFORE(s + 1);
  if (end - start < least || end - start > most || (stride && GROUP * stride - start >= stride)) end = start;
  if (verdict_len && *REGION_START(u32, verdict) == 0) end = start;
  if (MAY_LEAVE_EARLY && end == start) return;

  const u32 mask = (1u << shift) - 1, first_block = (start + mask) >> shift, end_block = end >> shift;
  const Source keys = {maxima, ORDER, false, start, end, (u32)shift, 0};
  const Source blocks = {maxima, ORDER, true, first_block, end_block, 0, 0};
  Source source = end - start >= blocks_from ? blocks : keys;
  Entry floor = {0, 0};
  u32 count = 0;
  for (u32 stage = end - start >= blocks_from ? 0 : 1; stage < 2; stage++) {
    count = gather_best(c, &source, shared, (u32)k, &floor);
    if (stage == 0) {
      // List the best blocks, and those at the ends, which the segment may share.
      for (u32 i = LANE; i < count; i += LANES) shared->blocks[i + 1] = ~shared->entries[i].lead;
      if (LANE == 0) shared->blocks[0] = first_block - 1, shared->blocks[count + 1] = end_block;
      source.is_blocks = false, source.from = keys.from, source.to = keys.to, source.shift = keys.shift;
      source.listed = count + 2;
      floor.lead = floor.lead > ~end_block ? floor.lead << shift : 0;
    }
    barrier_local();
  }

  sort_entries(shared->entries, count, LANES);
  for (u32 i = LANE; i < LESSER(count, k); i += LANES) {
    values[out + i] = key_of(ORDER, shared->entries[i].rank);
    indices[out + i] = INDEX_OF(~shared->entries[i].lead, start);
  }
}
