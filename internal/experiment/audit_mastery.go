package experiment

import (
	"context"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// MasteryMoves counts the answers after which the mastery of a skill that they practise moved the wrong way, at the moment of the answer.
type MasteryMoves struct {
	Right           int           `json:"right_answers"`
	FallsAfterRight int           `json:"falls_after_right"`
	FallShare       metrics.Score `json:"fall_share"`
	Wrong           int           `json:"wrong_answers"`
	RisesAfterWrong int           `json:"rises_after_wrong"`
}

// traceMastery follows the students of log, or an even selection of them if it is long.
func traceMastery(ctx context.Context, m *engine.Model, log *datasets.Log, threads int) (total MasteryMoves, err error) {
	const enoughAnswers = 200_000
	if log, _, err = m.Vocabulary().Translate(log); err != nil {
		return total, err
	}
	moves := make([]MasteryMoves, len(log.Students))
	var group errgroup.Group
	group.SetLimit(threads)
	for s := 0; s < len(moves) && ctx.Err() == nil; s += 1 + log.Len()/enoughAnswers {
		group.Go(func() error { return moves[s].follow(ctx, m.NewStudent(), log, s) })
	}
	if err := group.Wait(); err != nil {
		return total, err
	}
	for _, student := range moves {
		total.Right, total.FallsAfterRight = total.Right+student.Right, total.FallsAfterRight+student.FallsAfterRight
		total.Wrong, total.RisesAfterWrong = total.Wrong+student.Wrong, total.RisesAfterWrong+student.RisesAfterWrong
	}
	total.FallShare = metrics.Score(float64(total.FallsAfterRight) / float64(total.Right))
	return total, ctx.Err()
}

func (m *MasteryMoves) follow(ctx context.Context, tracer model.Student, log *datasets.Log, student int) error {
	const visible = 0.001 // a smaller move shows in no table
	var before, after [datasets.MaxSkillsPerAnswer]float64
	first, end := log.History(student)
	for a := first; a < end && ctx.Err() == nil; a++ {
		q := model.QuestionAt(log, a)
		if len(q.Skills) == 0 {
			tracer.Observe(q, model.OutcomeAt(log, a))
			continue
		}
		tracer.MasteryAt(q.Skills, q.Time, before[:len(q.Skills)])
		tracer.Observe(q, model.OutcomeAt(log, a))
		tracer.Mastery(q.Skills, after[:len(q.Skills)])
		least, most := math.Inf(1), math.Inf(-1)
		for i := range q.Skills {
			least, most = min(least, after[i]-before[i]), max(most, after[i]-before[i])
		}
		if log.Correct[a] {
			m.Right, m.FallsAfterRight = m.Right+1, m.FallsAfterRight+count(least < -visible)
		} else {
			m.Wrong, m.RisesAfterWrong = m.Wrong+1, m.RisesAfterWrong+count(most > visible)
		}
	}
	return ctx.Err()
}

func (m MasteryMoves) check(limit float64) Check {
	const name = "mastery"
	unknown, within := Warn, Pass
	if limit >= 1 {
		unknown, within = Info, Info
	}
	if m.Right == 0 {
		return Check{name, unknown, "no held-out right answer names a skill that the model knows"}
	}
	detail := fmt.Sprintf("falls after %.1f%% of %d right answers; rises after %.1f%% of %d wrong ones",
		100*float64(m.FallShare), m.Right, 100*float64(m.RisesAfterWrong)/float64(max(m.Wrong, 1)), m.Wrong)
	if float64(m.FallShare) > limit {
		return Check{name, Fail, fmt.Sprintf("%s; falls may be %.3g%% at most", detail, 100*limit)}
	}
	return Check{name, within, detail}
}
