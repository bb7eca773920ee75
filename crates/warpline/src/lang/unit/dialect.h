// One C dialect for CUDA and OpenCL. NVIDIA is the compute capability, as 90, or 0 on other devices.

// A draft is a build that is to be ready soon. It may take a slower way to the same bits.
#ifndef DRAFT
#define DRAFT 0
#endif

#ifdef __CUDACC__

typedef unsigned long long u64;
typedef long long i64;
#define INLINE static __device__ __forceinline__
#define OUTLINE static __device__ __noinline__
#define KERNEL(lanes, resident) extern "C" __global__ void __launch_bounds__(lanes, resident)
#define OTHER_KERNEL(lanes, resident) static __device__ void // one that is compiled apart
#define ALIGNED(bytes) __align__(bytes)
#define TAIL_WORD(offset)
#define ZEROS {}
#define GLOBAL
#define LOCAL
#define LOCAL_VARIABLE __shared__
// A kernel's one block of local memory that may exceed 48 KiB. Its launcher gives the size.
#define LARGE_LOCAL(type, name) \
  extern __shared__ __align__(128) unsigned char large_local[]; \
  type* name = (type*)large_local
// The same place. If `is_so`, it is aligned to `bytes`, and the compiler may move that many at once.
#define WIDELY(is_so, Type, place, bytes) (*((is_so) ? (Type*)__builtin_assume_aligned(&(place), bytes) : &(place)))
#define LANE threadIdx.x
#define GROUP blockIdx.x
#define GROUPS gridDim.x
#define barrier_local() __syncthreads()
#define barrier_all() __syncthreads()
// Waits until the kernel ahead in the queue has ended, for one that may be started before that.
#if __CUDA_ARCH__ >= 900
#define follow_previous_kernel() asm volatile("griddepcontrol.wait;" ::: "memory")
// Lets the next kernel's groups start that wait as soon as there is room for them.
#define admit_next_kernel() asm volatile("griddepcontrol.launch_dependents;")
#else
#define follow_previous_kernel()
#define admit_next_kernel()
#endif
#define add_atomic(address, x) atomicAdd(address, x)
#define or_atomic(address, x) atomicOr(address, x)
#define max_atomic(address, x) atomicMax(address, x)
#define swap_atomic(address, x) atomicExch(address, x)
#define compare_swap_atomic(address, old, x) atomicCAS(address, old, x)
#define popcount32(x) ((u32)__popc(x))
#define leading_zeros32(x) ((u32)__clz(x))
#define leading_zeros64(x) ((u32)__clzll(x))

#else

#pragma OPENCL FP_CONTRACT OFF
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef ulong u64;
typedef long i64;
// Oclgrind cannot run what its own optimiser makes. Give it `-cl-opt-disable -DINLINE=static`.
#ifndef INLINE
#define INLINE static inline __attribute__((always_inline))
#endif
#define OUTLINE static __attribute__((noinline))
#define KERNEL(lanes, resident) __kernel __attribute__((reqd_work_group_size(lanes, 1, 1))) void
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
// Names a word of padding at a struct's end. Without that, NVIDIA's OpenCL reduces (usize, u32) three times slower.
#define TAIL_WORD(offset) u32 tail##offset;
#define ZEROS {0}
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_VARIABLE __local
#define LARGE_LOCAL(type, name) \
  __local type large_local; \
  __local type* name = &large_local
#define WIDELY(is_so, Type, place, bytes) (place)
#define LANE ((u32)get_local_id(0))
#define GROUP ((u32)get_group_id(0))
#define GROUPS ((u32)get_num_groups(0))
#define barrier_local() barrier(CLK_LOCAL_MEM_FENCE)
#define barrier_all() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define follow_previous_kernel()
#define admit_next_kernel()
#define add_atomic(address, x) atomic_add(address, x)
#define or_atomic(address, x) atomic_or(address, x)
#define max_atomic(address, x) atomic_max(address, x)
#define swap_atomic(address, x) atomic_xchg(address, x)
#define compare_swap_atomic(address, old, x) atomic_cmpxchg(address, old, x)
#define popcount32(x) popcount((u32)(x))
#define leading_zeros32(x) clz((u32)(x))
#define leading_zeros64(x) ((u32)clz((u64)(x)))

