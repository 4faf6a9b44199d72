package tutor

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// States saves each student of a log as a Student who has observed that history. A log has no names for its bundles, so the last is closed.
type States struct {
	Model   *engine.Model
	Compute model.Compute
	// Progress, if set, hears what share of the students is done.
	Progress func(share float64)
}

// Saved is one student's state.
type Saved struct {
	Student int // index into the log's students
	State   []byte
}

// Each calls visit for every student, in order.
func (s States) Each(ctx context.Context, log *datasets.Log, visit func(Saved) error) error {
	translated, _, err := s.Model.Vocabulary().Translate(log)
	if err != nil {
		return err
	}
	follow := func(index int, _ model.Student, emit func(Saved) error) error {
		student := NewStudent(s.Model)
		first, end := log.History(index)
		student.course = replay(student.tracer.Fitted(), translated, first, end)
		for a := first; a < end; a++ {
			if item := translated.Item[a]; item != datasets.None {
				student.items = append(student.items, item)
			} else {
				student.addNewItem(log.Items.Name(log.Item[a]))
			}
		}
		slices.Sort(student.items)
		student.items = slices.Compact(student.items)
		state, err := student.AppendBinary(nil)
		if err != nil {
			return err
		}
		return emit(Saved{index, state})
	}
	return eachStudent(ctx, s.Model, len(log.Students), s.Compute, s.Progress, func() follower[Saved] { return follow }, visit)
}

// Columns returns the columns that Write fills.
func (States) Columns() []tabular.Column {
	return []tabular.Column{{Name: "student"}, {Name: "answers", Type: tabular.Int}, {Name: "state", Type: tabular.UniqueText}}
}

// Write puts a row for each student into a table of Columns, with the state in base64, and closes it.
func (s States) Write(ctx context.Context, log *datasets.Log, table tabular.Writer) error {
	err := s.Each(ctx, log, func(saved Saved) error {
		first, end := log.History(saved.Student)
		table.Text(log.Students[saved.Student])
		table.Int(end - first)
		table.Text(base64.StdEncoding.EncodeToString(saved.State))
		return table.EndRow()
	})
	if err != nil {
		return err
	}
	return table.Close()
}
