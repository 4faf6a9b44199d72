// How a recurrent layer goes through time. A crew of one or more blocks takes one window, with one barrier a step.
//
// A task is one gate of one unit, and a unit's tasks are neighbouring lanes. A step
// multiplies a vector x by the weights: a team of lanes shares four sums, each lane
// taking every team-th element of x. So one load of x feeds four multiply-adds, and a
// task's weights are a float4 in each of about hidden/4 layers. The first layers stay
// in registers, the next in shared memory, and any others come from the cache.
//
// A step waits for the one before, so its time is its longest chain of instructions. No load from global memory is on that chain.
#pragma once
#include "kernel.cuh"

// OneBlock is the plainest crew. What put stores in shared memory, the whole crew sees after arrive and wait.
struct OneBlock {
  static constexpr int Blocks = 1;
  static DEVICE void arrive() {}
  static DEVICE void wait() { __syncthreads(); }
  static DEVICE void put(float *own, float value) { *own = value; }
};

// Variant is one build of the kernels. With resident layers a thread has Own tasks. Without, a block takes any number.
template <int ResidentLayers, bool AllAreResident, int OwnTasks = 1, class TheCrew = OneBlock> struct Variant {
  typedef TheCrew Crew;
  static constexpr int Resident = ResidentLayers, Own = OwnTasks;
  static constexpr bool Whole = AllAreResident;
  static constexpr int Ahead = Whole && Own == 1 ? 4 : 1; // steps that last as long as a load from the cache
  static constexpr int Flight = Resident ? 1 : 2;         // fours of other layers that the registers left can hold
};

// ownSum says which of its team's four sums a task ends up with. Its float4 has that one first, then those at own ^ 1, own ^ 2 and own ^ 3.
DEVICE int ownSum(int task, int team) { return task % team / (team / 4); }

// Stepper holds a block's weights, and its copy of the vectors.
template <int Team, class V> struct Stepper {
  const Recurrence &r;
  int tasks = r.packing.tasks / V::Crew::Blocks, firstTask = blockIdx.x % V::Crew::Blocks * tasks; // of this block
  int length = Team * r.stride, toNext = length;
  float4 resident[V::Own][V::Resident ? V::Resident : 1];
  float *vectors; // two that take turns as x, and without resident layers what each task carries between steps
  float *x;       // the elements that this lane takes, which lie together

  DEVICE explicit Stepper(const Recurrence &r) : r(r) {
    int all = r.packing.tasks;
#pragma unroll
    for (int i = 0; i < V::Own * V::Resident; i++) resident[i % V::Own][i / V::Own] = packed()[i / V::Own * all + ownTask(i % V::Own)];
    if constexpr (!V::Whole)
#pragma unroll 4
      for (int layer = 0; layer < r.sharedLayers; layer++)
        for (int task = ownTask(0); task < firstTask + tasks; task += blockDim.x) shared(layer, task) = packed()[(V::Resident + layer) * all + task];
    if (V::Resident) vectors = (float *)(dynamicShared + (V::Whole ? 0 : r.sharedLayers * tasks));
    else vectors = r.scratch + (Offset)blockIdx.x * 2 * (length + all);
    for (int i = threadIdx.x; i < 2 * length; i += blockDim.x) vectors[i] = 0;
    x = vectors + threadIdx.x % Team * r.stride;
    V::Crew::arrive(), V::Crew::wait();
  }

  DEVICE int ownTask(int i) const { return firstTask + (threadIdx.x / WARP * V::Own + i) * WARP + threadIdx.x % WARP; }
  DEVICE const float4 *packed() const { return (const float4 *)r.packed; }
  DEVICE float4 &shared(int layer, int task) { return dynamicShared[layer * tasks + task - firstTask]; }
  DEVICE float2 &carried(int task) { return ((float2 *)(vectors + 2 * length))[task]; }

  // placeOf says where an element lies, counted from this lane's own.
  DEVICE int placeOf(int element) const { return (element % Team - (int)threadIdx.x % Team) * r.stride + element / Team; }
  DEVICE void putNext(int place, float value) { V::Crew::put(x + toNext + place, value); }

  DEVICE void endStep() {
    x += toNext, toNext = -toNext;
    V::Crew::wait();
  }

  // multiply finds the products of a thread's tasks, from the first on.
  DEVICE void multiply(int task, float *products) {
    float sums[V::Own][4] = {};
    auto add = [](float *sum, float4 w, float value) { sum[0] += w.x * value, sum[1] += w.y * value, sum[2] += w.z * value, sum[3] += w.w * value; };
#pragma unroll
    for (int first = 0; first < V::Resident; first += 4) {
      Run<4> values = *(Run<4> *)(x + first);
#pragma unroll
      for (int i = 0; i < 4 * V::Own; i++)
        if (int layer = first + i / V::Own; layer < V::Resident) add(sums[i % V::Own], resident[i % V::Own][layer], values.at[i / V::Own]);
    }
    if constexpr (!V::Whole) {
      auto addLayers = [&](int first, int end, auto weights) {
#pragma unroll V::Flight
        for (; first < end; first += 4) {
          Run<4> values = *(Run<4> *)(x + first);
#pragma unroll
          for (int i = 0; i < 4; i++) add(sums[0], weights(first + i), values.at[i]);
        }
      };
      int onChip = V::Resident + r.sharedLayers;
      addLayers(V::Resident, onChip, [&](int layer) { return shared(layer - V::Resident, task); });
      addLayers(onChip, r.packing.layers, [&](int layer) { return packed()[(Offset)layer * r.packing.tasks + task]; });
    }
#pragma unroll
    for (int i = 0; i < V::Own; i++) {
      auto gather = [](float own, float a, float b, float c, int apart) { return (own + shuffleXor(a, apart)) + (shuffleXor(b, 2 * apart) + shuffleXor(c, 3 * apart)); };
      float sum = gather(sums[i][0], sums[i][1], sums[i][2], sums[i][3], Team / 4);
      products[i] = Team == 4 ? sum : gather(sum, sum, sum, sum, 1);
    }
  }
};

