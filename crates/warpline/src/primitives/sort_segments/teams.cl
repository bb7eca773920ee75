// Sorts the keys of short segments, with a team of lanes for each and EACH keys in each lane's registers.
//
// A lane sorts its own by a network. Each merge of a bitonic sort then sets a run against the mirror image of the next,
// and halves the gap. That is not stable, but keys with no values cannot show it.
//
// Inputs, besides those of key_order.h: LANES, RESIDENT, TEAM, EACH, which is 2^LOG_EACH and at least TEAM, and SORTING_NETWORK.

#define OWN_SLOTS (EACH + 1) // spreads the lanes over the banks

// The unit that compares has half the speed at which instructions are issued. So every other exchange gets its greater
// rank from the unit that multiplies, which is idle. A compiler would undo that if it knew `one`.
INLINE void exchange(Rank* ranks, const u32 low, const u32 high, const u32 number, u32 one) {
  const Rank a = ranks[low], b = ranks[high];
  ranks[low] = LESSER(a, b);
  ranks[high] = number % 2 ? ranks[low] * -one + (a * one + b) : GREATER(a, b);
}

// Sets each rank j against the other lane's j ^ mirror. The earlier lane keeps the lesser ones.
INLINE void exchange_across(Rank* ranks, u32 lanes_apart, const u32 mirror) {
  const u32 other = WARP_LANE ^ lanes_apart;
  Rank theirs[EACH];
  UNROLL for (u32 j = 0; j < EACH; j++) theirs[j] = warp_read(ranks[j ^ mirror], other);
  UNROLL for (u32 j = 0; j < EACH; j++) ranks[j] = WARP_LANE < other ? LESSER(ranks[j], theirs[j]) : GREATER(ranks[j], theirs[j]);
}

KERNEL(LANES, RESIDENT) sort_by_teams(REGION(keys), REGION(offsets), u64 unity, ORDER_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE Rank slots[LANES * OWN_SLOTS];
  KERNEL_CONTEXT
  const Order order = ORDER;
  GLOBAL const Size* offsets = REGION_START(Size, offsets);
  const u64 segment = LESSER((u64)GROUP * (LANES / TEAM) + TEAM_INDEX, offsets_len - 1);
  const u32 start = (u32)offsets[segment], len = (u32)offsets[LESSER(segment + 1, offsets_len - 1)] - start;
  const u32 one = (u32)unity, left = len - LESSER(len, TEAM_LANE);
  GLOBAL Key* keys = REGION_START(Key, keys) + start + TEAM_LANE;

  // The team's lanes load and store neighbouring keys. The last rank fills the rest.
  Rank ranks[EACH];
  UNROLL for (u32 j = 0; j < EACH; j++) ranks[j] = j * TEAM < left ? keys[j * TEAM] : key_of(order, LAST_RANK);
  UNROLL for (u32 j = 0; j < EACH; j++) ranks[j] = rank_of(order, (Key)ranks[j]);
#define EXCHANGE(low, high, number) exchange(ranks, low, high, number, one);
  SORTING_NETWORK(EXCHANGE)
  ROLLED for (u32 lanes = 1; lanes < TEAM; lanes *= 2) {
    exchange_across(ranks, 2 * lanes - 1, EACH - 1);
    ROLLED for (u32 gap = lanes / 2; gap > 0; gap /= 2) exchange_across(ranks, gap, 0);
    UNROLL for (u32 step = 1; step <= LOG_EACH; step++) {
      const u32 gap = EACH >> step;
      UNROLL for (u32 pair = 0; pair < EACH / 2; pair++) EXCHANGE(2 * pair - pair % gap, 2 * pair - pair % gap + gap, pair)
    }
  }

  UNROLL for (u32 j = 0; j < EACH; j++) slots[LANE * OWN_SLOTS + j] = ranks[j];
  barrier_warp();
  LOCAL const Rank* sorted = slots + TEAM_INDEX * TEAM * OWN_SLOTS + TEAM_LANE;
  const u32 stored = afresh(left);
  UNROLL for (u32 j = 0; j < EACH; j++) ranks[j] = key_of(order, sorted[j * TEAM + j * TEAM / EACH]);
  UNROLL for (u32 j = 0; j < EACH; j++) {
    if (j * TEAM < stored) keys[j * TEAM] = (Key)ranks[j];
  }
}
