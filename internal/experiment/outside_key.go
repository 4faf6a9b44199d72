package experiment

import (
	"context"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/memo"
)

// rowKey finds the answer that a row of outside predictions is about.
type rowKey struct {
	names   []string
	columns []int // of the file
	byStep  bool
	find    func(rows *datasets.Block, answers []int32) // in the log, or -1
}

func (k rowKey) describe(rows *datasets.Block, row int) string {
	var cells []string
	for i, name := range k.names {
		cells = append(cells, fmt.Sprintf("%s %q", name, rows.Cells[k.columns[i]][row]))
	}
	return strings.Join(cells, ", ")
}

// keyOf prefers kept columns that tell the answers apart, alone or with the student: a file's own steps may count other rows than ours do.
func (h *heldAnswers) keyOf(ctx context.Context, table *datasets.TableScanner) (rowKey, error) {
	log := h.log
	type part struct {
		name   string
		column int
		text   func(answer int) string
	}
	var kept []part
	var choices [][]part
	for _, name := range h.data.inputs.Reading.Keep {
		column, cells := table.Column("kept_"+name), log.KeptText(name)
		if column < 0 && (!strings.EqualFold(name, "student") || table.Column("step") < 0) {
			column = table.Column(name)
		}
		if column >= 0 && cells != nil {
			kept = append(kept, part{name, column, func(a int) string { return datasets.SpellID(cells[a]) }})
			choices = append(choices, kept[len(kept)-1:])
		}
	}
	student := part{"student", table.Column("student"), func(a int) string { return log.Students[sort.SearchInts(log.Starts, a+1)-1] }}
	item := part{"item", table.Column("item"), func(a int) string { return log.Items.Name(log.Item[a]) }}
	step := table.Column("step")
	if len(kept) > 1 {
		choices = append(choices, kept)
	}
	if student.column >= 0 && kept != nil {
		choices = append(choices, append([]part{student}, kept...))
	}
	if student.column >= 0 && item.column >= 0 && step < 0 { // as in a test, where each item is asked once
		choices = append(choices, append([]part{student, item}, kept...))
	}
	var tried []string
	for _, parts := range choices {
		var key rowKey
		var texts []func(int) string
		for _, p := range parts {
			key.names, key.columns, texts = append(key.names, p.name), append(key.columns, p.column), append(texts, p.text)
		}
		type indexOf struct{ names string }
		if index := memo.Do(ctx, indexOf{fmt.Sprintf("%q", key.names)}, func() *answerIndex { return newAnswerIndex(log.Len(), texts) }); index != nil {
			key.find = func(rows *datasets.Block, answers []int32) {
				last := -1
				for row := range answers {
					text := func(part int) string { return datasets.SpellID(rows.Cells[key.columns[part]][row]) }
					if last++; last == log.Len() || !index.has(last, text) { // rows often come in order
						last = int(*index.slot(text)) - 1
					}
					answers[row] = int32(last)
				}
			}
			return key, nil
		}
		tried = key.names
	}
	switch {
	case student.column >= 0 && step >= 0:
		return h.stepKey(ctx, student.column, step), nil
	case tried != nil:
		return rowKey{}, fmt.Errorf("it has no columns student and step, and several answers have the same %s: --keep a column that differs in every row", strings.Join(tried, " and "))
	}
	return rowKey{}, fmt.Errorf("it needs the columns student and step, or one that --keep names in the data; it has %q", table.Columns)
}

func (h *heldAnswers) stepKey(ctx context.Context, student, step int) rowKey {
	type studentsOf struct{}
	starts, students := h.log.Starts, memo.Do(ctx, studentsOf{}, func() *datasets.IDs {
		var ids datasets.IDs
		for _, name := range h.log.Students {
			ids.Add(name)
		}
		return &ids
	})
	var names []string
	var steps []float64
	return rowKey{[]string{"student", "step"}, []int{student, step}, true, func(rows *datasets.Block, answers []int32) {
		names, steps = names[:0], steps[:0]
		for row, name := range rows.Cells[student] {
			names, steps = append(names, datasets.SpellID(name)), append(steps, datasets.ParseNumber(rows.Cells[step][row]))
		}
		students.FindEach(names, answers)
		for row, s := range answers {
			if n := steps[row]; s != datasets.None && n >= 1 && n <= float64(starts[s+1]-starts[s]) && n == float64(int(n)) {
				answers[row] = int32(starts[s] + int(n) - 1)
			} else {
				answers[row] = -1
			}
		}
	}}
}

// scoredAs returns for each answer of the log its place among the heldAnswers, or -1. It is nil if they are the same.
func (h *heldAnswers) scoredAs(ctx context.Context) []int32 {
	if len(h.place) == h.log.Len() {
		return nil
	}
	type placesOf struct{}
	return memo.Do(ctx, placesOf{}, func() []int32 {
		places := slices.Repeat([]int32{-1}, h.log.Len())
		for place, a := range h.place {
			places[a] = int32(place)
		}
		return places
	})
}

// answerIndex finds answers by some of their cells. It is an open hash table that holds no text, since a map would take ten times the memory.
type answerIndex struct {
	texts []func(answer int) string
	seed  maphash.Seed
	slots []int32 // an answer plus 1, or 0
}

// newAnswerIndex returns nil if two answers have the same texts.
func newAnswerIndex(answers int, texts []func(answer int) string) *answerIndex {
	x := &answerIndex{texts, maphash.MakeSeed(), make([]int32, 1<<bits.Len(uint(answers+answers/2)))}
	for a := range answers {
		slot := x.slot(func(part int) string { return texts[part](a) })
		if *slot != 0 {
			return nil
		}
		*slot = int32(a + 1)
	}
	return x
}

// slot returns the one that holds the answer with these texts, or the free one where it belongs.
func (x *answerIndex) slot(text func(part int) string) *int32 {
	var hash uint64
	for part := range x.texts {
		hash = 31*hash + maphash.String(x.seed, text(part))
	}
	for ; ; hash++ {
		if slot := &x.slots[hash&uint64(len(x.slots)-1)]; *slot == 0 || x.has(int(*slot)-1, text) {
			return slot
		}
	}
}

func (x *answerIndex) has(answer int, text func(part int) string) bool {
	for part, own := range x.texts {
		if own(answer) != text(part) {
			return false
		}
	}
	return true
}
