package engine

import (
	"context"
	"fmt"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/side"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/memo"
)

// encoding is the ids and the side encoder that a training log gives, and that log in their terms.
type encoding struct {
	vocabulary *model.Vocabulary
	side       *side.Encoder
	train      *datasets.Log
	notes      []string
}

// prepare gives the model its vocabulary, and puts the logs of its job into the model's own numbers. It returns notes for the user.
func (m *Model) prepare(ctx context.Context, kind model.Kind, job *model.Job, options Options) (notes []string, err error) {
	type origin struct {
		train    *datasets.Log
		usesSide bool
		start    *model.Start
	}
	if options.Init != nil {
		m.inherit(options.Init, *job)
	}
	e, err := memo.Try(ctx, origin{job.Train, kind.UsesSide(), job.Start}, func() (encoding, error) { return m.encode(kind, job.Train, options.Init) })
	if err != nil {
		return nil, err
	}
	m.vocabulary, m.side, notes = e.vocabulary, e.side, append(notes, e.notes...)
	job.Train, job.Shape = e.train, m.vocabulary.Shape()

	for _, other := range []struct {
		role string
		log  *datasets.Log
	}{{"history", options.History}, {"validation data", options.Valid}, {"test data", options.Later}} {
		if other.log == nil {
			continue
		}
		if err := m.vocabulary.Check(other.log); err != nil {
			return nil, fmt.Errorf("%s: %w", other.role, err)
		}
		for _, note := range m.vocabulary.Notes(other.log) {
			notes = append(notes, other.role+": "+note)
		}
	}
	if job.Context.Log != nil {
		if job.Context.Log, _, err = m.vocabulary.Translate(job.Context.Log); err != nil {
			return nil, err
		}
		shareSide(job.Train, job.Context)
	}
	for _, log := range []**datasets.Log{&job.Valid, &job.Leak.Difficulty} {
		if *log == nil {
			continue
		}
		translated, err := translate(ctx, m.vocabulary, *log)
		if err != nil {
			return nil, err
		}
		*log = translated.log
	}
	return notes, nil
}

// encode fits the encoding. A model that goes on from an old one has its vocabulary already.
func (m *Model) encode(kind model.Kind, train *datasets.Log, old *Model) (e encoding, err error) {
	if old == nil {
		if m.vocabulary, err = model.NewVocabulary(train); err != nil {
			return e, err
		}
	}
	if e.notes, err = m.fitSide(kind, train, old); err != nil {
		return e, err
	}
	m.vocabulary.Side, e.vocabulary, e.side = m.side, m.vocabulary, m.side
	if e.train, _, err = m.vocabulary.Translate(train); err == nil && old == nil {
		m.side.WithholdOwnOutcomes(train, e.train.Side)
	}
	return e, err
}

// translation is a log in a model's own numbers, and which of its answers have an id that training never saw.
type translation struct {
	log    *datasets.Log
	unseen []bool
}

func translate(ctx context.Context, vocabulary *model.Vocabulary, log *datasets.Log) (translation, error) {
	type original struct {
		vocabulary *model.Vocabulary
		log        *datasets.Log
	}
	return memo.Try(ctx, original{vocabulary, log}, func() (t translation, err error) {
		t.log, t.unseen, err = vocabulary.Translate(log)
		return t, err
	})
}

// shareSide gives the scored answers of a translated context the side values that they have in train, which withhold their own outcomes.
func shareSide(train *datasets.Log, context datasets.Holdout) {
	for i, column := range train.Side {
		values := column.Numbers
		for a, scored := range context.Scored {
			if scored {
				context.Log.Side[i].Numbers[a], values = values[0], values[1:]
			}
		}
	}
}
