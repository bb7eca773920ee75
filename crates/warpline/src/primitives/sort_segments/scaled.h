// The top digit of floats is their exponent, which puts most in a few buckets. A scaled digit cuts their range
// evenly instead. Its cells lie on both sides of zero, and those at the ends take all that is beyond. Each of the
// others is a run of ranks that agree in their top bits.
//
// Inputs: DIGIT_BITS, and the FRACTION_BITS among a rank's top 32.

#define CELLS (1u << (DIGIT_BITS - 1)) // on one side

INLINE u32 top_word(Rank rank) { return (u32)(rank >> (8 * sizeof(Rank) - 32)); }
INLINE u32 below_zero(Rank rank) { return (u32)((i32)~top_word(rank) >> 31); }
INLINE u32 magnitude_of(Rank rank) { return (top_word(rank) ^ below_zero(rank)) & 0x7fffffff; }

// The range ends with the floats of this exponent.
INLINE u32 scaled_digit(Rank rank, u32 exponent) {
  const u32 one = 1u << FRACTION_BITS, magnitude = LESSER(magnitude_of(rank), exponent * one + (one - 1));
  const u32 shift = exponent - magnitude / one + FRACTION_BITS - (DIGIT_BITS - 2);
  return CELLS + ((magnitude % one | one) >> LESSER(shift, 31u) ^ below_zero(rank));
}

// The low bits in which the ranks of a digit may differ.
INLINE u32 bits_within(u32 digit) {
  const u32 cell = digit >= CELLS ? digit - CELLS : CELLS - 1 - digit;
  return KEY_BITS - 32 + (cell == 0 || cell == CELLS - 1 ? 31 : FRACTION_BITS - (31 - leading_zeros32(cell)));
}
