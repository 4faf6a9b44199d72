// The arguments of the kernels. Go (as C) and the kernels (as C++) both compile
// this file, so they cannot disagree about a layout.
#pragma once

// To Go these are distinct types that only a launch's own methods make, which is
// how a launch knows all that it reads and writes. Any of them may be null.
#ifdef __cplusplus
typedef const float *Source;
typedef float *Target;
typedef const int *Indices;
#else
typedef struct { unsigned long long address; } Source;
typedef struct { unsigned long long address; } Target;
typedef struct { unsigned long long address; } Indices;
#endif

enum { WARP = 32, BLOCK = 256 };

// These mirror package device; Go does not compile if they differ.
enum { IDENTITY, SIGMOID, TANH, RELU };
enum { EXP_LIMIT = 80, MAX_TERMS = 6, MAX_SPANS = 4, MASKED = -1, NO_SLOT = -1 };

typedef struct { Indices live; int most; } Extent;
typedef struct { Source table; Indices index; int step; } Operand; // step is 0 if one row stands for all
typedef struct { Extent count; Indices offsets, from, to; } Windows;
typedef struct { Extent rows; int cols, height; } Tiling; // a block takes height rows at a time

// rows.cu

typedef struct { Tiling tiling; Target out; Operand terms[MAX_TERMS]; float scales[MAX_TERMS]; int count, activation; } CombineArgs;
typedef struct { Tiling tiling; Target out; Operand a, b; } MultiplyArgs;
typedef struct { Tiling tiling; Target out; Source y, gradient; int activation; } ActivationGradientArgs;
typedef struct { Tiling tiling; Target out; Source in; Indices index; int width, first; float unit; } WidenArgs;
typedef struct { Tiling tiling; Target out; Source in; Indices step; unsigned seed, threshold, mixFirst, mixSecond; float scale; } DropoutArgs;
typedef struct { Tiling tiling; Target out; Source logits; Indices labels; float scale; } LossGradientArgs;
typedef struct { Tiling tiling; Target out; Source in; Indices at; } CollectArgs;
typedef struct { Tiling tiling; Target out; Source in, gradient; } SoftmaxArgs;
typedef struct { Tiling tiling; Target out; Source in, gradient; float epsilon; } LayerNormArgs;
typedef struct { Operand in; int from, to, cols; } Span;
typedef struct { Tiling tiling; Target out; Span spans[MAX_SPANS]; } CopyColumnsArgs; // an unused span has no columns

// sums.cu

enum { SUM_SHORT = 32 }; // one thread sums a segment of up to so many rows

typedef struct { Tiling tiling; Target out; Source parts; Extent count; } FoldArgs;
typedef struct { Extent rows; Target out; Source in; int cols, laneBits, slices; } SumAllArgs; // 2^laneBits threads share a row
typedef struct {
  Tiling tiling;
  Target out;
  Source in;
  Indices starts, index, shares;
  int shortBlocks, longLaneBits;
} SumSegmentsArgs;

// matmul.cu and sm80.cu

enum { SMALL_TILE = 32, LARGE_TILE = 64, STRIP_BYTES = 9 << 10 };
enum { TENSOR_TILE = 128, TENSOR_STRIP_BYTES = 36 << 10 };
enum { NARROW_HEIGHT = 16, NARROW_STRIDE = NARROW_HEIGHT + 4 };

typedef struct { Target out; Source a, b; Extent rows, depth; int cols, aCols, bCols, slices; } MatMulArgs;
typedef struct { Tiling tiling; Target out; Source a, b; int depth, transposed; } NarrowProductArgs;

// shift.cu

typedef struct { Tiling tiling; Windows windows; Target out, state; Operand in; } ShiftArgs;
typedef struct { Tiling tiling; Windows windows; Target dIn; Source dOut; } ShiftGradientArgs;

// fused.cu

// The small kernels, which can share a launch. A row task takes one tile of rows at a time. A grid task divides its work in its own way.
#define ROW_TASKS(X)                                                                                                      \
  X(combine, CombineArgs) X(multiply, MultiplyArgs) X(activationGradient, ActivationGradientArgs) X(widen, WidenArgs)     \
  X(dropout, DropoutArgs) X(lossGradient, LossGradientArgs) X(collect, CollectArgs) X(softmax, SoftmaxArgs)               \
  X(softmaxGradient, SoftmaxArgs) X(fold, FoldArgs) X(sumBags, SumSegmentsArgs) X(narrowProduct, NarrowProductArgs)       \
  X(shift, ShiftArgs) X(shiftGradient, ShiftGradientArgs) X(layerNorm, LayerNormArgs)                                     \
  X(layerNormGradient, LayerNormArgs) X(copyColumns, CopyColumnsArgs)
