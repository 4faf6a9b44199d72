// Matrix products in float32. An element is summed in the order of depth
// whatever the kernel and its tile, so a row's result never depends on the batch.
#include "strip.cuh"

// The threads of a FloatMultiplier form a square, and each sums a square of the tile.
template <int TileSide> struct FloatMultiplier {
  static constexpr int Side = TileSide, Depth = 4 * BLOCK / Side, Threads = 16, Each = Side / Threads;
  typedef Run<Each> Shared[Depth][Threads + 1]; // the extra run spreads a column over the banks
  static_assert(2 * sizeof(Shared) <= STRIP_BYTES);

  Shared &lefts = ((Shared *)dynamicShared)[0], &rights = ((Shared *)dynamicShared)[1];
  int y = threadIdx.x / Threads, x = threadIdx.x % Threads;
  float sums[Each * Each] = {};

  DEVICE void putLeft(int k, int row, float value) { lefts[k][row / Each].at[row % Each] = value; }
  DEVICE void putRight(int k, int col, float value) { rights[k][col / Each].at[col % Each] = value; }

  DEVICE void multiply() {
#pragma unroll
    for (int k = 0; k < Depth; k++) {
      Run<Each> l = lefts[k][y], r = rights[k][x];
#pragma unroll
      for (int i = 0; i < Each * Each; i++) sums[i] = fmaf(l.at[i / Each], r.at[i % Each], sums[i]);
    }
  }

  template <class Visit> DEVICE void forSums(Visit visit) {
#pragma unroll
    for (int i = 0; i < Each * Each; i++) visit(y * Each + i / Each, x * Each + i % Each, sums[i]);
  }
};

typedef FloatMultiplier<SMALL_TILE> Small;
typedef FloatMultiplier<LARGE_TILE> Large;

KERNEL(plainSmall, MatMulArgs, BLOCK, 4) { tiledProduct<Small, false, false>(a, blockIdx.x); }
KERNEL(plainLarge, MatMulArgs, BLOCK, 3) { tiledProduct<Large, false, false>(a, blockIdx.x); }
DEVICE void transposeASmallTask(const MatMulArgs &a, Grid grid) { tiledProduct<Small, true, false>(a, grid.block); }
KERNEL(transposeALarge, MatMulArgs, BLOCK, 3) { tiledProduct<Large, true, false>(a, blockIdx.x); }
KERNEL(transposeBSmall, MatMulArgs, BLOCK, 4) { tiledProduct<Small, false, true>(a, blockIdx.x); }
KERNEL(transposeBLarge, MatMulArgs, BLOCK, 3) { tiledProduct<Large, false, true>(a, blockIdx.x); }

// share copies a matrix to shared memory.
template <class Place> DEVICE void share(float *to, Source from, int count, int cols, Place place) {
  Divisor byCols(cols);
  forLoaded<8>(from, count, [&](int at, float value) {
    int row = byCols.divide(at);
    to[place(row, at - row * cols)] = value;
  });
}

// A narrow product has all of b in shared memory and makes whole rows, so the tasks
// that read them can follow in the same launch. A thread sums four rows of a column.
DEVICE void narrowProductTask(const NarrowProductArgs &a, Tile tile) {
  int depth = a.depth, cols = a.tiling.cols, rows = tile.end - tile.first, stride = cols | 1; // odd, so that a transposed b spreads over the banks
  float *lefts = (float *)dynamicShared, *rights = lefts + depth * NARROW_STRIDE;
  int rowStep = a.transposed ? 1 : stride, colStep = a.transposed ? stride : 1;
  share(rights, a.b, depth * cols, a.transposed ? depth : cols, [&](int row, int col) { return row * rowStep + col * colStep; });
  share(lefts, a.a + (Offset)tile.first * depth, rows * depth, depth, [](int row, int k) { return k * NARROW_STRIDE + row; });
  __syncthreads();
  Target out = a.out + (Offset)tile.first * cols;
  forElements({0, ceilDiv(rows, 4)}, cols, [&](int group, int col, Offset) {
    float sums[4] = {};
#pragma unroll 8
    for (int k = 0; k < depth; k++) {
      Run<4> l = ((Run<4> *)lefts)[k * (NARROW_STRIDE / 4) + group];
      float r = rights[k * stride + col];
#pragma unroll
      for (int i = 0; i < 4; i++) sums[i] = fmaf(l.at[i], r, sums[i]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
      if (4 * group + i < rows) out[(4 * group + i) * cols + col] = sums[i];
  });
}
