// What the parts of the stand-in share. One mutex guards it all.
#pragma once
#include <cuda.h>

#include <deque>
#include <functional>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "intrinsics.h"

// A card has one context.
struct CUctx_st {
  int capability, processors, sharedBytes;
  bool hasPools;
  size_t heldBytes = 0;
  CUresult fault = CUDA_SUCCESS; // of a kernel: it fails every later call
};

// Work waits in a stream until the host waits for it.
struct CUstream_st {
  CUcontext context;
  std::deque<std::function<CUresult()>> work = {};
  size_t done = 0;

  void queue(std::function<CUresult()>);
};

namespace standin {

constexpr int DriverVersion = 12000, NewestPTX = 80; // the oldest driver that the product takes
constexpr unsigned char Poison = 0xff;               // NaN as a float, -1 as an index

std::string setting(const char *variable);

// The null driver runs nothing and holds no device memory, so that a run times the host alone.
extern const bool isNull;

extern std::mutex mutex;
extern std::mt19937 random;
extern thread_local CUcontext current;

// refuse explains an error on standard error.
[[gnu::format(printf, 2, 3)]] CUresult refuse(CUresult, const char *format, ...);
[[gnu::format(printf, 1, 2)]] void trace(const char *format, ...);

// A call needs a healthy context on its thread. The product never uses the default stream.
CUresult checkContext();
CUresult checkStream(CUstream);
#define REQUIRE(check) \
  if (CUresult result = (check)) return result
#define ENTER(check)                         \
  std::lock_guard locked(standin::mutex); \
  REQUIRE(check)

// Guarded is poisoned memory with a guard page touching one end, chosen by chance.
struct Guarded {
  explicit Guarded(size_t bytes);
  Guarded(const Guarded &) = delete;
  ~Guarded();
  char *data, *pages;
  size_t bytes, pageBytes;
};

CUresult runGrid(const Kernel &, const void *args, unsigned blocks, unsigned threads, size_t sharedBytes);
CUresult runUntil(CUstream, size_t done);

} // namespace standin
