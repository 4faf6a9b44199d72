#pragma once
#include <cuda.h>

typedef struct {
  int found;           // whether there is a driver
  const char *missing; // a function that it lacks
  CUresult result;     // of cuInit
} Loading;

Loading loadDriver(void);

// loadModule compiles PTX. If that fails, log gets the compiler's message.
CUresult loadModule(CUmodule *module, const char *ptx, char *log, size_t logBytes);

// A kernel takes one struct by value. The driver copies it during these calls.
typedef struct {
  CUfunction function;
  unsigned blocks, threads, sharedBytes;
} Launch;

CUresult launchKernel(Launch l, void *args, CUstream stream);
CUresult addKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count, Launch l, void *args);
