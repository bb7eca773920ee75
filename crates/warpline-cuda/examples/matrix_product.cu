constexpr unsigned TILE = 16;

// c = a * b, for square matrices of n rows. A block computes one tile of c.
extern "C" __global__ void product(float* c, const float* a, const float* b, unsigned n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    unsigned x = threadIdx.x, y = threadIdx.y;
    unsigned row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
    float sum = 0;
    for (unsigned start = 0; start < n; start += TILE) {
        // Each thread fetches one element of each operand, or a zero beyond the edge.
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (unsigned k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (row < n && column < n) c[row * n + column] = sum;
}
