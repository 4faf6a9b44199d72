package engine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
)

// Question is what a student is asked. Any part may be left empty.
type Question struct {
	Item   string
	Skills []string
	Time   time.Time
}

// Prediction is what a model says before one answer.
type Prediction struct {
	model.Prediction
	Unseen bool // training never saw the item or one of the skills
}

// Tracer follows one student live. One goroutine uses it at a time; a model may have any number.
type Tracer struct {
	model  *Model
	fitted model.Tracer
}

// NewTracer returns a tracer for a student with no answers yet.
func (m *Model) NewTracer() *Tracer { return &Tracer{m, m.Fitted().NewTracer()} }

// Model returns the model that the tracer belongs to.
func (t *Tracer) Model() *Model { return t.model }

// Fitted returns the family's own tracer, which shares this one's state and works in the Vocabulary's numbers.
func (t *Tracer) Fitted() model.Tracer { return t.fitted }

func (t *Tracer) translate(q Question) (model.Question, bool) {
	translated, unseen := t.model.vocabulary.Question(q.Item, q.Skills)
	translated.Time = datasets.Seconds(q.Time)
	return translated, unseen
}

// Predict says how the student would do if asked q next.
func (t *Tracer) Predict(q Question) Prediction { return t.PredictAll([]Question{q})[0] }

// PredictAll is Predict for many candidates, at far less cost for each.
func (t *Tracer) PredictAll(candidates []Question) []Prediction {
	questions, results := make([]model.Question, len(candidates)), make([]model.Prediction, len(candidates))
	predictions := make([]Prediction, len(candidates))
	for i, q := range candidates {
		questions[i], predictions[i].Unseen = t.translate(q)
	}
	t.fitted.Predict(questions, results)
	for i, result := range results {
		predictions[i].Prediction = result
	}
	return predictions
}

// Observe adds an answer to the student's history.
func (t *Tracer) Observe(q Question, correct bool) {
	translated, _ := t.translate(q)
	t.fitted.Observe(translated, model.Outcome{Correct: correct})
}

// Mastery returns the student's mastery of a skill, from 0 to 1, and whether the
// model knows that skill. If the training data had no skills, name an item.
func (t *Tracer) Mastery(skill string) (mastery float64, known bool) {
	id := t.model.vocabulary.Skills.Find(skill)
	if id == datasets.None {
		return 0, false
	}
	var result [1]float64
	t.fitted.Mastery([]int32{id}, result[:])
	return result[0], true
}

// A saved state is stateMagic, the start of the model's checksum, the family's bytes and a CRC-32 of all that.
const (
	stateMagic    = "KTS\x01"
	identityBytes = 12
	crcBytes      = 4
)

// MarshalBinary saves the student's state. Only the same model can restore it.
func (t *Tracer) MarshalBinary() ([]byte, error) {
	identity := t.model.identity()
	state, err := t.fitted.AppendBinary(append([]byte(stateMagic), identity[:identityBytes]...))
	if err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(state, crc32.ChecksumIEEE(state)), nil
}

// UnmarshalBinary restores a saved state. After an error the tracer is as it was.
func (t *Tracer) UnmarshalBinary(state []byte) error {
	const head = len(stateMagic) + identityBytes
	if len(state) < head+crcBytes || !bytes.HasPrefix(state, []byte(stateMagic)) {
		return errors.New("not a saved student state")
	}
	body, crc := state[:len(state)-crcBytes], state[len(state)-crcBytes:]
	if crc32.ChecksumIEEE(body) != binary.LittleEndian.Uint32(crc) {
		return errors.New("the student state is truncated or damaged")
	}
	if identity := t.model.identity(); !bytes.Equal(body[len(stateMagic):head], identity[:identityBytes]) {
		return errors.New("the student state was saved by another model")
	}
	if err := t.fitted.UnmarshalBinary(body[head:]); err != nil {
		return fmt.Errorf("the student state is damaged: %w", err)
	}
	return nil
}
