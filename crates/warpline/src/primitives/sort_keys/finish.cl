// Sorts each job in local memory, and writes it to its place among the keys.

// The last WARP bins are for padding. A few more stay empty, since a round number would put keys with
// few distinct values in one bank.
#define KEY_BINS (FINISH_BINS - WARP - FINISH_BINS / 128)

typedef struct {
  Bins bins;
  Key tile[CAPACITY + WINDOW];
  Job jobs[BATCH];
  WindowsLocal windows;
} FinishLocal;

// A lane's key j is the job's key j * FINISH_LANES + LANE.
#define IN_JOB(j) ((int)((j) * FINISH_LANES) < left)

INLINE GLOBAL const Key* rows_of(LOCAL const Job* job, const Sort* sort) {
  return (job->in_spare ? sort->spare : sort->keys) + job->start;
}

INLINE void load_job(LOCAL const Job* job, bool exists, const Sort* sort, Rank* ranks) {
  if (!exists) job--;
  GLOBAL const Key* from = rows_of(job, sort) + LANE;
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
  lay_out_bins(&shared->bins, &shared->windows);
  barrier_local();
  UNROLL for (u32 from = 0; from < WINDOW; from += OVERLAP) {
    u32 places[OVERLAP];
    UNROLL for (u32 j = from; j < LESSER(from + OVERLAP, WINDOW); j++) places[j - from] = add_atomic(BIN_OF(j), 1u);
    UNROLL for (u32 j = from; j < LESSER(from + OVERLAP, WINDOW); j++) shared->tile[places[j - from]] = (Key)ranks[j];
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
  KERNEL_CONTEXT
  const Sort sort = SORT(FINISH_LANES);
  const Order order = ORDER;
  // Short input has had no rounds, and is one job.
  const Job only = {0, 0, LAST_RANK, (u32)sort.n, false};
  for (u32 first = GROUP, all = sort.round == 0 ? 1 : sort.tally->jobs; first < all; first += BATCH * GROUPS) {
    u32 count = LESSER(CEILING(all - first, GROUPS), (u32)BATCH);
    for (u32 k = LANE; k < count; k += FINISH_LANES) shared->jobs[k] = sort.round == 0 ? only : sort.jobs[first + k * GROUPS];
    for (u32 i = LANE; i < WINDOW; i += FINISH_LANES) shared->tile[CAPACITY + i] = (Key)LAST_RANK;
    clear_bins(&shared->bins);
    barrier_local();

    // The next job loads while this one is stored.
    Rank ranks[WINDOW];
    load_job(shared->jobs, true, &sort, ranks);
    for (u32 k = 0; k < count; k++) {
      LOCAL const Job* job = shared->jobs + k;
      group_by_bin(job, shared, order, ranks);
      barrier_local();
      if (SPLIT_AHEAD > 0 && k + 1 < count) PREFETCH(rows_of(job + 1, &sort), job[1].len, FINISH_LANES)
      clear_bins(&shared->bins);
      // If there is a bin for each rank, the keys are in order.
      if (job->span < KEY_BINS) barrier_local(); else sort_bins(shared->tile, job->len, &shared->windows);
      load_job(job + 1, k + 1 < count, &sort, ranks);
      store_job(job, shared, &sort, order);
    }
    barrier_local();
  }
}
