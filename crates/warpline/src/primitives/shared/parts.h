// A group scans values in its local memory, in order and with no warps. Each lane rakes RAKE neighbours, then
// some lanes rake the last of each of those, and so on up. The way down stops a level short, which `through` makes up.
//
// Inputs: RAKE, a power of two.

#define PART_AT(i) ((i) + (i) / 32) // spreads the rakes over the banks

// Declares two functions for an associative op(c, a, b):
//   scan(c, parts, count)   scans the parts, of which there are at most `most`, between two barriers
//   through(c, parts, i)    then gives the combination of the parts up to and with i
#define DECLARE_PARTS(Type, op, most, scan, through)                                                       \
  INLINE void scan(Ctx* c, LOCAL Type* parts, u32 count) {                                                 \
    u32 stride = 1;                                                                                        \
    barrier_local();                                                                                       \
    ROLLED for (; stride < (most); stride *= RAKE) {                                                       \
      ROLLED for (u32 first = (LANE * RAKE + 1) * stride - 1; first < count; first += LANES * RAKE * stride) { \
        Type own[RAKE];                                                                                    \
        UNROLL for (u32 k = 0; k < RAKE; k++) own[k] = parts[PART_AT(first + k * stride < count ? first + k * stride : first)]; \
        UNROLL for (u32 k = 1; k < RAKE; k++) {                                                            \
          if (first + k * stride < count) parts[PART_AT(first + k * stride)] = own[k] = op(c, own[k - 1], own[k]); \
        }                                                                                                  \
      }                                                                                                    \
      barrier_local();                                                                                     \
    }                                                                                                      \
    ROLLED for (stride /= RAKE * RAKE; stride > 1; stride /= RAKE) {                                       \
      ROLLED for (u32 end = (LANE + RAKE + 1) * stride; end <= count; end += LANES * stride) {             \
        const u32 start = end & -(RAKE * stride);                                                          \
        if (start < end) parts[PART_AT(end - 1)] = op(c, parts[PART_AT(start - 1)], parts[PART_AT(end - 1)]); \
      }                                                                                                    \
      barrier_local();                                                                                     \
    }                                                                                                      \
  }                                                                                                        \
                                                                                                           \
  INLINE Type through(Ctx* c, LOCAL const Type* parts, u32 i) {                                            \
    const u32 start = (i + 1) / RAKE * RAKE;                                                               \
    Type total = parts[PART_AT(i)];                                                                        \
    if (start > 0 && start <= i) total = op(c, parts[PART_AT(start - 1)], total);                          \
    return total;                                                                                          \
  }