#endif

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned int u32;
typedef int i32;
typedef u8 b8;   // 0 or 1
typedef u16 f16; // its bits
typedef u16 bf16;
typedef float f32;
#if defined(__CUDACC__) || defined(cl_khr_fp64)
typedef double f64;
#endif

// NVRTC takes minutes over a kernel that copies large arrays through registers. A loop stops that.
#if defined(__CUDACC__) && LARGE_COPIES
#define LARGE_ARRAY(Name, Type, len)                                                       \
  Type e[len];                                                                             \
  Name() = default;                                                                        \
  __device__ Name(const Type (&from)[len]) {                                               \
    _Pragma("unroll 1") for (u32 i = 0; i < len; i++) e[i] = from[i];                      \
  }                                                                                        \
  __device__ Name(const Name& from) : Name(from.e) {}                                      \
  __device__ Name& operator=(const Name& from) {                                           \
    _Pragma("unroll 1") for (u32 i = 0; i < len; i++) e[i] = from.e[i];                    \
    return *this;                                                                          \
  }
#else
#define LARGE_ARRAY(Name, Type, len) Type e[len];
#endif

// Sixteen bytes that move in one instruction.
typedef uint4 u8x16;

// NVIDIA's assembler (driver 580, NVRTC 13.0) negates -32768 in 16 bits to +32768, if the result is
// then widened. So 16-bit arithmetic is done in 32 bits, which this stops the compiler from undoing.
#if NVIDIA
INLINE u32 UNNARROWED(u32 x) {
  asm("" : "+r"(x));
  return x;
}
#else
#define UNNARROWED(x) (x)
#endif

// Orders a lane's accesses for all groups. OpenCL's mem_fence does so for one group only.
#ifdef __CUDACC__
#define fence_device() __threadfence()
#elif NVIDIA
#define fence_device() asm volatile("membar.gl;" ::: "memory")
#endif

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) < (b) ? (b) : (a))

// A slice as kernel parameters. OpenCL cannot pass a pointer into the middle of a buffer.
#define REGION(name) GLOBAL u8* name##_buffer, u64 name##_offset, u64 name##_len
#define REGION_START(type, name) ((GLOBAL type*)(name##_buffer + name##_offset))

// The queue's workspace (see workspace.rs), which ends every kernel's parameters.
typedef struct {
  u32 fault, fault_caller;
  u64 fault_position; // one more than the failed item's, or 0
  u64 fault_numbers[8];
  u32 has_bad_offsets; // set only along with a fault
  u32 counters[9]; // zero between kernels: the last group to use one resets it
  u64 tangled_merge; // the stamp of the last merge whose comparison contradicted itself
  u64 alarm; // 0, or the address of a word of the host's that a fault sets
} Signals;
typedef char signals_have_their_size[sizeof(Signals) == 136 ? 1 : -1];
#define WORKSPACE_PARAMS GLOBAL Signals* signals, GLOBAL u8* mailbox, GLOBAL u64* board, u64 epoch
// The epoch's high half has two numbers: that of the user's call within a batch, or 0, and the device's multiprocessors.
#define CALLER ((u32)(epoch >> 32) & 0xffffu)
#define DEVICE_UNITS ((u32)(epoch >> 48))

#define FAULT_OUT_OF_BOUNDS 1u
#define FAULT_OVERFLOW 5u
#define FAULT_OFFSETS 6u
#define FAULT_LENGTHS 7u

// Returns whether it is the first, which alone is kept.
INLINE bool record_fault_of(GLOBAL Signals* signals, u32 caller, u64 position, u32 code, u64 index, u64 len) {
  if (compare_swap_atomic(&signals->fault, 0u, code) != 0) return false;
#ifdef __CUDACC__
  if (signals->alarm != 0) *(volatile u32*)signals->alarm = 1;
#endif
  signals->fault_caller = caller;
  signals->fault_position = position;
  signals->fault_numbers[0] = index;
  signals->fault_numbers[1] = len;
  return true;
}

// For the body of a kernel that has no context.
#define record_fault(signals, code, index, len) record_fault_of(signals, CALLER, 0, code, index, len)

// Reports a failed check. The lane's later loops end at once.
#define fault(c, code, index, len) \
  ((c)->failed = true, record_fault_of((c)->signals, (c)->caller, (c)->position, code, index, len))

// Says which item the closures that follow are given, if any.
#define at_position(c, i) ((c)->position = (u64)(i) + 1)
#define at_no_position(c) ((c)->position = 0)
