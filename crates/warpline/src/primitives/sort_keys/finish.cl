// Sorts each job in local memory, and writes it to its place among the keys.
//
// Counting into evenly spaced bins leaves most keys a few places from home. Lanes then sort windows
// of WINDOW keys in registers, and merge windows that straddle those, until all is in order. Keys too
// clustered for that get a merge sort. WINDOW is odd, so that lanes' windows lie in different banks.

#define FINISH_BINS (FINISH_LANES * BINS_EACH)
#define STRADDLE (WINDOW / 2)

// The last WARP bins are for padding. A few more stay empty, since a round number would put keys with
// few distinct values in one bank.
#define KEY_BINS (FINISH_BINS - WARP - FINISH_BINS / 128)

typedef struct {
  union { u32 one[FINISH_BINS]; uint4 four[FINISH_BINS / 4]; } bins;
  Key tile[CAPACITY + WINDOW];
  Job jobs[BATCH];
  u32 totals[FINISH_LANES / WARP];
  u32 disordered[TRIES];
} FinishLocal;

// Each lane takes WINDOW keys from the merge of two sorted runs, which then double in length.
INLINE void merge_windows(LOCAL Key* tile) {
  for (u32 lanes = 1; lanes < FINISH_LANES; lanes *= 2) {
    u32 a = (LANE & ~(2 * lanes - 1)) * WINDOW, skip = LANE * WINDOW - a;
    u32 a_end = LESSER(a + lanes * WINDOW, CAPACITY), b_end = LESSER(a_end + lanes * WINDOW, CAPACITY);
    LOCAL Key* window = tile + LANE * WINDOW;
    // Most windows lie outside the part where the runs overlap.
    bool moves = LANE & lanes ? window[0] < tile[a_end - 1] : window[WINDOW - 1] > tile[a_end];
    Key merged[WINDOW] = {0};
    if (moves) {
      u32 low = skip - LESSER(skip, b_end - a_end), high = LESSER(skip, a_end - a);
      while (low < high) {
        u32 middle = (low + high) / 2;
        if (tile[a + middle] <= tile[a_end + skip - 1 - middle]) low = middle + 1; else high = middle;
      }
      u32 b = a_end + skip - low;
      a += low;
      Key left = tile[a], right = tile[b];
      UNROLL for (u32 j = 0; j < WINDOW; j++) {
        bool takes_left = b >= b_end || (a < a_end && left <= right);
        merged[j] = takes_left ? left : right;
        Key next = tile[takes_left ? ++a : ++b];
        if (takes_left) left = next; else right = next;
      }
    }
    barrier_local();
    if (moves) {
      UNROLL for (u32 j = 0; j < WINDOW; j++) window[j] = merged[j];
    }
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

// A lane's key j is the job's key j * FINISH_LANES + LANE.
#define IN_JOB(j) ((int)((j) * FINISH_LANES) < left)

INLINE void load_job(LOCAL const Job* job, bool exists, const Sort* sort, Rank* ranks) {
  if (!exists) job--;
  GLOBAL const Key* from = (job->in_spare ? sort->spare : sort->keys) + job->start + LANE;
  int left = exists ? (int)job->len - (int)LANE : 0;
  UNROLL for (u32 j = 0; j < WINDOW; j++) ranks[j] = IN_JOB(j) ? from[j * FINISH_LANES] : 0;
}

// Takes the job's keys from `ranks` to the tile, grouped by bin. The places past its end sort last.
INLINE void group_by_bin(LOCAL const Job* job, LOCAL FinishLocal* shared, Order order, Rank* ranks) {
  // A rank's bin is its top 16 bits above the job's lowest rank, scaled to the number of bins.
  u32 shift = GREATER(BIT_LENGTH(job->span), 16u) - 16;
  u32 scale = ((u32)KEY_BINS << 16) / GREATER((u32)(job->span >> shift) + 1, (u32)KEY_BINS);
  Rank low = (Rank)job->low;
  int left = (int)job->len - (int)LANE;
#define BIN_OF(j) \
  (&shared->bins.one[IN_JOB(j) ? (u32)((ranks[j] - low) >> shift) * scale >> 16 : FINISH_BINS - 1 - WARP_LANE])

  UNROLL for (u32 j = 0; j < WINDOW; j++) {
    ranks[j] = IN_JOB(j) ? rank_of(order, (Key)ranks[j]) : LAST_RANK;
    add_atomic(BIN_OF(j), 1u);
  }
  barrier_local();
  if (LANE == 0) {
    for (u32 t = 0; t < TRIES; t++) shared->disordered[t] = false;
  }
  lay_out_bins(shared);
  barrier_local();
  UNROLL for (u32 from = 0; from < WINDOW; from += OVERLAP) {
    u32 places[OVERLAP];
    UNROLL for (u32 j = from; j < LESSER(from + OVERLAP, WINDOW); j++) places[j - from] = add_atomic(BIN_OF(j), 1u);
    UNROLL for (u32 j = from; j < LESSER(from + OVERLAP, WINDOW); j++) shared->tile[places[j - from]] = (Key)ranks[j];
  }
}

// Puts each bin's keys in order, unless they are equal. Passes at least one barrier.
INLINE void sort_bins(LOCAL const Job* job, LOCAL FinishLocal* shared) {
  LOCAL Key* window = shared->tile + LANE * WINDOW;
  bool has_keys = LANE * WINDOW < job->len, in_order = job->span < KEY_BINS;
  if (in_order) barrier_local();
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
}

INLINE void store_job(LOCAL const Job* job, LOCAL FinishLocal* shared, const Sort* sort, Order order) {
  GLOBAL Key* to = sort->keys + job->start + LANE;
  int left = (int)job->len - (int)LANE;
  UNROLL for (u32 j = 0; j < WINDOW; j++) {
    if (IN_JOB(j)) to[j * FINISH_LANES] = key_of(order, shared->tile[j * FINISH_LANES + LANE]);
  }
}

KERNEL(FINISH_LANES, FINISH_RESIDENT) finish_jobs(SORT_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(FinishLocal, shared);
  const Sort sort = SORT;
  const Order order = ORDER;
  // Short input has had no rounds, and is one job.
  const Job only = {0, 0, LAST_RANK, (u32)sort.n, false};
  for (u32 first = GROUP, all = sort.round == 0 ? 1 : sort.tally->jobs; first < all; first += BATCH * GROUPS) {
    u32 count = LESSER(CEILING(all - first, GROUPS), (u32)BATCH);
    for (u32 k = LANE; k < count; k += FINISH_LANES) shared->jobs[k] = sort.round == 0 ? only : sort.jobs[first + k * GROUPS];
    for (u32 i = LANE; i < WINDOW; i += FINISH_LANES) shared->tile[CAPACITY + i] = (Key)LAST_RANK;
    clear_bins(shared);
    barrier_local();

    // The next job loads while this one is stored.
    Rank ranks[WINDOW];
    load_job(shared->jobs, true, &sort, ranks);
    for (u32 k = 0; k < count; k++) {
      LOCAL const Job* job = shared->jobs + k;
      group_by_bin(job, shared, order, ranks);
      barrier_local();
      clear_bins(shared);
      sort_bins(job, shared);
      load_job(job + 1, k + 1 < count, &sort, ranks);
      store_job(job, shared, &sort, order);
    }
    barrier_local();
  }
}
