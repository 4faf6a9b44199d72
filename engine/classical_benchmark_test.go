package engine_test

import (
	"strconv"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

// shapes is logs that strain the classical models in different ways.
var shapes = []struct {
	name string
	draw func() simulate.Result
}{
	{"test", simulate.IRT{Students: 100_000, Items: 100, Answers: 100, Parameters: 2, Dims: 1}.Simulate},
	{"eight-abilities", simulate.IRT{Students: 2000, Items: 48, Answers: 48, Parameters: 2, Dims: 8}.Simulate},
	{"practice", simulate.BKT{Students: 10_000, Skills: 100, Answers: 100, Practice: 10}.Simulate},
	{"many-skills", simulate.BKT{Students: 40_000, Skills: 100_000, Answers: 100, Practice: 5}.Simulate},
	{"many-items", simulate.IRT{Students: 30_000, Items: 1_000_000, Answers: 100, Parameters: 2, Dims: 1}.Simulate},
	{"one-student", simulate.IRT{Students: 1, Items: 1000, Answers: 1_000_000, Parameters: 2, Dims: 10}.Simulate},
	{"many-students", simulate.IRT{Students: 1_000_000, Items: 100, Answers: 3, Parameters: 2, Dims: 1}.Simulate},
}

func eachClassical(b *testing.B, run func(b *testing.B, name string)) {
	for _, kind := range engine.Kinds() {
		if must(engine.Defaults(kind.Name))(b).Network == nil {
			b.Run(kind.Name, func(b *testing.B) { run(b, kind.Name) })
		}
	}
}

func BenchmarkClassicalFit(b *testing.B) {
	for _, shape := range shapes {
		b.Run(shape.name, func(b *testing.B) {
			log := shape.draw().Log
			eachClassical(b, func(b *testing.B, name string) {
				for b.Loop() {
					_, report, err := engine.Fit(b.Context(), log, must(engine.Defaults(name))(b), engine.Options{})
					b.ReportMetric(float64(must(report, err)(b).Iterations), "iterations")
				}
			})
		})
	}
}

// BenchmarkClassicalTracer follows a student who already has 100,000 answers, on 17,000 items.
func BenchmarkClassicalTracer(b *testing.B) {
	const items = 17_000
	log := simulate.IRT{Students: 1000, Items: items, Answers: 100, Parameters: 2, Dims: 30}.Simulate().Log
	candidates := make([]engine.Question, items)
	for i := range candidates {
		candidates[i].Item = strconv.Itoa(i + 1)
	}
	eachClassical(b, func(b *testing.B, name string) {
		settings := must(engine.Defaults(name))(b)
		settings.Stop.Iterations = 3
		m, _, err := engine.Fit(b.Context(), log, settings, engine.Options{})
		tracer := must(m, err)(b).NewTracer()
		for a, correct := range log.Correct {
			tracer.Observe(candidates[log.Item[a]], correct)
		}
		b.Run("answer", func(b *testing.B) {
			for a := 0; b.Loop(); a = (a + 1) % log.Len() {
				tracer.Predict(candidates[log.Item[a]])
				tracer.Observe(candidates[log.Item[a]], log.Correct[a])
			}
		})
		b.Run("candidates", func(b *testing.B) {
			for b.Loop() {
				tracer.PredictAll(candidates)
			}
		})
	})
}
