/* Adds cl_khr_gl_sharing to the system's OpenCL, which it is linked with. Its OpenGL has one context,
 * a buffer 1 of 4096 bytes, and a texture 2 and a renderbuffer 3 of 4 by 2 pixels. They all hold the bytes
 * of `fake_gl_bytes`, which are copied in at an acquisition and out at a release. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REAL(type, name) ((type (*)())dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static char bytes[4096];
static const intptr_t handles[] = {0x2008, 0xC0, 0x2009, 0xD0};
static const size_t origin[3], region[3] = {4, 2, 1};
static void *buffer, *sharing, *acquired;

static int answer(const void *value, size_t size, void *out, size_t *needed) {
    if (out) memcpy(out, value, size);
    if (needed) *needed = size;
    return 0;
}

int clGetDeviceInfo(void *device, unsigned name, size_t size, void *out, size_t *needed) {
    if (name == 0x1030) return answer("cl_khr_gl_sharing", 18, out, needed);
    return REAL(int, clGetDeviceInfo)(device, name, size, out, needed);
}

/* The context is on the platform that FAKE_GL_PLATFORM names, or else on all. */
static int get_gl_context_info(intptr_t *properties, unsigned name, size_t size, void *out) {
    char own[256] = "", *wanted = getenv("FAKE_GL_PLATFORM");
    REAL(int, clGetPlatformInfo)(properties[1], 0x0902, sizeof own, own, NULL);
    if (wanted && strcmp(wanted, own)) return -1000;
    if (name != 0x2006 || memcmp(properties + 2, handles, sizeof handles)) return -1000;
    return REAL(int, clGetDeviceIDs)(properties[1], 0xFFFFFFFFull, 1, out, NULL);
}

void *clGetExtensionFunctionAddressForPlatform(void *platform, const char *name) {
    if (!strcmp(name, "fake_gl_bytes")) return bytes;
    return strcmp(name, "clGetGLContextInfoKHR") ? NULL : get_gl_context_info;
}

void *clCreateContext(intptr_t *properties, unsigned n, void *devices, void *notify, void *data, int *status) {
    intptr_t plain[] = {properties[0], properties[1], 0};
    void *context = REAL(void *, clCreateContext)(plain, n, devices, notify, data, status);
    if (properties[2] && !memcmp(properties + 2, handles, sizeof handles)) sharing = context;
    return context;
}

int clGetContextInfo(void *context, unsigned name, size_t size, void *out, size_t *needed) {
    if (name == 0x1082 && context == sharing) return answer(handles, sizeof handles, out, needed);
    return REAL(int, clGetContextInfo)(context, name, size, out, needed);
}

void *clCreateFromGLBuffer(void *context, uint64_t flags, unsigned name, int *status) {
    if (name != 1) return *status = -60, NULL;
    return buffer = REAL(void *, clCreateBuffer)(context, flags, sizeof bytes, NULL, status);
}

void *clCreateFromGLRenderbuffer(void *context, uint64_t flags, unsigned name, int *status) {
    unsigned rgba8[] = {0x10B5, 0x10D2};
    size_t shape[9] = {0x10F1, 4, 2};
    if (name != 3) return *status = -60, NULL;
    return REAL(void *, clCreateImage)(context, flags, rgba8, shape, NULL, status);
}

void *clCreateFromGLTexture(void *context, uint64_t flags, unsigned target, int level, unsigned name, int *status) {
    return clCreateFromGLRenderbuffer(context, flags, target == 0x0DE1 && level == 1 && name == 2 ? 3 : 0, status);
}

/* Neither call waits. */
#define TRANSFERS(name, holder, next, of_buffer, of_image) \
    int name(void *queue, unsigned n, void **object, unsigned waits, void *list, void *event) { \
        if (acquired != holder) return -59; \
        acquired = next; \
        if (*object == buffer) \
            return REAL(int, of_buffer)(queue, *object, 0, 0ul, sizeof bytes, bytes, waits, list, event); \
        return REAL(int, of_image)(queue, *object, 0, origin, region, 0ul, 0ul, bytes, (size_t)waits, list, event); \
    }
TRANSFERS(clEnqueueAcquireGLObjects, NULL, *object, clEnqueueWriteBuffer, clEnqueueWriteImage)
TRANSFERS(clEnqueueReleaseGLObjects, *object, NULL, clEnqueueReadBuffer, clEnqueueReadImage)
