// What the three kernels have in common. The one that follows this defines place_tile().
// With STAGES a team first packs its items in local memory, so that its stores are coalesced.

#if INTERLEAVES
typedef union {
  Counts counts[PART_AT(PACKS)];
#if STAGES
  Item items[TILE];
#endif
} Stage;
typedef LOCAL Stage* Staging;
#else
typedef LOCAL Item* Staging;
#endif

INLINE void place_tile(Ctx* c, const Chain* chain, GLOBAL Item* const* outputs, u64 room, u64 n,
                       bool loads_whole, const bool whole, Staging stage, GLOBAL u8* mailbox);

#if STAGES
// Starts at a line's boundary, so that each store of the team fills whole sectors.
INLINE void store_staged(GLOBAL Item* out, u64 before, LOCAL Item* staged, u32 count) {
  out += before;
  _Pragma("unroll 4") for (int i = (int)TEAM_LANE - (int)(before % LESSER(TEAM, 32)); i < (int)count; i += TEAM) {
    if (i >= 0) out[i] = staged[i];
  }
}
#endif

KERNEL(LANES, RESIDENT) ENTRY_NAME(CHAIN_PARAMS WAYS_PARAMS u64 room, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  n = EXTENT(n);
  if (IS_BOUNDED && GROUP >= LIVE_TILES(n)) return;
  if (IS_BOUNDED && ON_POCL) barrier_local();
  CHAIN_START(chain, n);
  GLOBAL Item* const outputs[WAYS] = {WAYS_OUTPUTS};
#if INTERLEAVES
  LARGE_LOCAL(Stage, own_stage);
#elif STAGES
  typedef struct { Item items[TILE]; } Stage;
  LARGE_LOCAL(Stage, stage);
  LOCAL Item* own_stage = stage->items + WARP_INDEX * WARP_TILE;
#else
  LOCAL Item* own_stage = 0;
#endif
  bool is_whole = can_read_whole(c, (chain.tile + (u64)1) * TILE, n);
  if (WAYS == 1 && is_whole) {
    place_tile(c, &chain, outputs, room, n, true, true, own_stage, mailbox);
  } else {
    place_tile(c, &chain, outputs, room, n, WAYS > 1 && is_whole, false, own_stage, mailbox);
  }
}
