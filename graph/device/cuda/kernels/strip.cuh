// What the tiled matrix products share. A block makes a square tile of the result, and
// fetches the next strips of a and b while it multiplies those in shared memory.
#pragma once
#include "kernel.cuh"

// Strip is a piece of one operand: Side rows or columns of the result by Depth terms.
// AlongDepth says that consecutive terms are neighbours in memory.
template <int Side, int Depth, bool AlongDepth> struct Strip {
  static constexpr int Loads = Side * Depth / BLOCK;

  Source data;
  int stride, first, end;
  float held[Loads];

  static DEVICE int termOf(int load) { return AlongDepth ? threadIdx.x % Depth : threadIdx.x / Side + load * (BLOCK / Side); }
  static DEVICE int lineOf(int load) { return AlongDepth ? threadIdx.x / Depth + load * (BLOCK / Depth) : threadIdx.x % Side; }

  DEVICE void fetch(int firstTerm, int endTerm) {
#pragma unroll
    for (int i = 0; i < Loads; i++) {
      int term = firstTerm + termOf(i), line = first + lineOf(i);
      held[i] = term < endTerm && line < end ? data[AlongDepth ? (Offset)line * stride + term : (Offset)term * stride + line] : 0;
    }
  }

  template <class Put> DEVICE void publish(Put put) {
#pragma unroll
    for (int i = 0; i < Loads; i++) put(termOf(i), lineOf(i), held[i]);
  }
};

// tiledProduct runs a Multiplier, which holds the strips in shared memory and this thread's sums.
// With several slices, each sums its part of the depth into a result of its own.
template <class Multiplier, bool TransposeA, bool TransposeB> DEVICE void tiledProduct(const MatMulArgs &a, int block) {
  constexpr int Side = Multiplier::Side, Depth = Multiplier::Depth;
  int across = ceilDiv(a.cols, Side), slice = block % a.slices, tile = block / a.slices;
  Strip<Side, Depth, !TransposeA> left{a.a, a.aCols, tile / across * Side, liveCount(a.rows), {}};
  Strip<Side, Depth, TransposeB> right{a.b, a.bCols, tile % across * Side, a.cols, {}};
  if (left.first >= left.end) return;
  int depth = liveCount(a.depth), length = ceilDiv(depth, a.slices * SMALL_TILE) * SMALL_TILE;
  int term = slice * length, end = min(term + length, depth);

  Multiplier m;
  left.fetch(term, end);
  right.fetch(term, end);
  for (; term < end; term += Depth) {
    left.publish([&](int k, int row, float value) { m.putLeft(k, row, value); });
    right.publish([&](int k, int col, float value) { m.putRight(k, col, value); });
    __syncthreads();
    left.fetch(term + Depth, end);
    right.fetch(term + Depth, end);
    m.multiply();
    __syncthreads();
  }

  Target out = a.out + (Offset)slice * a.rows.most * a.cols;
  m.forSums([&](int row, int col, float sum) {
    if (row += left.first, col += right.first; row < left.end && col < right.end) out[(Offset)row * right.end + col] = sum;
  });
}
