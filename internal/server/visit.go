package server

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

// visit is the work of one request.
type visit struct {
	*service
	request *Request
	student *tutor.Student
	reply   *Reply
	tally   *tally
}

// stride is how many answers or questions are taken between two looks at the clock.
const stride = 256

func (v *visit) run(ctx context.Context) *Problem {
	v.observe(ctx)
	at := v.asOf()
	v.predict(ctx, at)
	if ctx.Err() != nil {
		return v.late(ctx)
	}
	if tracer := v.student.Tracer(); v.request.AllSkills {
		v.reply.Mastery = tracer.MasteriesAt(nil, at)
	} else if v.request.Mastery {
		v.reply.Mastery = tracer.MasteriesAt(v.student.Skills(), at)
	}
	if problem := v.advise(at); problem != nil {
		return problem
	}
	state, err := v.student.AppendBinary(v.request.State.saved[:0])
	if v.reply.State = state; err != nil || !v.reply.isFinite() {
		return badState.because("the student state holds numbers that no history gives: %s", remedy)
	}
	return nil
}

func (v *visit) notef(format string, args ...any) {
	v.reply.Notes = append(v.reply.Notes, fmt.Sprintf(format, args...))
}

func (v *visit) observe(ctx context.Context) {
	answers, last := v.request.Answers, v.student.Tracer().LastTime()
	v.putInOrder(answers, last)
	var late, unseen, incomplete int
	for i := range answers {
		if i%stride == 0 && ctx.Err() != nil {
			return
		}
		q := answers[i].forTracer(time.Time{})
		if !q.Untimed && q.Time.Before(last) {
			q.Time, late = last, late+1
		}
		if _, isUnseen := v.model.Vocabulary().Question(q.Item, q.Skills); isUnseen || v.namesOnlyWhatModelLacks(q) {
			unseen++
		}
		if v.student.Observe(q, engine.Outcome{Correct: answers[i].Correct.value, After: answers[i].After}) {
			incomplete++
		}
	}
	v.tally.answers += len(answers)
	v.tally.unseen += unseen
	if late > 0 {
		v.notef("%d of %d answers are earlier than the state's last, and count as given at that time; for their true order, %s", late, len(answers), remedy)
	}
	if unseen > 0 {
		v.notef("%d of %d answers name an item or skill that training never saw; each is observed as if it had not named that id", unseen, len(answers))
	}
	if incomplete > 0 {
		v.notef("%d of %d answers lack a side column or an item fact that the model reads, or have text for a number%s", incomplete, len(answers), v.sideColumns())
	}
}

func (v *visit) sideColumns() string {
	var lists []string
	for _, known := range []datasets.Known{datasets.Before, datasets.After} {
		if names := v.model.SideColumns(known); len(names) > 0 {
			lists = append(lists, fmt.Sprintf("; %s has %s", known, strings.Join(names, ", ")))
		}
	}
	return strings.Join(lists, "")
}

// putInOrder gives an answer without a time the present one, if the model has a clock, and then sorts by time, as a file's rows are.
// An answer that still has none stays behind the one before it.
func (v *visit) putInOrder(answers []Answer, last time.Time) {
	now, sorted := time.Now(), true
	if now.Before(last) { // another replica's clock was ahead
		now = last
	}
	var previous time.Time
	for i := range answers {
		switch a := &answers[i]; {
		case !a.Time.value.IsZero():
		case a.Untimed || !v.model.Vocabulary().HasTimes:
			a.Untimed, a.Time.value = true, previous
		default:
			a.Time.value = now
		}
		sorted, previous = sorted && !answers[i].Time.value.Before(previous), answers[i].Time.value
	}
	if !sorted {
		slices.SortStableFunc(answers, func(a, b Answer) int { return a.Time.value.Compare(b.Time.value) })
	}
}

