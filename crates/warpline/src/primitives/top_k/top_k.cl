// Finds the positions of the k greatest keys of each segment, greatest first, and of equal ones the earlier.
//
// A warp walks its range (see search.h), and keeps the best keys so far in its registers, in order. Few
// keys beat the last of those, and are inserted. join_ranges does the same with the lists of the segments
// that span ranges.
//
// Inputs, besides those of key_order.h: LANES, RESIDENT, MOST, which bounds k, and LOADS, the keys that a
// lane loads at once.

#define WARPS (LANES / WARP)
#define ROWS (MOST / WARP)

#define TOP_PARAMS                                                                                      \
  REGION(keys), REGION(offsets), REGION(starts), REGION(best), GLOBAL const u32* is_bad,                \
  GLOBAL Entry* heads, GLOBAL u64* owners, u64 k, u64 range_len, u64 ranges, ORDER_PARAMS

typedef struct { Rank rank; u32 position; } Entry;

DECLARE_SHUFFLE(Rank, read_rank, warp_read)

// A lane's row r is the list's entry r * WARP + WARP_LANE.
typedef struct {
  Entry rows[ROWS];
  Rank least; // its last rank if the list is full, and until then the least that may enter
  u32 len, k;
} List;

#if WARP == 1
#define FOR_ROWS(r, list) for (u32 r = (list)->k; r-- > 0;)
#else
#define FOR_ROWS(r, list) UNROLL for (int r = ROWS - 1; r >= 0; r--) if (r * WARP < (list)->k)
#endif

INLINE Entry read_entry(Entry entry, u32 lane) {
  Entry read = {read_rank(entry.rank, lane), warp_read(entry.position, lane)};
  return read;
}

// Each lesser entry gives way to the one before it, or to the new one.
INLINE void insert(List* list, Entry entry) {
  FOR_ROWS(r, list) {
    const u32 place = r * WARP + WARP_LANE;
    Entry before = list->rows[r];
    if (WARP_LANE == WARP - 1 && r > 0) before = list->rows[r - (r > 0)];
    before = read_entry(before, (WARP_LANE + WARP - 1) % WARP);
    if (place == 0 || before.rank >= entry.rank) before = entry;
    if (place >= list->len || list->rows[r].rank < entry.rank) list->rows[r] = before;
    if (r == (list->k - 1) / WARP && list->len + 1 >= list->k) list->least = read_rank(list->rows[r].rank, (list->k - 1) % WARP);
  }
  list->len = LESSER(list->len + 1, list->k);
}

INLINE bool is_better(const List* list, Rank rank) { return list->len < list->k ? rank >= list->least : rank > list->least; }

// The rank of the key i, or else of that entry.
#define RANK_OF(i) (are_keys ? rank_of(order, keys[i]) : entries[i].rank)

// Finds a rank that k of the first keys reach: the k-th greatest of the maxima of MOST parts. That spares
// most of the insertions that fill a list.
INLINE void find_floor(List* list, Order order, const bool are_keys, GLOBAL const Key* keys,
                       GLOBAL const Entry* entries, u64 from, u64 to) {
#if WARP > 1
  const u32 blocks = (u32)LESSER((to - from) / MOST, (u64)32);
  if (blocks == 0) return;
  keys += are_keys ? from + WARP_LANE : 0, entries += are_keys ? 0 : from + WARP_LANE;
  Rank maxima[ROWS] = {0};
  _Pragma("unroll 4") for (u32 block = 0; block < blocks; block++) {
    UNROLL for (u32 r = 0; r < ROWS; r++) {
      Rank rank = RANK_OF(block * MOST + r * WARP);
      maxima[r] = GREATER(maxima[r], rank);
    }
  }
  for (Rank bit = LAST_RANK / 2 + 1; bit != 0; bit /= 2) {
    u32 reaching = 0;
    UNROLL for (u32 r = 0; r < ROWS; r++) reaching += lanes_in(ballot(maxima[r] >= (list->least | bit)));
    if (reaching >= list->k) list->least |= bit;
    if (reaching == list->k) break;
  }
#endif
}

