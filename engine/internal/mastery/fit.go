package mastery

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// These were chosen on validation students.
const (
	usualAnswers   = 125_000
	mostAnswers    = 2_000_000
	mostPasses     = 8
	longestHistory = 4000
	batchAnswers   = 500
	learningRate   = 0.14
	ownRate        = 4.5 // times that, for the weights of a skill, which few updates reach
	sharedRidge    = 7
	earlierRidge   = 0.02 // more for each answer that the first weights rest on
	ownRidge       = 1

	// Mastery should tell what has stayed. So beside an answer that returns to a skill, the others count for less:
	// the first in a skill, and the many that follow another in the same skill at once.
	firstImportance, sameSessionImportance = 0.3, 0.03

	// An answer to several skills is foretold by each one's rating, drawn this far toward their mean.
	// At 0 a skill takes the blame for those that are asked with it; at 1 only their mean is ever right.
	jointShare = 0.3
)

// budgetFor returns how many answers a fit goes through in all, context included. A large log gets more, for the weights of its rarer skills, up to a bound.
func budgetFor(answers, withContext int) float64 {
	return float64(min(mostPasses*answers, max(usualAnswers, withContext/4), mostAnswers))
}

// Fit fits a model to a job's training answers. If start is not nil it goes on from that, as far as their share of all answers warrants.
func Fit(ctx context.Context, job model.Job, start *Model) (*Model, error) {
	log, shape := job.Train, job.Shape
	if start == nil {
		start = &Model{weights: usualWeights[:]}
	}
	m := &Model{
		easiness: start.easiness.with(log, shape), weights: numeric.Padded(start.weights, ofSkill(int32(shape.Skills), 0)),
		topics: findTopics(log, shape.Skills, start.topics), fades: start.fades || log.Time != nil, answers: start.answers + float64(log.Len()),
	}
	f, budget := newFitter(m, start, job.InContext()), budgetFor(log.Len(), job.InContext().Log.Len())
	random, order := rand.New(rand.NewPCG(job.Settings.Seed, 13)), []int(nil)
	for seen := 0.0; seen < budget; order = order[1:] {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if len(order) == 0 {
			order = random.Perm(len(f.log.Students))
		}
		if seen += f.follow(order[0]); f.pending >= batchAnswers || seen >= budget {
			f.update(learningRate * (1 - 0.95*min(seen/budget, 1)))
		}
	}
	return m, nil
}

// fitter does stochastic gradient descent on the log loss, with Adagrad's step sizes and a ridge toward the first weights.
type fitter struct {
	student *Student
	log     *datasets.Log
	scored  []bool // the answers to learn from; nil for all
	start   *Model

	first    []float64 // weights
	gradient []float64 // by node of the tape
	squares  []float64 // by weight, summed over the updates
	losses   []loss
	pending  float64   // answers since the last update
	answers  []float64 // those of each skill
	touched  []int32   // the skills that have any
}

// loss is the slope of the loss at a node.
type loss struct {
	node  int32
	slope float64
}

func newFitter(m, start *Model, answers datasets.Holdout) *fitter {
	f := &fitter{
		student: m.NewStudent(), log: answers.Log, scored: answers.Scored, start: start, first: slices.Clone(m.weights), answers: make([]float64, len(m.easiness.skills)),
		gradient: make([]float64, 1+len(m.weights)), squares: make([]float64, len(m.weights)),
	}
	f.student.tape = newTape(len(m.weights))
	return f
}

// follow adds the gradient of one history, and returns the number of answers that it went through.
func (f *fitter) follow(student int) float64 {
	s, log := f.student, f.log
	first, end := log.History(student)
	if f.scored != nil { // so that earlier answers leave room for those to learn from
		first += max(slices.Index(f.scored[first:end], true)-longestHistory/2, 0)
	}
	end = min(end, first+longestHistory)
	if len(log.Students) > 1 { // as for a new student, easiness must not hold the student's own answers
		s.easiness.count(log, f.scored, first, end, -1)
		defer s.easiness.count(log, f.scored, first, end, +1)
	}

	s.Reset()
	s.tape.reset(len(s.weights))
	f.losses = f.losses[:0]
	for a, observed := first, first; a < end; a++ {
		for ; observed < a && (log.Bundled == nil || !log.Bundled[a]); observed++ {
			s.Observe(questionAt(log, observed), log.Correct[observed])
		}
		q := questionAt(log, a)
		if s.look(&q); f.scored == nil || f.scored[a] {
			f.score(q.Skills, log.Correct[a])
		}
		if log.Bundled == nil { // no need to look twice
			s.take(&q, log.Correct[a])
			observed++
		}
	}
	f.gradient = append(f.gradient[:1+len(s.weights)], make([]float64, len(s.tape.nodes)-1-len(s.weights))...)
	for _, l := range f.losses {
		f.gradient[l.node] += l.slope
	}
	s.tape.backward(f.gradient, len(s.weights))
	f.pending += float64(end - first)
	return float64(end - first)
}

// score adds the loss of foretelling an answer by each of the skills that were looked at.
func (f *fitter) score(skills []int32, correct bool) {
	s, part := f.student, 1/math.Sqrt(float64(len(skills))) // between counting an answer once, and once for each skill
	var joint value
	for i := range skills {
		joint = s.tape.add(joint, jointShare/float64(len(skills)), s.asked[i].faded)
	}
	for i, skill := range skills {
		k := &s.asked[i]
		rating, importance := s.tape.add(joint, 1-jointShare, k.faded), part
		if k.Answers == 0 {
			importance *= firstImportance
		} else if !k.isReturn {
			rating, importance = s.tape.add(rating, 1, s.weight(warmUp)), part*sameSessionImportance
		}
		logit := s.tape.add(rating, 1, k.offset)
		f.losses = append(f.losses, loss{logit.node, importance * (1/(1+numeric.OddsAgainst(logit.x)) - float64(numeric.Bit(correct)))})
		if f.answers[skill]++; f.answers[skill] == 1 {
			f.touched = append(f.touched, skill)
		}
	}
}

func (f *fitter) update(rate float64) {
	m := f.student.Model
	step := func(i int, rate, ridge float64) {
		g := f.gradient[i+1] + ridge*(m.weights[i]-f.first[i])
		f.gradient[i+1], f.squares[i] = 0, f.squares[i]+g*g
		m.weights[i] = min(max(m.weights[i]-rate*g/math.Sqrt(f.squares[i]+1), -largestWeight), largestWeight)
	}
	for i := range sharedWeights {
		step(i, rate*(1-f.start.answers/m.answers), (sharedRidge+earlierRidge*f.start.answers)*f.pending/float64(f.log.Len()))
	}
	for _, skill := range f.touched {
		all := m.easiness.skills[skill].all
		inLog := all
		if int(skill) < len(f.start.easiness.skills) {
			inLog -= f.start.easiness.skills[skill].all
		}
		for i := range skillWeights {
			step(ofSkill(skill, i), ownRate*rate*inLog/all, (ownRidge+earlierRidge*(all-inLog))*f.answers[skill]/inLog)
		}
		f.answers[skill] = 0
	}
	f.pending, f.touched = 0, f.touched[:0]
}

// questionAt is model.QuestionAt without the side values, which mastery does not read.
func questionAt(log *datasets.Log, answer int) model.Question {
	q := model.Question{Item: log.Item[answer], Skills: log.SkillsOf(answer), Time: math.NaN()}
	if log.Time != nil {
		q.Time = log.Time[answer]
	}
	return q
}
