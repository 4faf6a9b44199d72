// The module for clusters: an LSTM or GRU too wide for one multiprocessor is split over several, so that its weights stay on the chip.
#include "recurrent.cuh"

#ifdef __CUDACC__
#define CLUSTER_KERNEL(name, Args, mostThreads, blocks) \
  extern "C" __global__ void __cluster_dims__(blocks, 1, 1) __launch_bounds__(mostThreads, 1) name(const __grid_constant__ Args a)
DEVICE void clusterArrive() { asm volatile("barrier.cluster.arrive.aligned;" ::: "memory"); }
DEVICE void clusterWait() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

// putInBlock stores to the same place in the shared memory of another block of the cluster.
DEVICE void putInBlock(float *own, int block, float value) {
  asm volatile("{ .reg .u32 to; mapa.shared::cluster.u32 to, %0, %1; st.shared::cluster.f32 [to], %2; }" ::"r"((unsigned)__cvta_generic_to_shared(own)),
               "r"(block), "f"(value) : "memory");
}
#endif

template <int Count> struct Cluster {
  static constexpr int Blocks = Count;
  static DEVICE void arrive() { clusterArrive(); }
  static DEVICE void wait() { clusterWait(); }
  static DEVICE void put(float *own, float value) {
#pragma unroll
    for (int block = 0; block < Blocks; block++) putInBlock(own, block, value);
  }
};

template <int Blocks> using Split = Variant<SPLIT_RESIDENT, false, 1, Cluster<Blocks>>;

#define SPLIT(name, Kind, blocks)                                                                                   \
  CLUSTER_KERNEL(name##Over##blocks, RecurrentArgs, BLOCK, blocks) { throughTime<Forward<Kind>, Split<blocks>>(a); } \
  CLUSTER_KERNEL(name##Over##blocks##Gradient, RecurrentGradientArgs, BLOCK, blocks) { throughTime<Backward<Kind>, Split<blocks>>(a); }

SPLIT(lstm, LSTM, 4)
SPLIT(lstm, LSTM, 8)
SPLIT(gru, GRU, 4)
SPLIT(gru, GRU, 8)
