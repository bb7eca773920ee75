// Writes the items that pass an iterator's filters side by side, in order, and reports their number.
// With STAGES a warp first packs its items in local memory, so that its stores are coalesced.

#if STAGES
typedef struct { Item items[TILE]; } Stage;
#endif

INLINE void compact_tile(Ctx* c, const Chain* chain, GLOBAL Item* out, u64 n, const bool whole,
                         LOCAL Item* stage, GLOBAL u8* mailbox) {
  Item items[ITEMS];
  bool kept[ITEMS];
  read_items(c, share_of_run((u64)chain->tile * WARPS + WARP_INDEX, n), whole, items, kept);

  // Count the kept items of four rows at once, a byte for each. A row has at most 128.
  u32 counts[CEILING(ROWS, 4)], through[CEILING(ROWS, 4)], count = 0;
  UNROLL for (u32 q = 0; q < CEILING(ROWS, 4); q++) {
    counts[q] = 0;
    UNROLL for (u32 j = q * 4 * PACK; j < LESSER((q + 1) * 4 * PACK, ITEMS); j++) {
      if (kept[j]) counts[q] += 1u << (j / PACK % 4 * 8);
    }
    through[q] = warp_sum_through(counts[q]);
  }

  // Find each pack's place in the warp's run, and stage its items there.
  u32 places[ROWS];
  UNROLL for (u32 q = 0; q < CEILING(ROWS, 4); q++) {
    u32 rows = shuffle(through[q], WARP - 1);
    UNROLL for (u32 r = q * 4; r < LESSER(q * 4 + 4, ROWS); r++) {
      u32 place = places[r] = count + ((through[q] - counts[q]) >> (r % 4 * 8) & 255);
      count += rows >> (r % 4 * 8) & 255;
      UNROLL for (u32 j = r * PACK; j < (r + 1) * PACK; j++) {
        if (STAGES && kept[j]) stage[place++] = items[j];
      }
    }
  }

  u64 before = 0;
  chain_begin(c, chain, count, WARPS);
  chain_finish(c, chain, WARPS, &before);
  if (chain->totals_only) return;
  if (chain->is_last && LANE == LANES - 1) *(GLOBAL u64*)mailbox = before + count;

  out += before;
#if STAGES
  // Start at a line's boundary, so that each store of the warp fills whole sectors.
  _Pragma("unroll 4") for (int i = (int)WARP_LANE - (int)(before % WARP); i < (int)count; i += WARP) {
    if (i >= 0) out[i] = stage[i];
  }
#else
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    if (kept[j]) out[places[j / PACK]++] = items[j];
  }
#endif
}

KERNEL(LANES, RESIDENT) compact(CHAIN_PARAMS GLOBAL Item* out, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  CHAIN_START(chain, n);
#if STAGES
  LARGE_LOCAL(Stage, stage);
  LOCAL Item* own_stage = stage->items + WARP_INDEX * WARP_TILE;
#else
  LOCAL Item* own_stage = 0;
#endif
  if (can_read_whole(c, (chain.tile + (u64)1) * TILE, n)) {
    compact_tile(c, &chain, out, n, true, own_stage, mailbox);
  } else {
    compact_tile(c, &chain, out, n, false, own_stage, mailbox);
  }
}
