// Sorts up to CAPACITY numbers in local memory, not stably.
//
// Counting into evenly spaced bins leaves most numbers a few places from home. Lanes then sort windows
// of WINDOW in registers, and merge windows that straddle those, until all is in order. Numbers too
// clustered for TRIES of that get a merge sort.
//
// Inputs: Slot, the numbers' type, FINISH_LANES, TRIES, sort_window and merge_window (network.rs), WINDOW,
// which is odd, and BINS_EACH, an odd multiple of 4. That puts lanes' windows and bins in different banks.

#define CAPACITY (FINISH_LANES * WINDOW)
#define FINISH_BINS (FINISH_LANES * BINS_EACH)
#define STRADDLE (WINDOW / 2)

typedef union { u32 one[FINISH_BINS]; uint4 four[FINISH_BINS / 4]; } Bins;

typedef struct {
  u32 totals[FINISH_LANES / WARP];
  u32 disordered[TRIES];
} WindowsLocal;

INLINE void clear_bins(LOCAL Bins* bins) {
  const union { u32 one[4]; uint4 four; } zeros = {{0, 0, 0, 0}};
  UNROLL for (u32 k = 0; k < BINS_EACH / 4; k++) bins->four[k * FINISH_LANES + LANE] = zeros.four;
}

// Turns the bins' counts into their starts, and prepares for sort_bins.
INLINE void lay_out_bins(LOCAL Bins* bins, LOCAL WindowsLocal* shared) {
  if (LANE == 0) {
    for (u32 t = 0; t < TRIES; t++) shared->disordered[t] = false;
  }
  LOCAL uint4* own = bins->four + LANE * (BINS_EACH / 4);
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

// Each lane takes WINDOW slots from the merge of two sorted runs, which then double in length.
INLINE void merge_windows(LOCAL Slot* tile) {
  for (u32 lanes = 1; lanes < FINISH_LANES; lanes *= 2) {
    u32 a = (LANE & ~(2 * lanes - 1)) * WINDOW, skip = LANE * WINDOW - a;
    u32 a_end = LESSER(a + lanes * WINDOW, CAPACITY), b_end = LESSER(a_end + lanes * WINDOW, CAPACITY);
    LOCAL Slot* window = tile + LANE * WINDOW;
    // Most windows lie outside the part where the runs overlap.
    bool moves = LANE & lanes ? window[0] < tile[a_end - 1] : window[WINDOW - 1] > tile[a_end];
    Slot merged[WINDOW] = {0};
    if (moves) {
      u32 low = skip - LESSER(skip, b_end - a_end), high = LESSER(skip, a_end - a);
      while (low < high) {
        u32 middle = (low + high) / 2;
        if (tile[a + middle] <= tile[a_end + skip - 1 - middle]) low = middle + 1; else high = middle;
      }
      u32 b = a_end + skip - low;
      a += low;
      Slot left = tile[a], right = tile[b];
      UNROLL for (u32 j = 0; j < WINDOW; j++) {
        bool takes_left = b >= b_end || (a < a_end && left <= right);
        merged[j] = takes_left ? left : right;
        Slot next = tile[takes_left ? ++a : ++b];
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

// Puts each bin's slots in order. The tile is a window longer than CAPACITY, and all slots past `len` sort
// last. Ends with a barrier.
INLINE void sort_bins(LOCAL Slot* tile, u32 len, LOCAL WindowsLocal* shared) {
  LOCAL Slot* window = tile + LANE * WINDOW;
  const bool has_slots = LANE * WINDOW < len;
  for (u32 tries = 0;; tries++) {
    if (has_slots) sort_window(window);
    barrier_local();
    if (tries == TRIES) {
      merge_windows(tile);
      break;
    }
    if (has_slots) merge_window(window + STRADDLE);
    barrier_local();
    if (window[STRADDLE - 1] > window[STRADDLE]) or_atomic(&shared->disordered[tries], 1u);
    barrier_local();
    if (!shared->disordered[tries]) break;
  }
}
