package engine

import (
	"context"
	"sync"

	"github.com/knowtrace/knowtrace/engine/internal/mastery"
	"github.com/knowtrace/knowtrace/engine/model"
)

// needsMasteryModel reports a model whose own prediction of a skill may move against an answer, so that it cannot serve as mastery.
func needsMasteryModel(kind model.Kind, settings model.Settings) bool {
	return settings.Network != nil || kind.UsesSide()
}

// fitMastery fits the reading of mastery to the job's training answers, if the model needs one. It is there once finish returns.
func (m *Model) fitMastery(ctx context.Context, kind model.Kind, job model.Job, options Options) (finish func() error) {
	if m.readsMastery = needsMasteryModel(kind, m.settings); !m.readsMastery || options.SkipMastery {
		return func() error { return nil }
	}
	var start *mastery.Model
	if options.Init != nil {
		start = options.Init.masteryModel()
	}
	finish = sync.OnceValue(func() (err error) {
		m.fittedMastery, err = mastery.Fit(ctx, job, start)
		return err
	})
	if job.Compute.Card != nil { // which leaves a core free meanwhile
		go func() { _ = finish() }() // the next call has the error
	}
	return finish
}

// masteryModel returns nil if mastery is the family's own. Where none was fitted, as in a file of format 1,
// it makes one from the family's predictions for a new student. That one is never stored.
func (m *Model) masteryModel() *mastery.Model {
	if !m.readsMastery || m.fittedMastery != nil {
		return m.fittedMastery
	}
	m.deriveMastery.Do(func() {
		tracer := m.fitted.NewTracer()
		chances := func(questions []model.Question) []float64 {
			predictions, chances := make([]model.Prediction, len(questions)), make([]float64, len(questions))
			tracer.Predict(questions, predictions)
			for i, p := range predictions {
				chances[i] = p.Probability
			}
			return chances
		}
		m.derivedMastery = mastery.Unfitted(chances(m.vocabulary.SkillQuestions()), chances(m.vocabulary.ItemQuestions()))
	})
	return m.derivedMastery
}
