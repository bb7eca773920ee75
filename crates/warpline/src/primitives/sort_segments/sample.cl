// Takes all rows as one segment, unless a sample shows that a plain pass for each digit would be faster. It also
// shows whether floats should start with a scaled digit.
//
// Inputs: PASSES_LOOK_BACK, and costs in tenths of such a pass: ROUND_COST, JOB_COST, and CROWD_COST for each
// time that jobs have many rows with one estimate (see local_sort.h).

#define DIGITS CEILING(KEY_BITS, DIGIT_BITS)
#define SAMPLES CAPACITY

typedef struct {
  Key ranks[SAMPLES];
  union { u32 counts[DIGITS][RADIX]; u32 holders[SAMPLES]; } table;
  u32 varies[2], repeats, magnitude;
  u32 meetings[2][DIGITS]; // the ordered pairs of samples that agree in a digit, without a scaled one and with it
} SampleLocal;

#define FOR_SAMPLES(i) _Pragma("unroll 4") for (u32 i = LANE; i < SAMPLES; i += FINISH_LANES)

// Returns the bits that vary among the samples. There are more rows than samples.
INLINE u64 take_samples(LOCAL SampleLocal* shared, const Sort* sort, Order order) {
  const u32 stride = sort->n / SAMPLES;
  Rank first = rank_of(order, sort->home.keys[sort->n - 1]), varies = 0;
  u32 magnitude = 0;
  Key keys[WINDOW];
  UNROLL for (u32 j = 0, i = LANE; j < WINDOW; j++, i += FINISH_LANES) keys[j] = sort->home.keys[i * stride + high_product(i * 0x9e3779b9u, stride)];
  UNROLL for (u32 j = 0, i = LANE; j < WINDOW; j++, i += FINISH_LANES) {
    Rank rank = rank_of(order, keys[j]);
    varies |= rank ^ first;
    magnitude = GREATER(magnitude, magnitude_of(rank));
    shared->ranks[i] = (Key)rank;
  }
  OR_INTO(shared->varies, varies);
  max_atomic(&shared->magnitude, magnitude);
  barrier_local();
  return (u64)shared->varies[1] << 32 | shared->varies[0];
}

// Counts the samples that meet an equal one in a hash table.
INLINE void count_repeats(LOCAL SampleLocal* shared) {
#define HOLDER(i) shared->table.holders[high_product((u32)(shared->ranks[i] * (u64)0x9e3779b97f4a7c15 >> 32), SAMPLES)]
  FOR_SAMPLES(i) shared->table.holders[i] = 0;
  barrier_local();
  u32 repeats = 0;
  FOR_SAMPLES(i) {
    u32 other = swap_atomic(&HOLDER(i), i + 1);
    repeats += other > 0 && shared->ranks[other - (other > 0)] == shared->ranks[i];
  }
  if (repeats > 0) add_atomic(&shared->repeats, repeats);
  barrier_local();
}

// The digits are those that rounds would take, from the top.
INLINE void count_meetings(LOCAL SampleLocal* shared, u64 varies, bool is_scaled) {
  LOCAL u32* counts = shared->table.counts[0];
  for (u32 i = LANE; i < DIGITS * RADIX; i += FINISH_LANES) counts[i] = 0;
  barrier_local();
  if (is_scaled) {
    FOR_SAMPLES(i) add_atomic(counts + scaled_digit(shared->ranks[i], shared->magnitude >> FRACTION_BITS), 1u);
    varies &= LOW_BITS(bits_within(CELLS + CELLS / 8));
  }
  for (u32 k = is_scaled; varies != 0 && k < DIGITS; k++) {
    const u32 shift = shift_of(varies);
    FOR_SAMPLES(i) add_atomic(counts + k * RADIX + DIGIT_OF(shared->ranks[i]), 1u);
    varies &= LOW_BITS(shift);
  }
  barrier_local();
  // A warp's atomics on one address are summed before they queue up.
  ROLLED for (u32 k = 0; k < DIGITS; k++) {
    u32 meetings = 0;
    for (u32 i = k * RADIX + LANE; i < (k + 1) * RADIX; i += FINISH_LANES) meetings += counts[i] * (counts[i] - 1);
    add_atomic(&shared->meetings[is_scaled][k], meetings);
  }
  barrier_local();
}

// If digits are independent, each shrinks a typical row's bucket by the chance that two rows agree in it.
INLINE u32 cost_of_rounds(LOCAL const SampleLocal* shared, u32 n, bool is_scaled) {
  u32 cost = JOB_COST + is_scaled * ROUND_COST / 4, in_job = 0;
  f32 bucket = n;
  for (u32 k = 0; k < DIGITS && shared->meetings[is_scaled][k] > 0; k++) {
    if (bucket > CAPACITY) cost += ROUND_COST;
    else if (in_job++ * DIGIT_BITS % 16 == 0 && in_job > 1 && bucket > 2) cost += CROWD_COST;
    bucket *= shared->meetings[is_scaled][k] / ((f32)SAMPLES * (SAMPLES - 1));
  }
  // Equal rows are spread out if few bits are left.
  return shared->repeats > 1 && in_job * DIGIT_BITS > 8 ? cost + CROWD_COST : cost;
}

INLINE u32 cost_of_passes(u64 varies) {
  u32 passes = 0;
  for (u32 k = 0; k < DIGITS; k++) passes += (varies >> k * DIGIT_BITS) % RADIX != 0;
  return (PASSES_LOOK_BACK ? 2 + 10 * passes + 7 * (passes % 2) : ROUND_COST * DIGITS) + 12 * NUMBERS;
}

KERNEL(FINISH_LANES, 1) start_whole(SORT_PARAMS u64 may_scale, REGION(bound), KERNEL_PARAMS) {
  LARGE_LOCAL(SampleLocal, shared);
  SORT_CONTEXT
  for (u32 k = LANE; k < DIGITS; k += FINISH_LANES) shared->meetings[0][k] = shared->meetings[1][k] = 0;
  if (LANE == 0) shared->varies[0] = shared->varies[1] = shared->repeats = shared->magnitude = 0;
  barrier_local();
  // The rounds take only a bound that leaves most rows, and more than a job. Otherwise the sample is ignored.
  const u32 n = (u32)BOUNDED(keys_len);
  const bool is_long = n > GREATER(sort.n / 2, (u32)CAPACITY);
  if (is_long) sort.n = n;
  if (MAY_LEAVE_EARLY && n == 0) return;
  const u64 varies = take_samples(shared, &sort, order);
  count_repeats(shared);
  for (u32 is_scaled = 0; is_scaled <= may_scale; is_scaled++) count_meetings(shared, varies, is_scaled);
  if (LANE > 0) return;
  const u32 plain = cost_of_rounds(shared, sort.n, false), scaled = may_scale ? cost_of_rounds(shared, sort.n, true) : ~0u;
  if (!is_long || cost_of_passes(varies) < LESSER(plain, scaled)) sort.tally->for_passes = n;
  else if (scaled < plain) add_segment(&sort, MAX_ROUNDS, 0, sort.n, HOME, shared->magnitude >> FRACTION_BITS);
  else add_segment(&sort, 0, 0, sort.n, HOME, varies ? varies : LAST_RANK);
}
