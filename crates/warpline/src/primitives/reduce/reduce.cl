// Combines all items with combine(), which never sees a value that is not made of items.
// Each group leaves a partial result. With FINISHES_ITSELF the last group to end combines those;
// otherwise a second launch of one group does.

typedef struct {
  Item value;
  u32 present;
} Partial;

DECLARE_SHUFFLE(Partial, shuffle_partial_up, warp_read_back)

INLINE void absorb(Ctx* c, Partial* into, Item value) {
  into->value = into->present ? combine(c, into->value, value) : value;
  into->present = true;
}

INLINE void merge(Ctx* c, Partial* into, Partial later) {
  if (later.present) absorb(c, into, later.value);
}

// The last lane gets the warp's result.
INLINE Partial warp_reduce(Ctx* c, Partial own) {
  UNROLL for (u32 step = 1; step < WARP; step *= 2) {
    Partial before = shuffle_partial_up(own, step);
    if (WARP_LANE % (2 * step) == 2 * step - 1) {
      merge(c, &before, own);
      own = before;
    }
  }
  return own;
}

// Takes each warp's result from its last lane. Lane WARP - 1 gets the group's.
INLINE Partial combine_warps(Ctx* c, Partial own, LOCAL Partial* warps) {
  if (WARP_LANE == WARP - 1) warps[WARP_INDEX] = own;
  barrier_local();
  if (LANE == WARP - 1) {
    for (u32 w = 1; w < WARPS; w++) merge(c, &own, warps[w]);
  }
  return own;
}

// If the operator commutes, every lane keeps its own result. If not, the last lane keeps the warp's.
INLINE void reduce_share(Ctx* c, Partial* result, Share share, const bool whole) {
  Item items[ITEMS];
  bool kept[ITEMS];
  read_items(c, share, whole, items, kept);
  Partial part;
  part.present = false;
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    if (kept[j]) absorb(c, &part, items[j]);
    if (!COMMUTES && j % PACK == PACK - 1) {
      part = warp_reduce(c, part);
      if (WARP_LANE == WARP - 1) merge(c, result, part);
      part.present = false;
    }
  }
  merge(c, result, part);
}

INLINE void combine_groups(Ctx* c, GLOBAL Partial* groups, u32 count, LOCAL Partial* warps, GLOBAL u8* mailbox) {
  Partial own;
  own.present = false;
  u32 run = CEILING(count, LANES);
  for (u32 g = LANE * run; g < LESSER((LANE + 1) * run, count); g++) merge(c, &own, groups[g]);
  own = combine_warps(c, warp_reduce(c, own), warps);
  if (LANE == WARP - 1) *(GLOBAL Partial*)mailbox = own;
}

KERNEL(LANES, RESIDENT) reduce(GLOBAL Partial* groups, u64 n, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LOCAL_VARIABLE Partial warps[WARPS];
  Partial own;
  own.present = false;

  // Warps take runs in turn where order does not matter, and neighbouring runs where it does.
  u64 runs = (n - 1) / WARP_TILE + 1, all_warps = (u64)GROUPS * WARPS, warp = (u64)GROUP * WARPS + WARP_INDEX;
  const bool in_turn = COMMUTES && !ON_CPU;
  u64 each = CEILING(runs, all_warps), end = in_turn ? runs : LESSER((warp + 1) * each, runs);
  for (u64 run = in_turn ? warp : warp * each; run < end; run += in_turn ? all_warps : 1) {
    if (can_read_whole(c, (run + 1) * WARP_TILE, n)) {
      reduce_share(c, &own, share_of_run(run, n), true);
    } else {
      reduce_share(c, &own, share_of_run(run, n), false);
    }
  }
  own = combine_warps(c, COMMUTES ? warp_reduce(c, own) : own, warps);
  if (LANE == WARP - 1) *(GROUPS == 1 ? (GLOBAL Partial*)mailbox : groups + GROUP) = own;

#if FINISHES_ITSELF
  if (GROUPS == 1) return;
  LOCAL_VARIABLE bool ends_last;
  if (LANE == WARP - 1) {
    fence_device();
    ends_last = take_ticket(signals, GROUPS) == GROUPS - 1;
    fence_device();
  }
  barrier_all();
  if (ends_last) combine_groups(c, groups, GROUPS, warps, mailbox);
#endif
}

#if !FINISHES_ITSELF
KERNEL(LANES, 1) reduce_groups(GLOBAL Partial* groups, u64 count, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LOCAL_VARIABLE Partial warps[WARPS];
  combine_groups(c, groups, (u32)count, warps, mailbox);
}
#endif
