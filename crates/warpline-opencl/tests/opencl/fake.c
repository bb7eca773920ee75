/* An OpenCL 1.2 library with one device, for error paths. The test adds a stub for every other
 * function. FAKE_PLATFORMS is the status of the first call. */
#include <stdlib.h>
#include <string.h>

static int platform, device, context;

static int answer(const void *value, size_t size, void *out, size_t *needed) {
    if (out) memcpy(out, value, size);
    if (needed) *needed = size;
    return 0;
}

static int list(void *handle, void **out, unsigned *count) {
    if (out) *out = handle;
    if (count) *count = 1;
    return 0;
}

int clGetPlatformIDs(unsigned n, void **out, unsigned *count) {
    int status = atoi(getenv("FAKE_PLATFORMS"));
    return status ? status : list(&platform, out, count);
}

int clGetDeviceIDs(void *p, unsigned long long kinds, unsigned n, void **out, unsigned *count) {
    return list(&device, out, count);
}

int clGetPlatformInfo(void *p, unsigned name, size_t size, void *out, size_t *needed) {
    return answer("OpenCL 1.2 fake", 16, out, needed);
}

int clGetDeviceInfo(void *d, unsigned name, size_t size, void *out, size_t *needed) {
    void *owner = &platform;
    unsigned long long max_allocation = 1 << 20;
    if (name == 0x1031) return answer(&owner, sizeof owner, out, needed);
    if (name == 0x1010) return answer(&max_allocation, 8, out, needed);
    return clGetPlatformInfo(owner, name, size, out, needed);
}

typedef void (*Notify)(const char *, const void *, size_t, void *);
static Notify notify;
static void *notify_data;

void *clCreateContext(void *properties, unsigned n, void *devices, Notify callback, void *data, int *status) {
    notify = callback;
    notify_data = data;
    *status = 0;
    return &context;
}

/* Reports a fault to the last context, even if that is gone. */
int clUnloadPlatformCompiler(void *p) {
    notify("the fan fell off", "xyz", 3, notify_data);
    return 0;
}
