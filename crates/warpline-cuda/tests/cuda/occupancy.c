/* Answers each line of input with the toolkit's count of blocks and its limiting factors. */
#include <cuda_occupancy.h>
#include <stdio.h>

int main(void) {
    cudaOccDeviceProp sm = {
        .maxThreadsPerBlock = 1024, .warpSize = 32, .numSms = 1, .sharedMemPerBlock = 48 * 1024};
    cudaOccFuncAttributes kernel = {
        .maxThreadsPerBlock = 1024, .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN, .numBlockBarriers = 1};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    int threads;
    while (scanf("%d %d %d %d %d %zu %zu %zu %d %d %zu", &sm.computeMajor, &sm.computeMinor,
                 &sm.maxThreadsPerMultiprocessor, &sm.regsPerBlock, &sm.regsPerMultiprocessor,
                 &sm.sharedMemPerMultiprocessor, &sm.sharedMemPerBlockOptin,
                 &sm.reservedSharedMemPerBlock, &threads, &kernel.numRegs,
                 &kernel.maxDynamicSharedSizeBytes) == 11) {
        cudaOccResult result;
        if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &sm, &kernel, &state, threads,
                                                    kernel.maxDynamicSharedSizeBytes))
            puts("refused");
        else
            printf("%d %u\n", result.activeBlocksPerMultiprocessor, result.limitingFactors & 15);
    }
}
