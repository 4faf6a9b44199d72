// Attention, a tile of queries against a tile of keys at a time, from the latest keys back.
//
// Four threads share a query. Each has eight of a tile's scores, and a quarter of the block's chunk of columns.
// A head that is wider than a chunk has a block for each chunk, and each of those computes all scores.
#include "kernel.cuh"

constexpr int TILE = ATTENTION_TILE, TEAM = ATTENTION_BLOCK / TILE, RUN = TILE / TEAM;
constexpr float HIDDEN = -1e30f; // the score of a key that is not seen

// Staged is a chunk of the columns of a tile's rows. The padding puts the runs of a team in different banks.
template <int Chunk> struct Staged {
  float4 data[TILE * (Chunk / 4 + 1) + TEAM];
  DEVICE float4 *row(int r) { return data + r * (Chunk / 4 + 1) + r / RUN; }
};

// Square has a number for each query and key of a tile.
typedef float Square[TILE][TILE + 1];

DEVICE int ringCount(Source ring, int span) { return ring ? min(max((int)ring[0], 0), 2 * span - 1) : 0; }
DEVICE Offset ringSize(int span, int cols) { return (Offset)(1 + 2 * span) * cols; }

DEVICE float largestOfTeam(float x) {
  x = fmaxf(x, shuffleXor(x, 1));
  return fmaxf(x, shuffleXor(x, 2));
}

