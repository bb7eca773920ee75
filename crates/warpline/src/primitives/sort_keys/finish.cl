// Sorts each job in local memory, and writes it to its place among the keys.
//
// Counting into evenly spaced bins leaves most keys a few places from home. Lanes then sort windows
// of WINDOW keys in registers, and merge windows that straddle those, until all is in order. Keys too
// clustered for that get a merge sort. WINDOW is odd, so that lanes' windows lie in different banks.

#define FINISH_BINS (FINISH_LANES * BINS_EACH)
#define STRADDLE (WINDOW / 2)
#define TRIES 3

typedef struct {
  union { u32 one[FINISH_BINS]; uint4 four[FINISH_BINS / 4]; } bins;
  Key tile[CAPACITY + WINDOW];
  u32 totals[FINISH_LANES / WARP];
  u32 disordered[TRIES];
} FinishLocal;

// Each lane takes WINDOW keys from the merge of two sorted runs, which then double in length.
INLINE void merge_windows(LOCAL Key* tile) {
  for (u32 lanes = 1; lanes < FINISH_LANES; lanes *= 2) {
    u32 a = (LANE & ~(2 * lanes - 1)) * WINDOW, skip = LANE * WINDOW - a;
    u32 a_end = LESSER(a + lanes * WINDOW, CAPACITY), b_end = LESSER(a_end + lanes * WINDOW, CAPACITY);
    u32 low = skip - LESSER(skip, b_end - a_end), high = LESSER(skip, a_end - a);
    while (low < high) {
      u32 middle = (low + high) / 2;
      if (tile[a + middle] <= tile[a_end + skip - 1 - middle]) low = middle + 1; else high = middle;
    }
    u32 b = a_end + skip - low;
    a += low;
    Key merged[WINDOW], left = tile[a], right = tile[b];
    UNROLL for (u32 j = 0; j < WINDOW; j++) {
      bool takes_left = b >= b_end || (a < a_end && left <= right);
      merged[j] = takes_left ? left : right;
      Key next = tile[takes_left ? ++a : ++b];
      if (takes_left) left = next; else right = next;
    }
    barrier_local();
    UNROLL for (u32 j = 0; j < WINDOW; j++) tile[LANE * WINDOW + j] = merged[j];
    barrier_local();
  }
}

INLINE void clear_bins(LOCAL FinishLocal* shared) {
  const union { u32 one[4]; uint4 four; } zeros = {{0, 0, 0, 0}};
  UNROLL for (u32 k = 0; k < BINS_EACH / 4; k++) shared->bins.four[k * FINISH_LANES + LANE] = zeros.four;
}

// Turns the bins' counts into their starts.
INLINE void lay_out_bins(LOCAL FinishLocal* shared) {
  LOCAL uint4* own = shared->bins.four + LANE * (BINS_EACH / 4);
  u32 sum = 0;
  UNROLL for (u32 k = 0; k < BINS_EACH / 4; k++) {
    uint4 counts = own[k];
    sum += counts.x + counts.y + counts.z + counts.w;
  }
  u32 start = group_sum_before(sum, shared->totals, FINISH_LANES);
  UNROLL for (u32 k = 0; k < BINS_EACH / 4; k++) {
    uint4 counts = own[k], starts;
    starts.x = start, starts.y = starts.x + counts.x, starts.z = starts.y + counts.y, starts.w = starts.z + counts.z;
    start = starts.w + counts.w;
    own[k] = starts;
  }
}

INLINE void finish_job(Order order, LOCAL FinishLocal* shared, const Job* job, GLOBAL const Key* from, GLOBAL Key* to) {
  // A rank's bin is its top 16 bits above the job's lowest rank, scaled to the number of bins.
  u32 shift = GREATER(BIT_LENGTH(job->span), 16u) - 16;
  u32 scale = ((u32)FINISH_BINS << 16) / ((u32)(job->span >> shift) + 1);
  Rank low = (Rank)job->low;
#define BIN_OF(rank) (&shared->bins.one[(u32)(((rank) - low) >> shift) * scale >> 16])

  // Load, count, and group by bin. The places past the job's end sort last.
  int left = (int)job->len - (int)LANE;
#define IN_JOB(j) ((int)((j) * FINISH_LANES) < left)
  Rank ranks[WINDOW];
  from += LANE, to += LANE;
  UNROLL for (u32 j = 0; j < WINDOW; j++) ranks[j] = IN_JOB(j) ? from[j * FINISH_LANES] : 0;
  UNROLL for (u32 j = 0; j < WINDOW; j++) {
    ranks[j] = rank_of(order, (Key)ranks[j]);
    if (IN_JOB(j)) add_atomic(BIN_OF(ranks[j]), 1u);
  }
  barrier_local();
  if (LANE == 0) {
    for (u32 t = 0; t < TRIES; t++) shared->disordered[t] = false;
  }
  lay_out_bins(shared);
  barrier_local();
  UNROLL for (u32 j = 0; j < WINDOW; j++) {
    u32 place = IN_JOB(j) ? add_atomic(BIN_OF(ranks[j]), 1u) : j * FINISH_LANES + LANE;
    shared->tile[place] = (Key)(IN_JOB(j) ? ranks[j] : LAST_RANK);
  }
  barrier_local();
  clear_bins(shared);

  // Put the bins in order, unless each holds one value.
  LOCAL Key* window = shared->tile + LANE * WINDOW;
  bool has_keys = LANE * WINDOW < job->len, in_order = job->span < FINISH_BINS;
  for (u32 tries = 0; !in_order; tries++) {
    if (has_keys) sort_window(window);
    barrier_local();
    if (tries == TRIES) {
      merge_windows(shared->tile);
      break;
    }
    if (has_keys) merge_window(window + STRADDLE);
    barrier_local();
    if (window[STRADDLE - 1] > window[STRADDLE]) or_atomic(&shared->disordered[tries], 1u);
    barrier_local();
    in_order = !shared->disordered[tries];
  }

  UNROLL for (u32 j = 0; j < WINDOW; j++) {
    if (IN_JOB(j)) to[j * FINISH_LANES] = key_of(order, shared->tile[j * FINISH_LANES + LANE]);
  }
  // The next job counts into the bins, which other lanes have only just cleared.
  if (job->span < FINISH_BINS) barrier_local();
}

KERNEL(FINISH_LANES, FINISH_RESIDENT) finish_jobs(SORT_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(FinishLocal, shared);
  const Sort sort = SORT;
  const Order order = ORDER;
  // Short input has had no rounds, and is one job.
  u32 count = sort.round == 0 ? 1 : sort.tally->jobs;
  if (GROUP >= count) return;
  clear_bins(shared);
  for (u32 i = LANE; i < WINDOW; i += FINISH_LANES) shared->tile[CAPACITY + i] = (Key)LAST_RANK;
  barrier_local();

  for (u32 index = GROUP; index < count; index += GROUPS) {
    Job job = {0, 0, LAST_RANK, (u32)sort.n, false};
    if (sort.round > 0) job = sort.jobs[index];
#if FINISH_PREFETCH
    if (index + GROUPS < count) {
      GLOBAL const Job* next = sort.jobs + index + GROUPS;
      GLOBAL const Key* from = (next->in_spare ? sort.spare : sort.keys) + next->start;
      for (u32 i = LANE * (128 / sizeof(Key)); i < next->len; i += FINISH_LANES * (128 / sizeof(Key))) prefetch_line(from + i);
    }
#endif
    finish_job(order, shared, &job, (job.in_spare ? sort.spare : sort.keys) + job.start, sort.keys + job.start);
  }
}
