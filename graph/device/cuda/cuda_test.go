//go:build gpu

package cuda_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
	"github.com/knowtrace/knowtrace/graph/device/devicetest"
)

// workingCards fails the test without any: these tests run on real cards or on the stand-in driver.
func workingCards(t *testing.T) (working []cuda.Card) {
	t.Helper()
	cards, err := cuda.Cards()
	for _, card := range cards {
		if err = card.Start(); err == nil {
			working = append(working, card)
		}
	}
	if len(working) == 0 {
		t.Fatal(err)
	}
	return working
}

// onEachKind runs a test on one card of each compute capability.
func onEachKind(t *testing.T, test func(*testing.T, cuda.Card)) {
	seen := map[string]bool{}
	for _, card := range workingCards(t) {
		if kind := card.Info().Capability; !seen[kind] {
			seen[kind] = true
			t.Run(kind, func(t *testing.T) { test(t, card) })
		}
	}
}

func open(t *testing.T, card device.Card) device.Device {
	t.Helper()
	d, err := card.Open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}

func expect(t *testing.T, d device.Device, m device.Matrix, want []float32) {
	t.Helper()
	got := make([]float32, len(want))
	if err := d.Read(m, got); err != nil {
		t.Error(err)
		return
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("value %d of %d is %v, want %v", i, len(want), got[i], want[i])
			return
		}
	}
}

func counting(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i)
	}
	return values
}

// sum binds out = the sum of terms.
func sum(d device.Device, out device.Matrix, terms ...device.Matrix) device.Kernel {
	c := device.Combine{Out: out}
	for _, m := range terms {
		c.Terms = append(c.Terms, device.Term{Rows: device.Rows{Table: m}, Scale: 1})
	}
	return d.Combine(c)
}

func TestConformance(t *testing.T) {
	onEachKind(t, func(t *testing.T, card cuda.Card) { devicetest.Run(t, card.Open) })
}

// TF32 keeps 11 bits of each factor. The suite's products are too small to take it.
func TestTensorCores(t *testing.T) {
	onEachKind(t, func(t *testing.T, card cuda.Card) {
		tensor, err := card.WithTF32()
		if card.Info().Capability == "7.5" {
			if err == nil {
				t.Error("a card without TF32 takes it")
			}
			return
		}
		const rows, in, out = 37, 131, 140
		random := rand.New(rand.NewPCG(1, 2))
		values := make([]float32, in*out)
		for i := range values {
			values[i] = 2*random.Float32() - 1
		}
		products := func(card cuda.Card) (results [3][]float64) {
			d := open(t, card)
			matrix := func(rows, cols int) device.Matrix {
				m := d.NewMatrix(device.Fixed(rows), cols)
				d.Write(m, values[:rows*cols])
				return m
			}
			x, w, dy := matrix(rows, in), matrix(in, out), matrix(rows, out)
			for form, m := range []device.MatMul{{Out: matrix(rows, out), A: x, B: w}, {Out: matrix(rows, in), A: dy, B: w}, {Out: matrix(in, out), A: x, B: dy}} {
				m.Form = device.Form(form)
				d.MatMul(m)()
				got := make([]float32, m.Out.Rows.Max*m.Out.Cols)
				if err := d.Read(m.Out, got); err != nil {
					t.Fatal(err)
				}
				for _, x := range got {
					results[form] = append(results[form], float64(x))
				}
			}
			return results
		}
		got := products(tensor)
		for form, want := range products(card) {
			if off := relativeError(got[form], want); !(off > 1e-5 && off < 1e-3) {
				t.Errorf("form %d is off by %.2g of its norm, where TF32 gives about 3e-4", form, off)
			}
		}
	})
}

func TestCopiesLargerThanTheRing(t *testing.T) {
	d := open(t, workingCards(t)[0])
	values := counting(4300 * 1001)
	m := d.NewMatrix(device.Fixed(4300), 1001)
	d.Write(m, values)
	expect(t, d, m, values)
}

func TestTheLastOfManyWritesWins(t *testing.T) {
	d := open(t, workingCards(t)[0])
	matrices := make([]device.Matrix, 150)
	for i := range matrices {
		matrices[i] = d.NewMatrix(device.Fixed(3), 1)
	}
	for i, m := range matrices {
		d.Write(m, []float32{-1, float32(i)})
	}
	for i, m := range slices.Backward(matrices) {
		d.Write(m, []float32{1})
		d.Write(m, []float32{float32(2 * i)})
	}
	for i, m := range matrices {
		expect(t, d, m, []float32{float32(2 * i), float32(i), 0})
	}
}

// runAhead queues far more steps than the ring has trays. Each step reads a
// buffer, overwrites it and reads it again, so a graph needs every kind of edge.
func runAhead(t *testing.T, d device.Device) {
	const steps = 50
	one := func() device.Matrix { return d.NewMatrix(device.Fixed(1), 1) }
	in, last, total := one(), one(), one()
	addLast, keep := sum(d, total, total, last), sum(d, last, in)
	inner := d.Record(func() { addLast(); keep() })
	step := d.Record(func() { inner(); addLast() })
	for i := range steps {
		d.Write(in, []float32{float32(i + 1)})
		step()
	}
	expect(t, d, total, []float32{steps * steps})
}

func TestTheHostRunsAhead(t *testing.T) {
	for _, mode := range []string{"", cuda.GraphChain, cuda.GraphOff} {
		t.Setenv(cuda.GraphVariable, mode)
		runAhead(t, open(t, workingCards(t)[0]))
	}
}

func TestDevicesSideBySide(t *testing.T) {
	cards := workingCards(t)
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() {
			t.Run(fmt.Sprint(i), func(t *testing.T) { runAhead(t, open(t, cards[i%len(cards)])) })
		})
	}
	group.Wait()
}

func TestOutOfMemoryHarmsOnlyItsDevice(t *testing.T) {
	onEachKind(t, func(t *testing.T, card cuda.Card) {
		t.Run("too large", func(t *testing.T) {
			d := open(t, card)
			small := d.NewMatrix(device.Fixed(1), 1)
			d.Write(small, []float32{1})
			m := d.NewMatrix(device.Fixed(1<<20), int(card.Info().Memory>>20))
			d.Record(d.Softmax(m, m))()
			if err := d.Read(small, make([]float32, 1)); !errors.Is(err, device.ErrOutOfMemory) {
				t.Errorf("got %v", err)
			}
		})
		card.PeakMemory()
		if held := card.PeakMemory(); held != 0 {
			t.Errorf("%d bytes are still held", held)
		}
		runAhead(t, open(t, card))
	})
}

func TestACopyThatDoesNotFitIsAnError(t *testing.T) {
	d := open(t, workingCards(t)[0])
	if d.Write(d.NewMatrix(device.Fixed(2), 2), counting(5)); d.Err() == nil {
		t.Error("no error")
	}
}
