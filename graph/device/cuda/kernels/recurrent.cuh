// The cells of recurrent layers, as the tasks of stepper.cuh.
#pragma once
#include "stepper.cuh"

enum Cell { Tanh, LSTM, GRU };
enum { InputGate, ForgetGate, CellGate, OutputGate, LSTMGates };
// A GRU has four tasks too: its third gate is split into the product, which the reset gate scales, and the input, which has no weights.
enum { ResetGate, UpdateGate, NewFromProduct, NewFromInput, GRUGates = 3 };

template <Cell Kind> constexpr int TasksPerUnit = Kind == Tanh ? 1 : LSTMGates;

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

// Gate is a task's place in its layer. Those past the last unit load and store nothing.
template <Cell Kind> struct Gate {
  static constexpr int Gates = TasksPerUnit<Kind>, Inputs = Kind == GRU ? GRUGates : Gates;
  int hidden, unit, gate, element;
  bool real, puts;
  float2 carry = {};

  DEVICE void assign(const Recurrence &r, int own) { hidden = r.packing.hidden, unit = own, gate = threadIdx.x % Gates, real = unit < hidden; }
  DEVICE bool is(int gruGate) const { return Kind == GRU && gate == gruGate; }
  // These return its place in the first row of a matrix.
  template <class Matrix> DEVICE Matrix inputOf(Matrix m) const { return m + min(gate, Inputs - 1) * hidden + unit; }
  template <class Matrix> DEVICE Matrix slopesOf(Matrix m) const { return Kind == Tanh ? m + unit : m + 2 * gate + (Offset)unit * 2 * Gates; }
};

// Forward carries an LSTM's cell, and h.
template <Cell Kind> struct Forward : Gate<Kind> {
  typedef Gate<Kind> G;
  using G::Gates, G::hidden, G::unit, G::gate, G::real, G::puts, G::element, G::carry;
  static constexpr int Team = 4, ElementsInWarp = WARP / Gates;
  typedef float Input;
  struct Result {
    float value, previous;
    float2 slopes;
  };
  float bias;
  Source in;
  Target out, slopes; // the second gate's out is the matrix of the h before

  DEVICE void assign(const RecurrentArgs &a, int own) {
    G::assign(a.r, own);
    puts = real & (gate == 0), element = unit;
    bias = Kind == GRU && real && gate != NewFromInput ? a.bias[gate * hidden + unit] : 0;
    in = G::inputOf(a.in.table), out = (gate == 0 ? a.out : a.previous) + unit, slopes = G::slopesOf(a.slopes);
  }

  DEVICE Target stateIn(const RecurrentArgs &a, int slot) const { return a.state + (Offset)slot * (Kind == LSTM ? 2 : 1) * hidden + unit; }

  DEVICE float begin(const RecurrentArgs &a, Window w) {
    if (int slot = a.r.windows.from[w.number]; slot != NO_SLOT && real) carry = {Kind == LSTM ? stateIn(a, slot)[hidden] : 0, *stateIn(a, slot)};
    return carry.y;
  }

  DEVICE void finish(const RecurrentArgs &a, Window w) const {
    if (int slot = a.r.windows.to[w.number]; slot != NO_SLOT && puts) {
      *stateIn(a, slot) = carry.y;
      if (Kind == LSTM) stateIn(a, slot)[hidden] = carry.x;
    }
  }

  static DEVICE int rowAt(const RecurrentArgs &a, Window w, int step) { return tableRow(a.in, w.first + step); }
  DEVICE Input load(const RecurrentArgs &a, int row) const { return real ? in[(Offset)row * a.in.step] : 0; }

  DEVICE Result advance(Input input, float product) {
    float z = (G::is(NewFromProduct) ? 0 : input) + product;
    Result r{0, carry.y, {}};
    r.value = carry.y = Kind == LSTM ? lstmStep(z, carry.x, r.slopes) : Kind == GRU ? gruStep(z + bias, carry.y, r.slopes) : tanhStep(z, r.slopes.x);
    return r;
  }

  DEVICE void store(const RecurrentArgs &a, Window w, int step, Result r) const {
    Offset row = (Offset)(w.first + step) * hidden;
    bool trains = real & (a.slopes != nullptr);
    if (puts | (trains & (gate == 1))) out[row] = gate == 0 ? r.value : r.previous;
    if (trains && Kind == Tanh) slopes[row] = r.slopes.x, a.previous[row + unit] = r.previous;
    if (trains && Kind != Tanh) ((float2 *)slopes)[row * Gates] = r.slopes;
  }
};

// Backward carries the gradient of an LSTM's cell, or that of a GRU's h which does not pass the weights.
template <Cell Kind> struct Backward : Gate<Kind> {
  typedef Gate<Kind> G;
  using G::Gates, G::hidden, G::unit, G::gate, G::real, G::puts, G::element, G::carry;
  typedef RecurrentGradientArgs Args;
  static constexpr int Team = 4 * Gates, ElementsInWarp = WARP;
  struct Input {
    float dOut;
    float2 slopes;
  };
  struct Result { float value; };
  Source dOut, slopes;
  Target dIn;

  DEVICE void assign(const Args &a, int own) {
    G::assign(a.r, own);
    puts = real, element = unit * Gates + gate;
    dOut = a.dOut + unit, slopes = G::slopesOf(a.slopes), dIn = G::inputOf(a.dIn);
  }

  DEVICE float begin(const Args &, Window) const { return 0; }
  DEVICE void finish(const Args &, Window) const {}
  static DEVICE int rowAt(const Args &, Window w, int step) { return w.end - 1 - step; }

  DEVICE Input load(const Args &, int answer) const {
    Offset row = (Offset)answer * hidden;
    return !real ? Input{} : Input{dOut[row], Kind == Tanh ? float2{slopes[row], 0} : ((const float2 *)slopes)[row * Gates]};
  }

  DEVICE Result advance(Input in, float product) {
    float gradient = in.dOut + product; // of h
    if (Kind == LSTM) {
      float dCell = carry.x + gradient * ofGate(OutputGate, in.slopes.y);
      carry.x = dCell * ofGate(ForgetGate, in.slopes.y);
      if (gate != OutputGate) gradient = dCell;
    } else if (Kind == GRU) {
      gradient += carry.x;
      carry.x = gradient * in.slopes.y;
    }
    return {gradient * in.slopes.x};
  }

  DEVICE void store(const Args &a, Window w, int step, Result r) const {
    Offset row = (Offset)rowAt(a, w, step) * (G::Inputs * hidden);
    if (real && !G::is(NewFromProduct)) dIn[row] = r.value;
    if (Kind == GRU && real && gate != NewFromInput) a.dProduct[row + gate * hidden + unit] = r.value;
  }
};
