// Searches offsets that have been checked. All lanes of a warp pass the same arguments.

// The first index in low..high whose offset is at least `limit`, or `high`. Each lane makes one probe.
INLINE u64 first_offset_from(GLOBAL const Size* offsets, u64 low, u64 high, u64 limit) {
  while (low < high) {
    u64 step = (high - low) / (WARP + 1) + 1, probe = low + (WARP_LANE + 1) * step - 1;
    u32 below = lanes_in(ballot(probe < high && offsets[probe] < limit));
    if (below < WARP) high = LESSER(high, low + (below + 1) * step - 1);
    low += below * step;
  }
  return low;
}

// The segment that holds `position`. It is not before the segment `low`.
INLINE u64 segment_at(GLOBAL const Size* offsets, u64 low, u64 segments, u64 position) {
  return first_offset_from(offsets, low + 1, segments, position + 1) - 1;
}

// The positions are cut into ranges, one for each warp. A segment that spans several leaves a partial
// result in each: the tail of its first range, and the heads of the others. It belongs to its last range.
#define NO_OWNER (~(u64)0)

INLINE u64 owner_of_range(GLOBAL const Size* offsets, u64 first_segment, u64 first, u64 end) {
  return offsets[first_segment] < first && offsets[first_segment + 1] <= end ? first_segment : NO_OWNER;
}
