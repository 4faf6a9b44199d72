package logistic

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Defaults declares the settings that Fit reads.
func Defaults(s *model.Settings) {
	s.Declare(slices.Concat(model.LogitOptions, model.StoppingOptions)...)
	*s.Stop = model.Stopping{Iterations: 1000, Tolerance: 1e-2}
}

// Fit maximises the likelihood less the ridge penalty.
func (f Features) Fit(ctx context.Context, job model.Job) (model.Model, model.Report, error) {
	l := newLayout(f, job.Shape)
	stiffness, err := chooseStiffness(ctx, job, l)
	if err != nil {
		return nil, model.Report{}, err
	}
	if job.Train = job.Shape.Side.Hide(job.Train, job.Settings.Seed); job.Context.Log != nil {
		job.Context.Log = job.Shape.Side.Hide(job.Context.Log, job.Settings.Seed)
	}
	m := &Model{layout: l, weights: make([]float64, l.size())}
	r, err := newRegression(ctx, job, m)
	if err != nil {
		return nil, model.Report{}, err
	}
	r.stiffen(l, stiffness*job.Settings.Logistic.Ridge)
	lbfgs, x := optim.LBFGS{Evaluate: r.evaluate, Curvature: r.curvature(), Progress: job.Progress}, m.weights
	if needsTrades(job.Train, l) {
		lbfgs, x = newTrades(job.Train, l).added(lbfgs, r, m.weights)
	}
	result, err := lbfgs.Maximise(ctx, x, job.Settings.Stop.For(l.size()))
	if err != nil {
		return nil, model.Report{}, err
	}
	parameters := 0
	for _, table := range m.Parameters() {
		parameters += table.Rows * len(table.Columns)
	}
	report := model.LikelihoodReport(model.Likelihood{
		LogLikelihood: r.logLikelihood, Parameters: parameters, Iterations: result.Iterations, Converged: result.Converged,
	}, len(job.Train.Students))
	if l.timed && !hasTimes(job.Train) {
		report.Notes = append(report.Notes, "the data has no clock times, so answers are counted in the one unbounded window, as best-lr counts them")
	}
	return m, report, nil
}

// regression is the design matrix, in blocks of answers.
type regression struct {
	ctx    context.Context
	pool   parallel.Pool[struct{}]
	blocks []block
	ridge  []float64 // by weight

	logLikelihood float64
}

type block struct {
	features []feature
	lengths  []uint16 // by answer
	correct  []bool

	gradient      []float64
	logLikelihood float64
}

func newRegression(ctx context.Context, job model.Job, m *Model) (*regression, error) {
	r := &regression{ctx: ctx, pool: parallel.NewPool[struct{}](job.Compute.Workers()), ridge: slices.Repeat([]float64{job.Settings.Logistic.Ridge}, m.size())}
	for t, term := range m.terms {
		floats.Scale(term.stiffness, r.ridge[m.own[t]:m.own[t+1]])
	}
	// Item facts can stand in for the items' own weights. Together they get the prior of one such weight.
	factsEnd := m.side.first + m.side.Before
	floats.Scale(float64(m.side.Facts), r.ridge[factsEnd-m.side.Facts:factsEnd])
	grain := parallel.GrainForSums(job.Train.Len(), m.size())
	spans := parallel.Cut(job.Train.Starts, grain)
	blocks := make([][]block, len(spans))
	err := r.pool.Run(ctx, len(spans), func(part int, _ *struct{}) { blocks[part] = newBlocks(m, job, spans[part], grain) })
	r.blocks = slices.Concat(blocks...)
	return r, err
}

// newBlocks gives some students one block, or several if a long history would leave the other threads idle.
func newBlocks(m *Model, job model.Job, students parallel.Span, grain int) (blocks []block) {
	log, all := job.Train, job.InContext()
	first, end, s := log.Starts[students.First], log.Starts[students.End], m.newStudent()
	count := max(1, (end-first)/grain)
	size := (end - first + count - 1) / count
	for a, student := first-1, students.First; student < students.End; student++ {
		online.Follow(s, all.Log, student, func(place int, q model.Question) {
			if !all.Scores(place) {
				return
			}
			if a++; (a-first)%size == 0 {
				blocks = append(blocks, block{
					features: make([]feature, 0, size*(len(m.terms)+2+m.side.Before+len(summaryNames)*len(m.side.values))), lengths: make([]uint16, 0, size),
					correct: log.Correct[a:], gradient: make([]float64, m.size()),
				})
			}
			b := &blocks[len(blocks)-1]
			before := len(b.features)
			b.features = s.features(b.features, q)
			b.lengths = append(b.lengths, uint16(len(b.features)-before))
		})
	}
	return blocks
}

// usualVariance is that of an answer.
const usualVariance = 0.15

// curvature is the diagonal of the information.
func (r *regression) curvature() []float64 {
	curvature := slices.Clone(r.ridge)
	for _, b := range r.blocks {
		for _, f := range b.features {
			curvature[f.weight] += usualVariance * float64(f.value) * float64(f.value)
		}
	}
	return curvature
}

// evaluate gives void results once ctx ends.
func (r *regression) evaluate(weights, gradient []float64) float64 {
	_ = r.pool.Run(r.ctx, len(r.blocks), func(part int, _ *struct{}) { r.blocks[part].evaluate(weights) })
	floats.Scale(-1, floats.MulTo(gradient, r.ridge, weights))
	penalty := floats.Dot(gradient, weights) / 2
	r.logLikelihood = 0
	for _, b := range r.blocks {
		floats.Add(gradient, b.gradient)
		r.logLikelihood += b.logLikelihood
	}
	return r.logLikelihood + penalty
}

// evaluate takes a few answers at a time through each stage, so that the processor overlaps their exponentials.
func (b *block) evaluate(weights []float64) {
	var stage [64]float64
	gradient, features, correct, sum, product := b.gradient, b.features, b.correct, 0.0, 1.0
	clear(gradient)
	for lengths := range slices.Chunk(b.lengths, len(stage)) {
		// The chance of the outcome is 1 / (1 + odds). Beyond e^40 the 1 is lost in rounding.
		odds, rows := stage[:len(lengths)], features
		for a, length := range lengths {
			against := -sign(correct[a]) * logit(weights, rows[:length])
			if rows = rows[length:]; against > 40 {
				sum, against = sum-(against-40), 40
			}
			odds[a] = against
		}
		for a, against := range odds {
			odds[a] = numeric.OddsAgainst(-against)
		}
		for a, length := range lengths {
			if product *= 1 + odds[a]; product > 1e200 {
				sum, product = sum-math.Log(product), 1
			}
			residual := sign(correct[a]) * odds[a] / (1 + odds[a])
			for _, f := range features[:length] {
				gradient[f.weight] += residual * float64(f.value)
			}
			features = features[length:]
		}
		correct = correct[len(lengths):]
	}
	b.logLikelihood = sum - math.Log(product)
}

// sign is 1 or -1, without a branch, which would be a coin toss.
func sign(correct bool) float64 { return float64(2*numeric.Bit(correct) - 1) }
