// Operations among the lanes of a warp and of a group.
//
// A warp is 32 lanes on NVIDIA, a sub-group of up to 64 where the driver has those, and one lane elsewhere.
// So kernels assume no lockstep. All lanes of a warp must reach a warp operation together.

#define WARP_LANE (LANE % WARP)
#define WARP_INDEX (LANE / WARP)
#define CEILING(a, b) (((a) + (b) - 1) / (b))

// A team is the lanes that take neighbouring elements in turn, so that their loads are coalesced. It needs
// no lockstep, and so may be wider than a warp. A kernel that has teams defines TEAM.
#define TEAM_LANE (LANE % TEAM)
#define TEAM_INDEX (LANE / TEAM)

#ifdef __CUDACC__
#define high_product(a, b) __umulhi(a, b)
#else
#define high_product(a, b) mul_hi((u32)(a), (u32)(b))
#endif
#define TRAILING_ZEROS(x) popcount32(~(x) & ((x) - 1))
// The 32 bits from bit `first`, which is at most 32, of two words.
#define BITS_FROM(words, first) ((u32)(((u64)(words)[1] << 32 | (words)[0]) >> (first)))

// Some lanes of a warp, a bit for each.
#if WARP > 32
typedef u64 Mask;
#define lanes_in(mask) ((u32)popcount((Mask)(mask)))
#define last_lane(mask) (63 - leading_zeros64(mask))
#else
typedef u32 Mask;
#define lanes_in(mask) popcount32(mask)
#define last_lane(mask) (31 - leading_zeros32(mask))
#endif
#define first_lane(mask) lanes_in(~(mask) & ((mask) - 1))
#define LANES_BEFORE (((Mask)1 << WARP_LANE) - 1)

// Asks the cache for `len` elements, on a group of `lanes`.
#define PREFETCH(elements, len, lanes)                                                   \
  ROLLED for (u32 i = LANE * 128; i < (len) * (u32)sizeof(*(elements)); i += (lanes) * 128) { \
    prefetch_line((GLOBAL const u8*)(elements) + i);                                     \
  }

// Whether an idle group may return before its barriers. PoCL 3.1 can miscompile what follows that.
#define MAY_LEAVE_EARLY (WARP > 1)

// PoCL 5 miscompiles some branches around barriers, so there all lanes take those. PoCL 7 crashes on an early
// return unless a barrier follows.
#ifndef ON_POCL
#define ON_POCL 0
#endif

// A length, or the u64 in the kernel's REGION(bound) if that has one and it is less.
#define BOUNDED(len) (bound_len ? LESSER(*REGION_START(u64, bound), (len)) : (len))

// Unrolling keeps a lane's arrays in registers. A CPU has long arrays and no such need.
#if ON_CPU
#define UNROLL
#else
#define UNROLL _Pragma("unroll")
#endif

// Unrolling a loop that seldom runs only takes the compiler's time.
#define ROLLED _Pragma("unroll 1")

#if WARP == 1

INLINE u32 warp_read(u32 x, u32 lane) { return x; }
INLINE u32 warp_read_back(u32 x, u32 distance) { return x; }
INLINE u32 ballot(bool vote) { return vote; }
INLINE u32 lanes_agreeing(u32 vote) { return 1; }
#define barrier_warp()
#define prefetch_line(address)
#define afresh(x) (x)

#elif NVIDIA

// PTX serves NVIDIA's OpenCL as well as CUDA. For tests without a GPU, imitated_warps.h stands in for it.
INLINE u32 warp_read(u32 x, u32 lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(lane));
  return x;
}
INLINE u32 warp_read_back(u32 x, u32 distance) {
  asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(x) : "r"(distance));
  return x;
}
INLINE u32 ballot(bool vote) {
  u32 votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
               : "=r"(votes) : "r"((u32)vote));
  return votes;
}
// The lanes that vote as this one does. Written in C, this takes twice the instructions.
INLINE u32 lanes_agreeing(u32 vote) {
  u32 agree;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
               : "=r"(agree) : "r"(vote));
  return agree;
}
#define barrier_warp() asm volatile("bar.warp.sync -1;" ::: "memory")
#define prefetch_line(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#define add_wide_atomic(address, x) asm volatile("red.global.add.u64 [%0], %1;" ::"l"(address), "l"(x))

