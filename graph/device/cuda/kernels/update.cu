// Adam and SGD, for all parameters at once: a block for each piece.
#include "update.cuh"

template <class Visit> DEVICE void forGradient(const Piece &p, Visit visit) {
  Offset end = (Offset)liveCount(p.rows) * p.cols;
  for (Offset at = p.part * BLOCK + threadIdx.x; at < end; at += p.parts * BLOCK) visit(at, p.gradient[at]);
}

KERNEL(measure, MeasureArgs, BLOCK, 4) {
  __shared__ float sums[BLOCK / WARP];
  float squares = 0;
  forGradient(ownPiece(a.pieces), [&](Offset, float gradient) { squares += gradient * gradient; });
  squares = sumBlock(squares, sums);
  if (threadIdx.x == 0) a.squares[blockIdx.x] = squares;
}

// Every block adds up the pieces' squares in the same order, which saves a launch.
DEVICE float clipping(const UpdateArgs &a) {
  __shared__ float sums[BLOCK / WARP];
  if (!a.squares) return 1;
  float squares = 0;
  for (unsigned piece = threadIdx.x; piece < gridDim.x; piece += BLOCK) squares += a.squares[piece];
  float norm = sqrtf(sumBlock(squares, sums));
  return norm <= a.clip ? 1 : a.clip / norm;
}

// descend moves each weight by step(piece, offset in the weights, clipped gradient).
template <class Step> DEVICE void descend(const UpdateArgs &a, Step step) {
  Piece p = ownPiece(a.pieces);
  float scale = clipping(a), keepWeight = 1 - scheduled(a) * p.shrink;
  forGradient(p, [&](Offset at, float gradient) {
    if (p.index) at = (Offset)p.index[at / p.cols] * p.cols + at % p.cols;
    float kept = keepWeight * p.weights[at];
    p.weights[at] = kept - step(p, at, scale * gradient);
  });
}

KERNEL(adam, UpdateArgs, BLOCK, 4) {
  float t = *a.step, rootBias = sqrtf(-expm1f(t * a.logBeta2));
  float rate = a.rate * scheduled(a) * rootBias / -expm1f(t * a.logMomentum), epsilon = a.epsilon * rootBias;
  descend(a, [&](const Piece &p, Offset at, float gradient) {
    float mean = a.momentum * p.mean[at] + (1 - a.momentum) * gradient;
    float square = a.beta2 * p.square[at] + a.toSquare * gradient * gradient;
    p.mean[at] = mean, p.square[at] = square;
    return rate * mean / (sqrtf(square) + epsilon);
  });
}

KERNEL(sgd, UpdateArgs, BLOCK, 4) {
  float rate = a.rate * scheduled(a);
  descend(a, [&](const Piece &p, Offset at, float gradient) { return rate * (p.mean[at] = a.momentum * p.mean[at] + gradient); });
}
