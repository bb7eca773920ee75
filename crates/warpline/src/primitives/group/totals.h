// A value for each key of a table, in three ways. set_total() stores a key's first value, and
// add_tile() combines the others, those of the items in `mask`. All lanes call it together.
//
// Inputs: METHOD, IS_INEXACT and combine(c, a, b). For atomics also HOT, and what words.rs defines: a value's 32-bit
// WORDS, with masks of those that CONTINUE the sum before, and of those of which the GREATEST is kept.

#if METHOD == BY_ATOMICS

// Carries are added by hand. The first HOT keys, among which the frequent ones are likely to be, also
// have a total in each bank.
#define CELLS (CAPACITY + HOT * 32)
typedef struct { u32 words[WORDS][CELLS]; } Totals;

INLINE void clear_totals(LOCAL Totals* totals) {
  for (u32 cell = CAPACITY + LANE; cell < CELLS; cell += LANES) {
    UNROLL for (u32 w = 0; w < WORDS; w++) totals->words[w][cell] = 0;
  }
}

INLINE void set_total(LOCAL Totals* totals, u32 number, Value value) {
  u32 words[WORDS];
  TO_WORDS(value, words)
  UNROLL for (u32 w = 0; w < WORDS; w++) totals->words[w][number] = words[w];
}

INLINE Value get_total(LOCAL const Totals* totals, u32 cell) {
  u32 words[WORDS];
  UNROLL for (u32 w = 0; w < WORDS; w++) words[w] = totals->words[w][cell];
  const struct { Value value; } zeros = ZEROS;
  Value value = zeros.value;
  FROM_WORDS(words, value)
  return value;
}

INLINE void add_words(LOCAL Totals* totals, u32 cell, const u32* words) {
  u32 carry = 0;
  UNROLL for (u32 w = 0; w < WORDS; w++) {
    if (!HAS(CONTINUE, w)) carry = 0;
    u32 x = words[w] + carry;
    carry = x < carry;
    // Without the test, Intel's CPU runtime (2026.2) gives one of four maxima in a row a wrong operand.
    if (HAS(GREATEST, w) && x != 0) max_atomic(&totals->words[w][cell], x);
    if (!HAS(GREATEST, w) && x != 0) carry += add_atomic(&totals->words[w][cell], x) + x < x;
  }
}

INLINE void add_tile(Ctx* c, LOCAL Totals* totals, const Item* items, const u32* numbers, u32 mask) {
  EACH_ITEM(j) {
    u32 cell = numbers[j] < HOT ? CAPACITY + numbers[j] * 32 + LANE % 32 : numbers[j], words[WORDS];
    TO_WORDS(items[j].VALUE, words)
    if (HAS(mask, j)) add_words(totals, cell, words);
  }
}

INLINE void finish_totals(LOCAL Totals* totals, u32 len) {
  barrier_local();
  ROLLED for (u32 i = LANE; i < HOT * 32; i += LANES) {
    u32 number = i % HOT, bank = (i / HOT + number) % 32, words[WORDS];
    UNROLL for (u32 w = 0; w < WORDS; w++) words[w] = totals->words[w][CAPACITY + number * 32 + bank];
    if (number < len) add_words(totals, number, words);
  }
}

#elif METHOD == COMBINES

// A counting sort puts a tile's values in runs, and each lane then combines ITEMS neighbours, so that
// no share of the keys makes one lane work longer.
#define STRIDE 16

typedef struct {
  Value values[CAPACITY], staged[TILE];
  u32 counts[CAPACITY]; // zero between tiles
  u32 staged_len;
  u16 owners[TILE];
#if IS_INEXACT
  u8 is_aside[CAPACITY]; // the key's value has moved to its cascade, and none has come since
#endif
} Totals;

INLINE void clear_totals(LOCAL Totals* totals) {
  for (u32 number = LANE; number < CAPACITY; number += LANES) {
    totals->counts[number] = 0;
#if IS_INEXACT
    totals->is_aside[number] = false;
#endif
  }
  if (LANE == 0) totals->staged_len = 0;
}

#define set_total(totals, number, value) ((totals)->values[number] = (value))
#define get_total(totals, number) (totals)->values[number]
#define finish_totals(totals, len)

INLINE void add_total(Ctx* c, LOCAL Totals* totals, u32 number, Value later) {
#if IS_INEXACT
  if (totals->is_aside[number]) {
    totals->is_aside[number] = false;
    totals->values[number] = later;
    return;
  }
#endif
  totals->values[number] = combine(c, totals->values[number], later);
}

#if IS_INEXACT
// Each lane keeps a cascade for every LANES-th key, to which its total of floats moves after every FAN tiles.
#define OWN_KEYS CEILING(CAPACITY, LANES)
typedef struct {
  Value levels[OWN_KEYS][LEVELS];
  u32 counts[OWN_KEYS];
} Aside;