// Returns x, and stops the compiler from holding in registers what it has computed from x before.
INLINE u32 afresh(u32 x) {
  asm volatile("" : "+r"(x));
  return x;
}

#else

// Intel's sub-groups, whose width a kernel can require. They are neighbouring lanes.
#undef KERNEL
#define KERNEL(lanes, resident) \
  __kernel __attribute__((reqd_work_group_size(lanes, 1, 1), intel_reqd_sub_group_size(WARP))) void
#define warp_read(x, lane) intel_sub_group_shuffle((u32)(x), (u32)(lane) % WARP)
#define warp_read_back(x, distance) warp_read(x, WARP_LANE < (distance) ? WARP_LANE : WARP_LANE - (distance))
#define ballot(vote) sub_group_reduce_add((vote) ? (Mask)1 << WARP_LANE : (Mask)0)
#define lanes_agreeing(vote) (ballot(vote) ^ ((vote) ? 0 : ~(Mask)0 >> (8 * sizeof(Mask) - WARP)))
#define barrier_warp() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define prefetch_line(address)
#define afresh(x) (x)

#endif

// A kernel that needs a fence between groups does not build for an unknown device.
#if !HAS_DEVICE_FENCE
#undef fence_device
#define fence_device() this_device_has_no_fence_between_groups
#endif

// Runs a statement that exists twice: once for complete tiles, where the constant `whole` is true.
// A CPU gains nothing from that version.
#define IN_TWO_VERSIONS(is_whole, statement) \
  do {                                       \
    if (!ON_CPU && (is_whole)) {             \
      const bool whole = true;               \
      statement;                             \
    } else {                                 \
      const bool whole = false;              \
      statement;                             \
    }                                        \
  } while (0)

// Declares `Type name(Type, u32)`, which applies a shuffle to each word of a value.
#define DECLARE_SHUFFLE(Type, name, word_shuffle)                       \
  INLINE Type name(Type value, u32 where) {                             \
    if (WARP == 1) return value;                                        \
    union { Type value; u32 words[CEILING(sizeof(Type), 4)]; } bits;    \
    bits.value = value;                                                 \
    _Pragma("unroll 16") for (u32 w = 0; w < CEILING(sizeof(Type), 4); w++) \
      bits.words[w] = word_shuffle(bits.words[w], where);               \
    return bits.value;                                                  \
  }

// The sum of x over this lane and the earlier ones of its warp.
INLINE u32 warp_sum_through(u32 x) {
#if WARP > 1 && !NVIDIA
  return sub_group_scan_inclusive_add(x);
#else
  UNROLL for (u32 step = 1; step < WARP; step *= 2) {
    u32 before = warp_read_back(x, step);
    if (WARP_LANE >= step) x += before;
  }
  return x;
#endif
}

// The bits that any lane of the warp has set.
INLINE u32 warp_or(u32 x) {
#if NVIDIA >= 80 && defined(__CUDACC__) && WARP > 1
  return __reduce_or_sync(~0u, x);
#else
  UNROLL for (u32 step = 1; step < WARP; step *= 2) x |= warp_read(x, WARP_LANE ^ step);
  return x;
#endif
}

