// Reads an iterator a tile at a time, with the functions that reader.rs generates.
//
// A team owns a run of ROWS rows. In a row, each lane owns a pack of PACK neighbouring positions. The team
// is a warp, or with INTERLEAVES the whole group, which has none.

#define TEAM (INTERLEAVES ? LANES : WARP)
#define TEAMS (LANES / TEAM)
#define ITEMS (ROWS * PACK)
#define ROW (TEAM * PACK)
#define WARPS (LANES / WARP)
#define WARP_TILE (WARP * ITEMS)
#define TEAM_TILE (TEAM * ITEMS)
#define TILE (LANES * ITEMS)
#define PACKS (LANES * ROWS)

// The tiles that have positions, or else the first.
#define LIVE_TILES(n) ((n) > 0 ? ((n) - 1) / TILE + 1 : 1)

// How far a lane's item j lies from its first.
#define OFFSET(j) ((j) / PACK * ROW + (j) % PACK)

// A lane's share of a run. Functions take `whole` as a constant, and so exist twice: for runs
// that are complete and aligned, and for the others.
typedef struct {
  u64 first; // the position of its first item
  u32 left;  // the positions from there to the end of the input, up to a run's length
} Share;

#define EXISTS(share, j) (whole || OFFSET(j) < afresh((share).left))

INLINE Share share_of_run(u64 run, u64 n) {
  Share share;
  share.first = run * TEAM_TILE + TEAM_LANE * PACK;
  share.left = share.first < n ? (u32)LESSER(n - share.first, (u64)TEAM_TILE) : 0;
  return share;
}

// A CPU gains nothing from the second version, and nor do large items or loops over tables.
INLINE bool can_read_whole(Ctx* c, u64 end, u64 n) {
  return !DRAFT && !ON_CPU && !LARGE_ITEMS && !IS_THIN && end <= n && inputs_aligned(c);
}

#ifdef GATHERS_IF
// After a quiet run has failed, runs the closures again so that they can say why. The items stay in registers.
INLINE void read_plainly(Ctx* c, Share share, Item* items, bool* kept) {
  ROLLED for (u32 j = 0; j < ITEMS && OFFSET(j) < share.left; j++) {
    Raw raw;
    Item item;
    load_one(c, share.first + OFFSET(j), 0, &raw);
    const bool is_kept = produce(c, &raw, share.first + OFFSET(j), 0, &item);
    UNROLL for (u32 i = 0; i < ITEMS; i++) {
      if (i == j && is_kept) items[i] = item;
      if (i == j && MAY_DROP) kept[i] = is_kept;
    }
  }
}
#endif

