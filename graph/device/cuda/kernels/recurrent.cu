// The recurrent layers that one block runs.
#include "recurrent.cuh"

// Forward, x is h and the sums are tasks. Transposed, x has an element for each task and the sums are units.
KERNEL(pack, PackArgs, BLOCK, 4) {
  const Packing &p = a.packing;
  for (int task = threadIdx.x; task < p.tasks; task += BLOCK) {
    int element = blockIdx.x * p.team + task % p.team, width = p.gates * p.hidden;
    float values[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      int sum = task / p.team * 4 + i, row = a.transposed ? sum : element, other = a.transposed ? element : sum;
      values[i] = row < p.hidden && other < width ? a.weights[(Offset)row * width + columnOf(other, p.gates, p.hidden)] : 0;
    }
    ((float4 *)a.packed)[(Offset)blockIdx.x * p.tasks + task] = {values[0], values[1], values[2], values[3]};
  }
}

#define RECURRENT(name, Gates, Resident, mostThreads)                                      \
  KERNEL(name, RecurrentArgs, mostThreads, 1) { recurrent<Gates, Resident, OneBlock>(a); } \
  KERNEL(name##Gradient, RecurrentGradientArgs, mostThreads, 1) { recurrentGradient<Gates, Resident, OneBlock>(a); }

RECURRENT(tanhFew, 1, FEW_RESIDENT, RESIDENT_BLOCK)
RECURRENT(tanhMany, 1, MANY_RESIDENT, RESIDENT_BLOCK)
RECURRENT(tanhWide, 1, 0, WIDE_BLOCK)
RECURRENT(lstmFew, LSTMGates, FEW_RESIDENT, RESIDENT_BLOCK)
RECURRENT(lstmMany, LSTMGates, MANY_RESIDENT, RESIDENT_BLOCK)
RECURRENT(lstmWide, LSTMGates, 0, WIDE_BLOCK)
