// What all kernels share. Grids and blocks have one dimension, and blocks are whole warps.
#pragma once
#include "../args.h"

#ifdef __CUDACC__
// A kernel uses no more registers than let so many blocks run together on a multiprocessor.
#define KERNEL(name, Args, mostThreads, together) \
  extern "C" __global__ void __launch_bounds__(mostThreads, together) name(const __grid_constant__ Args a)
#define DEVICE __device__ __forceinline__
extern __shared__ float4 dynamicShared[];
DEVICE void prefetch(const void *address) { asm volatile("prefetch.L1 [%0];" ::"l"(address)); }
#endif

typedef long long Offset; // a matrix may hold more than 2^31 elements

// Run is floats that are loaded and stored as one.
template <int N> struct alignas(4 * N) Run { float at[N]; };

// unrolled calls visit(0) to visit(Count-1), so that they can index registers.
template <int Count, class Visit> DEVICE void unrolled(Visit visit) {
#pragma unroll
  for (int i = 0; i < Count; i++) visit(i);
}

DEVICE int ceilDiv(int n, int by) { return (n + by - 1) / by; }
DEVICE int liveCount(const Extent &e) { return e.live ? *e.live : e.most; }
DEVICE int tableRow(const Operand &o, int row) { return o.index ? o.index[row] : row; }
DEVICE Source rowOf(const Operand &o, int row) { return o.table + (Offset)tableRow(o, row) * o.step; }

DEVICE float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }
DEVICE float fastTanh(float x) { return 2 * sigmoid(2 * x) - 1; }

DEVICE float shuffle(float value, int lane) { return __shfl_sync(~0u, value, lane); }
DEVICE float shuffleXor(float value, int mask) { return __shfl_xor_sync(~0u, value, mask); }

// sumLanes gives each run of Lanes lanes its total.
template <int Lanes> DEVICE float sumLanes(float value) {
#pragma unroll
  for (int mask = Lanes / 2; mask > 0; mask /= 2) value += shuffleXor(value, mask);
  return value;
}

// sumAndSpread adds up Count values over each run of Lanes lanes, and leaves the lanes
// equal parts of the totals, in order, at the front of values. Each round halves the
// values that a lane holds, so it takes about one shuffle a value, not log2(Lanes).
template <int Count, int Lanes> DEVICE void sumAndSpread(float *values) {
  if constexpr (Count == 1) {
    values[0] = sumLanes<Lanes>(values[0]);
  } else if constexpr (Lanes > 1) {
    bool upper = threadIdx.x & Lanes / 2;
#pragma unroll
    for (int i = 0; i < Count / 2; i++) {
      float low = values[i], high = values[i + Count / 2];
      values[i] = (upper ? high : low) + shuffleXor(upper ? low : high, Lanes / 2);
    }
    sumAndSpread<Count / 2, Lanes / 2>(values);
  }
}

// segmentOf returns the segment that holds an entry.
DEVICE int segmentOf(Indices starts, int segments, int entry) {
  int low = 0;
  for (int high = segments; high - low > 1;) {
    int middle = low + (high - low) / 2;
    if (starts[middle] <= entry) low = middle;
    else high = middle;
  }
  return low;
}

// Divisor divides numbers below a million in two instructions, where integers take twenty.
struct Divisor {
  float inverse;
  DEVICE explicit Divisor(int by) : inverse(1.0f / by) {}
  DEVICE int divide(int n) const { return (n + 0.5f) * inverse; }
};

// forLoaded calls visit(at, from[at]) for this thread's share of count floats, with so many loads in flight.
template <int Flight, class Visit> DEVICE void forLoaded(Source from, int count, Visit visit) {
#pragma unroll 1
  for (int first = threadIdx.x; first < count; first += Flight * BLOCK) {
    float values[Flight];
#pragma unroll
    for (int i = 0; i < Flight; i++) values[i] = first + i * BLOCK < count ? from[first + i * BLOCK] : 0;
#pragma unroll
    for (int i = 0; i < Flight; i++)
      if (first + i * BLOCK < count) visit(first + i * BLOCK, values[i]);
  }
}

// Grid is the blocks that share a task, which need not be all of a launch.
struct Grid { int block, blocks; };
// Tile is the rows that a block has in hand.
struct Tile { int first, end; };

template <class Visit> DEVICE void forTiles(const Extent &rows, int height, Grid grid, Visit visit) {
  int live = liveCount(rows);
#pragma unroll 1
  for (int first = grid.block * height; first < live; first += grid.blocks * height) visit(Tile{first, min(first + height, live)});
}

// forElements calls visit(row, col, offset) for this thread's share of a tile.
template <class Visit> DEVICE void forElements(Tile tile, int cols, Visit visit) {
  Divisor byCols(cols);
#pragma unroll 1
  for (int i = threadIdx.x; i < (tile.end - tile.first) * cols; i += BLOCK) {
    int row = byCols.divide(i);
    visit(tile.first + row, i - row * cols, (Offset)tile.first * cols + i);
  }
}

// mapElements sets out to value(row, col, offset) on a tile, with the loads of two elements in flight.
template <class Value> DEVICE void mapElements(Target out, Tile tile, int cols, Value value) {
  Divisor byCols(cols);
  Offset first = (Offset)tile.first * cols;
  auto at = [&](int i) {
    int row = byCols.divide(i);
    return value(tile.first + row, i - row * cols, first + i);
  };
#pragma unroll 1
  for (int i = threadIdx.x, count = (tile.end - tile.first) * cols; i < count; i += 2 * BLOCK) {
    int other = i + BLOCK < count ? i + BLOCK : i;
    float x = at(i), y = at(other);
    out[first + i] = x, out[first + other] = y;
  }
}
