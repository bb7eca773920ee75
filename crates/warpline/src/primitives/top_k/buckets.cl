// Finds the k best items of an iterator: a sample sort that drops what lies past its last splitter.
//
// sample_parts() draws the sample, rank_parts() finds the splitters in it, fill_buckets() reads the input
// and sort_buckets() writes the result. The mailbox ends as 0, or as 1 if the sample has misled.
//
// Inputs, besides those of tile.h and entries.h: CAPACITY, the most `room` in a bucket, PARTS_PER_BUCKET,
// COUNT_STRIDE, the words between two buckets' counts, PART_LANES and SORT_LANES. A lane has at most 32 ITEMS.

#define BUCKET_PARAMS                                                                                    \
  GLOBAL Entry* maxima, GLOBAL Entry* splitters, GLOBAL u32* counts, GLOBAL Entry* slots, GLOBAL Key* values, \
  GLOBAL Size* indices, u64 n, u64 k, u64 parts, u64 draws, u64 buckets, u64 room, ORDER_PARAMS

#define OWN_PART (GROUP * (PART_LANES / WARP) + WARP_INDEX)
#define DRAWS_AT_ONCE (IS_COSTLY || ON_CPU ? 1 : WARP > 1 ? 4 : 16)
#define RIVALS_AT_ONCE 16

DECLARE_SHUFFLE(Entry, read_entry, warp_read)

