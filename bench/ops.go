package bench

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/internal/hardware"
)

// OpTime is what one kind of op takes in a training step. On a card each call is
// launched alone and waited for, which adds to it, and none overlaps another. On the CPU none is part of a chain.
type OpTime struct {
	Op           string  `json:"op"`
	Calls        float64 `json:"calls"`
	Microseconds float64 `json:"microseconds"`
}

const (
	updateOp = "Update"
	hostOp   = "host: batches, writes, tape"
)

// timeOps trains a further epoch after one to warm up, and returns the ops with the slowest first.
func (t *trial) timeOps(ctx context.Context, on model.Compute) (times []OpTime, err error) {
	watch := &stopwatch{on: on}
	_, report, err := t.fit(ctx, 2, t.Settings.Seed, engine.Options{
		Valid: t.tokenValid(), Compute: model.Compute{Threads: t.Threads, Card: watch},
		Progress: func(p model.Progress) {
			if p.Share == 0 { // an epoch begins
				watch.totals = map[string]OpTime{}
			}
			watch.step = nil
		},
	})
	if err != nil {
		return nil, err
	}
	steps, rest := watch.totals[updateOp].Calls, report.Epochs[1].Seconds*1e6
	for op, total := range watch.totals {
		times, rest = append(times, OpTime{op, total.Calls / steps, total.Microseconds / steps}), rest-total.Microseconds
	}
	times = append(times, OpTime{hostOp, 1, max(rest, 0) / steps})
	slices.SortFunc(times, func(a, b OpTime) int { return cmp.Compare(b.Microseconds, a.Microseconds) })
	return times, nil
}

// stopwatch is a card with one device, which times the kernels of a real one.
type stopwatch struct {
	device.Device
	on     model.Compute
	step   []OpTime
	totals map[string]OpTime
}

func (s *stopwatch) Name() string { return hardware.Name(s.on) }

func (s *stopwatch) Open() (_ device.Device, err error) {
	s.Device, err = hardware.Open(s.on)
	return s, err
}

func (s *stopwatch) Record(run func()) device.Kernel { return run }

func (s *stopwatch) time(op string, kernel device.Kernel) device.Kernel {
	nothing := s.NewMatrix(device.Fixed(1), 1)
	wait := func() { _ = s.Read(nothing, nil) } // an error sticks
	return func() {
		wait()
		start := time.Now()
		kernel()
		wait()
		if s.step = append(s.step, OpTime{op, 1, time.Since(start).Seconds() * 1e6}); op == updateOp {
			s.endStep()
		}
	}
}

// endStep counts what ran since the last update. Validation follows the last one of an epoch, and is dropped.
func (s *stopwatch) endStep() {
	for _, call := range s.step {
		total := s.totals[call.Op]
		s.totals[call.Op] = OpTime{call.Op, total.Calls + 1, total.Microseconds + call.Microseconds}
	}
	s.step = s.step[:0]
}

func timeSequence[G any](s *stopwatch, op string, forward device.Kernel, backward func(G) device.Kernel) (device.Kernel, func(G) device.Kernel) {
	return s.time(op, forward), func(gradients G) device.Kernel { return s.time(op+" gradient", backward(gradients)) }
}

func (s *stopwatch) Shift(args device.Shift) (device.Kernel, func(device.ShiftGradients) device.Kernel) {
	forward, backward := s.Device.Shift(args)
	return timeSequence(s, "Shift", forward, backward)
}

func (s *stopwatch) Scan(args device.Scan) (device.Kernel, func(device.ScanGradients) device.Kernel) {
	forward, backward := s.Device.Scan(args)
	return timeSequence(s, "Scan", forward, backward)
}

func (s *stopwatch) Recurrent(args device.Recurrent) (device.Kernel, func(device.RecurrentGradients) device.Kernel) {
	forward, backward := s.Device.Recurrent(args)
	return timeSequence(s, "Recurrent", forward, backward)
}

func (s *stopwatch) Attention(args device.Attention) (device.Kernel, func(device.AttentionGradients) device.Kernel) {
	forward, backward := s.Device.Attention(args)
	return timeSequence(s, "Attention", forward, backward)
}

func (s *stopwatch) MatMul(args device.MatMul) device.Kernel {
	op := [...]string{device.Plain: "MatMul", device.TransposeB: "MatMul input gradient", device.TransposeA: "MatMul weight gradient"}[args.Form]
	return s.time(op, s.Device.MatMul(args))
}

func (s *stopwatch) Combine(args device.Combine) device.Kernel {
	return s.time("Combine", s.Device.Combine(args))
}

func (s *stopwatch) SumRows(args device.SumRows) device.Kernel {
	return s.time("SumRows", s.Device.SumRows(args))
}

func (s *stopwatch) Multiply(out device.Matrix, a, b device.Rows) device.Kernel {
	return s.time("Multiply", s.Device.Multiply(out, a, b))
}

func (s *stopwatch) ActivationGradient(f device.Activation, out, y, gradient device.Matrix) device.Kernel {
	return s.time("Activation gradient", s.Device.ActivationGradient(f, out, y, gradient))
}

func (s *stopwatch) Softmax(out, in device.Matrix) device.Kernel {
	return s.time("Softmax", s.Device.Softmax(out, in))
}

func (s *stopwatch) SoftmaxGradient(out, y, gradient device.Matrix) device.Kernel {
	return s.time("Softmax gradient", s.Device.SoftmaxGradient(out, y, gradient))
}

func (s *stopwatch) LayerNorm(out, in device.Matrix) device.Kernel {
	return s.time("LayerNorm", s.Device.LayerNorm(out, in))
}

func (s *stopwatch) LayerNormGradient(out, in, gradient device.Matrix) device.Kernel {
	return s.time("LayerNorm gradient", s.Device.LayerNormGradient(out, in, gradient))
}

func (s *stopwatch) CopyColumns(args device.CopyColumns) device.Kernel {
	return s.time("CopyColumns", s.Device.CopyColumns(args))
}

func (s *stopwatch) Widen(args device.Widen) device.Kernel {
	return s.time("Widen", s.Device.Widen(args))
}

func (s *stopwatch) Dropout(args device.Dropout) device.Kernel {
	return s.time("Dropout", s.Device.Dropout(args))
}

func (s *stopwatch) LossGradient(args device.LossGradient) device.Kernel {
	return s.time("Loss gradient", s.Device.LossGradient(args))
}

func (s *stopwatch) Collect(out device.Matrix, at device.Ints, in device.Matrix) device.Kernel {
	return s.time("Collect", s.Device.Collect(out, at, in))
}

func (s *stopwatch) Update(args device.Update) device.Kernel {
	return s.time(updateOp, s.Device.Update(args))
}
