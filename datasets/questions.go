package datasets

import (
	"context"
	"maps"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// Questions is a table of questions that are yet to be answered. Its Log has them by student, and means nothing by Correct.
type Questions struct {
	*Log
	Rows []QuestionRow // in the order of the file
	// OrderOnly says that the file has times which are no clock times, so the Log has none.
	OrderOnly bool
}

// QuestionRow places one row of a file in a Log.
type QuestionRow struct{ Student, Question int32 }

// ReadQuestions reads a table with a row for each question, as Read would, but needs no outcomes and ignores any.
// No row is merged or left out, and the columns known after are dropped.
func ReadQuestions(ctx context.Context, path string, options ReadOptions) (Questions, *Reading, error) {
	options = options.withoutGrading()
	if options.asking = true; options.Earlier != nil {
		options.Earlier = new(options.Earlier.withoutGrading())
	}
	r, err := readRows(ctx, []string{path}, options)
	if err != nil {
		return Questions{}, nil, err
	}
	r.rows.order = chunked[float64]{}
	for row := range r.rows.len() {
		r.rows.order.add(float64(row))
	}
	d := r.rows.group()
	q := Questions{Log: d.Log, Rows: make([]QuestionRow, d.Len()), OrderOnly: r.steps != ""}
	for s := range d.Students {
		for a, end := d.History(s); a < end; a++ {
			q.Rows[int(d.order[a])] = QuestionRow{int32(s), int32(a)}
		}
	}
	if r.clock == "" {
		d.Time = nil
	}
	r.reading.Remarks, r.reading.WithoutTime = r.rows.side.settle(d.Side, d.Len()), 0
	d.Side = slices.DeleteFunc(d.Side, func(c SideColumn) bool { return c.Known == After })
	if err := r.finishSkills(ctx, d.Log); err != nil {
		return Questions{}, nil, err
	}
	return q, r.reading, r.addItemFacts(ctx, d.Log, options.ItemsFile != "")
}

// withoutGrading drops the options that bear only on answers.
func (o ReadOptions) withoutGrading() ReadOptions {
	return o.Without(func(flag string) bool {
		return slices.Contains([]string{"rows", "lines", "threshold", "missing", "skipped", "key", "items", string(BundleColumn), string(EventColumn)}, flag)
	})
}

// forQuestionsIn drops the columns that a file of questions lacks: the same flags read the answers too, which have more.
func (o ReadOptions) forQuestionsIn(file *grid.File) ReadOptions {
	o.Columns = maps.Clone(o.Columns)
	maps.DeleteFunc(o.Columns, func(role Role, name string) bool {
		return role != StudentColumn && name != NoColumn && !layout.HasExtra(file, role, name)
	})
	for _, role := range []Role{layout.KnownBefore, layout.KnownAfter} {
		names := o.extras()[role]
		*names = slices.DeleteFunc(slices.Clone(*names), func(name string) bool { return name != NoColumn && !layout.HasExtra(file, role, name) })
	}
	return o
}

// SkillsOfItems returns the skills that the SkillsFile of the options gives each of some items: none for one that it does not list.
func SkillsOfItems(ctx context.Context, items []string, options ReadOptions) (map[string][]string, error) {
	log, r := &Log{Items: &IDs{}, Skills: &IDs{}}, newReader(options)
	for _, item := range items {
		if _, err := r.intern.add(log.Items, "item", item); err != nil {
			return nil, err
		}
	}
	byItem, err := r.readSkills(ctx, log, options.SkillsFile)
	if err != nil {
		return nil, inFile(options.SkillsFile, err)
	}
	skills := map[string][]string{}
	for _, item := range items {
		for _, skill := range byItem[r.intern.find(log.Items, "item", item)] {
			skills[item] = append(skills[item], log.Skills.Name(skill))
		}
	}
	return skills, nil
}
