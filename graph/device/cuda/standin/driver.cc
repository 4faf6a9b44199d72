// Cards, contexts, streams and events.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "standin.h"

struct CUevent_st {
  CUcontext context;
  CUstream stream = nullptr; // where it was last recorded
  size_t position = 0;
};

namespace {

CUctx_st cards[] = {
    // Few processors make kernels stride over their work, and many make them choose small tiles.
    {90, 2, 227 << 10, true},
    {75, 40, 64 << 10, false},
    {61, 20, 48 << 10, false},
};

void say(const char *format, va_list args) {
  fputs("stand-in: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
}

} // namespace

namespace standin {

std::string setting(const char *name) { return getenv(name) ? getenv(name) : ""; }

const bool isNull = setting("STANDIN_DRIVER") == "null";
std::mutex mutex;
std::mt19937 random(atoi(setting("STANDIN_SEED").c_str()));
thread_local CUcontext current;

CUresult refuse(CUresult result, const char *format, ...) {
  va_list args;
  va_start(args, format);
  say(format, args);
  va_end(args);
  return result;
}

void trace(const char *format, ...) {
  static const bool wanted = !setting("STANDIN_TRACE").empty();
  va_list args;
  va_start(args, format);
  if (wanted) say(format, args);
  va_end(args);
}

CUresult checkContext() { return current ? current->fault : refuse(CUDA_ERROR_INVALID_CONTEXT, "no context on this thread"); }

CUresult checkStream(CUstream stream) {
  REQUIRE(checkContext());
  if (!stream) return refuse(CUDA_ERROR_INVALID_HANDLE, "the default stream");
  return stream->context == current ? CUDA_SUCCESS : refuse(CUDA_ERROR_INVALID_HANDLE, "a stream of another context");
}

CUresult runUntil(CUstream stream, size_t done) {
  CUresult &fault = stream->context->fault;
  for (; stream->done < done && !fault; stream->done++, stream->work.pop_front()) fault = stream->work.front()();
  return fault;
}

} // namespace standin

using namespace standin;

void CUstream_st::queue(std::function<CUresult()> task) {
  if (!isNull) work.push_back(std::move(task));
}

CUresult cuInit(unsigned) {
  if (isNull) cards[0].processors = 132; // as an H100, so that the host plans the same launches
  return setting("STANDIN_DRIVER") == "empty" ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) { return *version = setting("STANDIN_DRIVER") == "old" ? 11080 : DriverVersion, CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult, const char **text) { return *text = "refused by the stand-in", CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int *count) { return *count = isNull ? 1 : std::size(cards), CUDA_SUCCESS; }
CUresult cuDeviceGetName(char *name, int size, CUdevice) { return snprintf(name, size, isNull ? "null driver, not a GPU" : "stand-in, not a GPU"), CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card) { return *context = &cards[card], CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice *card, int index) {
  *card = index;
  return (size_t)index < std::size(cards) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice index) {
  switch (const CUctx_st &card = cards[index]; which) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = card.capability / 10; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = card.capability % 10; break;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = card.processors; break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = card.sharedBytes; break;
  case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED: *value = card.hasPools; break;
  default: return refuse(CUDA_ERROR_INVALID_VALUE, "unknown attribute %d", which);
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  ENTER(checkContext());
  if (flags != CU_STREAM_NON_BLOCKING) return refuse(CUDA_ERROR_INVALID_VALUE, "a stream that waits for the default stream");
  *stream = new CUstream_st{current};
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER(checkStream(stream));
  trace("wait for a stream");
  return runUntil(stream, stream->done + stream->work.size());
}

CUresult cuEventCreate(CUevent *event, unsigned) {
  ENTER(checkContext());
  *event = new CUevent_st{current};
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER(checkStream(stream));
  if (event->context != current) return refuse(CUDA_ERROR_INVALID_HANDLE, "an event of another context");
  event->stream = stream, event->position = stream->done + stream->work.size();
  return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER(checkContext());
  return event->stream ? runUntil(event->stream, event->position) : CUDA_SUCCESS;
}
