// A group combines its job's rows in a table, and appends the table to the output that the job's tag
// names. It counts the rows that do not fit there, and gives up if the table overflows.

typedef struct { u32 lens[2], is_full, has_repeats; } Status;

typedef struct {
  Totals totals;
  Table table;
  u32 place;
} Memory;

#define OUTPUT_PARAMS(n) GLOBAL Key* keys##n, GLOBAL Value* values##n, u64 room##n,

KERNEL(LANES, RESIDENT) aggregate(JOB_PARAMS GLOBAL Status* status, OUTPUT_PARAMS(0) OUTPUT_PARAMS(1) KERNEL_PARAMS) {
  KERNEL_CONTEXT
  LARGE_LOCAL(Memory, memory);
  LOCAL Table* table = &memory->table;
  LOCAL Totals* totals = &memory->totals;
  const Job job = OWN_JOB;
  clear_table(table);
  clear_totals(totals);
  barrier_local();

  u32 round = 0, all_repeats = 0;
  bool is_full = false;
  for (u64 at = job.first; at < job.end && !is_full; at += TILE) {
    Item items[ITEMS];
    u32 numbers[ITEMS], unnumbered = read_rows(c, at, job.end, items), repeats = unnumbered;
    EACH_ITEM(j) numbers[j] = first_probe(hash(c, items[j].KEY, seed));

    // Each round adds at least one key, and mostly all.
    while (!is_full) {
      EACH_ITEM(j) {
        if (HAS(unnumbered, j) && find_key(c, table, items[j].KEY, &numbers[j])) unnumbered ^= 1u << j;
      }
      if (!any_lane(table, unnumbered != 0, ++round)) break;
      EACH_ITEM(j) {
        if (!HAS(unnumbered, j) || !add_key(table, items[j].KEY, &numbers[j])) continue;
        if (numbers[j] < CAPACITY) set_total(totals, numbers[j], items[j].VALUE);
        // A lane takes one slot too many at most, so some stay empty.
        unnumbered = numbers[j] < CAPACITY ? unnumbered ^ 1u << j : 0;
        repeats ^= 1u << j;
      }
      barrier_local();
      is_full = table->len > CAPACITY;
    }
    all_repeats |= repeats;
    add_tile(c, totals, items, numbers, is_full ? 0 : repeats);
  }

  u32 len = is_full ? 0 : table->len;
  finish_totals(totals, len);
  if (LANE == 0) memory->place = add_atomic(&status->lens[job.tag], len);
  bool has_repeats = any_lane(table, METHOD == KEEPS_ANY && all_repeats, ++round);
  if (LANE == 0 && is_full) or_atomic(&status->is_full, 1u);
  if (LANE == 0 && has_repeats) or_atomic(&status->has_repeats, 1u);
  for (u32 number = LANE; number < len; number += LANES) {
    u64 place = (u64)memory->place + number;
    if (place >= (job.tag ? room1 : room0)) break;
    (job.tag ? keys1 : keys0)[place] = table->keys[number];
    if (HAS_VALUES) (job.tag ? values1 : values0)[place] = get_total(totals, number);
  }
}
