// Recurrent layers. A crew of one or more blocks takes one window through time, with one barrier a step.
//
// A task is one gate of one unit, and a unit's tasks are neighbouring lanes. A step
// multiplies a vector x by the weights: a team of lanes shares four sums, each lane
// taking every team-th element of x. So one load of x feeds four multiply-adds, and a
// task's weights are a float4 in each of about hidden/4 layers. The first layers stay
// in registers, the next in shared memory, and any others come from the cache.
//
// With resident layers a thread has one task. Without, a block takes any number.
#pragma once
#include "kernel.cuh"

enum Cell { Tanh, LSTM, GRU };
enum { InputGate, ForgetGate, CellGate, OutputGate, LSTMGates };
// A GRU has four tasks too: its third gate is split into the product, which the reset gate scales, and the input, which has no weights.
enum { ResetGate, UpdateGate, NewFromProduct, NewFromInput, GRUGates = 3 };

template <Cell Kind> constexpr int TasksPerUnit = Kind == Tanh ? 1 : LSTMGates;

// columnOf returns a task's column in the weights and in z.
DEVICE int columnOf(int task, int gates, int hidden) { return task % gates * hidden + task / gates; }

// OneBlock is the plainest crew. What put stores in shared memory, the whole crew sees after arrive and wait.
struct OneBlock {
  static constexpr int Blocks = 1;
  static DEVICE void arrive() {}
  static DEVICE void wait() { __syncthreads(); }
  static DEVICE void put(float *own, float value) { *own = value; }
};

// Stepper holds a block's weights, and its copy of the vectors.
template <int Gates, int Team, int Resident, class Crew> struct Stepper {
  static constexpr int Flight = Resident ? 4 : 8; // loads of other layers that the registers left can hold

  const Recurrence &r;
  int firstTask = blockIdx.x % Crew::Blocks * blockDim.x, tasks = r.packing.tasks / Crew::Blocks; // of this block
  float4 own[Resident ? Resident : 1];
  float *vectors; // x, the x of the next step, and the cell of each task: what it carries between steps
  float ownCell = 0;
  int turn = 0;

  DEVICE explicit Stepper(const Recurrence &r) : r(r) {
    int all = r.packing.tasks, size = 2 * length() + all;
#pragma unroll
    for (int layer = 0; layer < Resident; layer++) own[layer] = packed()[layer * all + ownTask()];
#pragma unroll Flight
    for (int layer = 0; layer < r.sharedLayers; layer++)
      forTasks([&](int task) { shared(layer, task) = packed()[(Resident + layer) * all + task]; });
    vectors = Resident ? (float *)(dynamicShared + r.sharedLayers * tasks) : r.scratch + (Offset)blockIdx.x * size;
    for (int i = threadIdx.x; i < size; i += blockDim.x) vectors[i] = 0;
    meet();
  }

  DEVICE int ownTask() const { return firstTask + threadIdx.x; }
  DEVICE const float4 *packed() const { return (const float4 *)r.packed; }
  DEVICE float4 &shared(int layer, int task) { return dynamicShared[layer * tasks + task - firstTask]; }
  DEVICE int length() const { return r.packing.layers * Team; }
  DEVICE float *x() { return vectors + turn; }
  DEVICE float *nextX() { return vectors + (length() - turn); }
  DEVICE float &cell(int task) { return Resident ? ownCell : vectors[2 * length() + task]; }
  DEVICE bool real(int task) const { return task < Gates * r.packing.hidden; }
  DEVICE void meet() { Crew::arrive(), Crew::wait(); }

  DEVICE void endStep() {
    turn = length() - turn;
    Crew::wait();
  }

  template <class Visit> DEVICE void forTasks(Visit visit) {
    if constexpr (Resident > 0) visit(ownTask());
    else for (int task = threadIdx.x; task < r.packing.tasks; task += blockDim.x) visit(task);
  }

  DEVICE float product(int task) {
    const float *from = x() + task % Team;
    float sums[4] = {};
    auto add = [&](float4 w, int layer) {
      float value = from[layer * Team];
      sums[0] += w.x * value, sums[1] += w.y * value, sums[2] += w.z * value, sums[3] += w.w * value;
    };
#pragma unroll
    for (int layer = 0; layer < Resident; layer++) add(own[layer], layer);
    if constexpr (Resident != MANY_RESIDENT) {
#pragma unroll Flight
      for (int layer = 0; layer < r.sharedLayers; layer++) add(shared(layer, task), Resident + layer);
#pragma unroll Flight
      for (int layer = Resident + r.sharedLayers; layer < r.packing.layers; layer++) add(packed()[(Offset)layer * r.packing.tasks + task], layer);
    }
    sumAndSpread<4, Team>(sums);
    return sums[0];
  }
};

