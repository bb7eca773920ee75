// Counts how often each integer below `bins` occurs. A group counts in local memory, and adds its counts
// to the result at the end.
//
// With few bins each has 2^spread counters, so that the lanes of a warp use different banks. With more, the program
// IS_WIDE: a group has all the local memory, and neighbouring groups read the same items for different `parts` of
// the bins. With too many, a local counter belongs to the first bin that claims it, and the others go straight to
// the result. Frequent bins, whose global counters would be contended, are the likeliest to be first.

typedef struct { u32 slots[SLOTS]; } Counters;

#define CLAIMS (SLOTS / 2)

// Only NVIDIA's devices surely have 64-bit atomics. The others carry by hand.
INLINE void add_count(GLOBAL Count* count, u32 x) {
#ifdef add_wide_atomic
  if (sizeof(Count) == 8) {
    add_wide_atomic(count, (u64)x);
    return;
  }
#endif
  GLOBAL u32* halves = (GLOBAL u32*)count;
  if (add_atomic(halves, x) + x < x && sizeof(Count) == 8) add_atomic(halves + 1, 1u);
}

// One more bin takes the items that lie outside, which spares a branch. They would be too many in a part.
INLINE void count_item(LOCAL u32* own, Item item, u32 first, u32 bins, u32 spread) {
  u32 bin = (u32)LESSER((Bin)item - first, (Bin)bins);
  if (!IS_WIDE || bin < bins) add_atomic((LOCAL u32*)((LOCAL u8*)own + bin * (4u << spread)), 1u);
}

INLINE bool read_one(Ctx* c, u64 position, Item* item) {
  Raw raw;
  load_one(c, position, 0, &raw);
  return produce(c, &raw, position, 0, item);
}

KERNEL(LANES, RESIDENT) count_few(GLOBAL Count* counts, u64 bins, u64 spread, u64 parts, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Counters, counters);
  LOCAL u32* slots = counters->slots;
  const u32 sharing = IS_WIDE ? (u32)parts : 1, each = CEILING((u32)bins, sharing), first = GROUP % sharing * each;
  counts += first, bins = LESSER((u32)bins - first, each);
  for (u32 i = LANE; i < (u32)(bins + 1) << spread; i += LANES) slots[i] = 0;
  barrier_local();
  LOCAL u32* own = slots + (LANE & ((1u << spread) - 1));
  for (u64 tile = GROUP / sharing; tile * TILE < n; tile += GROUPS / sharing) {
    if (can_read_whole(c, (tile + 1) * TILE, n)) {
      Item items[ITEMS];
      bool kept[ITEMS];
      read_items(c, share_of_run(tile * TEAMS + TEAM_INDEX, n), true, items, kept);
      UNROLL for (u32 j = 0; j < ITEMS; j++) {
        if (kept[j]) count_item(own, items[j], first, (u32)bins, (u32)spread);
      }
    } else {
      u32 count = (u32)LESSER(n - tile * TILE, (u64)TILE);
      _Pragma("unroll 4") for (u32 i = LANE; i < count; i += LANES) {
        Item item;
        if (read_one(c, tile * TILE + i, &item)) count_item(own, item, first, (u32)bins, (u32)spread);
      }
    }
  }
  barrier_local();
  u32 copies = 1u << spread;
  for (u32 bin = LANE; bin < bins; bin += LANES) {
    u32 count = 0;
    for (u32 k = 0; k < copies; k++) count += slots[bin * copies + ((bin + k) & (copies - 1))];
    if (count) add_count(counts + bin, count);
  }
}

#if !IS_WIDE
KERNEL(LANES, RESIDENT) count_many(GLOBAL Count* counts, u64 bins, u64 spread, u64 parts, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Counters, counters);
  LOCAL u32* slots = counters->slots;
  LOCAL u32* owners = slots + CLAIMS;
  for (u32 i = LANE; i < SLOTS; i += LANES) slots[i] = 0;
  barrier_local();
  _Pragma("unroll 1") for (u64 i = (u64)GROUP * LANES + LANE; i < n; i += (u64)GROUPS * LANES) {
    Item item;
    if (!read_one(c, i, &item) || (u64)item >= bins) continue;
    u32 slot = (u32)((u64)item % CLAIMS), tag = (u32)((u64)item / CLAIMS) + 1;
    u32 owner = compare_swap_atomic(owners + slot, 0u, tag);
    if (owner == 0 || owner == tag) add_atomic(slots + slot, 1u); else add_count(counts + (u64)item, 1u);
  }
  barrier_local();
  for (u32 slot = LANE; slot < CLAIMS; slot += LANES) {
    if (owners[slot]) add_count(counts + (u64)(owners[slot] - 1) * CLAIMS + slot, slots[slot]);
  }
}
#endif
