// What the optimisers share.
#pragma once
#include "kernel.cuh"

// sumBlock gives every thread the block's total. It needs a float of shared memory for each warp.
DEVICE float sumBlock(float value, float *sums) {
  value = sumLanes<WARP>(value);
  if (threadIdx.x % WARP == 0) sums[threadIdx.x / WARP] = value;
  __syncthreads();
  float total = 0;
#pragma unroll
  for (int warp = 0; warp < BLOCK / WARP; warp++) total += sums[warp];
  return total;
}

DEVICE Piece ownPiece(Source pieces) { return ((const Piece *)pieces)[blockIdx.x]; }

// scheduled is device.Schedule.Factor.
DEVICE float scheduled(const UpdateArgs &a) {
  int step = *a.step;
  if (step < a.warmup) return (float)step / a.warmup;
  return a.end <= a.warmup ? 1 : a.floor + (1 - a.floor) * max(a.end - step, 0) / (a.end - a.warmup);
}
