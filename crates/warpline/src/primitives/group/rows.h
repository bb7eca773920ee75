// Gives a group its job, and reads the job's rows. A row is an Item of a KEY and a VALUE.
//
// Inputs: LANES, ITEMS (for each lane, at most 32), HAS_VALUES, and hash(c, key, seed).

#define TILE (LANES * ITEMS)
#define EACH_ITEM(j) UNROLL for (u32 j = 0; j < ITEMS; j++)
#define HAS(mask, j) ((mask) >> (j) & 1)

typedef struct { u64 first, end, tag; } Job;

// Without a list, the groups share the positions from `first` to `end` equally, and all have `tag`.
#define JOB_PARAMS GLOBAL const Job* list, u64 has_list, u64 first, u64 end, u64 tag, u64 seed,
#define OWN_JOB (has_list ? list[GROUP] : equal_share(first, GREATER(first, EXTENT(end)), tag))

INLINE Job equal_share(u64 first, u64 end, u64 tag) {
  u64 share = CEILING(end - first, (u64)GROUPS * 128) * 128;
  Job job;
  job.first = LESSER(first + GROUP * share, end);
  job.end = LESSER(job.first + share, end);
  job.tag = tag;
  return job;
}

// Issues all loads of a tile, then runs the closures. Returns a bit for each item that was set.
INLINE u32 read_rows(Ctx* c, u64 first, u64 end, Item* items, const u32 tiles_ahead) {
  const struct { Raw raw; Item item; } zeros = ZEROS;
  u32 left = (u32)LESSER(end - first, (u64)TILE), kept = 0;
  Raw raw[ITEMS];
  first += LANE;
  EACH_ITEM(j) {
    raw[j] = zeros.raw;
    if (LANE + j * LANES < left) load_one(c, first + j * LANES, 0, &raw[j]);
  }
  // The cache fetches a later tile while this one is worked on.
  u64 ahead = first + tiles_ahead * TILE + LANE * (ITEMS - 1);
  if (tiles_ahead && ahead < end) prefetch_pack(c, ahead);
  EACH_ITEM(j) {
    items[j] = zeros.item;
    if (LANE + j * LANES < left && produce(c, &raw[j], first + j * LANES, 0, &items[j])) kept |= 1u << j;
  }
  return kept;
}
