// Shares rows out among buckets, by `bits` bits of their keys' hashes from the bit `shift`. A job's tag
// is the bucket that its rows are in now.
//
// Inputs: RADIX and COUNTED (the most buckets that one is split into, and that are counted), REGISTERS.

#define DIGIT_PARAMS u64 shift, u64 bits,
#define DIGIT(hashed) ((u32)((hashed) >> shift) & ((1u << bits) - 1))

typedef struct { u32 bins[COUNTED], registers[REGISTERS]; } Counters;

// Counts each bucket's rows. With `sketches`, the counts are followed by HyperLogLog's registers.
KERNEL(LANES, RESIDENT) count_buckets(JOB_PARAMS DIGIT_PARAMS GLOBAL u32* counts, u64 sketches, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Counters, counters);
  LOCAL u32* bins = counters->bins;
  LOCAL u32* registers = counters->registers;
  const Job job = OWN_JOB;
  for (u32 digit = LANE; digit < 1u << bits; digit += LANES) bins[digit] = 0;
  for (u32 i = LANE; i < REGISTERS; i += LANES) registers[i] = 0;
  barrier_local();
  for (u64 at = job.first; at < job.end; at += TILE) {
    Item items[ITEMS];
    u32 kept = read_rows(c, at, job.end, items, 0);
    EACH_ITEM(j) {
      if (!HAS(kept, j)) continue;
      u64 hashed = hash(c, items[j].KEY, seed);
      add_atomic(&bins[DIGIT(hashed)], 1u);
      if (sketches) max_atomic(&registers[(u32)hashed % REGISTERS], leading_zeros32((u32)(hashed >> 32)) + 1);
    }
  }
  barrier_local();
  for (u32 digit = LANE; digit < 1u << bits; digit += LANES) {
    if (bins[digit]) add_atomic(&counts[(job.tag << bits) + digit], bins[digit]);
  }
  for (u32 i = LANE; sketches && i < REGISTERS; i += LANES) max_atomic(&counts[(1u << bits) + i], registers[i]);
}

#define OWN_DIGITS CEILING(RADIX, LANES)
#define EACH_OWN_DIGIT(k, digit) \
  UNROLL for (u32 k = 0, digit = LANE; k < OWN_DIGITS; k++, digit += LANES) if (digit < RADIX)

typedef struct {
  Key keys[TILE];
  Value values[HAS_VALUES ? TILE : 1];
  u32 counts[RADIX], starts[RADIX], moves[RADIX], warps[LANES / WARP], len;
  u16 digits[TILE];
} Stage;

// Moves each row to its bucket's cursor, in no order. A tile is first put in order in local memory, so
// that neighbouring lanes write neighbouring rows.
KERNEL(LANES, RESIDENT) fill_buckets(JOB_PARAMS DIGIT_PARAMS GLOBAL u32* cursors, GLOBAL Key* keys, GLOBAL Value* values,
                                     u64 room, KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Stage, stage);
  const Job job = OWN_JOB;
  cursors += job.tag << bits;
  EACH_OWN_DIGIT(k, digit) stage->counts[digit] = 0;
  barrier_local();
  for (u64 at = job.first; at < job.end; at += TILE) {
    // A ticket is a row's digit over its rank among the tile's rows with that digit.
    Item items[ITEMS];
    u32 tickets[ITEMS], kept = read_rows(c, at, job.end, items, 0);
    EACH_ITEM(j) {
      u32 digit = DIGIT(hash(c, items[j].KEY, seed));
      tickets[j] = digit << 16 | (HAS(kept, j) ? add_atomic(&stage->counts[digit], 1u) : 0);
    }
    barrier_local();

    u32 places[OWN_DIGITS], own = 0;
    EACH_OWN_DIGIT(k, digit) {
      u32 count = stage->counts[digit];
      places[k] = count ? add_atomic(&cursors[digit], count) : 0;
      own += count;
    }
    u32 start = group_sum_before(own, stage->warps, LANES);
    EACH_OWN_DIGIT(k, digit) {
      stage->starts[digit] = start;
      start += stage->counts[digit];
      stage->counts[digit] = 0;
    }
    if (LANE == LANES - 1) stage->len = start;
    barrier_local();

    EACH_ITEM(j) {
      if (!HAS(kept, j)) continue;
      u32 place = stage->starts[tickets[j] >> 16] + (tickets[j] & 0xffff);
      stage->keys[place] = items[j].KEY;
      if (HAS_VALUES) stage->values[place] = items[j].VALUE;
      stage->digits[place] = (u16)(tickets[j] >> 16);
    }
    EACH_OWN_DIGIT(k, digit) stage->moves[digit] = places[k] - stage->starts[digit];
    barrier_local();

    const u32 len = stage->len;
    EACH_ITEM(j) {
      u32 from = LANE + j * LANES;
      if (from >= len) continue;
      u32 to = from + stage->moves[stage->digits[from]];
      if (to >= room) continue;
      keys[to] = stage->keys[from];
      if (HAS_VALUES) values[to] = stage->values[from];
    }
  }
}
