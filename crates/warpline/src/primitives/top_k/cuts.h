// Where a segment's keys and its results lie. With no offsets the segments are rows of one length, each has k
// results, and an index counts from the start of its row.

#define CUT_PARAMS REGION(offsets), REGION(starts), u64 segments, u64 row_len, u64 k,
#define KEYS_BEFORE(s) (u32)(offsets_len ? REGION_START(Size, offsets)[s] : (s) * row_len)
#define RESULTS_BEFORE(s) (offsets_len ? REGION_START(Size, starts)[s] : (s) * k)
#define INDEX_OF(position, start) ((position) - (offsets_len ? 0 : (start)))
