// The module for tensor cores: matrix products whose factors are rounded to TF32, and summed in float32.
#include "strip.cuh"

#ifdef __CUDACC__
DEVICE float toTF32(float x) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __uint_as_float(bits);
}

// multiplyAdd is the warp's sums[16][8] += left[16][8] right[8][8]. With g = lane / 4 and t = lane % 4, a lane
// holds left at (g, t), (g+8, t), (g, t+4) and (g+8, t+4), right at (t, g) and (t+4, g), and sums at (g, 2t), (g, 2t+1), (g+8, 2t) and (g+8, 2t+1).
DEVICE void multiplyAdd(float *sums, const float *left, const float *right) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(__float_as_uint(left[0])), "r"(__float_as_uint(left[1])), "r"(__float_as_uint(left[2])), "r"(__float_as_uint(left[3])),
        "r"(__float_as_uint(right[0])), "r"(__float_as_uint(right[1])));
}
#endif

// Each warp of a TensorMultiplier sums 64 rows by 32 columns. A strip lies in shared memory
// as it does in the operand, with the padding that keeps both its stores and its loads off each other's banks.
template <bool LeftAlongDepth, bool RightAlongDepth> struct TensorMultiplier {
  static constexpr int Side = TENSOR_TILE, Depth = 32, Down = 4, Across = 4, Floats = Side * (Depth + 4);
  static_assert(2 * 4 * Floats <= TENSOR_STRIP_BYTES && Depth * (Side + 8) <= Floats);

  float *lefts = (float *)dynamicShared, *rights = lefts + Floats;
  int g = threadIdx.x % WARP / 4, t = threadIdx.x % 4, top = threadIdx.x / WARP / 4 * 64, side = threadIdx.x / WARP % 4 * 32;
  float sums[Down][Across][4] = {};

  template <bool AlongDepth> static DEVICE int place(int k, int line) { return AlongDepth ? line * (Depth + 4) + k : k * (Side + 8) + line; }
  DEVICE void putLeft(int k, int row, float value) { lefts[place<LeftAlongDepth>(k, row)] = toTF32(value); }
  DEVICE void putRight(int k, int col, float value) { rights[place<RightAlongDepth>(k, col)] = toTF32(value); }

  DEVICE void multiply() {
#pragma unroll
    for (int k = 0; k < Depth; k += 8) {
      float right[Across][2];
#pragma unroll
      for (int i = 0; i < Across * 2; i++) right[i / 2][i % 2] = rights[place<RightAlongDepth>(k + t + i % 2 * 4, side + i / 2 * 8 + g)];
#pragma unroll
      for (int y = 0; y < Down; y++) {
        float left[4];
#pragma unroll
        for (int i = 0; i < 4; i++) left[i] = lefts[place<LeftAlongDepth>(k + t + i / 2 * 4, top + y * 16 + g + i % 2 * 8)];
#pragma unroll
        for (int x = 0; x < Across; x++) multiplyAdd(sums[y][x], left, right[x]);
      }
    }
  }

  template <class Visit> DEVICE void forSums(Visit visit) {
#pragma unroll
    for (int i = 0; i < Down * Across * 4; i++) {
      int y = i / (Across * 4), x = i / 4 % Across, part = i % 4;
      visit(top + y * 16 + g + part / 2 * 8, side + x * 8 + 2 * t + part % 2, sums[y][x][part]);
    }
  }
};

KERNEL(plainTensor, MatMulArgs, BLOCK, 1) { tiledProduct<TensorMultiplier<true, false>, false, false>(a, blockIdx.x); }
KERNEL(transposeATensor, MatMulArgs, BLOCK, 1) { tiledProduct<TensorMultiplier<false, false>, true, false>(a, blockIdx.x); }
KERNEL(transposeBTensor, MatMulArgs, BLOCK, 1) { tiledProduct<TensorMultiplier<true, true>, false, true>(a, blockIdx.x); }
