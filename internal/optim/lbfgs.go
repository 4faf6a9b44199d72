package optim

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/knowtrace/knowtrace/engine/model"
)

// LBFGS maximises a smooth objective from its gradient, by the limited-memory BFGS method of gonum/optimize.
type LBFGS struct {
	// Evaluate returns the objective at x, and fills in its gradient.
	Evaluate func(x, gradient []float64) float64
	// Curvature is a rough size of the second derivative in each unknown. It must be positive.
	Curvature []float64
	Progress  func(model.Progress)
}

// Maximise moves x to a local maximum. The last call of Evaluate is at the final x.
func (s LBFGS) Maximise(ctx context.Context, x []float64, stop model.Stopping) (Result, error) {
	p := &scaled{LBFGS: s, x: x, gradient: make([]float64, len(x)), scale: make([]float64, len(x))}
	start := make([]float64, len(x))
	for i, curvature := range s.Curvature {
		p.scale[i] = 1 / math.Sqrt(curvature)
		start[i] = x[i] / p.scale[i]
	}
	problem := optimize.Problem{
		Func:   func(at []float64) float64 { return -p.moveTo(at) },
		Grad:   func(gradient, at []float64) { p.moveTo(at); copy(gradient, p.gradient) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	const patience = 5 // iterations that must gain the tolerance between them
	settings := &optimize.Settings{
		MajorIterations: stop.Iterations, Recorder: &recorder{progress: s.Progress, stop: stop},
		Converger: &optimize.FunctionConverge{Absolute: stop.Tolerance, Iterations: patience},
	}
	method := &optimize.LBFGS{Store: 10, Linesearcher: &optimize.MoreThuente{DecreaseFactor: 1e-4, CurvatureFactor: 0.9}}
	// Any other error is a line search that rounding has stalled, at the best point so far.
	found, err := optimize.Minimize(problem, start, settings, method)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if found == nil || math.IsInf(found.F, 0) || math.IsNaN(found.F) {
		return Result{}, errors.Join(errors.New("the likelihood is not finite"), err)
	}
	return Result{p.moveTo(found.X), found.MajorIterations, found.Status != optimize.IterationLimit}, nil
}

// scaled is the objective in units of like curvature. It keeps its last value,
// because the optimiser asks for value and gradient apart.
type scaled struct {
	LBFGS
	x, scale     []float64
	at, gradient []float64 // the gradient is of the negated objective
	objective    float64
}

func (p *scaled) moveTo(at []float64) float64 {
	if !slices.Equal(at, p.at) {
		p.at = append(p.at[:0], at...)
		p.objective = p.Evaluate(floats.MulTo(p.x, at, p.scale), p.gradient)
		floats.Mul(p.gradient, p.scale)
		floats.Scale(-1, p.gradient)
	}
	return p.objective
}

type recorder struct {
	progress func(model.Progress)
	stop     model.Stopping
	tries    int // of the present line search
}

// mostTries ends a line search. Where rounding hides every gain, gonum's goes on for ever.
const mostTries = 100

func (*recorder) Init() error { return nil }

func (r *recorder) Record(_ *optimize.Location, op optimize.Operation, stats *optimize.Stats) error {
	if r.tries++; op == optimize.MajorIteration {
		r.tries = 0
		r.progress(progressOf(stats.MajorIterations, r.stop))
	} else if r.tries > mostTries {
		return optimize.ErrLinesearcherFailure
	}
	return nil
}
