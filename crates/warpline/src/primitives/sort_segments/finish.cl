// Sorts each job in local memory, and writes it to its place at home.

typedef struct {
  Sorter sorter;
  Job jobs[BATCH];
} FinishLocal;

// A lane's row j is the job's row LANE + AT(j).
#define AT(j) ((j) * FINISH_LANES)
#define FOR_OWN_ROWS(j, job) \
  UNROLL for (int j = 0, left = (int)(job)->len - (int)afresh(LANE); j < WINDOW; j++) if (AT(j) < left)

INLINE bool has_stored_values(const Job* job) { return HAS_VALUES && !(NUMBERS && job->side == HOME); }

// The rows of the lane's window at which segments start.
INLINE u32 load_cuts(const Job* job, const Sort* sort) {
  const u32 first = job->start + LANE * WINDOW;
  const bool has_edges = sort->counters > 0 && LANE * WINDOW < job->len;
  return (has_edges ? BITS_FROM(sort->edges + first / 32, first % 32) : 0) | (LANE == 0);
}

INLINE void load_ranks(const Job* job, LOCAL Sorter* sorter, const Sort* sort, Order order) {
  GLOBAL const Key* from = rows_at(sort, job->side, job->start + LANE).keys;
  Key keys[WINDOW] = {0};
  FOR_OWN_ROWS(j, job) keys[j] = from[AT(j)];
  UNROLL for (u32 j = 0; j < WINDOW; j++) sorter->rows.ranks[LANE + AT(j)] = (Key)rank_of(order, keys[j]);
}

INLINE void store_keys(const Job* job, LOCAL const Sorter* sorter, const Sort* sort, Order order) {
  GLOBAL Key* to = sort->home.keys + (job->start + LANE);
  FOR_OWN_ROWS(j, job) to[AT(j)] = key_of(order, sorter->rows.ranks[ORIGIN_AT(sorter, LANE + AT(j))]);
}

// The values take the ranks' room.
INLINE void move_values(const Job* job, LOCAL Sorter* sorter, const Sort* sort) {
  GLOBAL const Value* from = rows_at(sort, job->side, job->start + LANE).values;
  Value values[WINDOW] = {{{0}}};
  if (has_stored_values(job)) {
    FOR_OWN_ROWS(j, job) values[j] = from[AT(j)];
  } else {
    UNROLL for (u32 j = 0; j < WINDOW; j++) values[j].e[0] = job->start + afresh(LANE) + AT(j);
  }
  barrier_local();
  UNROLL for (u32 j = 0; j < WINDOW; j++) sorter->rows.values[LANE + AT(j)] = values[j];
  barrier_local();
#if NUMBERS
  GLOBAL Size* to = (GLOBAL Size*)sort->home.values + (job->start + LANE);
  FOR_OWN_ROWS(j, job) to[AT(j)] = sorter->rows.values[ORIGIN_AT(sorter, LANE + AT(j))].e[0];
#else
  GLOBAL Value* to = sort->home.values + (job->start + LANE);
  FOR_OWN_ROWS(j, job) to[AT(j)] = sorter->rows.values[ORIGIN_AT(sorter, LANE + AT(j))];
#endif
}

KERNEL(FINISH_LANES, FINISH_RESIDENT) finish_jobs(SORT_PARAMS KERNEL_PARAMS) {
  LARGE_LOCAL(FinishLocal, shared);
  SORT_CONTEXT
  // A short input without offsets has no lists, and is one job.
  const Job only = {0, sort.n, HOME, 0};
  for (u32 first = GROUP, all = counters ? sort.tally->jobs : 1; first < all; first += BATCH * GROUPS) {
    u32 count = LESSER(CEILING(all - first, GROUPS), (u32)BATCH);
    ROLLED for (u32 k = LANE; k < count; k += FINISH_LANES) shared->jobs[k] = counters ? sort.jobs[first + k * GROUPS] : only;
    barrier_local();
    for (u32 k = 0; k < count; k++) {
      const Job job = shared->jobs[k], next = shared->jobs[LESSER(k + 1, count - 1)];
      const u32 cuts = load_cuts(&job, &sort);
      load_ranks(&job, &shared->sorter, &sort, order);
      if (has_stored_values(&job)) PREFETCH(rows_at(&sort, job.side, job.start).values, job.len, FINISH_LANES)
      PREFETCH(rows_at(&sort, next.side, next.start).keys, next.len, FINISH_LANES)
      sort_rows(&shared->sorter, job.len, cuts);
      if (!NUMBERS) store_keys(&job, &shared->sorter, &sort, order);
      if (HAS_VALUES) move_values(&job, &shared->sorter, &sort);
      barrier_local();
    }
  }
}
