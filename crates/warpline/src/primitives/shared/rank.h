// Orders a tile of pairs by one digit, stably, so that it writes a run of neighbours to each bucket.
// A kernel loads, counts, places, fills in `places`, and after a barrier stores.
//
// Inputs: Key and Order (key_order.h), Value, HAS_VALUES, DIGIT_BITS, LANES, and ITEMS for each lane.

#define RADIX (1 << DIGIT_BITS)
#define WARPS (LANES / WARP)
#define TILE (LANES * ITEMS)
#define DIGITS_EACH CEILING(RADIX, LANES)
#define DIGIT_OF(rank) ((u32)((rank) >> shift) % RADIX)
#define FOR_OWN_DIGITS(k, d) \
  UNROLL for (u32 k = 0, d = LANE * DIGITS_EACH; k < DIGITS_EACH; k++, d++) if (d < RADIX)

// A warp's pairs are neighbours. A lane's pair j is the tile's pair FIRST_PAIR + j * WARP.
#define FIRST_PAIR (WARP_INDEX * (WARP * ITEMS) + WARP_LANE)
#define HOLDS(j) (whole || (int)((j) * WARP) < (int)len - (int)FIRST_PAIR)
#define WARP_HAS_PAIRS(len) ((len) == TILE || WARP_INDEX * (WARP * ITEMS) < (len))

typedef struct { GLOBAL Key* keys; GLOBAL Value* values; } Pairs;

typedef struct {
  Value values[HAS_VALUES ? TILE : 1];
  Key ranks[TILE];
  u64 places[RADIX];      // added to a pair's place in the tile, gives its place in the output
  u32 bins[WARPS][RADIX]; // counts, then cursors into the tile
  u32 totals[WARPS], shift;
} RankLocal;

// An incomplete warp is padded with keys that rank last, and that are not stored.
INLINE void load_keys(u32 len, const bool whole, GLOBAL const Key* keys, Order order, Rank* ranks) {
  keys += FIRST_PAIR;
  UNROLL for (u32 j = 0; j < ITEMS; j++) ranks[j] = HOLDS(j) ? keys[j * WARP] : key_of(order, LAST_RANK);
}

INLINE void load_values(u32 len, const bool whole, GLOBAL const Value* from, Value* values) {
  const Value nothing = {{0}};
  from += FIRST_PAIR;
  UNROLL for (u32 j = 0; j < ITEMS; j++) values[j] = HAS_VALUES && HOLDS(j) ? from[j * WARP] : nothing;
}

// Turns the keys into ranks. counts[k] becomes the tile's count of the lane's digit k, padding included.
INLINE void count_tile(u32 len, LOCAL RankLocal* shared, Order order, u32 shift, Rank* ranks, u32* counts) {
  LOCAL u32* own_bins = shared->bins[WARP_INDEX];
  for (u32 d = WARP_LANE; d < RADIX; d += WARP) own_bins[d] = 0;
  barrier_warp();
  if (WARP_HAS_PAIRS(len)) {
    UNROLL for (u32 j = 0; j < ITEMS; j++) {
      ranks[j] = rank_of(order, (Key)ranks[j]);
      if (WARP == 1) own_bins[DIGIT_OF(ranks[j])]++; else add_atomic(&own_bins[DIGIT_OF(ranks[j])], 1u);
    }
  }
  barrier_local();
  if (LANE == 0) shared->shift = shift;
  UNROLL for (u32 k = 0; k < DIGITS_EACH; k++) counts[k] = 0;
  FOR_OWN_DIGITS(k, d) {
    UNROLL for (u32 w = 0; w < WARPS; w++) counts[k] += shared->bins[w][d];
  }
}

// The lanes of the warp that have this lane's digit.
INLINE u32 lanes_alike(u32 digit) {
  u32 alike = ~0u;
  UNROLL for (u32 bit = 0; bit < DIGIT_BITS; bit++) alike &= lanes_agreeing(digit & (1u << bit));
  return alike;
}

// Puts the pairs in local memory in their order. Returns where the lane's first digit starts there.
INLINE u32 place_pairs(u32 len, LOCAL RankLocal* shared, const Rank* ranks, const Value* values, const u32* counts) {
  // Lay out the tile by digit, then by warp.
  u32 sum = 0;
  FOR_OWN_DIGITS(k, d) sum += counts[k];
  u32 start = group_sum_before(sum, shared->totals, LANES), cursor = start;
  FOR_OWN_DIGITS(k, d) {
    UNROLL for (u32 w = 0; w < WARPS; w++) {
      u32 count = shared->bins[w][d];
      shared->bins[w][d] = cursor;
      cursor += count;
    }
  }
  barrier_local();

  // Of the lanes with one digit, the last reserves for all. Reading the shift anew stops the compiler
  // from holding every digit in a register.
  LOCAL u32* own_bins = shared->bins[WARP_INDEX];
  u32 shift = shared->shift;
  if (WARP_HAS_PAIRS(len)) {
    UNROLL for (u32 j = 0; j < ITEMS; j++) {
      u32 d = DIGIT_OF(ranks[j]), alike = lanes_alike(d), last = 31 - leading_zeros32(alike);
      u32 earlier = popcount32(alike & LANES_BEFORE), place = 0;
      if (WARP_LANE == last) place = WARP == 1 ? own_bins[d]++ : add_atomic(&own_bins[d], earlier + 1);
      place = warp_read(place, last) + earlier;
      barrier_warp();
      shared->ranks[place] = (Key)ranks[j];
      if (HAS_VALUES) shared->values[place] = values[j];
    }
  }
  return start;
}

INLINE void store_pairs(u32 len, const bool whole, LOCAL RankLocal* shared, Order order, u32 shift, Pairs to) {
  _Pragma("unroll 4") for (u32 j = 0; j < ITEMS; j++) {
    u32 i = j * LANES + LANE;
    if (whole || i < len) {
      Rank rank = shared->ranks[i];
      u64 place = shared->places[DIGIT_OF(rank)] + i;
      to.keys[place] = key_of(order, rank);
      if (HAS_VALUES) to.values[place] = shared->values[i];
    }
  }
}
