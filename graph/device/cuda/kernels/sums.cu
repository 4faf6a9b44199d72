// Sums of rows, each in an order that depends on its own length alone.
#include "kernel.cuh"

// sumEvery adds term(first), term(first + step), ... below end, with eight loads in flight.
template <class Term> DEVICE float sumEvery(int first, int end, int step, Term term) {
  constexpr int Flight = 8;
  float sum = 0;
#pragma unroll 1
  for (; first < end; first += Flight * step) {
    float terms[Flight];
    // Repeating the last term keeps branches out from between the loads.
#pragma unroll
    for (int i = 0; i < Flight; i++) terms[i] = term(min(first + i * step, end - 1));
#pragma unroll
    for (int i = 0; i < Flight; i++) sum += first + i * step < end ? terms[i] : 0;
  }
  return sum;
}

// sumTogether has the whole block sum term(j, col) over j, for one group of 2^laneBits columns.
template <class Term> DEVICE void sumTogether(Target out, int first, int end, int group, int cols, int laneBits, Term term) {
  float *sums = (float *)dynamicShared;
  int thread = threadIdx.x, lanes = 1 << laneBits, col = group * lanes + (thread & (lanes - 1));
  float sum = col < cols ? sumEvery(first + (thread >> laneBits), end, BLOCK >> laneBits, [&](int j) { return term(j, col); }) : 0;
  for (int mask = WARP / 2; mask >= lanes; mask /= 2) sum += shuffleXor(sum, mask);
  sums[thread] = sum;
  __syncthreads();
  if (thread < lanes && col < cols) out[col] = sumEvery(thread, BLOCK, WARP, [&](int i) { return sums[i]; });
  __syncthreads();
}

// fold adds up partial results, each as large as out can be.
DEVICE void foldTask(const FoldArgs &a, Tile tile) {
  Offset size = (Offset)a.tiling.rows.most * a.tiling.cols;
  int count = liveCount(a.count);
  forElements(tile, a.tiling.cols, [&](int, int, Offset at) { a.out[at] = sumEvery(0, count, 1, [&](int part) { return a.parts[part * size + at]; }); });
}

// Each slice of the rows is summed into a result of its own.
DEVICE void sumAllTask(const SumAllArgs &a, Grid grid) {
  int rows = liveCount(a.rows), length = ceilDiv(rows, a.slices), slice = grid.block % a.slices;
  sumTogether(a.out + (Offset)slice * a.cols, slice * length, min((slice + 1) * length, rows), grid.block / a.slices, a.cols, a.laneBits,
              [&](int row, int col) { return a.in[(Offset)row * a.cols + col]; });
}

DEVICE float entryOf(const SumSegmentsArgs &a, int j, int col) {
  return __fdividef(a.in[(Offset)a.index[j] * a.tiling.cols + col], a.shares ? a.shares[j] : 1);
}

// sumShortSegments gives a thread to each element of the segments of up to longest rows.
DEVICE void sumShortSegments(const SumSegmentsArgs &a, Tile tile, int longest) {
  forElements(tile, a.tiling.cols, [&](int row, int col, Offset at) {
    int first = a.starts[row], end = a.starts[row + 1];
    if (end - first <= longest) a.out[at] = sumEvery(first, end, 1, [&](int j) { return entryOf(a, j, col); });
  });
}

// Bags of skills are short, and so are the pairs of one question.
DEVICE void sumBagsTask(const SumSegmentsArgs &a, Tile tile) { sumShortSegments(a, tile, 0x7fffffff); }

// Other segments are uneven: one skill may have thousands of answers and the next just one.
// The first blocks take the short segments. The others probe every SUM_SHORT-th entry,
// which hits every long segment, and the block that makes the first hit sums it.
DEVICE void sumSegmentsTask(const SumSegmentsArgs &a, Grid grid) {
  if (grid.block < a.shortBlocks) {
    forTiles(a.tiling.rows, a.tiling.height, {grid.block, a.shortBlocks}, [&](Tile tile) { sumShortSegments(a, tile, SUM_SHORT); });
    return;
  }
  int rows = liveCount(a.tiling.rows), cols = a.tiling.cols, groups = ceilDiv(cols, 1 << a.longLaneBits);
  if (rows == 0) return;
  int block = grid.block - a.shortBlocks, probes = (grid.blocks - a.shortBlocks) / groups;
  for (int entry = block / groups * SUM_SHORT; entry < a.starts[rows]; entry += probes * SUM_SHORT) {
    int row = segmentOf(a.starts, rows, entry), first = a.starts[row], end = a.starts[row + 1];
    if (end - first > SUM_SHORT && entry >= first && entry - first < SUM_SHORT)
      sumTogether(a.out + (Offset)row * cols, first, end, block % groups, cols, a.longLaneBits, [&](int j, int col) { return entryOf(a, j, col); });
  }
}
