// What compact.cl and share_out.cl have in common. The one that follows this defines place_tile().
// With STAGES a warp first packs its items in local memory, so that its stores are coalesced.

INLINE void place_tile(Ctx* c, const Chain* chain, GLOBAL Item* const* outputs, u64 room, u64 n,
                       bool loads_whole, const bool whole, LOCAL Item* stage, GLOBAL u8* mailbox);

#if STAGES
typedef struct { Item items[TILE]; } Stage;

// Starts at a line's boundary, so that each store of the warp fills whole sectors.
INLINE void store_staged(GLOBAL Item* out, u64 before, LOCAL Item* staged, u32 count) {
  out += before;
  _Pragma("unroll 4") for (int i = (int)WARP_LANE - (int)(before % WARP); i < (int)count; i += WARP) {
    if (i >= 0) out[i] = staged[i];
  }
}
#endif

KERNEL(LANES, RESIDENT) ENTRY_NAME(CHAIN_PARAMS WAYS_PARAMS u64 room, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  n = EXTENT(n);
  if (IS_BOUNDED && GROUP >= LIVE_TILES(n)) return;
  CHAIN_START(chain, n);
  GLOBAL Item* const outputs[WAYS] = {WAYS_OUTPUTS};
#if STAGES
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
