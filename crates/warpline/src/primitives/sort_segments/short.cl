// Sorts segments of up to MOST rows stably. A group brings `each` of them to local memory, and a lane finds
// the places of one segment's rows by comparing every two.
//
// Inputs, besides those of key_order.h: Value, HAS_VALUES, LANES, RESIDENT, ITEMS for each lane, and MOST.

#define TILE (LANES * ITEMS)

// These spread over the banks lanes whose distance is a power of two.
#define RANK_AT(i) shared->ranks[(i) + (i) / 32]
#define ORIGIN_AT(i) shared->origins[(i) + (i) / 32 * 2]

typedef struct {
  Value values[HAS_VALUES ? TILE : 1];
  Key ranks[TILE + TILE / 32];
  u16 origins[HAS_VALUES ? TILE + TILE / 16 : 1];
} ShortLocal;

// A lane moves the rows i. RANK_AT(i) is then at a constant distance from the first.
#define FOR_OWN_ROWS(j, i) UNROLL for (u32 j = 0, i = LANE; j < ITEMS; j++, i += LANES)
#define MOVED_RANK(j, i) shared->ranks[LANES % 32 ? (i) + (i) / 32 : LANE + LANE / 32 + (j) * (LANES + LANES / 32)]

// Padding ranks last and comes last, so it moves no row.
INLINE void sort_segment(LOCAL ShortLocal* shared, u32 start, u32 len) {
  Rank ranks[MOST];
  u32 places[MOST];
  UNROLL for (u32 j = 0; j < MOST; j++) ranks[j] = j < len ? RANK_AT(start + j) : LAST_RANK, places[j] = start + j;
  UNROLL for (u32 j = 0; j < MOST; j++) {
    UNROLL for (u32 later = 0; later < MOST; later++) {
      if (later > j && ranks[later] < ranks[j]) places[j]++, places[later]--;
    }
    if (j < len) RANK_AT(places[j]) = (Key)ranks[j];
    if (j < len && HAS_VALUES) ORIGIN_AT(places[j]) = (u16)(start + j);
  }
}

KERNEL(LANES, RESIDENT) sort_short(REGION(keys), REGION(values), REGION(offsets), u64 each, ORDER_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(ShortLocal, shared);
  KERNEL_CONTEXT
  const Order order = ORDER;
  GLOBAL const Size* offsets = REGION_START(Size, offsets) + GROUP * each;
  const u32 count = (u32)LESSER(each, offsets_len - 1 - GROUP * each);
  const u32 first = (u32)offsets[0], len = (u32)offsets[count] - first;
  u32 start = (u32)offsets[LESSER(LANE, count)], end = (u32)offsets[LESSER(LANE + 1, count)];
  GLOBAL Key* keys = REGION_START(Key, keys) + first;
  GLOBAL Value* values = REGION_START(Value, values) + (HAS_VALUES ? first : 0);

  Key own[ITEMS] = {0};
  Value carried[ITEMS] = {{{0}}};
  FOR_OWN_ROWS(j, i) {
    if (i < len) own[j] = keys[i];
    if (i < len && HAS_VALUES) carried[j] = values[i];
  }
  // With the same test here, a compiler would move each load to its store, and wait for them in turn.
  FOR_OWN_ROWS(j, i) {
    MOVED_RANK(j, i) = (Key)rank_of(order, own[j]);
    if (HAS_VALUES) shared->values[i] = carried[j];
  }
  barrier_all();

  ROLLED for (u32 s = LANE; s < count; s += LANES) {
    if (s >= LANES) start = (u32)offsets[s], end = (u32)offsets[s + 1];
    sort_segment(shared, start - first, end - start);
  }
  barrier_local();

  const u32 stored = afresh(len);
  FOR_OWN_ROWS(j, i) own[j] = key_of(order, MOVED_RANK(j, i));
  FOR_OWN_ROWS(j, i) {
    if (i < stored) keys[i] = own[j];
    if (i < stored && HAS_VALUES) values[i] = shared->values[ORIGIN_AT(i)];
  }
}
