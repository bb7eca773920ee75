// Merges a with b, or each pair of neighbouring runs of one array, which is then both a and b.
//
// split() finds how much of the first run comes before each tile of the result, and merge_tiles()
// fills the tiles. If the splits contradict each other, each pair is joined as it is.

#define MERGE_TILE (MERGE_LANES * MERGE_ITEMS)

// `run` is 0 for two arrays.
#define MERGE_PARAMS ROWS_PARAMS(a) ROWS_PARAMS(b) GLOBAL u64* splits, u64 run, u64 pair_tiles, u64 tiles,

// PASS_EXTENT declares `a_rows`, and the `live_tiles` that have work. A bound may leave the others idle.
#if SORTS
#define PASS_PARAMS MERGE_PARAMS u64 idle_up_to, REGION(bound),
#define PASS_EXTENT                                                                                   \
  const u64 a_rows = BOUNDED(a_keys_len);                                                             \
  const u64 live_tiles = !bound_len ? tiles : a_rows <= idle_up_to ? 0 :                              \
                         a_rows / (2 * run) * pair_tiles + CEILING(a_rows % (2 * run), MERGE_TILE);
#else
#define PASS_PARAMS MERGE_PARAMS
#define PASS_EXTENT const u64 a_rows = a_keys_len, live_tiles = tiles;
#endif
#define LOCATE(tile) locate(tile, ROWS_OF(a), ROWS_OF(b), a_rows, b_keys_len, run, (u32)pair_tiles)

// The first word of `splits` tells whether they are tangled, and each tile has one of the others.
#define IS_TANGLED ((GLOBAL u32*)splits)
#define SPLIT(tile) splits[(u64)(tile) + 1]

// The two runs that a tile draws on.
typedef struct {
  Rows a, b;
  u64 a_len, b_len;
  u64 first; // where their result starts
  u64 done;  // the part of it that lies before the tile
} Pair;

INLINE Pair locate(u32 tile, Rows a, Rows b, u64 a_len, u64 b_len, u64 run, u32 pair_tiles) {
  Pair pair;
  pair.first = tile / pair_tiles * (2 * run);
  pair.done = (u64)(tile % pair_tiles) * MERGE_TILE;
#if SORTS
  pair.a_len = LESSER(run, a_len - pair.first);
  pair.b_len = LESSER(run, a_len - pair.first - pair.a_len);
  pair.a = rows_from(a, pair.first);
  pair.b = rows_from(b, pair.first + pair.a_len);
#else
  pair.a_len = a_len;
  pair.b_len = b_len;
  pair.a = a;
  pair.b = b;
#endif
  return pair;
}

// A group also finds the first split of the next group, in order to check every neighbour.
KERNEL(SPLIT_LANES, 1) split(PASS_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LOCAL_VARIABLE u64 found[SPLIT_TILES + 1];
  PASS_EXTENT
  u64 first = (u64)GROUP * SPLIT_TILES;
  for (u32 k = LANE; k <= SPLIT_TILES && first + k < live_tiles; k += SPLIT_LANES) {
    Pair pair = LOCATE((u32)first + k);
    u64 low = pair.done - LESSER(pair.done, pair.b_len), high = LESSER(pair.done, pair.a_len);
    while (low < high) {
      // Probes of a that are multiples of a large power of two are shared by many tiles.
      u64 probe = (high & (~(u64)0 << (63 - leading_zeros64(low ^ high)))) - 1;
      if (precedes(c, pair.b.keys[pair.done - 1 - probe], pair.a.keys[probe])) high = probe; else low = probe + 1;
    }
    found[k] = low;
  }
  barrier_local();
  u64 tile = first + LANE;
  if (LANE >= SPLIT_TILES || tile >= live_tiles) return;
  SPLIT(tile) = found[LANE];
  bool has_next = tile + 1 < live_tiles && (u32)(tile + 1) % (u32)pair_tiles != 0;
  if (has_next && found[LANE + 1] - found[LANE] > MERGE_TILE) or_atomic(IS_TANGLED, 1u);
}

DECLARE_TILE(MergeTile, MERGE_LANES, MERGE_ITEMS);

// A pass that runs `backwards` starts on what the one before left in the cache.
KERNEL(MERGE_LANES, MERGE_RESIDENT) merge_tiles(PASS_PARAMS ROWS_PARAMS(out) u64 backwards, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(MergeTile, tile);
  PASS_EXTENT
  const bool is_idle = SORTS && GROUP >= live_tiles;
  if (MAY_LEAVE_EARLY && is_idle) return;
  u32 last = is_idle ? 0 : SORTS ? (u32)live_tiles - 1 : GROUPS - 1;
  u32 number = is_idle ? 0 : backwards ? last - GROUP : GROUP;
  bool is_tangled = *IS_TANGLED;
  u64 begin = SPLIT(number), end = SPLIT(LESSER(number + 1, last));
  Pair pair = LOCATE(number);
  u64 left = pair.a_len + pair.b_len - pair.done;
  u32 count = is_idle ? 0 : (u32)LESSER(left, (u64)MERGE_TILE);
  if (left <= MERGE_TILE) end = pair.a_len;
  if (is_idle || is_tangled || end - begin > count) {
    begin = LESSER(pair.done, pair.a_len);
    end = LESSER(pair.done + count, pair.a_len);
  }
  Rows a = rows_from(pair.a, begin), b = rows_from(pair.b, pair.done - begin);
  u32 a_count = (u32)(end - begin);

  Item own[MERGE_ITEMS];
  load_tile(tile->slots, a, b, a_count, count, own, MERGE_LANES, MERGE_ITEMS);
  if (LANE == 0) tile->is_tangled = 0;
  barrier_local();
  merge_lanes(c, tile->slots, tile->starts, &tile->is_tangled, 0, a_count, count, own, MERGE_ITEMS);
  UNROLL for (u32 j = 0; j < MERGE_ITEMS; j++) tile->slots[LANE * MERGE_ITEMS + j] = own[j];
  barrier_local();
  store_tile(rows_from(ROWS_OF(out), pair.first + pair.done), tile->slots, tile->is_tangled, a, b, a_count,
             count, MERGE_LANES, MERGE_ITEMS);
}
