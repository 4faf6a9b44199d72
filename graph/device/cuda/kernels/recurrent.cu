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
      int sum = task / p.team * 4 + (i ^ ownSum(task, p.team)), row = a.transposed ? sum : element, other = a.transposed ? element : sum;
      int column = other % p.gates * p.hidden + other / p.gates;
      values[i] = row < p.hidden && other < p.gates * p.hidden && column < a.cols ? a.weights[(Offset)row * a.cols + column] : 0;
    }
    ((float4 *)a.packed)[(Offset)blockIdx.x * p.tasks + task] = {values[0], values[1], values[2], values[3]};
  }
}

#define VARIANT(name, Kind, mostThreads, ...)                                                          \
  KERNEL(name, RecurrentArgs, mostThreads, 1) { throughTime<Forward<Kind>, Variant<__VA_ARGS__>>(a); } \
  KERNEL(name##Gradient, RecurrentGradientArgs, mostThreads, 1) { throughTime<Backward<Kind>, Variant<__VA_ARGS__>>(a); }
#define RECURRENT(name, Kind)                                                 \
  VARIANT(name##Few, Kind, BLOCK, FEW_RESIDENT, true)                         \
  VARIANT(name##Some, Kind, BLOCK, SOME_RESIDENT, true)                       \
  VARIANT(name##Many, Kind, BLOCK, MANY_RESIDENT, true, Kind == Tanh ? 1 : 2) \
  VARIANT(name##Mixed, Kind, MIXED_BLOCK, SOME_RESIDENT, false)               \
  VARIANT(name##Wide, Kind, WIDE_BLOCK, 0, false)

RECURRENT(tanh, Tanh)
RECURRENT(lstm, LSTM)
RECURRENT(gru, GRU)
