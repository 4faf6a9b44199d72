// Package cuda runs the device's kernels on NVIDIA cards. It needs only the driver,
// which it loads on first use, and only in a build with the tag gpu.
//
// A matrix is its rows, one after another, without padding. No kernel uses atomics,
// and every sum is cut by shape alone, so a card gives the same bits every time.
package cuda

import (
	"errors"
	"os"

	"github.com/knowtrace/knowtrace/graph/device"
)

// ErrAbsent is wrapped by the error of Cards where the build or the machine has no
// GPU at all, as opposed to one that does not work.
var ErrAbsent = errors.New("no GPU")

// Card is one GPU. It is safe for concurrent use; each Open gives a stream of its own.
type Card interface {
	device.Card
	Info() Info
	// Start loads the kernels, unless that is done, and says why if the card cannot run them.
	Start() error
	// WithTF32 returns the same card with its large matrix products on tensor cores, which round the factors to 11 bits.
	WithTF32() (Card, error)
	// PeakMemory returns the most bytes that the card's devices have held since the last call.
	PeakMemory() int64
}

// Info describes a card.
type Info struct {
	Index      int    `json:"index"`
	Model      string `json:"model"`
	Capability string `json:"capability"`
	Processors int    `json:"multiprocessors"`
	Memory     int64  `json:"memory_bytes"`
	Driver     string `json:"driver_cuda_version"`
	TF32       bool   `json:"tf32,omitempty"`
}

// Cards lists the cards that the driver shows. Without any, the error gives the cause and the remedy.
func Cards() ([]Card, error) { return cards() }

// ExpectManyJobs asks the driver for 32 queues to a card: with its usual 8, the graphs of several jobs wait for each other.
// They make a card half a second slower to start and leave. It has no effect after the first call of Cards.
func ExpectManyJobs() {
	const connections = "CUDA_DEVICE_MAX_CONNECTIONS"
	if os.Getenv(connections) == "" {
		_ = os.Setenv(connections, "32") // fails only for a malformed name
	}
}

// GraphVariable is the environment variable that makes a recorded step run one kernel at a
// time: in a graph with GraphChain, and as separate launches with GraphOff. Results are the same.
const (
	GraphVariable = "KNOWTRACE_CUDA_GRAPH"
	GraphChain    = "chain"
	GraphOff      = "off"
)

// PlainVariable is the environment variable that turns speed-ups off, to find out whether one is at fault.
// It lists some of these, with commas between them. Results are the same.
const (
	PlainVariable = "KNOWTRACE_CUDA_PLAIN"
	PlainLaunches = "launches" // each small kernel has a launch of its own
	PlainCopies   = "copies"   // writes go by the copy engine, instead of being read from the host's memory
	PlainLSTM     = "lstm"     // a wide LSTM or GRU stays on one multiprocessor
)
