package neural

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph"
	"github.com/knowtrace/knowtrace/graph/device"
	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// source is some histories with their features, and the place of their first answer among the predictions.
type source struct {
	log     *datasets.Log
	columns features.Columns
	offset  int
}

// load is the size of a source.
type load struct {
	answers, students int
}

// predictor runs whole histories through a network, many side by side. Results
// gather on the device, and the host waits only when it fetches them.
type predictor struct {
	device   device.Device
	threads  int
	capacity graph.Capacity
	source

	inputs  *graph.Inputs
	program *ops.Program
	run     device.Kernel
	batch   graph.Batch
	pieces  []piece // of the current group, student after student
	lanes   []lane  // its students who have pieces left

	results []*collector  // for each output
	pending []placement   // of the results that have not been fetched
	reads   []device.Read // of the last fetch

	keeps bool    // see newValidator
	kept  []*step // all of the source's, or none
}

// step is one run of the network.
type step struct {
	rows   int
	places []placement
	inputs ops.Staging // only if it is kept
}

// lane is one student's slot of state, and the pieces next to end-1 that have yet to run.
type lane struct {
	slot      int32
	next, end int
}

// placement is where some results belong among the predictions.
type placement struct {
	window
	row int // in a step, or among the collected
}

// window is a run of answers in a log.
type window struct {
	first, length int
}

// newValidator returns a predictor for a source that is predicted again and again. Unless that takes much memory, it makes its batches only once.
func (m *Model) newValidator(d device.Device, on model.Compute, weights *ops.Weights, from source) (*predictor, error) {
	const most = 1 << 20 // answers
	p, err := m.newPredictor(d, on, weights, from, load{from.log.Len(), len(from.log.Students)})
	if err == nil {
		p.keeps = p.log.Len() <= most && p.columns.History == nil && p.columns.Asked().History == nil
	}
	return p, err
}

// newPredictor returns a predictor for a source. If that has no features yet, it serves any part of its log up to the largest load.
func (m *Model) newPredictor(d device.Device, on model.Compute, weights *ops.Weights, from source, largest load) (*predictor, error) {
	answers := m.sideBySide() * pieceLength * numeric.CeilDiv(on.Workers(), 4) // small enough to stay in cache
	if on.Card != nil {
		answers = 256 * pieceLength
	}
	p := &predictor{device: d, threads: on.Workers(), source: from}
	p.capacity = graph.Capacity{Answers: min(answers, largest.answers), Windows: min(answers/4, largest.students), Longest: pieceLength}.For(from.log)

	var outputs graph.Outputs
	config := ops.Config{Device: d, Weights: weights, States: ops.NewStates(d, min(answers/pieceLength, p.capacity.Windows)), Overlap: on.Card != nil}
	p.inputs, outputs = graph.Build(m.network, config, p.capacity)
	p.batch = p.inputs.NewBatch()
	p.columns = p.inputs.Keep(p.columns)
	var err error
	if p.program, err = p.inputs.Compile(outputs.Reported()...); err != nil {
		return nil, err
	}
	for _, output := range p.program.Outputs {
		p.results = append(p.results, newCollector(d, output, largest.answers))
	}
	p.reads = make([]device.Read, len(p.results))
	p.run = d.Record(func() {
		p.program.Run()
		for _, results := range p.results {
			results.collect()
		}
	})
	return p, d.Err()
}

func longestFirst(log *datasets.Log) []int32 {
	students := make([]int32, len(log.Students))
	for s := range students {
		students[s] = int32(s)
	}
	length := func(s int32) int { return log.Starts[s+1] - log.Starts[s] }
	slices.SortFunc(students, func(a, b int32) int { return cmp.Or(length(b)-length(a), int(a-b)) })
	return students
}

// start queues the work for the whole source. The columns that into has are filled once
// finish returns. Any goroutine may call that, and one must before the next start.
func (p *predictor) start(ctx context.Context, into *model.Predictions) (finish func() error, err error) {
	for s := range p.steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.results[0].full() {
			if err := p.fetch(into)(); err != nil {
				return nil, err
			}
		}
		for _, to := range s.places {
			p.pending = append(p.pending, placement{to.window, p.results[0].len() + to.row})
		}
		for _, results := range p.results {
			results.reserve(s.rows)
		}
		p.run()
	}
	return p.fetch(into), nil
}

