package ops

import "github.com/knowtrace/knowtrace/graph/device"

// writer is where the inputs of a graph are set: its device, or a Staging.
type writer interface {
	Write(device.Matrix, []float32)
	WriteInts(device.Ints, []int32)
	WriteShorts(device.Shorts, []int16)
}

// Staging holds inputs back, so that those of the next run can be set, by another goroutine, while a run goes on.
type Staging struct {
	device device.Device
	floats staged[device.Matrix, float32]
	ints   staged[device.Ints, int32]
	shorts staged[device.Shorts, int16]
}

// Stage makes all inputs that are set from now on wait in s. Only changes are sent, so several must be committed in the order of their use.
func (g *Graph) Stage(s *Staging) { s.device, g.inputs = g.Device, s }

// Write implements writer.
func (s *Staging) Write(to device.Matrix, values []float32) { s.floats.add(to, values) }

// WriteInts implements writer.
func (s *Staging) WriteInts(to device.Ints, values []int32) { s.ints.add(to, values) }

// WriteShorts implements writer.
func (s *Staging) WriteShorts(to device.Shorts, values []int16) { s.shorts.add(to, values) }

// Commit gives the device what has been set since the last Commit.
func (s *Staging) Commit() {
	s.Send()
	s.floats.clear()
	s.ints.clear()
	s.shorts.clear()
}

// Send is Commit for inputs that will be sent again.
func (s *Staging) Send() {
	s.floats.send(s.device.Write)
	s.ints.send(s.device.WriteInts)
	s.shorts.send(s.device.WriteShorts)
}

type staged[Buffer, T any] struct {
	buffers []Buffer
	ends    []int // of each buffer's values
	values  []T
}

func (s *staged[Buffer, T]) add(to Buffer, values []T) {
	s.values = append(s.values, values...)
	s.buffers, s.ends = append(s.buffers, to), append(s.ends, len(s.values))
}

func (s *staged[Buffer, T]) send(write func(Buffer, []T)) {
	first := 0
	for i, end := range s.ends {
		write(s.buffers[i], s.values[first:end])
		first = end
	}
}

func (s *staged[Buffer, T]) clear() {
	s.buffers, s.ends, s.values = s.buffers[:0], s.ends[:0], s.values[:0]
}