INLINE void clear_aside(Aside* aside) {
  ROLLED for (u32 k = 0; k < OWN_KEYS; k++) aside->counts[k] = 0;
}

// For the first `len` keys. A barrier lies between this and any other use of their totals.
INLINE void set_aside(Ctx* c, LOCAL Totals* totals, Aside* aside, u32 len) {
  ROLLED for (u32 k = 0, number = LANE; number < len; k++, number += LANES) {
    if (totals->is_aside[number]) continue;
    cascade_add(c, aside->levels[k], aside->counts[k]++, totals->values[number]);
    totals->is_aside[number] = true;
  }
}

INLINE void take_back(Ctx* c, LOCAL Totals* totals, const Aside* aside, u32 len) {
  ROLLED for (u32 k = 0, number = LANE; number < len; k++, number += LANES) {
    if (aside->counts[k] > 0) add_total(c, totals, number, cascade_total(c, aside->levels[k], aside->counts[k]));
  }
}
#endif

// Returns how many values were staged.
INLINE u32 stage_runs(LOCAL Totals* totals, const Item* items, const u32* numbers, u32 mask) {
  u32 ranks[ITEMS], leads = 0, own = 0;
  EACH_ITEM(j) {
    ranks[j] = HAS(mask, j) ? add_atomic(&totals->counts[numbers[j]], 1u) : 1;
    leads |= (u32)(ranks[j] == 0) << j;
  }
  barrier_local();

  // Each key's first row finds room for all of them.
  EACH_ITEM(j) own += HAS(leads, j) ? totals->counts[numbers[j]] : 0;
  u32 start = own ? add_atomic(&totals->staged_len, own) : 0;
  EACH_ITEM(j) {
    if (!HAS(leads, j)) continue;
    u32 count = totals->counts[numbers[j]];
    totals->counts[numbers[j]] = start;
    start += count;
  }
  barrier_local();

  EACH_ITEM(j) {
    if (!HAS(mask, j)) continue;
    u32 place = totals->counts[numbers[j]] + ranks[j];
    totals->staged[place] = items[j].VALUE;
    totals->owners[place] = (u16)numbers[j];
  }
  u32 len = totals->staged_len;
  barrier_local();
  if (LANE == 0) totals->staged_len = 0;
  return len;
}

// Combines `sum` with the first staged value of each lane from `lane` up to `end` that has this key.
// Where a lane's number is a multiple of STRIDE, that value stands for so many lanes.
INLINE Value add_lanes(Ctx* c, LOCAL const Totals* totals, u32 len, u32 number, Value sum, u32 lane, u32 end) {
  ROLLED for (; lane < end && lane * ITEMS < len; lane += lane % STRIDE ? 1 : STRIDE) {
    if (totals->owners[lane * ITEMS] != number) break;
    sum = combine(c, sum, totals->staged[lane * ITEMS]);
  }
  return sum;
}

INLINE void add_tile(Ctx* c, LOCAL Totals* totals, const Item* items, const u32* numbers, u32 mask) {
  u32 len = stage_runs(totals, items, numbers, mask);
  u32 first = LANE * ITEMS, end = LESSER(first + ITEMS, len);

  // A run that starts in this lane goes to its key's total: at once if it also ends here, and else with its
  // rest. One that started earlier goes to the lane's first place.
  u32 joins = first > 0 && first < len && totals->owners[first - 1] == totals->owners[first];
  u32 opened = CAPACITY;
  const struct { Value value; } zeros = ZEROS;
  Value open_sum = zeros.value;
  ROLLED for (u32 place = first; place < end;) {
    u32 number = totals->owners[place];
    bool starts = !joins || place > first;
    Value sum = totals->staged[place++];
    ROLLED for (; place < end && totals->owners[place] == number; place++) {
      sum = combine(c, sum, totals->staged[place]);
    }
    if (!starts) {
      totals->staged[first] = sum;
      continue;
    }
    totals->counts[number] = 0;
    if (place == end && end < len && totals->owners[end] == number) {
      opened = number, open_sum = sum;
    } else {
      add_total(c, totals, number, sum);
    }
  }
  barrier_local();

  if (joins && LANE % STRIDE == 0) {
    totals->staged[first] =
        add_lanes(c, totals, len, totals->owners[first], totals->staged[first], LANE + 1, LANE + STRIDE);
  }
  barrier_local();
  if (opened < CAPACITY) add_total(c, totals, opened, add_lanes(c, totals, len, opened, open_sum, LANE + 1, LANES));
}

#else

typedef struct { Value values[HAS_VALUES ? CAPACITY : 1]; } Totals;
#define clear_totals(totals)
#define set_total(totals, number, value) if (HAS_VALUES) (totals)->values[number] = (value)
#define get_total(totals, number) (totals)->values[number]
#define add_tile(c, totals, items, numbers, mask)
#define finish_totals(totals, len)

#endif
