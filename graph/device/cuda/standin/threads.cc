// Runs a launch on the calling thread. Clusters run one after another, and their
// threads are fibers that give way at barriers and shuffles.
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#include <algorithm>
#include <memory>
#include <numeric>

#include "standin.h"

Index threadIdx, blockIdx, blockDim, gridDim;
float4 *dynamicShared;
extern char __start_staticShared[], __stop_staticShared[];

// switchStack saves the registers that a call preserves and goes on from another stack.
// swapcontext would make a system call each time.
extern "C" void switchStack(void **save, void *load);
asm(R"(
  .text
  .globl switchStack
  .hidden switchStack
switchStack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
)");

namespace standin {
namespace {

constexpr unsigned Lanes = 32, MostThreads = 2048; // in a cluster
enum State { Ready, AtBarrier, AtClusterBarrier, AtShuffle, Finished };

struct Fiber {
  void *stack;
  State state;
  int line = 0;
  bool arrived = false;
  unsigned fromLane = 0;
  float sent = 0, received = 0;
};

Fiber fibers[MostThreads];
// The odd size keeps the stacks' tops from sharing a set of the cache.
alignas(64) void *stacks[MostThreads][(16 << 10) / sizeof(void *) + 8];
void *scheduler;
const Kernel *kernel;
const void *kernelArgs;
bool sharedWasUsed = true;
Fiber *running;
typedef std::vector<std::unique_ptr<Guarded>> SharedMemory; // by block of the cluster
const SharedMemory *clusterShared;

void pause(State state) {
  running->state = state;
  switchStack(&running->stack, scheduler);
}

void fiberMain() {
  kernel->run(kernelArgs);
  pause(Finished);
}

CUresult fail(CUresult result, const char *cause) {
  return refuse(result, "%s in %s, block %u, thread %u", cause, kernel->name, blockIdx.x, threadIdx.x);
}

std::vector<unsigned> shuffled(unsigned count) {
  std::vector<unsigned> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

// runWarp returns once all lanes are at a barrier or finished.
CUresult runWarp(Fiber *block, unsigned warp, const std::vector<unsigned> &laneOrder) {
  for (Fiber *lanes = block + warp * Lanes;;) {
    unsigned shuffling = 0;
    for (unsigned lane : laneOrder) {
      threadIdx.x = warp * Lanes + lane;
      running = lanes + lane;
      switchStack(&scheduler, running->stack);
      shuffling += lanes[lane].state == AtShuffle;
    }
    if (shuffling == 0) return CUDA_SUCCESS;
    if (shuffling < Lanes) return fail(CUDA_ERROR_LAUNCH_FAILED, "a shuffle that not all lanes reach");
    for (unsigned lane = 0; lane < Lanes; lane++) lanes[lane].received = lanes[lanes[lane].fromLane].sent;
  }
}

// runBlock returns once all threads wait for the cluster or have finished.
CUresult runBlock(Fiber *block) {
  for (auto laneOrder = shuffled(Lanes);;) {
    for (unsigned warp : shuffled(blockDim.x / Lanes)) REQUIRE(runWarp(block, warp, laneOrder));
    auto differs = [&](const Fiber &f) { return f.state != block->state || (f.state != Finished && f.line != block->line); };
    if (std::any_of(block, block + blockDim.x, differs)) return fail(CUDA_ERROR_LAUNCH_FAILED, "a barrier that not all threads reach");
    if (block->state == Finished) return CUDA_SUCCESS;
    if (sharedWasUsed = true; block->state == AtClusterBarrier) return CUDA_SUCCESS;
  }
}

CUresult runCluster(unsigned cluster) {
  unsigned blocks = kernel->clusterBlocks, threads = blocks * blockDim.x;
  if (sharedWasUsed) {
    memset(__start_staticShared, Poison, __stop_staticShared - __start_staticShared);
    for (auto &shared : *clusterShared) memset(shared->data, Poison, shared->bytes);
  }
  sharedWasUsed = false;
  for (unsigned thread = 0; thread < threads; thread++) {
    void **top = std::end(stacks[thread]) - 8; // six registers, where to go, and a return address for alignment
    top[6] = (void *)fiberMain;
    fibers[thread] = {top, Ready};
  }
  for (;;) {
    for (unsigned block : shuffled(blocks)) {
      blockIdx.x = cluster * blocks + block, dynamicShared = (float4 *)(*clusterShared)[block]->data;
      REQUIRE(runBlock(fibers + block * blockDim.x));
    }
    auto differs = [](const Fiber &f) { return f.state != fibers->state || f.arrived != (f.state == AtClusterBarrier); };
    if (std::any_of(fibers, fibers + threads, differs)) return fail(CUDA_ERROR_LAUNCH_FAILED, "a barrier that not all of a cluster reach");
    if (fibers->state == Finished) return CUDA_SUCCESS;
    std::for_each(fibers, fibers + threads, [](Fiber &f) { f.arrived = false; });
  }
}

// A kernel's fault ends its launch. Any other goes to the handler before ours, which is Go's.
thread_local sigjmp_buf *recovery [[gnu::tls_model("initial-exec")]];
struct sigaction earlierHandlers[NSIG];

void onFault(int signal, siginfo_t *info, void *context) {
  if (recovery) siglongjmp(*recovery, signal);
  const struct sigaction &earlier = earlierHandlers[signal];
  if (earlier.sa_flags & SA_SIGINFO) earlier.sa_sigaction(signal, info, context);
  else sigaction(signal, &earlier, nullptr);
}

[[gnu::constructor]] void catchFaults() {
  struct sigaction action = {};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGILL}) sigaction(signal, &action, &earlierHandlers[signal]);
}

CUresult runClusters(const std::vector<unsigned> &order) {
  for (unsigned cluster : order) REQUIRE(runCluster(cluster));
  return CUDA_SUCCESS;
}

} // namespace

void barrier(int line) {
  running->line = line;
  pause(AtBarrier);
}

void arrive() { running->arrived = true; }

void waitForCluster(int line) {
  running->line = line;
  pause(AtClusterBarrier);
}

float *inBlock(float *own, int block) { return (float *)(*clusterShared)[block]->data + (own - (float *)dynamicShared); }

float exchange(float value, unsigned fromLane) {
  Fiber &own = *running;
  own.sent = value, own.fromLane = fromLane;
  pause(AtShuffle);
  return own.received;
}

CUresult runGrid(const Kernel &toRun, const void *args, unsigned blocks, unsigned threads, size_t sharedBytes) {
  SharedMemory shared(toRun.clusterBlocks);
  for (auto &memory : shared) memory = std::make_unique<Guarded>(sharedBytes);
  auto order = shuffled(blocks / toRun.clusterBlocks);
  kernel = &toRun, kernelArgs = args, clusterShared = &shared;
  gridDim.x = blocks, blockDim.x = threads;

  sigjmp_buf here;
  CUresult result;
  switch (sigsetjmp(here, 1)) {
  case 0: recovery = &here, result = runClusters(order); break;
  case SIGILL: result = fail(CUDA_ERROR_MISALIGNED_ADDRESS, "a misaligned access"); break; // the trap of -fsanitize=alignment
  default: result = fail(CUDA_ERROR_ILLEGAL_ADDRESS, "an access outside its memory");
  }
  recovery = nullptr;
  return result;
}

} // namespace standin
