package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

// service answers requests with one model. It is safe for concurrent use.
type service struct {
	model  *engine.Model
	id     string
	limits Limits

	mutex    sync.Mutex
	advisers map[string]*tutor.Adviser // by their rules
}

func newService(m *engine.Model, limits Limits) *service {
	m.NewTracer() // a network builds its graphs now, and not in the first call
	return &service{model: m, id: m.Checksum(), limits: limits, advisers: map[string]*tutor.Adviser{}}
}

// tally counts what a call did, for the metrics.
type tally struct{ answers, questions, unseen int }

func (s *service) one(ctx context.Context, request *Request, done *tally) (*Reply, *Problem) {
	if problem := s.check(request); problem != nil {
		return nil, problem
	}
	student, problem := s.restore(request.State)
	if problem != nil {
		return nil, problem
	}
	v := visit{service: s, request: request, student: student, tally: done, reply: &Reply{Student: request.Student, Model: s.id}}
	if problem := v.run(ctx); problem != nil {
		return nil, problem
	}
	return v.reply, nil
}

// many fails as a whole only at a limit. Any other refusal is of one student.
func (s *service) many(ctx context.Context, batch *Batch, done *tally) (*BatchReply, *Problem) {
	if batch.Students == nil {
		return nil, invalid.because("students is needed: a list with a request for each")
	}
	replies, size := make([]Reply, len(batch.Students)), 0
	for i := range batch.Students {
		reply, problem := s.one(ctx, &batch.Students[i], done)
		if ctx.Err() != nil {
			return nil, s.late(ctx)
		} else if problem != nil {
			reply = &Reply{Student: batch.Students[i].Student, Error: problem}
		}
		if size += reply.roughBytes(); size > s.limits.ReplyBytes {
			return nil, tooLarge.because("the reply would pass %d MB after %d students: send fewer in a batch", s.limits.ReplyBytes>>20, i)
		}
		replies[i] = *reply
	}
	return &BatchReply{s.id, replies}, nil
}

// roughBytes counts the parts of a reply that can be far larger than its request.
func (r *Reply) roughBytes() int {
	const perSkill, perAdvice = 40, 250
	return len(r.State)*4/3 + perSkill*len(r.Mastery) + perAdvice*len(r.Next)
}

func (s *service) late(ctx context.Context) *Problem {
	if errors.Is(ctx.Err(), context.Canceled) {
		return abandoned.because("the caller has closed the connection")
	}
	return timedOut.because("the call was not done within %v: send less in a call, or try again", s.limits.Time)
}

// check refuses what is wrong whatever the student's state.
func (s *service) check(r *Request) *Problem {
	for i := range r.Answers {
		if a := &r.Answers[i]; !a.Correct.given {
			return invalid.because("answers[%d].correct is needed: true or false", i)
		} else if a.contradictsItself() {
			return invalid.because("answers[%d] has both time and untimed", i)
		}
	}
	switch i := slices.IndexFunc(r.Ask, Question.contradictsItself); {
	case i >= 0:
		return invalid.because("ask[%d] has both time and untimed", i)
	case r.Recommend < 0:
		return invalid.because("recommend is %d: it must not be negative", r.Recommend)
	case r.Recommend > s.limits.Advice:
		return tooLarge.because("a call may recommend at most %d items", s.limits.Advice)
	case r.Rules != nil && r.Recommend == 0:
		return invalid.because("rules needs recommend, the number of items to choose")
	}
	return nil
}

func (q Question) contradictsItself() bool { return q.Untimed && !q.Time.value.IsZero() }

const remedy = "send the student's whole history, without a state"

func (s *service) restore(state State) (*tutor.Student, *Problem) {
	if state.garbled {
		return nil, badState.because("the state is not base64: send it as it came, or %s", remedy)
	} else if len(state.saved) == 0 {
		return tutor.NewStudent(s.model), nil
	}
	student, err := tutor.RestoreStudent(s.model, state.saved)
	if errors.Is(err, engine.ErrOtherModel) {
		return nil, otherModel.because("%v: %s", err, remedy)
	} else if err != nil {
		return nil, badState.because("%v: %s", err, remedy)
	}
	return student, nil
}

// adviser keeps a few, since callers repeat their rules and an adviser costs as much as the model has items.
func (s *service) adviser(given *Rules) (*tutor.Adviser, *Problem) {
	const mostKept = 8
	rules, problem := given.forTutor()
	if problem != nil {
		return nil, problem
	}
	key := fmt.Sprintf("%#v", rules)
	s.mutex.Lock()
	adviser := s.advisers[key]
	s.mutex.Unlock()
	if adviser != nil {
		return adviser, nil
	}
	adviser, err := tutor.NewAdviser(s.model, rules)
	if err != nil {
		return nil, invalid.because("rules: %v", err)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.advisers) == mostKept {
		clear(s.advisers)
	}
	s.advisers[key] = adviser
	return adviser, nil
}

func (r *Rules) forTutor() (tutor.Rules, *Problem) {
	rules := tutor.DefaultRules()
	if r == nil {
		return rules, nil
	}
	if r.Policy != "" {
		rules.Policy = tutor.Policy(r.Policy)
	}
	if r.Target != nil {
		rules.Target = *r.Target
	}
	// The tutor would take an empty list for no restriction.
	const empty = "rules.%s is empty: leave it out to choose among all"
	if r.Candidates != nil && len(r.Candidates) == 0 {
		return rules, invalid.because(empty, "candidates")
	} else if r.Skills != nil && len(r.Skills) == 0 {
		return rules, invalid.because(empty, "skills")
	}
	for i, c := range r.Candidates {
		if c.Item == "" {
			return rules, invalid.because("rules.candidates[%d] names no item", i)
		}
		rules.Items = append(rules.Items, string(c.Item))
		if c.Skills != nil || c.Before != nil {
			rules.NewItems = append(rules.NewItems, engine.Question{Item: string(c.Item), Skills: c.Skills, Before: c.Before})
		}
	}
	rules.Skills, rules.Repeats = r.Skills, r.Repeats
	return rules, nil
}
