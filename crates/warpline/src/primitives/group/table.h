// A group's hash table in local memory, which numbers its keys from 0. No lane waits for another but
// at a barrier.
//
// A slot is 0, or 16 bits of a key's hash over the key's number plus one. A probe is those 16 bits over
// the slot at which to go on.
//
// Inputs: CAPACITY (keys), SLOTS (a prime over 16 and over that), and same(c, a, b).

#define LOW_HALF 0xffffu

// A table that overflows may have no empty slot. One that is about to is not searched for long.
#define MAX_STEPS(len) ((len) > CAPACITY - CAPACITY / 8 ? 3 : 12)

typedef struct {
  Key keys[CAPACITY];
  u32 slots[SLOTS];
  u32 len;       // over CAPACITY if the table has overflowed
  u32 rounds[2]; // the latest even and odd rounds in which a lane had a new key
} Table;

INLINE void clear_table(LOCAL Table* table) {
  for (u32 slot = LANE; slot < SLOTS; slot += LANES) table->slots[slot] = 0;
  if (LANE == 0) table->len = table->rounds[0] = table->rounds[1] = 0;
}

// Slots rise with the hash, of which so many `used` bits are the same in all keys.
INLINE u32 first_probe(u64 hashed, u32 used) {
  return (u32)hashed << 16 | high_product((u32)(hashed >> (32 - used)), SLOTS);
}

// Keys take steps of different lengths, and so form no clusters, which a whole warp would wait for.
INLINE u32 next_probe(u32 probe) {
  probe += 1 + (probe >> 28);
  return (probe & LOW_HALF) < SLOTS ? probe : probe - SLOTS;
}

// If the key is there, replaces the probe by its number. Otherwise leaves it at an empty slot.
INLINE bool find_key(Ctx* c, LOCAL const Table* table, Key key, u32* probe) {
  for (;; *probe = next_probe(*probe)) {
    u32 seen = table->slots[*probe & LOW_HALF];
    if (seen == 0) return false;
    if ((seen ^ *probe) <= LOW_HALF && same(c, table->keys[(seen & LOW_HALF) - 1], key)) {
      *probe = (seen & LOW_HALF) - 1;
      return true;
    }
  }
}

// Takes an empty slot within so many steps, unless it first meets one that may be its key's. That one's key can be read after
// the next barrier.
INLINE bool take_slot(LOCAL Table* table, u32* probe, u32 steps) {
  ROLLED for (u32 step = 0; step < steps; step++, *probe = next_probe(*probe)) {
    u32 seen = compare_swap_atomic(&table->slots[*probe & LOW_HALF], 0u, *probe | LOW_HALF);
    if (seen == 0 || (seen ^ *probe) <= LOW_HALF) return seen == 0;
  }
  return false;
}

INLINE void fill_slot(LOCAL Table* table, u32 probe, u32 number, Key key) {
  table->keys[number] = key;
  swap_atomic(&table->slots[probe & LOW_HALF], (probe & ~LOW_HALF) + number + 1);
}

// A barrier, which tells all lanes whether any passed true. `round` rises from 1.
INLINE bool any_lane(LOCAL Table* table, bool asks, u32 round) {
  if (ballot(asks) && WARP_LANE == 0) max_atomic(&table->rounds[round % 2], round);
  barrier_local();
  return table->rounds[round % 2] == round;
}
