package tutor_test

import (
	"fmt"
	"io"
	"testing"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

// school has about the items and skills of ASSISTments 2009.
var school = course{students: 850, answers: 100, items: 17_000, skills: 110}

func benchmarkModels(b *testing.B, run func(*testing.B, *engine.Model)) {
	log := logOf(school.draw(1))
	for _, kind := range engine.Kinds() {
		b.Run(kind.Name, func(b *testing.B) { run(b, fit(b, kind.Name, log, 1)) })
	}
}

// BenchmarkLiveAnswer predicts and observes one answer, by its text ids, after a short and a long history.
func BenchmarkLiveAnswer(b *testing.B) {
	answers := school.draw(2)
	benchmarkModels(b, func(b *testing.B, m *engine.Model) {
		for _, history := range []int{0, 20_000} {
			const session = 200
			student := follow(m, answers[:history])
			state, _ := student.MarshalBinary()
			b.Run(fmt.Sprint("after ", history), func(b *testing.B) {
				for n := 0; b.Loop(); n++ {
					if n%session == 0 {
						b.StopTimer()
						check(b, student.UnmarshalBinary(state))
						b.StartTimer()
					}
					a := answers[n%len(answers)]
					q := engine.Question{Item: a.Item, Skills: a.Skills}
					student.Predict(q)
					student.Observe(q, a.Correct)
				}
				state, _ := student.MarshalBinary()
				b.ReportMetric(float64(len(state)), "state-bytes")
			})
		}
	})
}

// BenchmarkRecommend ranks 17,000 items for one student.
func BenchmarkRecommend(b *testing.B) {
	benchmarkModels(b, func(b *testing.B, m *engine.Model) {
		student, rules := follow(m, school.draw(2)[:100]), tutor.DefaultRules()
		for _, rules.Policy = range []tutor.Policy{tutor.Tutor, tutor.Target, tutor.Information, tutor.Gain} {
			if adviser, err := tutor.NewAdviser(m, rules); err == nil {
				b.Run(string(rules.Policy), func(b *testing.B) {
					for b.Loop() {
						_, err := adviser.Next(student, nil)
						check(b, err)
					}
					b.ReportMetric(float64(m.Vocabulary().Items.Len()), "items")
				})
			}
		}
	})
}

// BenchmarkTrace writes each student's last mastery as CSV, on one thread.
func BenchmarkTrace(b *testing.B) {
	log := logOf(school.draw(2))
	benchmarkModels(b, func(b *testing.B, m *engine.Model) {
		trace := tutor.Trace{Model: m, Compute: model.Compute{Threads: 1}}
		for b.Loop() {
			check(b, trace.Write(b.Context(), log, tabular.NewCSV(io.Discard, trace.Columns(log)...)))
		}
		b.ReportMetric(float64(b.N*log.Len())/b.Elapsed().Seconds(), "answers/s")
	})
}
