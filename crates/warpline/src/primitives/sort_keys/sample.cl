// Gives all keys to the rounds, or to a plain pass for each digit if two rounds would leave them far from sorted.
//
// There is a sample for each job's worth of keys. So if over a third agree with an earlier one in the top 16 bits
// that vary, but are not equal to one, typical buckets need a third round. That is slow, unless few bits are left.

#define SAMPLES_EACH 16

// Sets a bit, and returns what it was.
INLINE u32 meet(LOCAL u32* bits, u32 at) { return or_atomic(bits + at / 32, 1u << at % 32) >> at % 32 & 1; }

KERNEL(COUNT_LANES, 1) share_keys(REGION(keys), GLOBAL u64* shares, ORDER_PARAMS KERNEL_PARAMS) {
  LOCAL_VARIABLE u32 tops[1 << 11], hashes[1 << 12], varies, meetings;
  KERNEL_CONTEXT
  const u32 count = (u32)LESSER(keys_len / CAPACITY, (u64)SAMPLES_EACH * COUNT_LANES), stride = (u32)(keys_len / count);
  GLOBAL const Key* keys = REGION_START(Key, keys);
  Rank ranks[SAMPLES_EACH], first = rank_of(ORDER, *keys), own_varies = 0;
  UNROLL for (u32 j = 0, i = LANE; j < SAMPLES_EACH; j++, i += COUNT_LANES) {
    ranks[j] = rank_of(ORDER, keys[i < count ? i * stride + high_product(i * 0x9e3779b9u, stride) : 0]);
    own_varies |= ranks[j] ^ first;
  }
  ROLLED for (u32 i = LANE; i < 1 << 11; i += COUNT_LANES) tops[i] = hashes[2 * i] = hashes[2 * i + 1] = 0;
  if (LANE == 0) varies = meetings = 0;
  barrier_local();
  or_atomic(&varies, own_varies);
  barrier_local();
  const u32 bits = BIT_LENGTH((u64)varies);
  u32 own_meetings = 0;
  UNROLL for (u32 j = 0, i = LANE; j < SAMPLES_EACH; j++, i += COUNT_LANES) {
    if (i < count && bits > 27) own_meetings += meet(tops, ranks[j] >> (bits - 16) & 0xffff) & ~meet(hashes, ranks[j] * 0x9e3779b9u >> 15);
  }
  add_atomic(&meetings, own_meetings);
  barrier_local();
  if (LANE == 0) shares[1] = 3 * meetings > count ? keys_len : 0, shares[0] = keys_len - shares[1];
}