// Offers the list the keys from..to, or else those entries. The few that may be better are read again.
INLINE void offer(List* list, Order order, const bool are_keys, GLOBAL const Key* keys, GLOBAL const Entry* entries,
                  u64 from, u64 to) {
  for (; from < to; from += LOADS * WARP) {
    const u32 last = (u32)LESSER(to - from, (u64)LOADS * WARP) - 1;
    GLOBAL const Key* own_keys = keys + (are_keys ? from : 0);
    GLOBAL const Entry* own_entries = entries + (are_keys ? 0 : from);
#define RANK_AT(i) (are_keys ? rank_of(order, own_keys[LESSER(i, last)]) : own_entries[LESSER(i, last)].rank)
    Rank own[LOADS];
    u32 rows = 0;
    UNROLL for (u32 j = 0; j < LOADS; j++) own[j] = RANK_AT(j * WARP + WARP_LANE);
    UNROLL for (u32 j = 0; j < LOADS; j++) rows |= (u32)(ballot(is_better(list, own[j])) != 0) << j;
    for (rows &= (2u << last / WARP) - 1; rows; rows &= rows - 1) {
      const u32 i = TRAILING_ZEROS(rows) * WARP + WARP_LANE;
      const Entry entry = {RANK_AT(i), are_keys ? (u32)from + i : own_entries[LESSER(i, last)].position};
      for (Mask better = ballot(i <= last && is_better(list, entry.rank)); better;) {
        insert(list, read_entry(entry, first_lane(better)));
        better &= (better - 1) & ballot(is_better(list, entry.rank));
      }
    }
  }
}

INLINE void start_list(List* list, u32 k) {
  list->len = list->least = 0, list->k = k;
  FOR_ROWS(r, list) list->rows[r].rank = list->rows[r].position = 0;
}

INLINE void store_positions(const List* list, GLOBAL Size* to) {
  FOR_ROWS(r, list) {
    if (r * WARP + WARP_LANE < list->len) to[r * WARP + WARP_LANE] = list->rows[r].position;
  }
}

KERNEL(LANES, RESIDENT) top_of_ranges(TOP_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  const u64 range = (u64)GROUP * WARPS + WARP_INDEX, first = range * range_len, end = LESSER(first + range_len, keys_len);
  if (range >= ranges || *is_bad) return;
  u64 s = segment_at(offsets, 0, offsets_len - 1, first);
  if (WARP_LANE == 0) owners[range] = owner_of_range(offsets, s, first, end);
  for (u64 start = offsets[s]; start < end; start = offsets[++s]) {
    if (offsets[s + 1] == start) s = segment_at(offsets, s, offsets_len - 1, start);
    const u64 stop = offsets[s + 1];
    List list;
    start_list(&list, (u32)k);
    find_floor(&list, ORDER, true, REGION_START(Key, keys), heads, GREATER(start, first), LESSER(stop, end));
    offer(&list, ORDER, true, REGION_START(Key, keys), heads, GREATER(start, first), LESSER(stop, end));
    if (start >= first && stop <= end) {
      store_positions(&list, REGION_START(Size, best) + REGION_START(Size, starts)[s]);
    } else {
      GLOBAL Entry* to = heads + (start < first ? range : ranges + range) * k;
      FOR_ROWS(r, &list) {
        if (r * WARP + WARP_LANE < list.len) to[r * WARP + WARP_LANE] = list.rows[r];
      }
    }
  }
}

// A range has at least k positions, so only a segment's first and last lists can be short.
KERNEL(LANES, RESIDENT) join_ranges(TOP_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  const u64 range = (u64)GROUP * WARPS + WARP_INDEX;
  if (*is_bad) {
    for (u64 i = (u64)GROUP * LANES + LANE; i < best_len; i += (u64)GROUPS * LANES) REGION_START(Size, best)[i] = 0;
    return;
  }
  if (range >= ranges || owners[range] == NO_OWNER) return;
  const u64 s = owners[range], first = offsets[s] / range_len, tail = (ranges + first) * k;
  List list;
  start_list(&list, (u32)k);
  find_floor(&list, ORDER, false, REGION_START(Key, keys), heads, (first + 1) * k, range * k);
  ROLLED for (u32 part = 0; part < 2; part++) {
    u64 from = part == 0 ? tail : (first + 1) * k;
    u64 to = part == 0 ? tail + LESSER(k, (first + 1) * range_len - offsets[s])
                       : range * k + LESSER(k, offsets[s + 1] - range * range_len);
    offer(&list, ORDER, false, REGION_START(Key, keys), heads, from, to);
  }
  store_positions(&list, REGION_START(Size, best) + REGION_START(Size, starts)[s]);
}