#define GRID_TASKS(X) X(sumAll, SumAllArgs) X(sumSegments, SumSegmentsArgs) X(transposeASmall, MatMulArgs)
#define TASK_NAME(name, Args) #name " "
#define TASK_NAMES ROW_TASKS(TASK_NAME) GRID_TASKS(TASK_NAME)

enum { MAX_STRANDS = 40 };

typedef struct { long long kind; long long args[sizeof(CombineArgs) / 8]; } Task; // kind is the place in TASK_NAMES
// Strand is row tasks that run one after another on each tile, or one grid task, for which the height is 0.
typedef struct { Extent rows; int height, firstTask, endTask; } Strand;
typedef struct { Source tasks; int starts[MAX_STRANDS + 1]; Strand strands[MAX_STRANDS]; } FusedArgs; // starts counts blocks

// scan.cu

enum { SCAN_CHUNK = 16 }; // answers between two checkpoints of the memory

typedef struct { Windows windows; Operand weights, erase, add; int slots, cols; } ScanInputs;
typedef struct { ScanInputs in; Source first; Target out, state, checkpoints; } ScanArgs;
typedef struct {
  ScanInputs in;
  Source checkpoints, dOut;
  Target dErase, dAdd;
  Target dWeights; // [block of columns][rows][slots]
  Target dFirst;   // [window][slots][cols]
  int rows;
} ScanGradientArgs;

// stepper.cuh and recurrent.cuh

enum { FEW_RESIDENT = 8, SOME_RESIDENT = 16, MANY_RESIDENT = 25, SPLIT_RESIDENT = 44 }; // layers of the packed weights that stay in registers
enum { MIXED_BLOCK = 512, WIDE_BLOCK = 1024 }; // the most threads where some layers do, and where none does

// Packing is the layout of the weights: float4[layers][tasks].
typedef struct { int hidden, gates, tasks, team, layers; } Packing;
typedef struct { Packing packing; Target packed; Source weights; int transposed, cols; } PackArgs; // cols is that of weights
typedef struct {
  Windows windows;
  Packing packing;
  Source packed;
  Target scratch; // [window][2 * (team * stride + tasks)], where no layer is resident
  int stride;     // of the part of x that a lane takes
  int sharedLayers;
} Recurrence;
typedef struct { Recurrence r; Operand in; Target out, state, previous, slopes; Source bias; } RecurrentArgs;
typedef struct { Recurrence r; Source dOut, slopes; Target dIn, dProduct; } RecurrentGradientArgs; // dProduct is for a GRU

// attention.cu

// A block of ATTENTION_BLOCK threads takes ATTENTION_TILE queries and as many keys at a time, for one chunk of a head's columns.
enum { ATTENTION_TILE = 32, ATTENTION_BLOCK = 128, NARROW_CHUNK = 16, WIDE_CHUNK = 32 };

typedef struct {
  Windows windows;
  Extent rows;
  Operand queries, keys, values, ownKeys, ownValues; // without keys, it peeks
  Indices places;
  Source bias, decay;
  Source rings; // by slot; for the gradient, by window
  int cols, heads, span, self, distances;
  int groups; // the blocks that share the queries of a window, for each head and chunk
} AttentionInputs;
typedef struct { AttentionInputs in; Target out, logSums; } AttentionArgs; // logSums is [rows][heads][before and after decay]
typedef struct {
  AttentionInputs in;
  Source out, logSums, dOut;
  Target dQueries, dOwnKeys, dOwnValues;
  Target dKeys, dValues; // [group][rows][cols]
  Target dBias, dDecay;  // [window][group], then as the operand
} AttentionGradientArgs;
typedef struct { Windows windows; Operand keys, values; Target state, before; int cols, span; } RememberArgs;

// update.cu

// Piece is one block's share of a parameter: every parts-th run of BLOCK elements.
typedef struct {
  Extent rows;
  Source gradient;
  Target weights, mean, square;
  Indices index;
  int cols, part, parts;
  float shrink; // the rate times the weight decay
  float scale;  // of a step of Muon, where a piece is a whole matrix
} Piece;
typedef struct { Source pieces; Target squares; } MeasureArgs;
typedef struct {
  Source pieces, squares;
  Indices step;
  float rate, clip, momentum, logMomentum, beta2, logBeta2, toSquare, epsilon;
  int warmup, end;
  float floor;
} UpdateArgs;

// muon.cu

enum { MUON_WIDEST = 64, MUON_PADDING = 4 }; // the most floats on a matrix's shorter side, and those between its rows

typedef struct { UpdateArgs update; float a, b, c, unit; int iterations; } MuonArgs;

// scatter.cu

enum { MAX_PARCELS = 64, PARCEL_BLOCKS = 8 };

typedef struct { Target to; int at, words; } Parcel;
typedef struct { Source inbox; Parcel parcels[MAX_PARCELS]; } ScatterArgs;