// Attending is what a block works on. Rows before the window's first stand for those of its ring.
template <int Chunk> struct Attending {
  static constexpr int OWN = Chunk / TEAM; // columns of a thread
  const AttentionInputs &in;
  int window, group, head, chunk, chunks, width;
  int first, end, remembered;
  Source ring;
  float scale, rate;
  // The tile of queries, and this thread's query. One past the count repeats the last, and stores nothing.
  int row, count, query, part, place, oldest, latest;
  // The tile of keys: the queries' own, or from the row keyRow on.
  bool own;
  int keyRow;

  DEVICE explicit Attending(const AttentionInputs &in) : in(in) {}

  // locate returns false if the block's window is not live.
  DEVICE bool locate(bool ringsByWindow) {
    width = in.cols / in.heads, chunks = ceilDiv(width, Chunk), query = threadIdx.x / TEAM, part = threadIdx.x % TEAM;
    int block = blockIdx.x;
    chunk = block % chunks, block /= chunks;
    head = block % in.heads, block /= in.heads;
    group = block % in.groups, window = block / in.groups;
    int slot = 0;
    if (!in.keys.table) {
      first = 0, end = liveCount(in.rows);
    } else if (window < liveCount(in.windows.count)) {
      first = in.windows.offsets[window], end = in.windows.offsets[window + 1], slot = in.windows.from[window];
    } else {
      return false;
    }
    ring = slot == NO_SLOT ? nullptr : in.rings + (ringsByWindow ? window : slot) * ringSize(in.span, in.cols);
    remembered = ringCount(ring, in.span), scale = 1 / sqrtf(width);
    float x = in.decay ? in.decay[head] : 0;
    rate = fmaxf(x, 0) + log1pf(__expf(-fabsf(x)));
    return true;
  }

  DEVICE int placeOf(int q) const {
    int r = row + min(q, count - 1);
    return !in.keys.table ? 0 : in.places ? in.places[r] : r;
  }

  // forQueries visits the block's tiles of queries.
  template <class Visit> DEVICE void forQueries(Visit visit) {
#pragma unroll 1
    for (row = first + group * TILE; row < end; row += in.groups * TILE) {
      count = min(TILE, end - row), place = placeOf(query), latest = placeOf(TILE);
      oldest = max(placeOf(0) - in.span, first - min(remembered, in.span));
      visit();
    }
  }

  // forKeys visits the tiles of keys that the queries see.
  template <class Visit> DEVICE void forKeys(Visit visit) {
#pragma unroll 1
    for (keyRow = in.self ? latest : latest - TILE; keyRow == latest || keyRow + TILE > oldest; keyRow -= TILE) {
      own = keyRow == latest;
      visit();
    }
  }

  // keyAt returns a row of the tile's keys or values, or null if there is none.
  DEVICE Source keyAt(int k, bool value) const {
    if (own && k >= count) return nullptr;
    if (own && in.ownKeys.table) return value ? rowOf(in.ownValues, row + k) : rowOf(in.ownKeys, row + k);
    int r = own ? row + k : keyRow + k;
    if (r >= first) return value ? rowOf(in.values, r) : rowOf(in.keys, r);
    return r < oldest ? nullptr : ring + (Offset)(1 + (value ? in.span : 0) + (remembered + r - first) % in.span) * in.cols;
  }

  // stage copies a chunk of the head's columns, with zeros where there are none.
  template <class RowAt> DEVICE void stage(Staged<Chunk> &to, int c, RowAt rowAt) const {
    Source from = rowAt(query);
#pragma unroll
    for (int i = 0; i < OWN; i++) {
      int col = i * TEAM + part;
      ((float *)to.row(query))[col] = from && c * Chunk + col < width ? from[head * width + c * Chunk + col] : 0;
    }
  }

  DEVICE void stageQueries(Staged<Chunk> &to, int c) const {
    stage(to, c, [&](int q) { return q < count ? rowOf(in.queries, row + q) : nullptr; });
  }

  DEVICE void stageKeys(Staged<Chunk> &to, int c, bool values) const {
    stage(to, c, [&](int k) { return keyAt(k, values); });
  }

  // forChunks stages and multiplies each chunk. The block's own comes last, and so stays staged.
  template <class Stage, class Multiply> DEVICE void forChunks(Stage stageChunk, Multiply multiply) const {
#pragma unroll 1
    for (int i = 1; i <= chunks; i++) {
      __syncthreads();
      stageChunk((chunk + i) % chunks);
      __syncthreads();
      multiply();
    }
  }

  // addProducts adds the products of this thread's row of left with its run of right.
  DEVICE void addProducts(float *sums, Staged<Chunk> &left, Staged<Chunk> &right) const {
#pragma unroll 2
    for (int c = 0; c < Chunk / 4; c++) {
      float4 x = left.row(query)[c];
#pragma unroll
      for (int i = 0; i < RUN; i++) {
        float4 y = right.row(part * RUN + i)[c];
        sums[i] = fmaf(x.w, y.w, fmaf(x.z, y.z, fmaf(x.y, y.y, fmaf(x.x, y.x, sums[i]))));
      }
    }
  }

  // addWeighted adds this thread's columns of all rows, each times weight(its number).
  template <class Weight> DEVICE void addWeighted(float *sums, Staged<Chunk> &rows, Weight weight) const {
#pragma unroll 8
    for (int r = 0; r < TILE; r++) {
      float w = weight(r);
#pragma unroll
      for (int i = 0; i < OWN; i += 4) {
        float4 x = rows.row(r)[i / 4 * TEAM + part];
        sums[i] += w * x.x, sums[i + 1] += w * x.y, sums[i + 2] += w * x.z, sums[i + 3] += w * x.w;
      }
    }
  }

  // forColumns calls visit(i, offset) for this thread's columns of a row, in the order of addWeighted.
  template <class Visit> DEVICE void forColumns(int r, Visit visit) const {
#pragma unroll
    for (int i = 0; i < OWN; i++) {
      int col = chunk * Chunk + i / 4 * 4 * TEAM + 4 * part + i % 4;
      if (col < width) visit(i, (Offset)r * in.cols + head * width + col);
    }
  }

  // distance returns that of a key of this thread's run, or -1 if its query does not see it.
  DEVICE int distance(int i) const {
    int k = part * RUN + i, d = place - (keyRow + k);
    if (own) return k == query ? 0 : -1;
    return d >= 1 && d <= in.span && keyRow + k >= oldest ? d : -1;
  }

  DEVICE float biased(float score, int i) const {
    int d = distance(i);
    return d < 0 ? HIDDEN : score + in.bias[head * in.distances + min(d, in.distances - 1)];
  }

  // reaches gives the root of each key's distance times the weight of the nearer keys. between is that of the tiles so far.
  DEVICE void reaches(float *reach, const float *scores, float logSum, float &between) const {
    float total = 0;
#pragma unroll
    for (int i = RUN - 1; i >= 0; i--) reach[i] = total, total += __expf(biased(scores[i], i) - logSum);
    float neighbour = shuffleXor(total, 1), pair = total + neighbour, otherPair = shuffleXor(pair, 2);
    float nearer = between + (part & 2 ? 0 : otherPair) + (part & 1 ? 0 : neighbour);
    between += pair + otherPair;
#pragma unroll
    for (int i = 0; i < RUN; i++) reach[i] = sqrtf((nearer + reach[i]) * max(distance(i), 0));
  }

  DEVICE Offset logSumsAt() const { return 2 * ((Offset)(row + min(query, count - 1)) * in.heads + head); }
};

