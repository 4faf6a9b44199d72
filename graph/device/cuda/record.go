//go:build gpu

package cuda

import (
	"math/big"
	"os"
	"slices"

	"gorgonia.org/cu"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cuda/internal/driver"
)

// Record builds a graph from the launches themselves instead of capturing the stream.
// That puts no limit on what other threads may do meanwhile, and launches that share
// no written buffer, such as the gradients of different layers, run side by side.
func (d *gpu) Record(run func()) device.Kernel {
	mode := os.Getenv(GraphVariable)
	if mode == GraphOff {
		return run
	}
	var graph *driver.Graph
	return func() {
		if d.recording != nil {
			run()
			return
		}
		// Not earlier: binding a gradient changes the arguments of its forward kernel.
		if graph == nil {
			graph = d.newGraph(run, mode == GraphChain)
		}
		d.flush()
		d.call("replaying a graph", func() error { return graph.On(d.queue.stream) })
	}
}

func (d *gpu) newGraph(run func(), chain bool) *driver.Graph {
	var launches []*launch
	d.recording = &launches
	run()
	if d.recording = nil; !d.isPlain(PlainLaunches) {
		launches = d.fuse(launches)
	}

	var graph driver.Graph
	d.call("building a graph", func() (err error) {
		if graph, err = driver.NewGraph(order(launches, chain)); err == nil {
			d.graphs = append(d.graphs, graph)
		}
		return err
	})
	return &graph
}

// order makes each launch wait for the earlier ones that it conflicts with, unless it already does through another.
func order(launches []*launch, chain bool) []driver.Node {
	nodes, ancestors := make([]driver.Node, len(launches)), make([]big.Int, len(launches))
	for i, l := range launches {
		nodes[i].Launch = &l.Launch
		for j := i - 1; j >= 0; j-- {
			if ancestors[i].Bit(j) == 0 && (chain || l.conflicts(launches[j])) {
				nodes[i].After = append(nodes[i].After, j)
				ancestors[i].Or(&ancestors[i], &ancestors[j]).SetBit(&ancestors[i], j, 1)
			}
		}
	}
	return nodes
}

func (l *launch) conflicts(other *launch) bool {
	return overlap(l.writes, other.writes) || overlap(l.writes, other.reads) || overlap(l.reads, other.writes)
}

func overlap(a, b []cu.DevicePtr) bool {
	return slices.ContainsFunc(a, func(address cu.DevicePtr) bool { return slices.Contains(b, address) })
}
