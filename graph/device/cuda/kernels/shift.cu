// Shifts by one answer within each window.
#include "kernel.cuh"

DEVICE void shiftTask(const ShiftArgs &a, Tile tile) {
  const Windows &w = a.windows;
  int cols = a.tiling.cols, windows = liveCount(w.count);
  forElements(tile, cols, [&](int row, int col, Offset at) {
    float before = rowOf(a.in, max(row - 1, 0))[col];
    int window = segmentOf(w.offsets, windows, row);
    if (row > w.offsets[window]) {
      a.out[at] = before;
      return;
    }
    // One thread does both, since the two slots may be the same.
    int from = w.from[window], to = w.to[window];
    a.out[at] = from == NO_SLOT ? 0 : a.state[(Offset)from * cols + col];
    if (to != NO_SLOT) a.state[(Offset)to * cols + col] = rowOf(a.in, w.offsets[window + 1] - 1)[col];
  });
}

DEVICE void shiftGradientTask(const ShiftGradientArgs &a, Tile tile) {
  const Windows &w = a.windows;
  int cols = a.tiling.cols, windows = liveCount(w.count);
  forElements(tile, cols, [&](int row, int, Offset at) {
    a.dIn[at] = row + 1 < w.offsets[segmentOf(w.offsets, windows, row) + 1] ? a.dOut[at + cols] : 0;
  });
}
