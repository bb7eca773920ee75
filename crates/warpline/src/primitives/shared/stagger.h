// Groups that each fill a multiprocessor and start together would all load, and then all compute while memory
// idles. So if each has several of the `tiles`, their starts are spread over STAGGER cycles, in turn.

INLINE void stagger(u32 turn, u32 tiles) {
#if STAGGER && defined(__CUDACC__)
  if (turn >= GROUPS || tiles < 3 * GROUPS) return;
  for (const long long until = clock64() + turn * (STAGGER / GROUPS); clock64() < until;) {}
#endif
}