// forTracer takes the given time if the question has none. The tracer is never left to choose one.
func (q *Question) forTracer(otherwise time.Time) engine.Question {
	at := q.Time.value
	if at.IsZero() {
		at = otherwise
	}
	return engine.Question{Item: string(q.Item), Skills: q.Skills, Time: at, Untimed: q.Untimed || at.IsZero(), Bundle: string(q.Bundle), Before: q.Before}
}

// namesOnlyWhatModelLacks reports an item alone for a model that was trained on skills alone, or the reverse. The commands refuse a file of those.
func (s *service) namesOnlyWhatModelLacks(q engine.Question) bool {
	v, hasItem, hasSkills := s.model.Vocabulary(), q.Item != "", len(q.Skills) > 0
	return hasItem != hasSkills && hasItem != v.HasItems && hasSkills != v.HasSkills
}

// asOf returns the time of all that is read, which is the zero time if there is no clock.
func (v *visit) asOf() time.Time {
	at, last := v.request.At.value, v.student.Tracer().LastTime()
	if !at.IsZero() && !at.Before(last) {
		return at
	} else if !at.IsZero() {
		v.notef("at is earlier than the student's last answer, which a state cannot take back; the reply is as of that answer")
	}
	return last
}

func (v *visit) predict(ctx context.Context, at time.Time) {
	if v.request.Ask == nil {
		return
	}
	tracer, traits, early := v.student.Tracer(), v.model.Fitted().Traits(), 0
	v.reply.Predictions = make([]Prediction, 0, len(v.request.Ask))
	for asked := range slices.Chunk(v.request.Ask, stride) {
		if ctx.Err() != nil {
			return
		}
		questions := make([]engine.Question, len(asked))
		for i := range asked {
			// A question of the open bundle does not see the last answers, and so may be earlier than they are.
			if questions[i] = asked[i].forTracer(at); asked[i].Bundle == "" && questions[i].Time.Before(tracer.LastTime()) {
				questions[i].Time, early = tracer.LastTime(), early+1
			}
		}
		for i, p := range tracer.PredictAll(questions) {
			prediction := Prediction{Probability: p.Probability, Unseen: p.Unseen || v.namesOnlyWhatModelLacks(questions[i]), Incomplete: p.Incomplete}
			if traits.Ability {
				prediction.Ability = new(float32(p.Ability))
			}
			if traits.Difficulty {
				prediction.Difficulty = new(float32(p.Difficulty))
			}
			if v.reply.Predictions = append(v.reply.Predictions, prediction); prediction.Unseen {
				v.tally.unseen++
			}
		}
	}
	if v.tally.questions += len(v.request.Ask); early > 0 {
		v.notef("%d of %d questions are earlier than the student's last answer, and are asked as of that answer", early, len(v.request.Ask))
	}
}

func (v *visit) advise(at time.Time) *Problem {
	if v.request.Recommend == 0 {
		return nil
	}
	adviser, problem := v.adviser(v.request.Rules)
	if problem != nil {
		return problem
	}
	best, err := adviser.Advise(v.student, v.request.Recommend, at)
	if err != nil {
		return badState.because("%v: %s", err, remedy)
	}
	for _, r := range best {
		v.reply.Next = append(v.reply.Next, Advice{r.Item, r.Skills, r.Probability, r.Score, r.Reason})
	}
	if v.student.Partial() {
		v.notef("the state goes back to one that a Go Tracer saved, so advice knows only the items and skills answered since; for all, %s", remedy)
	}
	return nil
}

// isFinite holds for any state that answers have led to. One made up, under a right checksum, may overflow the model.
func (r *Reply) isFinite() bool {
	sum := 0.0
	for _, p := range r.Predictions {
		sum += p.Probability
		for _, x := range []*float32{p.Ability, p.Difficulty} {
			if x != nil {
				sum += float64(*x)
			}
		}
	}
	for _, mastery := range r.Mastery {
		sum += mastery
	}
	for _, advice := range r.Next {
		sum += advice.Probability + advice.Score
	}
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}