// A task keeps the slopes of each step, so that the gradient only multiplies and adds.
DEVICE float tanhStep(float z, float &slope) {
  float h = fastTanh(z);
  slope = 1 - h * h;
  return h;
}

DEVICE float ofGate(int gate, float value) { return shuffle(value, threadIdx.x % WARP / LSTMGates * LSTMGates + gate); }

// Each of a unit's four lanes activates its own gate, and all four finish the step alike.
// slopes.x is that of the cell by the task's z, or of h for the output gate. slopes.y is
// that of the cell by the one before for the forget gate, and else of h by the cell.
DEVICE float lstmStep(float z, float &cell, float2 &slopes) {
  int gate = threadIdx.x % LSTMGates;
  float scale = gate == CellGate ? 2 : 1, s = sigmoid(scale * z), own = scale * s - (scale - 1);
  float i = ofGate(InputGate, own), f = ofGate(ForgetGate, own), g = ofGate(CellGate, own), o = ofGate(OutputGate, own);
  float old = cell, now = f * old + i * g, squashed = fastTanh(now);
  float partner = gate == InputGate ? g : gate == ForgetGate ? old : gate == CellGate ? i : squashed;
  cell = now;
  slopes = {partner * scale * scale * (s - s * s), gate == ForgetGate ? f : o * (1 - squashed * squashed)};
  return o * squashed;
}

// slopes.x is that of h by the task's z, and slopes.y that of h by the one before, not counting the way through the weights.
DEVICE float gruStep(float z, float old, float2 &slopes) {
  int gate = threadIdx.x % LSTMGates;
  float s = sigmoid(z), own = gate <= UpdateGate ? s : z;
  float r = ofGate(ResetGate, own), u = ofGate(UpdateGate, own), product = ofGate(NewFromProduct, own);
  float n = fastTanh(ofGate(NewFromInput, own) + r * product), throughNew = (1 - u) * (1 - n * n);
  float partner = gate == ResetGate ? throughNew * product : gate == UpdateGate ? old - n : gate == NewFromProduct ? throughNew * r : throughNew;
  slopes = {gate <= UpdateGate ? partner * (s - s * s) : partner, u};
  return n + u * (old - n);
}

// gruInputColumn returns the column of the input that a task takes, unless it is NewFromProduct.
DEVICE int gruInputColumn(int task, int hidden) { return min(task % LSTMGates, GRUGates - 1) * hidden + task / LSTMGates; }

