//go:build gpu

// gorgonia.org/cu links against libcuda, and ends the program at start-up if there is no
// GPU. So it gets the empty lib/libcuda.a, and this file defines the driver's functions as
// jumps that loadDriver points at the real ones. The binary then needs only libc.
#include <cuda.h>
#include <dlfcn.h>
#include <stddef.h>

#include "shim.h"

#if defined(__x86_64__)
#define JUMP(pointer) "jmp *" pointer "(%rip)"
#elif defined(__aarch64__)
#define JUMP(pointer) "adrp x16, " pointer "\nldr x16, [x16, :lo12:" pointer "]\nbr x16"
#else
#error "the gpu build needs amd64 or arm64"
#endif

#define TEXT(name) #name // a level down, so that cuda.h's macros apply first
#define HIDDEN __attribute__((used, visibility("hidden")))

static CUresult notLoaded(void) { return CUDA_ERROR_NOT_INITIALIZED; }

#define STUB(symbol, pointer)                                                                  \
  HIDDEN void *pointer = notLoaded;                                                            \
  __asm__(".pushsection .text\n.p2align 2\n.globl " TEXT(symbol) "\n.hidden " TEXT(symbol) "\n" \
          ".type " TEXT(symbol) ", %function\n" TEXT(symbol) ":\n" JUMP(#pointer) "\n.popsection");
#define USED(name) STUB(name, name##Pointer)
#define OPTIONAL(name) STUB(name, name##Pointer)
#define UNUSED(name) STUB(name, name##Pointer)
#include "symbols.h"
#undef USED
#undef OPTIONAL
#undef UNUSED

// What cu's start-up calls. The real one takes a large part of a second.
HIDDEN CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }

Loading loadDriver(void) {
  Loading loading = {0};
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  CUresult (*init)(unsigned) = driver ? dlsym(driver, "cuInit") : NULL;
  if (!init) return loading;
  loading.found = 1;
#define FIND(symbol, pointer, needed)                                     \
  if (dlsym(driver, TEXT(symbol))) pointer = dlsym(driver, TEXT(symbol)); \
  else if (needed) loading.missing = TEXT(symbol);
#define USED(name) FIND(name, name##Pointer, 1)
#define OPTIONAL(name) FIND(name, name##Pointer, 0)
#define UNUSED(name)
#include "symbols.h"
  loading.result = init(0);
  return loading;
}

CUresult loadModule(CUmodule *module, const char *ptx, char *log, size_t logBytes) {
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)logBytes};
  CUresult result = cuModuleLoadData(module, ptx);
  if (result != CUDA_SUCCESS) cuModuleLoadDataEx(module, ptx, 2, options, values);
  return result;
}

CUresult launchKernel(Launch l, void *args, CUstream stream) {
  return cuLaunchKernel(l.function, l.blocks, 1, 1, l.threads, 1, 1, l.sharedBytes, stream, &args, NULL);
}

CUresult addKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, Launch l, void *args) {
  CUDA_KERNEL_NODE_PARAMS params = {
      .func = l.function, .gridDimX = l.blocks, .gridDimY = 1, .gridDimZ = 1, .blockDimX = l.threads, .blockDimY = 1, .blockDimZ = 1,
      .sharedMemBytes = l.sharedBytes, .kernelParams = &args};
  return cuGraphAddKernelNode(node, graph, count ? after : NULL, count, &params);
}
