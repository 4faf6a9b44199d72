package datasets

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// maxRows bounds the rows of the files that are read together.
const maxRows = math.MaxInt32

// intake moves the answers of one file into the staging.
type intake struct {
	rows   *staging
	intern *interner
	file   *grid.File
	layout *layout.Layout

	numberLines bool

	skillCells IDs     // the distinct texts of skill cells, each split only once
	setOfCell  []int32 // by skill cell
	columns    [3]idColumn
	keys       [batchAnswers]uint64
	itemOfMark []int32 // in a matrix
	sinks      []sink  // for the layout's extras

	ifDayFirst []dayShift
	metBefore  []bool // by student of the files before
	returning  int
	unnamed    unnamed
	checksum   uint32 // of the answers of students without ids
	summed     []byte
}

// dayShift corrects the time of a row that was read before its column proved to have the day first.
type dayShift struct{ row, days int32 }

func newIntake(rows *staging, intern *interner, file *grid.File, l *layout.Layout) *intake {
	return &intake{rows: rows, intern: intern, file: file, layout: l, metBefore: make([]bool, rows.students.Len()), unnamed: unnamed{first: rows.students.Len()}}
}

func (in *intake) run(ctx context.Context) error {
	for _, item := range in.layout.Items {
		id, err := in.intern.add(&in.rows.items, "item", item)
		if err != nil {
			return err
		}
		in.itemOfMark, in.summed = append(in.itemOfMark, id), append(append(in.summed, item...), 2)
	}
	for _, extra := range in.layout.Extras {
		in.sinks = append(in.sinks, in.rows.sinkFor(extra, in.layout.Numbers))
	}
	if err := relay(ctx, in.layout.Read, in.take); err != nil {
		return err
	}
	in.nameSkills()
	return nil
}

// nameSkills gives each skill the first name that the file has for it. Several skills in a cell need as many names.
func (in *intake) nameSkills() {
	rows := in.rows
	for _, cells := range in.layout.SkillNames {
		ids, names := in.layout.SplitSkills(cells.IDs), []string{cells.Names}
		if len(ids) > 1 {
			names = in.layout.SplitSkills(cells.Names)
		}
		for i := 0; i < len(ids) && len(names) == len(ids); i++ {
			skill := in.intern.find(&rows.skills, "skill", ids[i])
			if skill == None || rows.skillNames[rows.skills.Name(skill)] != "" || names[i] == ids[i] {
				continue
			}
			if rows.skillNames == nil {
				rows.skillNames = map[string]string{}
			}
			rows.skillNames[rows.skills.Name(skill)] = strings.ToValidUTF8(strings.TrimSpace(names[i]), "\ufffd")
		}
	}
}

func (in *intake) take(b *batch) error {
	if in.rows.len()+len(b.answers)*max(1, len(in.itemOfMark)) > maxRows {
		return fmt.Errorf("there are more rows than the limit of %d", maxRows)
	}
	b.lookUp(&in.columns, [3]*IDs{&in.rows.students, &in.rows.items, &in.skillCells}, &in.keys)
	for i := range b.answers {
		if err := in.takeAnswer(b, i); err != nil {
			return in.file.At(b.answers[i].line, err)
		}
	}
	in.checksum, in.summed = crc32.Update(in.checksum, crc32.IEEETable, in.summed), in.summed[:0]
	return nil
}

func (in *intake) takeAnswer(b *batch, i int) (err error) {
	a, rows, students, items, skills := &b.answers[i], in.rows, &in.columns[0], &in.columns[1], &in.columns[2]
	student, item, skillCell := students.ids[i], items.ids[i], skills.ids[i]
	if in.layout.Anonymous {
		student = in.studentAt(a, items.names[i], skills.names[i])
	} else if student == None {
		if student, err = in.intern.add(&rows.students, "student", students.names[i]); err != nil {
			return err
		}
	}
	if int(student) < len(in.metBefore) && !in.metBefore[student] {
		in.metBefore[student] = true
		in.returning++
	}
	if item == None && items.names[i] != "" && in.itemOfMark == nil {
		if item, err = in.intern.add(&rows.items, "item", items.names[i]); err != nil {
			return err
		}
	}
	if skillCell == None {
		if skillCell, err = in.addSkillCell(skills.names[i]); err != nil {
			return err
		}
	}
	if in.itemOfMark == nil {
		if in.addPlace(a); in.sinks != nil {
			err = in.addExtras(b, i, item)
		}
		rows.add(student, item, in.setOfCell[skillCell], a.correct)
		return err
	}
	for column, item := range in.itemOfMark {
		if mark := items.names[i][column]; mark != layout.Unanswered {
			in.addPlace(a)
			if err := in.addExtras(b, i, item); err != nil {
				return err
			}
			rows.add(student, item, in.setOfCell[skillCell], mark == 1)
		}
	}
	return nil
}

// addPlace keeps whatever the next row has that places it in a history.
func (in *intake) addPlace(a *batchAnswer) {
	rows, row := in.rows, in.rows.len()
	if in.numberLines {
		rows.origins.add(Origin{Line: a.line})
	}
	if !math.IsNaN(a.time) {
		rows.time.fill(row, math.NaN())
		rows.time.add(a.time)
	}
	if a.ifDayFirst != 0 {
		in.ifDayFirst = append(in.ifDayFirst, dayShift{int32(row), a.ifDayFirst})
	}
	if !math.IsNaN(a.order) {
		rows.order.fill(row, math.NaN())
		rows.order.add(a.order)
	}
	if a.event != 0 {
		rows.event.fill(row, 0)
		rows.event.add(a.event)
	}
}

func (in *intake) addSkillCell(text string) (int32, error) {
	number := in.skillCells.Add(text)
	if int(number) < len(in.setOfCell) { // new in this batch, but met earlier in it
		return number, nil
	}
	skills, err := in.intern.addSkills(&in.rows.skills, nil, in.layout.SplitSkills(text))
	in.setOfCell = append(in.setOfCell, in.rows.sets.Add(skills))
	return number, err
}
