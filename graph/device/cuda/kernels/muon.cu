// Muon. A block takes one matrix through the whole step, in shared memory: as launches, its small products would take ten times as long.
// The matrix lies with its shorter side across, and is padded with zeros to a multiple of four each way.
#include "update.cuh"

// product sets out to finish(sum, its old value, whether it is on the diagonal) for a times b, where TransposeA is as in device.MatMul. All have the same width.
// A thread sums Height rows of four columns. Whole rows are stored only after they have been read, so out may be a, or b if one pass covers it.
template <int Height, bool TransposeA, class Finish>
DEVICE void product(float *out, const float *a, const float *b, int rows, int depth, int width, Finish finish) {
  int stride = width + MUON_PADDING, across = width / 4, pass = BLOCK / across * Height;
  int down = threadIdx.x / across * Height, col = threadIdx.x % across * 4;
#pragma unroll 1
  for (int row = down; row - down < rows; row += pass) {
    bool busy = down < pass && row < rows;
    float sums[Height][4] = {};
#pragma unroll 2
    for (int k = 0; busy && k < depth; k += 4) {
      Run<4> byRow[Height], right[4];
      Run<Height> byTerm[4];
#pragma unroll
      for (int t = 0; t < 4; t++) {
        right[t] = *(const Run<4> *)(b + (k + t) * stride + col);
        if (TransposeA) byTerm[t] = *(const Run<Height> *)(a + (k + t) * stride + row);
        else if (t < Height) byRow[t] = *(const Run<4> *)(a + (row + t) * stride + k);
      }
#pragma unroll
      for (int t = 0; t < 4; t++)
#pragma unroll
        for (int i = 0; i < Height * 4; i++)
          sums[i / 4][i % 4] = fmaf(TransposeA ? byTerm[t].at[i / 4] : byRow[i / 4].at[t], right[t].at[i % 4], sums[i / 4][i % 4]);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < Height; i++) {
      if (!busy) break;
      Run<4> &to = *(Run<4> *)(out + (row + i) * stride + col), values = to;
#pragma unroll
      for (int j = 0; j < 4; j++) values.at[j] = finish(sums[i][j], values.at[j], row + i == col + j);
      to = values;
    }
  }
  __syncthreads();
}

template <int Height> DEVICE void findFactor(const MuonArgs &a, float *factor, const float *x, int length, int width) {
  product<Height, true>(factor, x, x, width, length, width, [](float sum, float, bool) { return sum; });
  product<Height, true>(factor, factor, factor, width, width, width,
                        [&](float square, float gram, bool diagonal) { return a.c * square + a.b * gram + (diagonal ? a.a : 0); });
}

KERNEL(muon, MuonArgs, BLOCK, 1) {
  Piece p = ownPiece(a.update.pieces);
  int rows = p.rows.most, count = rows * p.cols;
  int width = ceilDiv(min(rows, p.cols), 4) * 4, length = ceilDiv(max(rows, p.cols), 4) * 4, stride = width + MUON_PADDING;
  float *x = (float *)dynamicShared, *factor = x + length * stride, factorOfRate = scheduled(a.update);
  Divisor byCols(p.cols);
  auto xAt = [&](int at) -> float & {
    int row = byCols.divide(at), col = at - row * p.cols;
    return x[rows < p.cols ? col * stride + row : row * stride + col];
  };
  for (int i = threadIdx.x; i < (length + width) * stride / 4; i += BLOCK) dynamicShared[i] = {};
  __syncthreads();

  float squares = 0;
  forLoaded<16>(p.gradient, count, [&](int at, float gradient) { xAt(at) = gradient, squares += gradient * gradient; });
  float norm = sqrtf(sumBlock(squares, factor)), clipping = norm <= a.unit ? 1 : a.unit / norm, toX = (1 - a.update.momentum) / a.unit;
  forLoaded<16>(p.mean, count, [&](int at, float mean) { xAt(at) = toX * (p.mean[at] = a.update.momentum * mean + clipping * xAt(at)); });
  __syncthreads();

#pragma unroll 1
  for (int i = 0; i < a.iterations; i++) {
    if (width * width <= 2 * 4 * BLOCK) findFactor<2>(a, factor, x, length, width);
    else findFactor<4>(a, factor, x, length, width);
    product<4, false>(x, x, factor, length, width, width, [](float sum, float, bool) { return sum; });
  }
  float keep = 1 - factorOfRate * p.shrink, rate = a.update.rate * factorOfRate * p.scale;
  forLoaded<16>(p.weights, count, [&](int at, float weight) { p.weights[at] = keep * weight - rate * xAt(at); });
}
