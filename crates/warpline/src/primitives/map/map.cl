// Writes each item to its position in the output, or passes it to act(). One group takes one tile.

INLINE void map_share(Ctx* c, GLOBAL Output* out, Share share, const bool whole) {
  Item items[ITEMS];
  bool kept[ITEMS];
  read_items(c, share, whole, items, kept);
#if HAS_OUTPUT
  if (KEEPS_OLD && c->failed) return;
  UNROLL for (u32 r = 0; r < ROWS; r++) {
    OutputPack pack;
    UNROLL for (u32 k = 0; k < PACK; k++) pack.e[k] = items[r * PACK + k];
    write_row(out, share, whole, r, &pack);
  }
#else
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    at_position(c, share.first + OFFSET(j));
    if (kept[j]) act(c, items[j]);
  }
#endif
}

KERNEL(LANES, 1) map(OUTPUT_PARAMS u64 n, u64 backwards, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  n = EXTENT(n);
  for (u64 tile = GROUP_IN_TURN; tile * TILE < n; tile += GROUPS) {
    Share share = share_of_run(tile * TEAMS + TEAM_INDEX, n);
    if (can_read_whole(c, (tile + 1) * TILE, n) && can_write_whole(OUTPUT)) {
      map_share(c, OUTPUT, share, true);
    } else {
      map_share(c, OUTPUT, share, false);
    }
  }
}
