// Delivers many small writes from one tray.
#include "kernel.cuh"

KERNEL(scatter, ScatterArgs, BLOCK, 4) {
  constexpr int Step = PARCEL_BLOCKS * BLOCK, Flight = 16; // a load from the host's memory takes microseconds
  const Parcel &parcel = a.parcels[blockIdx.x / PARCEL_BLOCKS];
  const int *from = (const int *)a.inbox + parcel.at;
  int *to = (int *)parcel.to;
#pragma unroll 1
  for (int first = blockIdx.x % PARCEL_BLOCKS * BLOCK + threadIdx.x; first < parcel.words; first += Flight * Step) {
    int words[Flight];
#pragma unroll
    for (int i = 0; i < Flight; i++) words[i] = first + i * Step < parcel.words ? from[first + i * Step] : 0;
#pragma unroll
    for (int i = 0; i < Flight; i++)
      if (first + i * Step < parcel.words) to[first + i * Step] = words[i];
  }
}