// steps yields each step once the device has its inputs.
func (p *predictor) steps(yield func(*step) bool) {
	if !p.keeps {
		var s step
		for range p.rounds {
			if p.advance(&s); !yield(&s) {
				return
			}
		}
		return
	}
	if p.kept == nil {
		for range p.rounds {
			s := &step{}
			p.inputs.Stage(&s.inputs)
			p.advance(s)
			p.kept = append(p.kept, s)
		}
	}
	for _, s := range p.kept {
		if s.inputs.Send(); !yield(s) {
			return
		}
	}
}

// rounds yields as long as the source has pieces that advance has not taken.
func (p *predictor) rounds(yield func() bool) {
	for waiting := longestFirst(p.log); len(waiting) > 0; {
		group := waiting[:p.groupSize(waiting)]
		waiting = waiting[len(group):]
		for p.plan(group); len(p.lanes) > 0; {
			if !yield() {
				return
			}
		}
	}
}

// groupSize returns how many students' first pieces fit in a batch.
func (p *predictor) groupSize(students []int32) (n int) {
	for answers := 0; n < min(len(students), p.capacity.Windows); n++ {
		first, end := p.log.History(int(students[n]))
		if answers += min(end-first, pieceLength); answers > p.capacity.Answers {
			break
		}
	}
	return n
}

// plan cuts the histories of a group into pieces. Only those longer than a piece use their slots, and they come first.
func (p *predictor) plan(group []int32) {
	p.pieces = p.pieces[:0]
	p.lanes = p.lanes[:0]
	for slot, student := range group {
		first, end := p.log.History(int(student))
		next := len(p.pieces)
		if p.pieces = appendPieces(p.pieces, p.log, first, end); first < end {
			p.lanes = append(p.lanes, lane{int32(slot), next, len(p.pieces)})
		}
	}
}

// advance makes s the step that runs the next piece of each lane, and sets its inputs.
func (p *predictor) advance(s *step) {
	s.places = s.places[:0]
	slices.SortStableFunc(p.lanes, func(a, b lane) int { return p.pieces[b.next].length - p.pieces[a.next].length })
	p.batch.Reset(p.log.Sets)
	for i, l := range p.lanes {
		w, from, to := p.pieces[l.next], int32(device.NoSlot), int32(device.NoSlot)
		if w.continues {
			from = l.slot
		}
		if w.saves {
			to = l.slot
		}
		if !w.silent {
			s.places = append(s.places, placement{window{p.offset + w.first, w.length}, len(p.batch.Set)})
		}
		p.batch.Add(p.log, p.columns, w.first, w.first+w.length, from, to)
		p.lanes[i].next++
	}
	p.lanes = slices.DeleteFunc(p.lanes, func(l lane) bool { return l.next == l.end })
	p.inputs.Set(&p.batch)
	s.rows = len(p.batch.Set)
}

var errNotANumber = errors.New("the network's prediction is not a number: its weights are too large")

// fetch queues the reading of the results so far. Finish waits for them and puts them in their places.
func (p *predictor) fetch(into *model.Predictions) (finish func() error) {
	for output, results := range p.results {
		p.reads[output] = results.drain(p.reads[output].To)
	}
	wait, failure := p.device.Fetch(p.reads...), p.program.Err()
	return func() error {
		if err := cmp.Or(wait(), failure); err != nil {
			return err
		}
		const perPart = 64
		var notANumber atomic.Bool
		parallel.Do(p.threads, numeric.CeilDiv(len(p.pending), perPart), func(part int) {
			for _, to := range p.pending[part*perPart : min((part+1)*perPart, len(p.pending))] {
				if !p.place(into, to) {
					notANumber.Store(true)
				}
			}
		})
		if p.pending = p.pending[:0]; notANumber.Load() {
			return errNotANumber
		}
		return nil
	}
}

// place copies fetched results, and reports whether the logits are numbers.
func (p *predictor) place(into *model.Predictions, to placement) bool {
	results := func(output int) []float32 { return p.reads[output].To[to.row:][:to.length] }
	probabilities := into.Probability[to.first:][:to.length]
	for i, logit := range results(0) {
		if math.IsNaN(float64(logit)) {
			return false
		}
		probabilities[i] = model.Logistic(float64(logit))
	}
	if into.Ability != nil {
		copy(into.Ability[to.first:], results(1))
		copy(into.Difficulty[to.first:], results(2))
	}
	return true
}
