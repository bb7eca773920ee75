template <class T> __global__ void scale(T* x, T factor) { x[threadIdx.x] *= factor; }

__constant__ unsigned table[4];
__device__ unsigned total;
struct Affine { unsigned factor, offset; };

extern "C" {

__global__ void add(unsigned* x, unsigned k, size_t n) {
    size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < n) x[i] += k;
}

__global__ void affine(unsigned* x, Affine f, bool on) {
    if (on) *x = *x * f.factor + f.offset;
}

__global__ void count(unsigned* n) { atomicAdd(n, 1); }

__global__ void sum_table() { atomicAdd(&total, table[threadIdx.x]); }

__global__ void reverse(unsigned* x, unsigned n) {
    extern __shared__ unsigned tile[];
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) tile[i] = x[i];
    __syncthreads();
    for (unsigned i = threadIdx.x; i < n; i += blockDim.x) x[i] = tile[n - 1 - i];
}

// Ends only if all blocks run at once.
__global__ void rendezvous(unsigned* arrived) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (atomicAdd(arrived, 0) < gridDim.x) {}
    }
}

// Keeps its stream busy for a tenth of a second.
__global__ void dawdle() {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < 100000000);
}

__global__ void many_registers(float* x) {
    float v[96];
#pragma unroll
    for (int i = 0; i < 96; i++) v[i] = x[i * blockDim.x + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 96; i++) x[i * blockDim.x + threadIdx.x] = v[i] * v[95 - i];
}

__global__ void fail() { __trap(); }

__global__ void sample1(float* out, cudaTextureObject_t t, float x) { *out = tex1D<float>(t, x); }

__global__ void sample2(float* out, cudaTextureObject_t t, float x, float y) {
    *out = tex2D<float>(t, x, y);
}

__global__ void sample3(uchar4* out, cudaTextureObject_t t) { *out = tex3D<uchar4>(t, 1, 0, 1); }
}
