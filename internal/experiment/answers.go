package experiment

import (
	"io"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
)

// heldAnswers is the answers that the splits of a comparison score, in the order of their log.
type heldAnswers struct {
	log      *datasets.Log
	place    []int // in the log
	fold     []int16
	student  []int32 // numbered among the students with such an answer
	names    []int32 // by that number: the student in the log
	correct  []bool
	first    []bool // of a student
	newSkill []bool // the student's first answer on one of its skills, or on its item if the data has no skills
	unseen   []bool // filled in by gather

	repeats datasets.Repeats
	others  []bool // than repeats; nil if there are none
	counted []bool // by the scores that the models are ranked by
}

func newHeldAnswers(d *Data) *heldAnswers {
	log, folds := d.heldOut()
	h := &heldAnswers{log: log, repeats: d.repeats(d.splits())}
	metBy := make([]int, max(log.Skills.Len(), log.Items.Len())) // the last student, from 1, to meet each skill
	for s := range log.Students {
		first, end := log.History(s)
		for a := first; a < end; a++ {
			skills, newSkill := log.SkillsOf(a), false
			if log.Skills.Len() == 0 && log.Item[a] != datasets.None {
				skills = log.Item[a : a+1]
			}
			for _, skill := range skills {
				newSkill, metBy[skill] = newSkill || metBy[skill] != s+1, s+1
			}
			if folds[a] == datasets.Never {
				continue
			}
			if len(h.names) == 0 || int(h.names[len(h.names)-1]) != s {
				h.names = append(h.names, int32(s))
			}
			h.place, h.fold, h.student = append(h.place, a), append(h.fold, folds[a]), append(h.student, int32(len(h.names)-1))
			if h.repeats.Rows > 0 {
				h.others = append(h.others, h.repeats.Others[a])
			}
			h.correct, h.first, h.newSkill = append(h.correct, log.Correct[a]), append(h.first, a == first), append(h.newSkill, newSkill)
		}
	}
	h.unseen, h.counted = make([]bool, len(h.place)), h.others
	if !h.leavesRepeatsOut() {
		h.counted = slices.Repeat([]bool{true}, len(h.place))
	}
	return h
}

func (h *heldAnswers) leavesRepeatsOut() bool { return h.repeats.Rows > 0 && !h.repeats.AsIs }

// answerKind is some of the heldAnswers that get a score of their own.
type answerKind struct {
	slice string // the name, if they are a Slice
	marks []bool
}

// kinds lists the counted answers, their slices, and last, if there are repeats, the other way to treat those.
func (h *heldAnswers) kinds() []answerKind {
	counted := func(marks []bool) []bool {
		both := slices.Clone(marks)
		for a := range both {
			both[a] = both[a] && h.counted[a]
		}
		return both
	}
	kinds := []answerKind{
		{"", h.counted},
		{"first answers", counted(h.first)}, {"first contact with a skill", counted(h.newSkill)}, {"unseen items", counted(h.unseen)},
	}
	if h.leavesRepeatsOut() {
		return append(kinds, answerKind{"", slices.Repeat([]bool{true}, len(h.place))})
	} else if h.repeats.Rows > 0 {
		return append(kinds, answerKind{"", h.others})
	}
	return kinds
}

// gather joins the predictions that the jobs of one model and seed left, a job for each fold.
func (h *heldAnswers) gather(f folder, jobs []job) ([]float64, error) {
	folds := make([]scored, len(jobs))
	for i, j := range jobs {
		var err error
		if folds[i], err = readGob[scored](f.predictionsPath(j)); err != nil {
			return nil, err
		}
	}
	probability, next := make([]float64, len(h.place)), make([]int, len(jobs))
	for a, fold := range h.fold {
		probability[a], h.unseen[a] = folds[fold].Probability[next[fold]], folds[fold].Unseen[next[fold]]
		next[fold]++
	}
	return probability, nil
}

// column is one model's probabilities for the heldAnswers.
type column struct {
	name        string
	probability []float64
}

func (h *heldAnswers) writePredictions(w io.Writer, models []column) error {
	columns := []tabular.Column{
		{Name: "student"}, {Name: "step", Type: tabular.Int}, {Name: "item"}, {Name: "skill"},
		{Name: "correct", Type: tabular.Int}, {Name: "fold", Type: tabular.Int}, {Name: "unseen", Type: tabular.Int},
	}
	if h.leavesRepeatsOut() {
		columns = append(columns, tabular.Column{Name: RepeatColumn, Type: tabular.Int})
	}
	for _, m := range models {
		columns = append(columns, tabular.Column{Name: m.name, Type: tabular.Float})
	}
	log, table := h.log, tabular.NewCSV(w, h.log.AppendKept(columns)...)
	for i, a := range h.place {
		student := h.names[h.student[i]]
		table.Text(log.Students[student])
		table.Int(a - log.Starts[student] + 1)
		table.Text(log.Items.Name(log.Item[a]))
		table.Text(log.Skills.Join(log.SkillsOf(a)))
		table.Int(count(h.correct[i]))
		table.Int(int(h.fold[i]) + 1)
		table.Int(count(h.unseen[i]))
		if h.leavesRepeatsOut() {
			table.Int(count(!h.counted[i]))
		}
		for _, m := range models {
			table.Float(m.probability[i])
		}
		log.WriteKept(table, a)
		if err := table.EndRow(); err != nil {
			return err
		}
	}
	return table.Close()
}

// count returns how many of the marks are set.
func count(marks ...bool) (set int) {
	for _, mark := range marks {
		if mark {
			set++
		}
	}
	return set
}
