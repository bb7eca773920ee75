// Gives each warp the combination of all that comes before it. That is a Total: either some COUNTS,
// or an Item, for which the including file defines the associative combine(c, a, b).
//
// With LOOKS_BACK, a group posts its tile's total on the board and reads those of earlier tiles, so
// that one launch does all. Otherwise no group waits for another: a first launch only stores the
// totals, chain_spine combines them, and a second launch reads the results. A kernel that INTERLEAVES has no
// warps, and stores and reads its tile's total itself.

#if COUNTS == 1
typedef u64 Total;
#define combine(c, a, b) ((a) + (b))
#elif COUNTS
typedef struct { u64 counts[COUNTS]; } Total;

INLINE Total combine(Ctx* c, Total a, Total b) {
  UNROLL for (u32 k = 0; k < COUNTS; k++) a.counts[k] += b.counts[k];
  return a;
}
#else
typedef Item Total;
#endif

DECLARE_SHUFFLE(Total, shuffle_total, warp_read)
DECLARE_SHUFFLE(Total, shuffle_total_up, warp_read_back)

#define CHAIN_PARAMS GLOBAL Total* totals, u64 totals_only,

typedef struct {
  Total warps[INTERLEAVES ? 1 : WARPS];
  Total before_tile;
  u32 tile;
} ChainLocal;

typedef struct {
  LOCAL ChainLocal* local_part;
  GLOBAL Total* totals;
  GLOBAL u64* board;
  u32 epoch, tile;
  bool totals_only;
  bool is_last;  // the tile may be incomplete, and nothing needs its total
  bool has_seed; // `seed` comes before the first tile
  Total seed;
} Chain;

#define CHAIN_START(chain, n)                     \
  LOCAL_VARIABLE ChainLocal chain_local;          \
  Chain chain;                                    \
  chain.local_part = &chain_local;                \
  chain.totals = totals;                          \
  chain.board = board;                            \
  chain.epoch = (u32)epoch;                       \
  chain.totals_only = !LOOKS_BACK && totals_only; \
  chain.tile = choose_tile(&chain_local, signals, IS_BOUNDED ? (u32)LIVE_TILES(n) : GROUPS); \
  chain.is_last = (chain.tile + (u64)1) * TILE >= n; \
  chain.has_seed = false

INLINE u32 choose_tile(LOCAL ChainLocal* local_part, GLOBAL Signals* signals, u32 tiles) {
#if LOOKS_BACK
  if (tiles == 1) return 0;
  if (LANE == 0) local_part->tile = take_ticket(signals, tiles);
  barrier_local();
  return local_part->tile;
#else
  return GROUP;
#endif
}

// Combines x over the lanes from `first` through this one. Lanes that pass false take no part, and
// must not lie between `first` and a lane that passes true.
INLINE Total warp_scan(Ctx* c, Total x, u32 first, bool takes_part) {
  UNROLL for (u32 step = 1; step < WARP; step *= 2) {
    Total before = shuffle_total_up(x, step);
    if (takes_part && WARP_LANE >= first + step) x = combine(c, before, x);
  }
  return x;
}

#if LOOKS_BACK

// A total travels in tagged words, so that no fence is needed. Each tile has a sector to itself.
#if COUNTS
#define TOTAL_WORDS COUNTS
typedef union { Total total; u64 words[COUNTS]; } TotalBits;
#else
#define TOTAL_WORDS CEILING(sizeof(Total), 4)
typedef union { Total total; u32 words[TOTAL_WORDS]; } TotalBits;
#endif
#define SLOT(chain, tile) ((chain)->board + (u64)(tile) * SLOT_WORDS)

INLINE void post_total(const Chain* chain, u32 tag, Total total) {
  if (LANE != 0 || chain->is_last) return;
  TotalBits bits;
  bits.words[TOTAL_WORDS - 1] = 0;
  bits.total = total;
  UNROLL for (u32 w = 0; w < TOTAL_WORDS; w++) post(SLOT(chain, chain->tile) + w, tag, bits.words[w]);
}

// Reads the 32 tiles before `end`, one a lane. Returns the last lane that holds a prefix, or -1,
// once every later lane holds its tile's total. Tile 0 only ever posts a prefix.
INLINE int read_window(const Chain* chain, u32 end, Total* total) {
  while (true) {
    TotalBits bits;
    u32 tag = 0;
    if (end + LANE >= 32) {
      u64 words[TOTAL_WORDS];
      UNROLL for (u32 w = 0; w < TOTAL_WORDS; w++) words[w] = peek(SLOT(chain, end + LANE - 32) + w);
      tag = TAG_OF(words[0]);
      UNROLL for (u32 w = 0; w < TOTAL_WORDS; w++) {
        if (TAG_OF(words[w]) != tag) tag = 0;
        bits.words[w] = words[w] & BOARD_DATA;
      }
    }
    u32 prefixes = ballot(tag == TAG_PREFIX(chain->epoch));
    u32 missing = ballot(tag / 2 != chain->epoch);
    *total = bits.total;
    if (missing == 0 || leading_zeros32(prefixes) < leading_zeros32(missing)) {
      return 31 - (int)leading_zeros32(prefixes);
    }
  }
}

