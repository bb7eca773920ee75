// A group's hash table in local memory, which numbers its keys from 0. No lane waits for another but
// at a barrier.
//
// A slot is 0, or 16 bits of a key's hash over the key's number plus one. A probe is those 16 bits over
// the slot at which to go on.
//
// Inputs: CAPACITY (keys, at least LANES), and same(c, a, b).

#define SLOTS (2 * CAPACITY + 1)
#define LOW_HALF 0xffffu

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

INLINE u32 first_probe(u64 hashed) { return (u32)hashed << 16 | high_product((u32)hashed, SLOTS); }
INLINE u32 next_probe(u32 probe) { return (probe & LOW_HALF) == SLOTS - 1 ? probe & ~LOW_HALF : probe + 1; }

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

// Takes an empty slot and replaces the probe by a new number, unless it first meets a slot that may be
// the key's. That one's key can be read after the next barrier.
INLINE bool add_key(LOCAL Table* table, Key key, u32* probe) {
  for (;; *probe = next_probe(*probe)) {
    LOCAL u32* slot = &table->slots[*probe & LOW_HALF];
    u32 seen = compare_swap_atomic(slot, 0u, *probe | LOW_HALF);
    if (seen == 0) {
      u32 number = add_atomic(&table->len, 1u);
      if (number < CAPACITY) {
        table->keys[number] = key;
        swap_atomic(slot, (*probe & ~LOW_HALF) + number + 1);
      }
      *probe = number;
      return true;
    }
    if ((seen ^ *probe) <= LOW_HALF) return false;
  }
}

// A barrier, which tells all lanes whether any passed true. `round` rises from 1.
INLINE bool any_lane(LOCAL Table* table, bool asks, u32 round) {
  if (asks) max_atomic(&table->rounds[round % 2], round);
  barrier_local();
  return table->rounds[round % 2] == round;
}