// RunningSoftmax takes a query's scores a tile at a time.
struct RunningSoftmax {
  float largest = HIDDEN / 2, sum = 0; // the sum is over this thread's keys

  // add turns scores into weights, and returns the factor by which the earlier weights shrink.
  DEVICE float add(float *scores) {
    float next = largest;
#pragma unroll
    for (int i = 0; i < RUN; i++) next = fmaxf(next, scores[i]);
    next = largestOfTeam(next);
    float shrink = __expf(largest - next);
    largest = next, sum *= shrink;
#pragma unroll
    for (int i = 0; i < RUN; i++) sum += scores[i] = __expf(scores[i] - largest);
    return shrink;
  }

  // total is at least 1, also for a query that sees nothing.
  DEVICE float total() const { return fmaxf(sumLanes<TEAM>(sum), 1); }
};

template <int Chunk> DEVICE void attend(const AttentionArgs &a) {
  __shared__ Staged<Chunk> queries, keys, values;
  __shared__ Square weights;
  Attending<Chunk> t(a.in);
  if (!t.locate(false)) return;
  t.forQueries([&] {
    bool staged = false;
    float out[Chunk / TEAM] = {}, plainLogSum = 0, logSum = 0, total = 1;
    // With decay, a first pass finds the sum of the plain softmax.
#pragma unroll 1
    for (int last = !a.in.decay; last < 2; last++) {
      RunningSoftmax softmax;
      float between = 0;
      t.forKeys([&] {
        float scores[RUN] = {};
        t.forChunks([&](int c) {
          if (!staged) t.stageQueries(queries, c);
          t.stageKeys(keys, c, false);
          if (last && c == t.chunk) t.stageKeys(values, c, true);
        }, [&] { t.addProducts(scores, queries, keys); });
        staged = t.chunks == 1;
#pragma unroll
        for (int i = 0; i < RUN; i++) scores[i] *= t.scale;
        if (last && a.in.decay) {
          float reach[RUN];
          t.reaches(reach, scores, plainLogSum, between);
#pragma unroll
          for (int i = 0; i < RUN; i++) scores[i] *= __expf(-t.rate * reach[i]);
        }
#pragma unroll
        for (int i = 0; i < RUN; i++) scores[i] = t.biased(scores[i], i);
        float shrink = softmax.add(scores);
        if (!last) return;
#pragma unroll
        for (int i = 0; i < RUN; i++) weights[t.query][t.part * RUN + i] = scores[i];
#pragma unroll
        for (int i = 0; i < Chunk / TEAM; i++) out[i] *= shrink;
        __syncwarp();
        t.addWeighted(out, values, [&](int k) { return weights[t.query][k]; });
      });
      total = softmax.total();
      logSum = softmax.largest + logf(total);
      if (!last) plainLogSum = logSum;
    }
    if (t.query >= t.count) return;
    t.forColumns(t.row + t.query, [&](int i, Offset at) { a.out[at] = out[i] / total; });
    if (a.logSums && t.chunk == 0 && t.part == 0) a.logSums[t.logSumsAt()] = plainLogSum, a.logSums[t.logSumsAt() + 1] = logSum;
  });
}