INLINE u32 scramble(u32 x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

// A warp finds the best entry of a part, which has one random item from each of `draws` equal stretches.
KERNEL(PART_LANES, 1) sample_parts(BUCKET_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  admit_next_kernel();
  const u32 part = OWN_PART, stretch = (u32)n / (u32)draws, longer = (u32)n % (u32)draws;
  if (part >= parts) return;
  Entry best = {0, 0};
  ROLLED for (u32 first = WARP_LANE; first < draws; first += DRAWS_AT_ONCE * WARP) {
    Raw raw[DRAWS_AT_ONCE];
    u32 at[DRAWS_AT_ONCE];
    UNROLL for (u32 j = 0; j < DRAWS_AT_ONCE; j++) {
      const u32 draw = first + j * WARP < draws ? first + j * WARP : first;
      const u32 chance = scramble(part * (u32)draws + draw + 1);
      at[j] = draw * stretch + LESSER(draw, longer) + high_product(chance, stretch + (draw < longer));
      load_one(c, at[j], 0, &raw[j]);
    }
    UNROLL for (u32 j = 0; j < DRAWS_AT_ONCE; j++) {
      Item item;
      if (!produce(c, &raw[j], at[j], 0, &item)) continue;
      const Entry entry = {rank_of_item(ORDER, item), ~at[j]};
      if (reaches(entry, best)) best = entry;
    }
  }
  UNROLL for (u32 step = 1; step < WARP; step *= 2) {
    const Entry other = read_entry(best, WARP_LANE ^ step);
    if (reaches(other, best)) best = other;
  }
  if (WARP_LANE == 0) maxima[part] = best;
}

// A warp counts the parts that beat its own. Two may have drawn the same item, and then the earlier wins.
KERNEL(PART_LANES, 1) rank_parts(BUCKET_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  admit_next_kernel();
  const u32 part = OWN_PART, needed = (u32)buckets * PARTS_PER_BUCKET;
  if (part >= parts) return;
  const Entry own = maxima[part];
  u32 place = 0;
  ROLLED for (u32 first = 0; first < parts && place < needed; first += RIVALS_AT_ONCE * WARP) {
    u32 better = 0;
    UNROLL for (u32 j = 0; j < RIVALS_AT_ONCE; j++) {
      const u32 rival = first + j * WARP + WARP_LANE < (u32)parts ? first + j * WARP + WARP_LANE : part;
      const Entry other = maxima[rival];
      better += reaches(other, own) & ((rival < part) | (other.lead != own.lead));
    }
    place += warp_read(warp_sum_through(better), WARP - 1);
  }
  if (WARP_LANE > 0) return;
  if (place < needed && (place + 1) % PARTS_PER_BUCKET == 0) splitters[place / PARTS_PER_BUCKET] = own;
  if (part < buckets) counts[part * COUNT_STRIDE] = 0;
  if (part == 0) *(GLOBAL u32*)mailbox = 0;
}

// The first of the buckets whose splitter the entry reaches, or else the last.
INLINE u32 bucket_of(GLOBAL const Entry* splitters, u32 buckets, Entry entry) {
  u32 low = 0, high = buckets - 1;
  while (low < high) {
    const u32 middle = (low + high) / 2;
    if (reaches(entry, splitters[middle])) high = middle; else low = middle + 1;
  }
  return low;
}

KERNEL(LANES, RESIDENT) fill_buckets(BUCKET_PARAMS KERNEL_PARAMS) {
  KERNEL_CONTEXT
  const u64 run = (u64)GROUP * WARPS + WARP_INDEX;
  const Share share = share_of_run(run, n);
  const Entry floor = splitters[buckets - 1];
  Item items[ITEMS];
  bool kept[ITEMS];
  if (can_read_whole(c, (run + 1) * WARP_TILE, n)) read_items(c, share, true, items, kept);
  else read_items(c, share, false, items, kept);

  u32 hits = 0;
  UNROLL for (u32 j = 0; j < ITEMS; j++) {
    if (!kept[j]) continue;
    const Entry entry = {rank_of_item(ORDER, items[j]), ~((u32)share.first + OFFSET(j))};
    if (reaches(entry, floor)) hits |= 1u << j;
  }
  for (; hits; hits &= hits - 1) {
    // An index that is not a constant would move the items out of their registers.
    const u32 hit = TRAILING_ZEROS(hits);
    Item item = items[0];
    UNROLL for (u32 j = 1; j < ITEMS; j++) item = j == hit ? items[j] : item;
    const Entry entry = {rank_of_item(ORDER, item), ~((u32)share.first + OFFSET(hit))};
    const u32 bucket = bucket_of(splitters, (u32)buckets, entry);
    const u32 place = add_atomic(&counts[bucket * COUNT_STRIDE], 1u);
    if (place < room) slots[bucket * room + place] = entry;
  }
}

typedef struct {
  Entry entries[CAPACITY];
  u32 before;
} BucketLocal;

// A group sorts a bucket, unless the earlier ones hold k entries.
KERNEL(SORT_LANES, 1) sort_buckets(BUCKET_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(BucketLocal, shared);
  KERNEL_CONTEXT
  if (LANE == 0) shared->before = 0;
  u32 count = counts[GROUP * COUNT_STRIDE], earlier = 0;
  for (u32 bucket = LANE; bucket < GROUP; bucket += SORT_LANES) earlier += counts[bucket * COUNT_STRIDE];
  barrier_local();
  if (earlier > 0) add_atomic(&shared->before, earlier);
  barrier_local();

  const u32 before = shared->before, wanted = (u32)k - LESSER(before, (u32)k);
  const bool has_overflowed = wanted > 0 && count > room, falls_short = GROUP == buckets - 1 && count < wanted;
  if (LANE == 0 && (has_overflowed || falls_short)) *(GLOBAL u32*)mailbox = 1;
  if (wanted == 0 || has_overflowed) count = 0;
  for (u32 i = LANE; i < count; i += SORT_LANES) shared->entries[i] = slots[GROUP * room + i];
  barrier_local();

  sort_entries(shared->entries, count, SORT_LANES);
  for (u32 i = LANE; i < LESSER(count, wanted); i += SORT_LANES) {
    values[before + i] = key_of(ORDER, shared->entries[i].rank);
    indices[before + i] = ~shared->entries[i].lead;
  }
}