// Issues all loads, then runs the closures. kept[j] tells whether items[j] was set.
//
// `loads_whole` need not be a constant. With `whole` false, only the loads then exist twice, which
// costs a comparison for each item, and takes a third less time to compile.
INLINE void read_share(Ctx* c, Share share, bool loads_whole, const bool whole, Item* items, bool* kept) {
#if DRAFT && !WRITES_INPUT && !LARGE_COPIES
  // Its arrays lie on the stack, so it makes do with one load at a time.
  ROLLED for (u32 j = 0; j < ITEMS; j++) {
    const struct { Raw raw; Item item; } zeros = ZEROS;
    Raw one = zeros.raw;
    items[j] = zeros.item;
    if (EXISTS(share, j)) load_one(c, share.first + OFFSET(j), 0, &one);
    kept[j] = EXISTS(share, j) && produce(c, &one, share.first + OFFSET(j), 0, &items[j]);
  }
  return;
#endif
  Raw raw[ROWS];
#if !ON_CPU && !LARGE_COPIES
  // A variable that only some lanes set would hold its registers from the start of the kernel.
  const struct { Raw raw; Item item; } zeros = ZEROS;
  UNROLL for (u32 j = 0; j < ITEMS && !whole; j++) items[j] = zeros.item;
#endif
  // Under a single test, the load of an element that is only overwritten is seen to be needless.
  if (ITEMS == 1 && !loads_whole) {
    kept[0] = false;
    if (share.left == 0) return;
    load_one(c, share.first, 0, raw);
    kept[0] = produce(c, raw, share.first, 0, items);
#if WRITES_INPUT
    if (!c->failed) store_one(c, share.first, 0, raw);
#endif
    return;
  }
  if (loads_whole) {
    UNROLL for (u32 r = 0; r < ROWS; r++) load_pack(c, share.first + r * ROW, &raw[r]);
  } else {
#if !ON_CPU && !LARGE_COPIES
    UNROLL for (u32 r = 0; r < ROWS; r++) raw[r] = zeros.raw;
#endif
    UNROLL for (u32 j = 0; j < ITEMS; j++) {
      if (EXISTS(share, j)) load_one(c, share.first + OFFSET(j), j % PACK, &raw[j / PACK]);
    }
  }
#define PRODUCE(j) kept[j] = EXISTS(share, j) && produce(c, &raw[j / PACK], share.first + OFFSET(j), j % PACK, &items[j])
#ifdef GATHERS_IF
  // With a check's branch before each of the closures' loads, a lane would wait for memory once for each item.
  const bool had_failed = c->failed;
  if ((whole || !IS_COSTLY) && GATHERS_IF) {
    c->is_quiet = true;
    UNROLL for (u32 j = 0; j < ITEMS; j++) PRODUCE(j);
    c->is_quiet = false;
  } else {
    UNROLL for (u32 j = 0; j < ITEMS; j++) kept[j] = EXISTS(share, j);
#if !LARGE_COPIES
    UNROLL for (u32 j = 0; j < ITEMS; j++) items[j] = zeros.item;
#endif
    c->failed = true;
  }
  if (c->failed) {
    c->failed = had_failed;
    read_plainly(c, share, items, kept);
  }
#else
  if (IS_COSTLY && !whole) {
    // Beside such closures, arrays in memory cost little, and one copy of them compiles far sooner.
    _Pragma("unroll 1") for (u32 j = 0; j < ITEMS; j++) PRODUCE(j);
  } else {
    UNROLL for (u32 j = 0; j < ITEMS; j++) PRODUCE(j);
  }
#endif
#if WRITES_INPUT
  // After a failed check the lane's values mean nothing, so its elements keep their old ones.
  if (c->failed) return;
  if (loads_whole) {
    UNROLL for (u32 r = 0; r < ROWS; r++) store_pack(c, share.first + r * ROW, &raw[r]);
  } else {
    UNROLL for (u32 j = 0; j < ITEMS; j++) {
      if (EXISTS(share, j)) store_one(c, share.first + OFFSET(j), j % PACK, &raw[j / PACK]);
    }
  }
#endif
}

#define read_items(c, share, whole, items, kept) read_share(c, share, whole, whole, items, kept)

// Asks the cache for the lane's share of a later tile.
INLINE void prefetch_share(Ctx* c, u64 tile, u64 n) {
  if ((tile + 1) * TILE > n) return;
  UNROLL for (u32 r = 0; r < ROWS; r++) prefetch_pack(c, share_of_run(tile * TEAMS + TEAM_INDEX, n).first + r * ROW);
}

#if HAS_OUTPUT
#define OUTPUT_PARAMS REGION(out),
#define OUTPUT REGION_START(Output, out)

INLINE bool can_write_whole(GLOBAL Output* out) { return IS_ALIGNED(out, OutputPackWord); }

// Writes a lane's pack of row r to its own positions.
INLINE void write_row(GLOBAL Output* out, Share share, const bool whole, u32 r, const OutputPack* pack) {
  out += share.first + r * ROW;
  if (whole) {
    STORE_PACK(OutputPack, *pack, out);
  } else {
    UNROLL for (u32 k = 0; k < PACK; k++) {
      if (EXISTS(share, r * PACK + k)) out[k] = pack->e[k];
    }
  }
}
#else
typedef u8 Output;
#define OUTPUT_PARAMS
#define OUTPUT ((GLOBAL Output*)0)
#define can_write_whole(out) true
#endif
