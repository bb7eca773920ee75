// As compact.cl, for an iterator whose span only the device knows. Each group takes an equal share of
// the positions. It counts its items in one launch, and writes them in the next.

typedef struct {
  u64 sums[LANES];
  u32 warps[WARPS];
  u32 in_tile;
} Totals;

KERNEL(LANES, 1) compact_open(GLOBAL u64* counts, u64 writes, GLOBAL Item* out, u64 room, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LOCAL_VARIABLE Totals totals;
  n = EXTENT(n);
  u64 share = CEILING(n, (u64)GROUPS * LANES) * LANES;
  u64 first = LESSER(GROUP * share, n), end = LESSER(first + share, n), before = 0;

  for (u32 group = LANE; FILTERS && writes && group < GROUP; group += LANES) before += counts[group];
  totals.sums[LANE] = before;
  barrier_local();
  before = FILTERS ? 0 : first;
  ROLLED for (u32 lane = 0; lane < LANES; lane++) before += totals.sums[lane];

  for (; first < end; first += LANES) {
    Raw raw;
    Item item;
    bool kept = first + LANE < end;
    if (kept) {
      load_one(c, first + LANE, 0, &raw);
      kept = produce(c, &raw, first + LANE, 0, &item);
    }
    u32 place = group_sum_before(kept, totals.warps, LANES);
    if (LANE == LANES - 1) totals.in_tile = place + kept;
    barrier_local();
    if (writes && kept && before + place < room) out[before + place] = item;
    before += totals.in_tile;
  }

  if (LANE == 0 && !writes) counts[GROUP] = before;
  if (LANE == 0 && writes && GROUP == GROUPS - 1) {
    *(GLOBAL u64*)mailbox = LESSER(before, room);
    if (before > room) fault(c, FAULT_OVERFLOW, before, room);
  }
}