// The sum of x over the earlier lanes of a group. `totals` has a word for each warp, and may be
// used again after the next barrier.
INLINE u32 group_sum_before(u32 x, LOCAL u32* totals, const u32 lanes) {
#if WARP == 1
  // Some lanes each sum a row of the words, whose order within it spreads those lanes over the banks.
  const u32 row = !ON_CPU && lanes % 16 == 0 ? 16 : lanes;
#define TOTAL_OF(lane) totals[row == 16 ? (lane) ^ (lane) / 32 % 16 : (lane)]
  TOTAL_OF(LANE) = x;
  barrier_local();
  if (LANE < lanes / row) {
    u32 sum = 0;
    // Several loads come before their stores, and so overlap.
    const u32 step = row == 16 ? 8 : 1;
    ROLLED for (u32 first = LANE * row; first < (LANE + 1) * row; first += step) {
      u32 own[8];
      UNROLL for (u32 k = 0; k < step; k++) own[k] = TOTAL_OF(first + k);
      UNROLL for (u32 k = 0; k < step; k++) TOTAL_OF(first + k) = sum += own[k];
    }
  }
  barrier_local();
  u32 before = TOTAL_OF(LANE) - x;
  UNROLL for (u32 end = row; end < lanes; end += row) before += end <= LANE ? TOTAL_OF(end - 1) : 0;
  return before;
#else
  u32 through = warp_sum_through(x);
  if (WARP_LANE == WARP - 1) totals[WARP_INDEX] = through;
  barrier_local();
  u32 earlier = WARP_LANE < WARP_INDEX ? totals[WARP_LANE] : 0;
  for (u32 w = WARP; w < lanes / WARP; w += WARP) earlier += w + WARP_LANE < WARP_INDEX ? totals[w + WARP_LANE] : 0;
#if NVIDIA >= 80 && defined(__CUDACC__)
  return __reduce_add_sync(~0u, earlier) + through - x;
#else
  return warp_read(warp_sum_through(earlier), WARP - 1) + through - x;
#endif
#endif
}

// Numbers a launch's `count` requests in the order in which they come. If tiles are handed out that
// way, a group waits only for running ones.
INLINE u32 take_ticket(GLOBAL Signals* signals, u32 count) {
  u32 ticket = add_atomic(&signals->counters[0], 1u);
  if (ticket == count - 1) swap_atomic(&signals->counters[0], 0u);
  return ticket;
}

// A word on a board is 40 bits of data under a tag: the launch's epoch, and whether the
// data covers one tile or also all before it. Words of other epochs count as unwritten.
#define BOARD_DATA (((u64)1 << 40) - 1)
#define TAG_TILE(epoch) ((u32)(epoch) * 2)
#define TAG_PREFIX(epoch) ((u32)(epoch) * 2 + 1)
#define TAG_OF(word) ((u32)((word) >> 40))

#if WARP == 32 && NVIDIA
#if NVIDIA >= 70
#define BOARD_ACCESS "relaxed.gpu"
#else
#define BOARD_ACCESS "volatile"
#endif
INLINE void post(GLOBAL u64* slot, u32 tag, u64 data) {
  asm volatile("st." BOARD_ACCESS ".global.u64 [%0], %1;" ::"l"(slot), "l"((u64)tag << 40 | data));
}
INLINE u64 peek(GLOBAL u64* slot) {
  u64 word;
  asm volatile("ld." BOARD_ACCESS ".global.u64 %0, [%1];" : "=l"(word) : "l"(slot));
  return word;
}
#endif

// Packs are the unions that reader.rs declares.
#define load_word(address) (*(address))
#define IS_ALIGNED(address, Word) ((size_t)(address) % sizeof(Word) == 0)
#define LOAD_PACK(Pack, pack, address)                                            \
  _Pragma("unroll 16") for (u32 w = 0; w < sizeof(Pack) / sizeof(Pack##Word); w++) \
    (pack).w[w] = load_word((GLOBAL const Pack##Word*)(address) + w)
#define STORE_PACK(Pack, pack, address)                                           \
  _Pragma("unroll 16") for (u32 w = 0; w < sizeof(Pack) / sizeof(Pack##Word); w++) \
    ((GLOBAL Pack##Word*)(address))[w] = (pack).w[w]
