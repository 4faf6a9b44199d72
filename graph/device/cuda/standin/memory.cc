// Device and pinned memory, and the copies between them.
#include <string.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <memory>

#include "standin.h"

using namespace standin;

namespace {

constexpr size_t Page = 4096, CardBytes = 1 << 30;

struct Allocation {
  std::unique_ptr<Guarded> memory;
  CUcontext context;
  bool pinned;
};

std::map<CUdeviceptr, Allocation> allocations;

CUresult allocate(CUdeviceptr *address, size_t bytes, bool pinned) {
  if (bytes == 0) return refuse(CUDA_ERROR_INVALID_VALUE, "an allocation of no bytes");
  if (isNull && !pinned) {
    static CUdeviceptr next = Page;
    return *address = next, next += (bytes + Page - 1) / Page * Page, CUDA_SUCCESS;
  }
  if (!pinned && bytes > CardBytes - current->heldBytes) return CUDA_ERROR_OUT_OF_MEMORY;
  if (!pinned) current->heldBytes += bytes;
  auto memory = std::make_unique<Guarded>(bytes);
  *address = (CUdeviceptr)memory->data;
  allocations[*address] = {std::move(memory), current, pinned};
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
  if (isNull) return CUDA_SUCCESS;
  auto found = allocations.find(address);
  if (found == allocations.end()) return refuse(CUDA_ERROR_INVALID_VALUE, "freeing what is not allocated");
  found->second.context->heldBytes -= found->second.memory->bytes;
  allocations.erase(found);
  return CUDA_SUCCESS;
}

CUresult checkRange(CUdeviceptr address, size_t bytes, bool pinned) {
  if (isNull && !pinned) return CUDA_SUCCESS;
  if (auto after = allocations.upper_bound(address); after != allocations.begin()) {
    auto &[start, allocation] = *std::prev(after);
    if (address + bytes <= start + allocation.memory->bytes && allocation.pinned == pinned && allocation.context == current) return CUDA_SUCCESS;
  }
  return refuse(CUDA_ERROR_INVALID_VALUE, "%zu bytes that are not all in this card's %s memory", bytes, pinned ? "pinned" : "device");
}

CUresult checkPools() { return current->hasPools ? CUDA_SUCCESS : refuse(CUDA_ERROR_NOT_SUPPORTED, "this card has no memory pools"); }

CUresult copyLater(void *to, const void *from, size_t bytes, CUstream stream) {
  trace("copy of %zu bytes", bytes);
  stream->queue([=] { return memcpy(to, from, bytes), CUDA_SUCCESS; });
  return CUDA_SUCCESS;
}

// The host takes longer to score varied values than equal ones.
void fillWithNoise(float *to, size_t count) {
  static const std::vector<float> noise = [] {
    std::vector<float> values(1 << 18);
    for (float &x : values) x = std::uniform_real_distribution<float>(-2, 2)(standin::random);
    return values;
  }();
  for (size_t at = 0; at < count; at += noise.size()) std::copy_n(noise.data(), std::min(noise.size(), count - at), to + at);
}

} // namespace

Guarded::Guarded(size_t bytes) : bytes(bytes), pageBytes((bytes + Page - 1) / Page * Page) {
  pages = (char *)mmap(nullptr, pageBytes + 2 * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + Page;
  mprotect(pages, pageBytes, PROT_READ | PROT_WRITE);
  memset(pages, Poison, pageBytes);
  data = standin::random() % 4 == 0 ? pages : pages + pageBytes - bytes; // overruns are the likelier fault
}

// The addresses stay reserved, so a later access faults.
Guarded::~Guarded() { mmap(pages - Page, pageBytes + 2 * Page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0); }

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) { return *bytes = isNull ? 80 * CardBytes : CardBytes, CUDA_SUCCESS; }

CUresult cuMemGetInfo(size_t *free, size_t *total) {
  ENTER(checkContext());
  cuDeviceTotalMem(total, 0);
  return *free = setting("STANDIN_DRIVER") == "crowded" ? 0 : *total - current->heldBytes, CUDA_SUCCESS;
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice) {
  ENTER(checkContext());
  return *pool = (CUmemoryPool)current, checkPools();
}

CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute which, void *) {
  return which == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD ? CUDA_SUCCESS : refuse(CUDA_ERROR_INVALID_VALUE, "unknown attribute %d", which);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) {
  ENTER(checkContext());
  return allocate(address, bytes, false);
}

// The real one may wait for the card, but does not promise to.
CUresult cuMemFree(CUdeviceptr address) {
  ENTER(checkContext());
  return release(address);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  ENTER(checkStream(stream));
  REQUIRE(checkPools());
  return allocate(address, bytes, false);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  ENTER(checkStream(stream));
  REQUIRE(checkPools());
  stream->queue([=] { return release(address); });
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned) {
  ENTER(checkContext());
  return allocate((CUdeviceptr *)memory, bytes, true);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  ENTER(checkStream(stream));
  REQUIRE(checkRange(address, 4 * count, false));
  stream->queue([=] { return std::fill_n((unsigned *)address, count, value), CUDA_SUCCESS; });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
  ENTER(checkStream(stream));
  REQUIRE(checkRange(to, bytes, false));
  REQUIRE(checkRange((CUdeviceptr)from, bytes, true));
  return copyLater((void *)to, from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER(checkStream(stream));
  REQUIRE(checkRange((CUdeviceptr)to, bytes, true));
  REQUIRE(checkRange(from, bytes, false));
  if (isNull) fillWithNoise((float *)to, bytes / 4);
  return copyLater(to, (const void *)from, bytes, stream);
}