#if REGROUPING_IS_EXACT
INLINE Total look_back(Ctx* c, const Chain* chain) {
  Total before, total;
  for (u32 end = chain->tile;; end -= 32) {
    int prefix = read_window(chain, end, &total);
    total = shuffle_total(warp_scan(c, total, GREATER(prefix, 0), true), 31);
    before = end == chain->tile ? total : combine(c, total, before);
    if (prefix >= 0) return before;
  }
}
#else
// Adds one tile at a time, from the left. Every prefix is made that way, so the bits do not depend
// on which of them had been posted.
INLINE Total look_back(Ctx* c, const Chain* chain) {
  Total before, total;
  u32 end = chain->tile;
  int prefix;
  while ((prefix = read_window(chain, end, &total)) < 0) end -= 32;
  while (true) {
    if (prefix >= 0) before = shuffle_total(total, prefix);
    _Pragma("unroll 8") for (int lane = 0; lane < 32; lane++) {
      Total next = shuffle_total(total, lane);
      if (lane > prefix) before = combine(c, before, next);
    }
    if (end == chain->tile) return before;
    end += 32;
    prefix = read_window(chain, end, &total);
  }
}
#endif

#endif

// Takes each warp's total from its last lane. Only the first `complete` warps have one. The first
// warp then works on, while the others are free until chain_finish.
INLINE void chain_begin(Ctx* c, const Chain* chain, Total warp_total, u32 complete) {
  LOCAL Total* warps = chain->local_part->warps;
  if (WARP_LANE == WARP - 1 && WARP_INDEX < complete) warps[WARP_INDEX] = warp_total;
  barrier_local();
  if (LANE < WARP) {
    Total total;
    for (u32 w = LANE; w < GREATER(WARPS, WARP); w += WARP) {
      Total through;
      if (w < complete) through = warps[w];
      through = warp_scan(c, through, 0, w < complete);
      if (w >= WARP && w < complete) through = combine(c, total, through);
      if (w < complete) warps[w] = through;
      total = shuffle_total(through, LESSER(WARPS, WARP) - 1);
    }

    Total before = chain->seed;
    if (chain->tile == 0 && chain->has_seed && !chain->is_last) total = combine(c, before, total);
#if LOOKS_BACK
    if (chain->tile > 0) {
      post_total(chain, TAG_TILE(chain->epoch), total);
      before = look_back(c, chain);
      if (!chain->is_last) total = combine(c, before, total);
    }
    post_total(chain, TAG_PREFIX(chain->epoch), total);
#else
    if (chain->totals_only) {
      if (LANE == 0) chain->totals[chain->tile] = total;
    } else if (chain->tile > 0) {
      before = chain->totals[chain->tile - 1];
    }
#endif
    if (LANE == 0) chain->local_part->before_tile = before;
  }
}

// Sets *before to all that precedes this warp. Returns false if nothing does, or nothing follows.
INLINE bool chain_finish(Ctx* c, const Chain* chain, u32 complete, Total* before) {
  barrier_local();
  if (chain->totals_only || WARP_INDEX > complete) return false;
  bool tile_follows = chain->tile > 0 || chain->has_seed;
  if (tile_follows) *before = chain->local_part->before_tile;
  if (WARP_INDEX == 0) return tile_follows;
  Total in_tile = chain->local_part->warps[WARP_INDEX - 1];
  *before = tile_follows ? combine(c, *before, in_tile) : in_tile;
  return true;
}

#if !LOOKS_BACK
DECLARE_PARTS(Total, combine, SPINE_PARTS, scan_spine, spine_through)

// One group replaces each of `count` totals by the combination through it.
KERNEL(LANES, 1) chain_spine(GLOBAL Total* totals, u64 count, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LOCAL_VARIABLE Total parts[PART_AT(SPINE_PARTS)];
  if (IS_BOUNDED) count = LIVE_TILES(EXTENT(count * TILE));
  // A turn starts from the last total of the one before.
  for (u64 first = 0; first + 1 < count; first += SPINE_PARTS - 1) {
    const u32 len = (u32)LESSER(count - first, (u64)SPINE_PARTS);
#if LARGE_ITEMS
    ROLLED
#else
    _Pragma("unroll 8")
#endif
    for (u32 i = LANE; i < len; i += LANES) parts[PART_AT(i)] = totals[first + i];
    scan_spine(c, parts, len);
    ROLLED for (u32 i = LANE; i < len; i += LANES) totals[first + i] = spine_through(c, parts, i);
    barrier_all();
  }
}
#endif
