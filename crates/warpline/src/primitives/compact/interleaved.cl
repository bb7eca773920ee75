// As compact.cl and share_out.cl, for a group that has no warps and shares one run.
//
// One word counts for all ways, in a field of 16 bits each, so a tile has under 65536 items.

#define FIELD(counts, way) ((u32)((counts) >> (way) * 16) & 0xFFFF)
#define add_counts(c, a, b) ((a) + (b))

DECLARE_PARTS(Counts, add_counts, PACKS, scan_counts, counts_through)

// The ways of a pack share a word, which leaves the registers to the items.
#define WAY(ways, j) (WAYS > 1 ? (ways)[(j) / PACK] >> ((j) % PACK * 8) & 255 : 0)

INLINE void place_tile(Ctx* c, const Chain* chain, GLOBAL Item* const* outputs, u64 room, u64 n,
                       bool loads_whole, const bool whole, Staging stage, GLOBAL u8* mailbox) {
  // Learn where the tile's items go, while they load.
  GLOBAL u64* totals = (GLOBAL u64*)(chain->totals + chain->tile);
  u64 before[WAYS];
  UNROLL for (int way = 0; way < WAYS; way++) before[way] = chain->tile > 0 && !chain->totals_only ? totals[way - WAYS] : 0;
  Item items[ITEMS];
  bool kept[ITEMS];
  read_share(c, share_of_run(chain->tile, n), loads_whole, whole, items, kept);

  // For each pack, count the tile's earlier items of each way.
  u32 ways[ROWS];
  UNROLL for (u32 r = 0; r < ROWS; r++) {
    Counts own = ways[r] = 0;
    UNROLL for (u32 k = 0; k < PACK; k++) {
      if (!kept[r * PACK + k]) continue;
      u32 way = way_of(c, items[r * PACK + k]);
      own += (Counts)1 << way * 16;
      ways[r] |= way << k * 8;
    }
    stage->counts[PART_AT(r * LANES + LANE)] = own;
  }
  scan_counts(c, stage->counts, PACKS);
  const Counts all = counts_through(c, stage->counts, PACKS - 1);
  Counts earlier[ROWS];
  UNROLL for (u32 r = 0; r < ROWS; r++) {
    earlier[r] = r + LANE > 0 && !chain->totals_only ? counts_through(c, stage->counts, r * LANES + LANE - 1) : 0;
  }
  u32 counts[WAYS];
  UNROLL for (u32 way = 0; way < WAYS; way++) {
    const u64 end = before[way] + FIELD(all, way);
    if (LANE == 0 && chain->totals_only) totals[way] = end;
    if (LANE == 0 && chain->is_last && !chain->totals_only) {
      ((GLOBAL u64*)mailbox)[way] = LESSER(end, room);
      if (end > room) fault(c, FAULT_OVERFLOW, end, room);
    }
    counts[way] = chain->totals_only ? 0 : (u32)(LESSER(end, room) - LESSER(before[way], room));
  }

#if STAGES
  // Stage one way after the other, in the counts' room.
  const Counts starts = (Counts)(((u64)all << 16) + ((u64)all << 32));
  barrier_local();
  if (!chain->totals_only) {
    UNROLL for (u32 j = 0; j < ITEMS; j++) {
      if (!kept[j]) continue;
      stage->items[FIELD(starts + earlier[j / PACK], WAY(ways, j))] = items[j];
      earlier[j / PACK] += (Counts)1 << WAY(ways, j) * 16;
    }
  }
  barrier_local();
  UNROLL for (u32 way = 0; way < WAYS; way++) {
    store_staged(outputs[way], before[way], stage->items + FIELD(starts, way), counts[way]);
  }
#else
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    if (!kept[j]) continue;
    const u32 way = WAY(ways, j), place = FIELD(earlier[j / PACK], way);
    if (place < counts[way]) outputs[way][before[way] + place] = items[j];
    earlier[j / PACK] += (Counts)1 << way * 16;
  }
#endif
}
