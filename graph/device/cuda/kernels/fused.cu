// The small kernels, each by itself and all in one. A launch costs more than most of them do.
#include "matmul.cu"
#include "rows.cu"
#include "shift.cu"
#include "sums.cu"

#define ROW_KERNEL(name, Args)                                                                     \
  KERNEL(name, Args, BLOCK, 4) {                                                                   \
    forTiles(a.tiling.rows, a.tiling.height, {(int)blockIdx.x, (int)gridDim.x}, [&](Tile tile) {   \
      name##Task(a, tile);                                                                         \
      __syncthreads();                                                                             \
    });                                                                                            \
  }
#define GRID_KERNEL(name, Args) KERNEL(name, Args, BLOCK, 4) { name##Task(a, {(int)blockIdx.x, (int)gridDim.x}); }
ROW_TASKS(ROW_KERNEL)
GRID_TASKS(GRID_KERNEL)

#define TASK_KIND(name, Args) name##Kind,
enum { ROW_TASKS(TASK_KIND) GRID_TASKS(TASK_KIND) };

#define TASK_CASE(name, Args)                        \
  static_assert(sizeof(Args) <= sizeof(Task::args)); \
  case name##Kind: name##Task(*(const Args *)task->args, share); break;

// Each strand has blocks of its own. Between its tasks a barrier is enough, since they pass on only the rows of the tile.
KERNEL(fused, FusedArgs, BLOCK, 3) {
  int own = 0;
  while ((int)blockIdx.x >= a.starts[own + 1]) own++;
  Strand strand = a.strands[own];
  Grid grid{(int)blockIdx.x - a.starts[own], a.starts[own + 1] - a.starts[own]};
  const Task *first = (const Task *)a.tasks + strand.firstTask, *end = (const Task *)a.tasks + strand.endTask;
  constexpr int Sector = 32;
  if (const char *mine = (const char *)first + threadIdx.x * Sector; mine < (const char *)end) prefetch(mine);

  if (strand.height == 0) {
    const Task *task = first;
    switch (Grid share = grid; task->kind) { GRID_TASKS(TASK_CASE) }
    return;
  }
  forTiles(strand.rows, strand.height, grid, [&](Tile share) {
#pragma unroll 1
    for (const Task *task = first; task < end; task++) {
      switch (task->kind) { ROW_TASKS(TASK_CASE) }
      __syncthreads();
    }
  });
}