// Window is the answers first to end-1.
struct Window { int number, first, end; };

// A Task has these members:
//
//	Gates, Team       the tasks of a unit, and of a team
//	ElementsInWarp    of x, that the tasks of a warp make
//	Input, Result     what a step loads, and what it stores; Result::value is its element of the next x
//	carry             a float2 that passes from step to step
//	puts, element     whether it makes an element of x, and which
//	assign            gives it its unit; its gate follows from the lane
//	begin, finish     take the first state and return its element of x; leave the last state
//	rowAt, load       find the Input of a step
//	advance, store    run a step

// takeTurns runs many tasks on each thread.
template <class Task, class V, class Args> DEVICE void takeTurns(const Args &a, Window w, Stepper<Task::Team, V> &s) {
  auto forTasks = [&](auto visit) {
#pragma unroll 1
    for (int number = threadIdx.x; number < s.tasks; number += blockDim.x) {
      Task task;
      task.assign(a, number / Task::Gates), task.carry = s.carried(number);
      visit(task, number);
      s.carried(number) = task.carry;
    }
  };
  auto put = [&](const Task &task, float value) { if (task.puts) s.putNext(s.placeOf(task.element), value); };
  for (int number = threadIdx.x; number < s.tasks; number += blockDim.x) s.carried(number) = {};
  forTasks([&](Task &task, int) { put(task, task.begin(a, w)); });
  s.endStep();
  for (int step = 0; step < w.end - w.first; step++) {
    forTasks([&](Task &task, int number) {
      auto input = task.load(a, Task::rowAt(a, w, step));
      float product;
      s.multiply(number, &product);
      auto result = task.advance(input, product);
      put(task, result.value), task.store(a, w, step, result);
    });
    s.endStep();
  }
  forTasks([&](Task &task, int) { task.finish(a, w); });
}

// keepTasks runs tasks that stay in registers. While some steps run, the inputs of the next are on their way, and the rows of those after them.
template <class Task, class V, class Args> DEVICE void keepTasks(const Args &a, Window w, Stepper<Task::Team, V> &s) {
  constexpr int Own = V::Own, Ahead = V::Ahead, Apart = Task::ElementsInWarp / Task::Team;
  Task tasks[Own];
  typename Task::Input now[Ahead][Own], next[Ahead][Own] = {};
  int steps = w.end - w.first, place = 0, rows[Ahead] = {};
  auto findRows = [&](int first) { unrolled<Ahead>([&](int t) { rows[t] = Task::rowAt(a, w, min(first + t, steps - 1)); }); };
  auto load = [&] { unrolled<Ahead * Own>([&](int i) { next[i / Own][i % Own] = tasks[i % Own].load(a, rows[i / Own]); }); };
  auto put = [&](int i, float value) { if (tasks[i].puts) s.putNext(place + i * Apart, value); };

  unrolled<Own>([&](int i) { tasks[i].assign(a, s.ownTask(0) / Task::Gates + i * (WARP / Task::Gates)); });
  place = s.placeOf(tasks[0].element);
  findRows(0), load(), findRows(Ahead);
  unrolled<Own>([&](int i) { put(i, tasks[i].begin(a, w)); });
  V::Crew::arrive(), s.endStep();
#pragma unroll 1
  for (int first = 0; first < steps; first += Ahead) {
    unrolled<Ahead * Own>([&](int i) { now[i / Own][i % Own] = next[i / Own][i % Own]; });
    load(), findRows(first + 2 * Ahead);
#pragma unroll
    for (int t = 0; t < Ahead && first + t < steps; t++) {
      float products[Own];
      typename Task::Result results[Own];
      s.multiply(s.ownTask(0), products);
      unrolled<Own>([&](int i) { results[i] = tasks[i].advance(now[t][i], products[i]); });
      unrolled<Own>([&](int i) { put(i, results[i].value); });
      V::Crew::arrive(); // before the stores, which the barrier would else wait for
      unrolled<Own>([&](int i) { tasks[i].store(a, w, first + t, results[i]); });
      s.endStep();
    }
  }
  unrolled<Own>([&](int i) { tasks[i].finish(a, w); });
}

template <class Task, class V, class Args> DEVICE void throughTime(const Args &a) {
  const Windows &windows = a.r.windows;
  int number = blockIdx.x / V::Crew::Blocks;
  if (number >= liveCount(windows.count)) return;
  Window w{number, windows.offsets[number], windows.offsets[number + 1]};
  Stepper<Task::Team, V> s(a.r);
  if constexpr (V::Resident > 0) keepTasks<Task>(a, w, s);
  else takeTurns<Task>(a, w, s);
}