// addByDistance adds the gradient of a tile's scores to that of the bias, a thread for each distance short of the last column.
template <int Chunk> DEVICE void addByDistance(const Attending<Chunk> &t, Target dBias, Square &dScores, const int *places) {
  int nearest = t.own ? 0 : max(places[0] - t.keyRow - TILE + 1, 1), farthest = min(t.own ? 0 : t.latest - t.keyRow, t.in.distances - 2);
  for (int d = nearest + threadIdx.x; d <= farthest; d += ATTENTION_BLOCK) {
    float sum = 0;
#pragma unroll 8
    for (int q = 0; q < TILE; q++) {
      unsigned k = t.own ? q : places[q] - d - t.keyRow;
      if (k < TILE) sum += dScores[q][k];
    }
    dBias[d] += sum;
  }
}

// Each block adds to gradients of the keys, values and bias that are its group's alone. A fold then adds up the groups.
template <int Chunk> DEVICE void attendGradient(const AttentionGradientArgs &a) {
  __shared__ Staged<Chunk> queries, keys, values, dOut;
  __shared__ Square weights, dScores;
  __shared__ int places[TILE];
  const AttentionInputs &in = a.in;
  Attending<Chunk> t(in);
  bool live = t.locate(true);
  Offset ofHead = (Offset)(t.window * in.groups + t.group) * in.heads + t.head, ofGroup = (Offset)t.group * in.rows.most * in.cols;
  Target dBias = a.dBias + ofHead * in.distances, dKeys = a.dKeys + ofGroup, dValues = a.dValues + ofGroup;
  if (t.chunk == 0)
    for (int d = threadIdx.x; d < in.distances - 1; d += ATTENTION_BLOCK) dBias[d] = 0;
  float dFarBias = 0, dRate = 0;
  if (live) {
    for (int r = t.first + t.query; r < t.end; r += TILE) t.forColumns(r, [&](int, Offset at) { dKeys[at] = dValues[at] = 0; });
    t.forQueries([&] {
      bool staged = false, real = t.query < t.count;
      float dQuery[Chunk / TEAM] = {}, between = 0, mean = 0, plainLogSum = a.logSums[t.logSumsAt()], logSum = a.logSums[t.logSumsAt() + 1];
      for (int col = t.part; real && col < t.width; col += TEAM) {
        Offset at = (Offset)(t.row + t.query) * in.cols + t.head * t.width + col;
        mean += a.out[at] * a.dOut[at];
      }
      mean = sumLanes<TEAM>(mean);
      t.forKeys([&] {
        float scores[RUN] = {}, gradients[RUN] = {}, reach[RUN] = {};
        t.forChunks([&](int c) {
          if (!staged) {
            t.stageQueries(queries, c);
            t.stage(dOut, c, [&](int q) { return real ? a.dOut + (Offset)(t.row + q) * in.cols : nullptr; });
            if (t.part == 0) places[t.query] = t.place;
          }
          t.stageKeys(keys, c, false);
          t.stageKeys(values, c, true);
        }, [&] {
          t.addProducts(scores, queries, keys);
          t.addProducts(gradients, dOut, values);
        });
        staged = t.chunks == 1;
#pragma unroll
        for (int i = 0; i < RUN; i++) scores[i] *= t.scale;
        if (in.decay) t.reaches(reach, scores, plainLogSum, between);
#pragma unroll
        for (int i = 0; i < RUN; i++) {
          float factor = __expf(-t.rate * reach[i]), score = scores[i] * factor;
          float weight = real ? __expf(t.biased(score, i) - logSum) : 0, gradient = weight * (gradients[i] - mean);
          weights[t.query][t.part * RUN + i] = weight, dScores[t.query][t.part * RUN + i] = gradient;
          if (t.distance(i) >= in.distances - 1) dFarBias += gradient;
          dRate -= gradient * score * reach[i];
          gradients[i] = gradient * factor;
        }
        __syncthreads();
        if (t.chunk == 0) addByDistance(t, dBias, dScores, places);
        if (in.decay) {
          __syncthreads();
#pragma unroll
          for (int i = 0; i < RUN; i++) dScores[t.query][t.part * RUN + i] = gradients[i];
          __syncthreads();
        }
        t.addWeighted(dQuery, keys, [&](int k) { return dScores[t.query][k]; });

        // From here on the team has the key of its number.
        int k = t.query, r = (t.own ? t.row : t.keyRow) + k;
        if (t.own ? !real : r < t.first) return;
        float dKey[Chunk / TEAM] = {}, dValue[Chunk / TEAM] = {};
        t.addWeighted(dKey, queries, [&](int q) { return dScores[q][k]; });
        t.addWeighted(dValue, dOut, [&](int q) { return weights[q][k]; });
        t.forColumns(r, [&](int i, Offset at) {
          if (t.own && a.dOwnKeys) a.dOwnKeys[at] = t.scale * dKey[i], a.dOwnValues[at] = dValue[i];
          else dKeys[at] += t.scale * dKey[i], dValues[at] += dValue[i];
        });
      });
      if (real) t.forColumns(t.row + t.query, [&](int i, Offset at) { a.dQueries[at] = t.scale * dQuery[i]; });
    });
  }

  dFarBias = sumLanes<WARP>(dFarBias), dRate = sumLanes<WARP>(dRate);
  __syncthreads();
  if (threadIdx.x % WARP == 0) weights[0][threadIdx.x / WARP] = dFarBias, weights[1][threadIdx.x / WARP] = dRate;
  __syncthreads();
  if (threadIdx.x > 0 || t.chunk > 0) return;
  for (int warp = 1; warp < ATTENTION_BLOCK / WARP; warp++) dFarBias += weights[0][warp], dRate += weights[1][warp];
  dBias[in.distances - 1] = dFarBias;
  if (in.decay) a.dDecay[ofHead] = dRate * sigmoid(in.decay[t.head]);
}

