// The recurrent layers that one block runs.
#include "recurrent.cuh"

// Forward, x is h and the sums are tasks. Transposed, x has an element for each task and the sums are units.
KERNEL(pack, PackArgs, BLOCK, 4) {
  const Packing &p = a.packing;
  for (int task = threadIdx.x; task < p.tasks; task += BLOCK) {
    int element = blockIdx.x * p.team + task % p.team;
    float values[4];
#pragma unroll
    for (int i = 0; i < 4; i++) {
      int sum = task / p.team * 4 + i, row = a.transposed ? sum : element, other = a.transposed ? element : sum;
      int column = columnOf(other, p.gates, p.hidden);
      values[i] = row < p.hidden && other < p.gates * p.hidden && column < a.cols ? a.weights[(Offset)row * a.cols + column] : 0;
    }
    ((float4 *)a.packed)[(Offset)blockIdx.x * p.tasks + task] = {values[0], values[1], values[2], values[3]};
  }
}

#define VARIANT(name, Kind, Resident, mostThreads)                                        \
  KERNEL(name, RecurrentArgs, mostThreads, 1) { recurrent<Kind, Resident, OneBlock>(a); } \
  KERNEL(name##Gradient, RecurrentGradientArgs, mostThreads, 1) { recurrentGradient<Kind, Resident, OneBlock>(a); }
#define RECURRENT(name, Kind)                              \
  VARIANT(name##Few, Kind, FEW_RESIDENT, RESIDENT_BLOCK)   \
  VARIANT(name##Many, Kind, MANY_RESIDENT, RESIDENT_BLOCK) \
  VARIANT(name##Wide, Kind, 0, WIDE_BLOCK)

RECURRENT(tanh, Tanh)
RECURRENT(lstm, LSTM)
RECURRENT(gru, GRU)
