// An entry is a key's rank and its position. No two are equal, so a floor of entries also cuts through ties.

// `lead` is the complement of the position, so that the better of two entries is greater in both fields.
typedef struct ALIGNED(8) { Rank rank; u32 lead; } Entry;

INLINE bool reaches(Entry a, Entry b) {
#if KEY_BITS <= 32
  return ((u64)a.rank << 32 | a.lead) >= ((u64)b.rank << 32 | b.lead);
#else
  return a.rank > b.rank || (a.rank == b.rank && a.lead >= b.lead);
#endif
}

INLINE Rank rank_of_item(Order order, Item item) {
  union { Item item; Key key; } bits;
  bits.item = item;
  return rank_of(order, bits.key);
}

// A bitonic sort, best first. Every exchange goes the same way, so the entries past `count` need not exist.
INLINE void sort_entries(LOCAL Entry* entries, u32 count, const u32 lanes) {
  for (u32 run = 1; run < count; run *= 2) {
    for (u32 gap = run; gap > 0; gap /= 2) {
      ROLLED for (u32 pair = LANE; 2 * pair - (pair & (gap - 1)) < count; pair += lanes) {
        const u32 a = 2 * pair - (pair & (gap - 1)), b = a ^ (gap == run ? 2 * run - 1 : gap);
        if (b >= count) continue;
        const Entry first = entries[a], second = entries[b];
        if (reaches(second, first)) entries[a] = second, entries[b] = first;
      }
      barrier_local();
    }
  }
}
