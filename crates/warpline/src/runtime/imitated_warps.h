// What group.h does in PTX, done with Intel's sub-groups of 32. With this before it, a kernel that was
// drawn for NVIDIA runs on a CPU. That tests its logic, and says nothing of a GPU's memory order or speed.

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

// Unrolled kernels would take this compiler minutes.
#define _Pragma(text) __attribute__((opencl_unroll_hint(1)))

#define reqd_work_group_size(x, y, z) reqd_work_group_size(x, y, z), intel_reqd_sub_group_size(32)
#define warp_read(x, lane) intel_sub_group_shuffle((u32)(x), (u32)(lane) % 32)
#define warp_read_back(x, distance) warp_read(x, WARP_LANE < (distance) ? WARP_LANE : WARP_LANE - (distance))
#define ballot(vote) sub_group_reduce_add((vote) ? 1u << WARP_LANE : 0)
#define lanes_agreeing(vote) (ballot(vote) ^ ((vote) ? 0 : ~0u))
#define barrier_warp() sub_group_barrier(CLK_LOCAL_MEM_FENCE)
#define fence_device() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define prefetch_line(address)
#define add_wide_atomic(address, x) atom_add(address, x)
#define afresh(x) (x)
#define post(slot, tag, data) (*(volatile GLOBAL u64*)(slot) = (u64)(tag) << 40 | (data))
#define peek(slot) (*(volatile GLOBAL u64*)(slot))
