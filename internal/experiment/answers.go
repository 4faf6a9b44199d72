package experiment

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// heldAnswers is the answers that the splits of a comparison score, in the order of their log.
type heldAnswers struct {
	scoredAnswers
	data     *Data
	log      *datasets.Log
	place    []int32 // in the log
	names    []int32 // by the number of a scored student: that student in the log
	newSkill []bool  // the student's first answer on one of its skills, or on its item if the data has no skills
	unseen   []bool  // by the training answers of its fold, or of any fold that scores it

	repeats datasets.Repeats
	others  []bool // than repeats; nil if there are none
	counted []bool // by the scores that the models are ranked by; nil if all are
}

func newHeldAnswers(d *Data) (*heldAnswers, error) {
	log, folds := d.heldOut()
	h := &heldAnswers{data: d, log: log, repeats: d.repeats(d.splits())}
	held, newSkill := make([]bool, log.Len()), firstContacts(log)
	for a, fold := range folds {
		held[a] = fold != datasets.Never
	}
	h.fold, h.folds, h.correct, h.newSkill = metrics.Keep(folds, held), d.scoredFolds(), metrics.Keep(log.Correct, held), metrics.Keep(newSkill, held)
	h.place, h.student = make([]int32, 0, len(h.fold)), make([]int32, 0, len(h.fold))
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			if !held[a] {
				continue
			}
			if len(h.names) == 0 || int(h.names[len(h.names)-1]) != s {
				h.names = append(h.names, int32(s))
			}
			h.place, h.student = append(h.place, int32(a)), append(h.student, int32(len(h.names)-1))
		}
	}
	if h.repeats.Rows > 0 {
		h.others = metrics.Keep(h.repeats.Others, held)
	}
	if h.leavesRepeatsOut() {
		h.counted = h.others
	}
	return h, h.findUnseen()
}

func firstContacts(log *datasets.Log) []bool {
	first := make([]bool, log.Len())
	metBy := make([]int, max(log.Skills.Len(), log.Items.Len())) // the last student, from 1, to meet each skill
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			skills := log.SkillsOf(a)
			if log.Skills.Len() == 0 && log.Item[a] != datasets.None {
				skills = log.Item[a : a+1]
			}
			for _, skill := range skills {
				first[a], metBy[skill] = first[a] || metBy[skill] != s+1, s+1
			}
		}
	}
	return first
}

// findUnseen makes every split, and so also reports data that is too small for one.
func (h *heldAnswers) findUnseen() error {
	h.unseen = make([]bool, len(h.place))
	for fold := range h.data.splits() {
		parts, err := h.data.split(fold)
		if err != nil {
			return err
		}
		vocabulary, err := model.NewVocabulary(parts.Train)
		if err != nil {
			return err
		}
		_, unseen, err := vocabulary.Translate(parts.Test.Log)
		if err != nil {
			return fmt.Errorf("test data: %w", err)
		}
		unseen = metrics.Keep(unseen, parts.Test.Scored)
		h.eachOf(fold, func(a, i int) { h.unseen[a] = h.unseen[a] || unseen[i] })
	}
	return nil
}

// eachOf visits the answers that one split scores, with their places among those.
func (h *heldAnswers) eachOf(fold int, visit func(answer, place int)) {
	place := 0
	for a, own := range h.fold {
		if int(own) == fold || h.data.sharesTest() {
			visit(a, place)
			place++
		}
	}
}

func (h *heldAnswers) leavesRepeatsOut() bool { return h.repeats.Rows > 0 && !h.repeats.AsIs }

func (h *heldAnswers) counts(answer int) bool { return h.counted == nil || h.counted[answer] }

func (h *heldAnswers) studentOf(answer int) int { return int(h.names[h.student[answer]]) }

// step is an answer's place in its history, from 1.
func (h *heldAnswers) step(answer int) int {
	return int(h.place[answer]) - h.log.Starts[h.studentOf(answer)] + 1
}

// column is the probabilities that one model gives the heldAnswers, with one seed, and where folds share the test answers in one fold.
type column struct {
	name        string
	fold        int // or allFolds
	probability []float64
}

const allFolds = -1

// columnName tells apart the columns that folds give one model.
func (h *heldAnswers) columnName(model string, fold int) string {
	if fold == allFolds {
		return model
	}
	return model + " fold " + h.data.foldName(fold)
}

// gather joins the predictions that the jobs of one model and seed left, a job for each fold.
func (h *heldAnswers) gather(f folder, name string, jobs []job) (columns []column, err error) {
	for fold, j := range jobs {
		stored, err := readGob[scored](f.predictionsPath(j))
		if err != nil {
			return nil, err
		}
		if h.data.sharesTest() {
			columns = append(columns, column{h.columnName(name, fold), fold, stored.Probability})
			continue
		}
		if columns == nil {
			columns = []column{{name, allFolds, make([]float64, len(h.place))}}
		}
		h.eachOf(fold, func(a, i int) { columns[0].probability[a] = stored.Probability[i] })
	}
	if slices.ContainsFunc(columns, func(c column) bool { return slices.ContainsFunc(c.probability, isNoProbability) }) {
		return nil, fmt.Errorf("%s gave a probability that is not from 0 to 1", name)
	}
	return columns, nil
}

func isNoProbability(p float64) bool { return !(p >= 0 && p <= 1) }

// count returns how many of the marks are set.
func count(marks ...bool) (set int) {
	for _, mark := range marks {
		set += numeric.Bit(mark)
	}
	return set
}
