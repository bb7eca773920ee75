// Finds the k best keys of each short segment. A lane takes a segment, and keeps its best in order in registers.
//
// Inputs, besides those of key_order.h and cuts.h: LANES, SLOTS, which is at least k, and Pack, the PACK keys of a load.

#define PADDED(i) ((i) + (i) / 32) // spreads over the banks lanes whose distance is a power of two

typedef struct { Rank ranks[SLOTS]; u32 positions[SLOTS]; } Best;

// The key goes before its ties. So keys come last first, and even one of the least rank displaces an empty slot.
INLINE void insert(Best* best, Rank rank, u32 position) {
  UNROLL for (u32 j = SLOTS - 1; j > 0; j--) {
    const bool passes = rank >= best->ranks[j - 1];
    if (rank >= best->ranks[j]) {
      best->ranks[j] = passes ? best->ranks[j - 1] : rank;
      best->positions[j] = passes ? best->positions[j - 1] : position;
    }
  }
  if (rank >= best->ranks[0]) best->ranks[0] = rank, best->positions[0] = position;
}

// Of a segment that is longer than `most`, which is at least k, only so many keys count.
KERNEL(LANES, 1) pick_by_lanes(REGION(keys), CUT_PARAMS GLOBAL Key* values, GLOBAL Size* indices, u64 most,
                               ORDER_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE Rank ranks[PADDED(LANES * SLOTS)];
  LOCAL_VARIABLE u32 positions[PADDED(LANES * SLOTS)];
  KERNEL_CONTEXT
  GLOBAL const Key* keys = REGION_START(Key, keys);
  const u64 first = (u64)GROUP * LANES, own = LESSER(first + LANE, segments), next = LESSER(own + 1, segments);
  const u32 start = KEYS_BEFORE(own), len = LESSER(KEYS_BEFORE(next) - start, (u32)most);

  // Read aligned packs, the last first. The first may begin before the segment, and its position then wraps.
  Best best = ZEROS;
  const u32 skew = (u32)((size_t)(keys + start) / sizeof(Key)) % PACK;
  ROLLED for (u32 packs = len > 0 ? CEILING(skew + len, PACK) : 0; packs > 0; packs--) {
    const u32 at = (packs - 1) * PACK - skew;
    Pack pack = ZEROS;
    if (!ON_CPU && at < len && at + PACK <= len) {
      LOAD_PACK(Pack, pack, keys + (start + at));
    } else {
      UNROLL for (u32 j = 0; j < PACK; j++) {
        if (at + j < len) pack.e[j] = keys[start + at + j];
      }
    }
    UNROLL for (u32 j = PACK; j > 0; j--) {
      const Rank rank = rank_of(ORDER, pack.e[j - 1]);
      if (at + j - 1 < len && rank >= best.ranks[SLOTS - 1]) insert(&best, rank, INDEX_OF(start + at + j - 1, start));
    }
  }

  // The group's results are neighbours, so a detour through local memory coalesces their stores.
  const u64 out = RESULTS_BEFORE(first);
  const u32 place = (u32)(RESULTS_BEFORE(own) - out), kept = (u32)(RESULTS_BEFORE(next) - out) - place;
  const u32 total = (u32)(RESULTS_BEFORE(LESSER(first + LANES, segments)) - out);
  UNROLL for (u32 j = 0; j < SLOTS; j++) {
    if (j < kept) ranks[PADDED(place + j)] = best.ranks[j], positions[PADDED(place + j)] = best.positions[j];
  }
  barrier_local();
  for (u32 i = LANE; i < total; i += LANES) {
    values[out + i] = key_of(ORDER, ranks[PADDED(i)]);
    indices[out + i] = positions[PADDED(i)];
  }
}