KERNEL(attentionNarrow, AttentionArgs, ATTENTION_BLOCK, 3) { attend<NARROW_CHUNK>(a); }
KERNEL(attentionWide, AttentionArgs, ATTENTION_BLOCK, 3) { attend<WIDE_CHUNK>(a); }
KERNEL(attentionGradientNarrow, AttentionGradientArgs, ATTENTION_BLOCK, 2) { attendGradient<NARROW_CHUNK>(a); }
KERNEL(attentionGradientWide, AttentionGradientArgs, ATTENTION_BLOCK, 2) { attendGradient<WIDE_CHUNK>(a); }

// remember adds each window's answers to its state, and keeps the state before for the gradient. It has a block for each window.
KERNEL(remember, RememberArgs, 4 * BLOCK, 1) {
  const Windows &w = a.windows;
  int window = blockIdx.x;
  if (window >= liveCount(w.count)) return;
  Offset size = ringSize(a.span, a.cols);
  Source from = w.from[window] == NO_SLOT ? nullptr : a.state + w.from[window] * size;
  Target to = w.to[window] == NO_SLOT ? nullptr : a.state + w.to[window] * size;
  int count = ringCount(from, a.span), first = w.offsets[window], end = w.offsets[window + 1];
  if (from && a.before)
    for (Offset i = threadIdx.x; i < size; i += blockDim.x) a.before[window * size + i] = from[i];
  if (!to) return;
  if (to != from)
    for (Offset i = threadIdx.x; i < size; i += blockDim.x) to[i] = from ? from[i] : 0;
  __syncthreads();
  for (int row = max(first, end - a.span) + threadIdx.x / WARP; row < end; row += blockDim.x / WARP) {
    Target key = to + (Offset)(1 + (count + row - first) % a.span) * a.cols, value = key + (Offset)a.span * a.cols;
    for (int col = threadIdx.x % WARP; col < a.cols; col += WARP) key[col] = rowOf(a.keys, row)[col], value[col] = rowOf(a.values, row)[col];
  }
  count += end - first;
  if (threadIdx.x == 0) to[0] = min(count, a.span + count % a.span);
}
