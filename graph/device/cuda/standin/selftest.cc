// A small CUDA program must come out right on the stand-in, and wrong with any one fault.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "faults.h"
#include "standin.h"

namespace {

CUresult start(Fault fault, CUfunction *function, CUstream *stream) {
  CUcontext context;
  CUmodule module;
  REQUIRE(cuDevicePrimaryCtxRetain(&context, 0));
  REQUIRE(cuCtxSetCurrent(fault == NoContext ? nullptr : context));
  REQUIRE(cuModuleLoadData(&module, fault == NewPTX ? ".version 9.0 .target sm_75 reverse_param_0[16]" : ".version 8.0 .target sm_75 reverse_param_0[16]"));
  REQUIRE(cuModuleGetFunction(function, module, "reverse"));
  return cuStreamCreate(stream, CU_STREAM_NON_BLOCKING);
}

// The graph reverses all values, and then only the second half of those and what follows.
CUresult build(Fault fault, CUfunction function, CUdeviceptr values, CUgraphExec *exec) {
  ReverseArgs args{(float *)values, fault};
  void *params[] = {&args};
  CUDA_KERNEL_NODE_PARAMS launch = {function, 1, 1, 1, fault == ManyThreads ? 2u * Values : Values, 1, 1, fault == MuchShared ? 50000u : 0, params, 0, 0, 0};
  CUgraph graph;
  CUgraphNode first, second;
  REQUIRE(cuGraphCreate(&graph, 0));
  REQUIRE(cuGraphAddKernelNode(&first, graph, nullptr, 0, &launch));
  args.values += Values / 2;
  REQUIRE(cuGraphAddKernelNode(&second, graph, &first, fault == NoEdge ? 0 : 1, &launch));
  return cuGraphInstantiateWithFlags(exec, graph, 0);
}

CUresult run(Fault fault) {
  constexpr int Count = Values * 3 / 2, Rounds = 20;
  CUfunction function;
  CUstream stream;
  CUgraphExec graph;
  CUdeviceptr values;
  float *pinned, want[Count];
  REQUIRE(start(fault, &function, &stream));
  REQUIRE(cuMemAlloc(&values, sizeof want));
  REQUIRE(cuMemHostAlloc((void **)&pinned, sizeof want, 0));
  REQUIRE(build(fault, function, values, &graph));

  std::iota(pinned, pinned + Count, 0);
  std::iota(want, want + Count, 0);
  REQUIRE(cuMemcpyHtoDAsync(values, fault == Pageable ? want : pinned, sizeof want, stream));
  if (fault == EarlyReuse) pinned[0] = -1;
  for (int round = 0; round < Rounds; round++) {
    REQUIRE(cuGraphLaunch(graph, stream));
    std::reverse(want, want + Values);
    std::reverse(want + Values / 2, want + Count);
  }
  REQUIRE(cuMemcpyDtoHAsync(pinned, values, sizeof want, stream));
  if (fault == EarlyFree) REQUIRE(cuMemFree(values));
  if (fault != NoWait) REQUIRE(cuStreamSynchronize(stream));
  return std::equal(want, want + Count, pinned) ? CUDA_SUCCESS : CUDA_ERROR_UNKNOWN;
}

} // namespace

int main() {
  int failures = 0;
  for (int fault = None; fault < Faults; fault++) {
    if (fork() == 0) { // errors stick, so each fault gets a process
      if (fault != None) close(STDERR_FILENO);
      _exit(run(Fault(fault)) != CUDA_SUCCESS);
    }
    int status;
    wait(&status);
    if ((status == 0) != (fault == None)) failures++, fprintf(stderr, "the stand-in misjudges fault %d of faults.h\n", fault);
  }
  return failures;
}