// A step arrives at the barrier before it stores its results, which the barrier would else wait for.
template <Cell Kind, int Resident, class Crew> DEVICE void recurrent(const RecurrentArgs &a) {
  constexpr int Gates = TasksPerUnit<Kind>, States = Kind == LSTM ? 2 : 1;
  const Windows &windows = a.r.windows;
  int window = blockIdx.x / Crew::Blocks;
  if (window >= liveCount(windows.count)) return;
  Stepper<Gates, 4, Resident, Crew> s(a.r);
  int hidden = a.r.packing.hidden, first = windows.offsets[window], end = windows.offsets[window + 1];
  auto stateOf = [&](int slot, int task) { return a.state + (Offset)slot * States * hidden + task / Gates; };
  auto input = [&](int answer, int task) {
    if constexpr (Kind == GRU) return s.real(task) && task % Gates != NewFromProduct ? rowOf(a.in, answer)[gruInputColumn(task, hidden)] : 0;
    else return s.real(task) ? rowOf(a.in, answer)[columnOf(task, Gates, hidden)] : 0;
  };

  if constexpr (Kind == GRU) s.forTasks([&](int task) { // it has no cell, and keeps its bias there
    if (s.real(task) && task % Gates != NewFromInput) s.cell(task) = a.bias[columnOf(task, Gates, hidden)];
  });
  if (int slot = windows.from[window]; slot != NO_SLOT) s.forTasks([&](int task) {
    if (s.real(task) && task % Gates == 0) Crew::put(s.x() + task / Gates, *stateOf(slot, task));
    if (s.real(task) && Kind == LSTM) s.cell(task) = stateOf(slot, task)[hidden];
  });
  s.meet();

  float ahead = Resident ? input(first, s.ownTask()) : 0; // fetched a step early
  for (int t = first; t < end; t++) {
    s.forTasks([&](int task) {
      float z = Resident ? ahead : input(t, task);
      if (Resident) ahead = input(min(t + 1, end - 1), task);
      z += s.product(task);
      float2 slopes;
      int unit = task / Gates, gate = task % Gates;
      auto old = [&] { return s.x()[min(unit, hidden - 1)]; };
      float h = Kind == LSTM ? lstmStep(z, s.cell(task), slopes) : Kind == GRU ? gruStep(z + s.cell(task), old(), slopes) : tanhStep(z, slopes.x);
      float previous = old();
      if (s.real(task) && gate == 0) Crew::put(s.nextX() + unit, h);
      Crew::arrive();
      if (!s.real(task)) return;
      Offset at = (Offset)t * hidden + unit;
      if (gate == 0) a.out[at] = h;
      if (!a.slopes) return;
      if (gate == 0) a.previous[at] = previous;
      if (Kind != Tanh) ((float2 *)a.slopes)[at * Gates + gate] = slopes;
      else a.slopes[at] = slopes.x;
    });
    s.endStep();
  }

  if (int slot = windows.to[window]; slot != NO_SLOT) s.forTasks([&](int task) {
    if (!s.real(task) || task % Gates != 0) return;
    *stateOf(slot, task) = s.x()[task / Gates];
    if (Kind == LSTM) stateOf(slot, task)[hidden] = s.cell(task);
  });
}

template <Cell Kind, int Resident, class Crew> DEVICE void recurrentGradient(const RecurrentGradientArgs &a) {
  constexpr int Gates = TasksPerUnit<Kind>;
  const Windows &windows = a.r.windows;
  int window = blockIdx.x / Crew::Blocks;
  if (window >= liveCount(windows.count)) return;
  Stepper<Gates, 4 * Gates, Resident, Crew> s(a.r);
  int hidden = a.r.packing.hidden, first = windows.offsets[window], end = windows.offsets[window + 1];
  struct Saved {
    float dOut;
    float2 slopes;
  };
  auto fetch = [&](int answer, int task) {
    Offset at = (Offset)answer * hidden + min(task / Gates, hidden - 1);
    return Saved{a.dOut[at], Kind != Tanh ? ((const float2 *)a.slopes)[at * Gates + task % Gates] : float2{a.slopes[at], 0}};
  };

  // The next step's are fetched last, into the same registers, and arrive during its product.
  Saved now = Resident ? fetch(end - 1, s.ownTask()) : Saved{};
  for (int t = end - 1; t >= first; t--) {
    s.forTasks([&](int task) {
      if (!Resident) now = fetch(t, task);
      float gradient = now.dOut + s.product(task); // of h
      if (Kind == LSTM) {
        float dCell = s.cell(task) + gradient * ofGate(OutputGate, now.slopes.y);
        s.cell(task) = dCell * ofGate(ForgetGate, now.slopes.y);
        if (task % Gates != OutputGate) gradient = dCell;
      } else if (Kind == GRU) {
        gradient += s.cell(task);
        s.cell(task) = gradient * now.slopes.y;
      }
      gradient *= now.slopes.x;
      if (s.real(task)) Crew::put(s.nextX() + task, gradient);
      Crew::arrive();
      if (Kind == GRU) {
        Offset row = (Offset)t * GRUGates * hidden;
        if (s.real(task) && task % Gates != NewFromProduct) a.dIn[row + gruInputColumn(task, hidden)] = gradient;
        if (s.real(task) && task % Gates != NewFromInput) a.dProduct[row + columnOf(task, Gates, hidden)] = gradient;
      } else if (s.real(task)) {
        a.dIn[(Offset)t * Gates * hidden + columnOf(task, Gates, hidden)] = gradient;
      }
      if (Resident) now = fetch(max(t - 1, first), task);
    });
    s.endStep();
  }
}
