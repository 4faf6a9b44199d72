// Kernels that treat each row by itself.
#include "kernel.cuh"

// Comparisons, unlike fminf and fmaxf, keep a NaN, by which training sees that it has diverged.
DEVICE float clampedExp(float x) {
  constexpr float limit = EXP_LIMIT;
  return expf(x < -limit ? -limit : x > limit ? limit : x);
}

DEVICE float activate(int activation, float x) {
  switch (activation) {
  case SIGMOID: return sigmoid(x);
  case TANH: return fastTanh(x);
  case RELU: return x < 0 ? 0 : x;
  default: return x;
  }
}

DEVICE float throughActivation(int activation, float y, float gradient) {
  switch (activation) {
  case SIGMOID: return gradient * (y - y * y);
  case TANH: return gradient * (1 - y * y);
  case RELU: return y <= 0 ? 0 : gradient;
  default: return gradient;
  }
}

DEVICE void combineTask(const CombineArgs &a, Tile tile) {
  mapElements(a.out, tile, a.tiling.cols, [&](int row, int col, Offset) {
    // Three terms' loads are in flight together. An unused term repeats the first.
    constexpr int Flight = 3;
    float sum = 0;
#pragma unroll
    for (int first = 0; first < MAX_TERMS; first += Flight) {
      if (first > 0 && first >= a.count) break;
      float values[Flight];
#pragma unroll
      for (int i = 0; i < Flight; i++) values[i] = rowOf(a.terms[first + i], row)[col];
#pragma unroll
      for (int i = 0; i < Flight; i++) sum = first + i < a.count ? fmaf(a.scales[first + i], values[i], sum) : sum;
    }
    return activate(a.activation, sum);
  });
}

DEVICE void multiplyTask(const MultiplyArgs &a, Tile tile) {
  mapElements(a.out, tile, a.tiling.cols, [&](int row, int col, Offset) { return rowOf(a.a, row)[col] * rowOf(a.b, row)[col]; });
}

DEVICE void activationGradientTask(const ActivationGradientArgs &a, Tile tile) {
  mapElements(a.out, tile, a.tiling.cols, [&](int, int, Offset at) { return throughActivation(a.activation, a.y[at], a.gradient[at]); });
}

DEVICE void copyColumnsTask(const CopyColumnsArgs &a, Tile tile) {
  mapElements(a.out, tile, a.tiling.cols, [&](int row, int col, Offset) {
    float value = 0;
#pragma unroll
    for (int i = 0; i < MAX_SPANS; i++)
      if (const Span &s = a.spans[i]; (unsigned)(col - s.to) < (unsigned)s.cols) value = rowOf(s.in, row)[s.from + col - s.to];
    return value;
  });
}

DEVICE void widenTask(const WidenArgs &a, Tile tile) {
  mapElements(a.out, tile, a.tiling.cols, [&](int row, int col, Offset) {
    return a.unit * ((const short *)a.in)[(Offset)(a.index ? a.index[row] : row) * a.width + a.first + col];
  });
}

DEVICE void dropoutTask(const DropoutArgs &a, Tile tile) {
  auto mix = [&](unsigned x) {
    x = (x ^ x >> 16) * a.mixFirst;
    x = (x ^ x >> 15) * a.mixSecond;
    return x ^ x >> 16;
  };
  unsigned key = mix(a.seed + mix(*a.step));
  mapElements(a.out, tile, a.tiling.cols, [&](int, int, Offset at) {
    float kept = a.scale * a.in[at];
    return mix(key + (unsigned)at) >> 8 >= a.threshold ? kept : 0;
  });
}

DEVICE void lossGradientTask(const LossGradientArgs &a, Tile tile) {
  forElements(tile, 1, [&](int row, int, Offset) {
    int label = a.labels[row];
    float gradient = a.scale * (sigmoid(a.logits[row]) - label);
    a.out[row] = label == MASKED ? 0 : gradient;
  });
}

DEVICE void collectTask(const CollectArgs &a, Tile tile) {
  forElements(tile, 1, [&](int row, int, Offset) { a.out[(Offset)*a.at + row] = a.in[row]; });
}

// forWarpRows gives each warp whole rows: visit gets the lane's first element and the end of the row.
template <class Visit> DEVICE void forWarpRows(Tile tile, int cols, Visit visit) {
#pragma unroll 1
  for (int row = tile.first + threadIdx.x / WARP; row < tile.end; row += BLOCK / WARP)
    visit((Offset)row * cols + threadIdx.x % WARP, (Offset)(row + 1) * cols);
}

DEVICE void softmaxTask(const SoftmaxArgs &a, Tile tile) {
  forWarpRows(tile, a.tiling.cols, [&](Offset first, Offset end) {
    float largest = -INFINITY, sum = 0;
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) largest = fmaxf(largest, a.in[at]);
    for (int mask = WARP / 2; mask > 0; mask /= 2) largest = fmaxf(largest, shuffleXor(largest, mask));
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) sum += clampedExp(a.in[at] - largest);
    float share = 1 / sumLanes<WARP>(sum);
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) a.out[at] = clampedExp(a.in[at] - largest) * share;
  });
}

DEVICE void softmaxGradientTask(const SoftmaxArgs &a, Tile tile) {
  forWarpRows(tile, a.tiling.cols, [&](Offset first, Offset end) {
    float mean = 0;
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) mean = fmaf(a.in[at], a.gradient[at], mean);
    mean = sumLanes<WARP>(mean);
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) a.out[at] = a.in[at] * (a.gradient[at] - mean);
  });
}

// warpMean gives every lane the mean of value(offset) over a row.
template <class Value> DEVICE float warpMean(Offset first, Offset end, int cols, Value value) {
  float sum = 0;
#pragma unroll 1
  for (Offset at = first; at < end; at += WARP) sum += value(at);
  return sumLanes<WARP>(sum) / cols;
}

// Normalizer gives a row mean 0 and variance 1.
struct Normalizer {
  float mean, scale;
  DEVICE Normalizer(const LayerNormArgs &a, Offset first, Offset end) {
    mean = warpMean(first, end, a.tiling.cols, [&](Offset at) { return a.in[at]; });
    scale = 1 / sqrtf(a.epsilon + warpMean(first, end, a.tiling.cols, [&](Offset at) { return (a.in[at] - mean) * (a.in[at] - mean); }));
  }
  DEVICE float operator()(float x) const { return (x - mean) * scale; }
};

DEVICE void layerNormTask(const LayerNormArgs &a, Tile tile) {
  forWarpRows(tile, a.tiling.cols, [&](Offset first, Offset end) {
    Normalizer y(a, first, end);
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) a.out[at] = y(a.in[at]);
  });
}

DEVICE void layerNormGradientTask(const LayerNormArgs &a, Tile tile) {
  forWarpRows(tile, a.tiling.cols, [&](Offset first, Offset end) {
    Normalizer y(a, first, end);
    float mean = warpMean(first, end, a.tiling.cols, [&](Offset at) { return a.gradient[at]; });
    float along = warpMean(first, end, a.tiling.cols, [&](Offset at) { return a.gradient[at] * y(a.in[at]); });
#pragma unroll 1
    for (Offset at = first; at < end; at += WARP) a.out[at] = y.scale * (a.gradient[at] - mean - along * y(a.in[at]));
  });
}
