// Included before a .cu file that is compiled for the host.
#pragma once
#include <math.h>
#include <stddef.h>
#include <string.h>

struct Index { unsigned x; };
struct alignas(8) float2 { float x, y; };
struct alignas(16) float4 { float x, y, z, w; };

extern Index threadIdx, blockIdx, blockDim, gridDim;
extern float4 *dynamicShared;

namespace standin {

struct Kernel {
  const char *name;
  void (*run)(const void *args);
  size_t argsBytes;
  unsigned mostThreads, clusterBlocks;
};

bool declare(Kernel);
void barrier(int line);
void arrive();
void waitForCluster(int line);
float *inBlock(float *own, int block);
float exchange(float value, unsigned fromLane);

} // namespace standin

#define CLUSTER_KERNEL(name, Args, mostThreads, blocks)                                                                        \
  static void name##Body(const Args &a);                                                                                       \
  static bool name##Declared =                                                                                                 \
      standin::declare({#name, [](const void *args) { name##Body(*(const Args *)args); }, sizeof(Args), mostThreads, blocks}); \
  static void name##Body(const Args &a)
#define KERNEL(name, Args, mostThreads, together) CLUSTER_KERNEL(name, Args, mostThreads, 1)
#define DEVICE inline

// The build renames the kernels' .bss section, so that threads.cc can poison it.
#define __shared__ static
#define __syncthreads() standin::barrier(__LINE__)

inline void __syncwarp() { standin::exchange(0, 0); }
inline float __shfl_sync(unsigned, float value, int lane) { return standin::exchange(value, lane % 32); }
inline float __shfl_xor_sync(unsigned, float value, int mask) { return standin::exchange(value, (threadIdx.x ^ mask) % 32); }

#define __expf expf
inline float __fdividef(float a, float b) { return a / b; }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline void prefetch(const void *) {}

inline void clusterArrive() { standin::arrive(); }
#define clusterWait() standin::waitForCluster(__LINE__)
inline void putInBlock(float *own, int block, float value) { *standin::inBlock(own, block) = value; }

inline float toTF32(float x) {
  unsigned bits;
  memcpy(&bits, &x, 4);
  bits = isnan(x) ? bits : (bits + 0x1000) & ~0x1fffu;
  memcpy(&x, &bits, 4);
  return x;
}

// The layout is that of mma.m16n8k8 in the PTX manual.
inline void multiplyAdd(float *sums, const float *left, const float *right) {
  static float lefts[16][8], rights[8][8]; // a warp runs alone until its next barrier
  int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
  lefts[g][t] = left[0], lefts[g + 8][t] = left[1], lefts[g][t + 4] = left[2], lefts[g + 8][t + 4] = left[3];
  rights[t][g] = right[0], rights[t + 4][g] = right[1];
  __syncwarp();
  for (int i = 0; i < 4; i++)
    for (int k = 0; k < 8; k++) sums[i] += lefts[g + i / 2 * 8][k] * rights[k][2 * t + i % 2];
  __syncwarp();
}
