// Modules, launches and graphs.
#include <stdio.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "standin.h"

using namespace standin;

struct CUmod_st {
  CUcontext context;
  std::string ptx;
};

struct CUfunc_st {
  CUcontext context;
  Kernel kernel;
  size_t mostSharedBytes = 48 << 10;
};

namespace {

std::map<std::string, Kernel> &kernels() {
  static std::map<std::string, Kernel> declared;
  return declared;
}

struct Launch {
  Kernel kernel;
  unsigned blocks, threads, sharedBytes;
  std::vector<char> args;

  CUresult run() const { return runGrid(kernel, args.data(), blocks, threads, sharedBytes); }
};

// accept checks a launch and copies its arguments.
CUresult accept(const CUDA_KERNEL_NODE_PARAMS &p, Launch &launch) {
  const Kernel &k = p.func->kernel;
  if (p.func->context != current) return refuse(CUDA_ERROR_INVALID_HANDLE, "%s belongs to another context", k.name);
  if (p.gridDimY * p.gridDimZ * p.blockDimY * p.blockDimZ != 1 || p.extra) return refuse(CUDA_ERROR_NOT_SUPPORTED, "%s is not a plain launch", k.name);
  if (p.gridDimX == 0 || p.gridDimX % k.clusterBlocks != 0 || p.gridDimX >= 1u << 31) return refuse(CUDA_ERROR_INVALID_VALUE, "%s on %u blocks", k.name, p.gridDimX);
  if (p.blockDimX == 0 || p.blockDimX % 32 != 0 || p.blockDimX > k.mostThreads)
    return refuse(CUDA_ERROR_INVALID_VALUE, "%s on %u threads", k.name, p.blockDimX);
  if (p.sharedMemBytes > p.func->mostSharedBytes) return refuse(CUDA_ERROR_INVALID_VALUE, "%s with %u bytes of shared memory", k.name, p.sharedMemBytes);
  const char *args = (const char *)p.kernelParams[0];
  launch = {k, p.gridDimX, p.blockDimX, p.sharedMemBytes, {args, args + k.argsBytes}};
  return CUDA_SUCCESS;
}

} // namespace

struct CUgraphNode_st {
  Launch launch;
  std::set<size_t> after;
  size_t index, depth;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes; // which never moves them
};

struct CUgraphExec_st {
  CUcontext context;
  std::shared_ptr<const CUgraph_st> graph;
};

namespace {

// runGraph runs any node that is ready, with a liking for the latest, which is the likeliest to lack an edge.
CUresult runGraph(const CUgraph_st &graph) {
  std::vector<bool> done(graph.nodes.size());
  for (;;) {
    std::vector<size_t> ready;
    for (const auto &node : graph.nodes)
      if (!done[node.index] && std::all_of(node.after.begin(), node.after.end(), [&](size_t i) { return done[i]; })) ready.push_back(node.index);
    if (ready.empty()) return CUDA_SUCCESS;
    size_t next = standin::random() % 2 ? ready.back() : ready[standin::random() % ready.size()];
    REQUIRE(graph.nodes[next].launch.run());
    done[next] = true;
  }
}

} // namespace

bool standin::declare(Kernel kernel) { return kernels().emplace(kernel.name, kernel).second; }

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  CUresult result = cuModuleLoadData(module, image);
  if (result && count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER) snprintf((char *)values[0], (size_t)values[1], "line 1: the stand-in refuses this PTX");
  return result;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
  ENTER(checkContext());
  if (setting("STANDIN_DRIVER") == "fussy") return CUDA_ERROR_INVALID_PTX;
  std::string ptx = (const char *)image;
  int major, minor, target;
  if (sscanf(ptx.c_str() + std::min(ptx.find(".version"), ptx.size()), ".version %d.%d .target sm_%d", &major, &minor, &target) != 3)
    return refuse(CUDA_ERROR_INVALID_PTX, "no PTX header");
  if (10 * major + minor > NewestPTX) return refuse(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "PTX %d.%d", major, minor);
  if (target > current->capability) return refuse(CUDA_ERROR_INVALID_PTX, "PTX for sm_%d", target);
  *module = new CUmod_st{current, ptx};
  return CUDA_SUCCESS;
}

// The PTX must have the kernel, with arguments of the size that the host compiler gives them.
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  ENTER(checkContext());
  if (module->context != current) return refuse(CUDA_ERROR_INVALID_HANDLE, "a module of another context");
  auto found = kernels().find(name);
  if (found == kernels().end() || module->ptx.find(found->first + "_param_0[" + std::to_string(found->second.argsBytes) + "]") == std::string::npos)
    return refuse(CUDA_ERROR_NOT_FOUND, "the source and the PTX do not both have %s with the same arguments", name);
  if (FILE *list = getenv("STANDIN_KERNELS") ? fopen(getenv("STANDIN_KERNELS"), "a") : nullptr) fprintf(list, "%s\n", name), fclose(list);
  *function = new CUfunc_st{current, found->second};
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
  ENTER(checkContext());
  if (which != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > current->sharedBytes)
    return refuse(CUDA_ERROR_INVALID_VALUE, "attribute %d of %s cannot be %d", which, function->kernel.name, value);
  function->mostSharedBytes = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ,
                        unsigned sharedBytes, CUstream stream, void **params, void **extra) {
  ENTER(checkStream(stream));
  Launch launch;
  REQUIRE(accept({function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes, params, extra, nullptr, nullptr}, launch));
  trace("launch of %s, %u x %u", launch.kernel.name, launch.blocks, launch.threads);
  stream->queue([=] { return launch.run(); });
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned) { return *graph = new CUgraph_st, CUDA_SUCCESS; }
CUresult cuGraphDestroy(CUgraph graph) { return delete graph, CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec exec) { return delete exec, CUDA_SUCCESS; }

CUresult cuGraphAddKernelNode(CUgraphNode *added, CUgraph graph, const CUgraphNode *after, size_t count, const CUDA_KERNEL_NODE_PARAMS *params) {
  ENTER(checkContext());
  CUgraphNode_st node{{}, {}, graph->nodes.size(), 1};
  REQUIRE(accept(*params, node.launch));
  for (size_t i = 0; i < count; i++) {
    if (!node.after.insert(after[i]->index).second) return refuse(CUDA_ERROR_INVALID_VALUE, "a dependency that comes twice");
    node.depth = std::max(node.depth, after[i]->depth + 1);
  }
  trace("node %zu at depth %zu: %s, %u x %u", node.index, node.depth, node.launch.kernel.name, node.launch.blocks, node.launch.threads);
  *added = &graph->nodes.emplace_back(node);
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *exec, CUgraph graph, unsigned long long) {
  ENTER(checkContext());
  *exec = new CUgraphExec_st{current, std::make_shared<CUgraph_st>(*graph)};
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec exec, CUstream stream) {
  ENTER(checkStream(stream));
  if (exec->context != current) return refuse(CUDA_ERROR_INVALID_HANDLE, "a graph of another context");
  trace("graph of %zu launches", exec->graph->nodes.size());
  stream->queue([graph = exec->graph] { return runGraph(*graph); });
  return CUDA_SUCCESS;
}
