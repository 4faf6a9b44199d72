package datasets

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// applySkills replaces the skills of every answer by those that a file gives its item.
func (r *reader) applySkills(ctx context.Context, log *Log, path string) error {
	if log.Items.Len() == 0 {
		return errors.New("it gives items their skills, but the answers name no items")
	}
	byItem, err := r.readSkills(ctx, log, path)
	if err != nil {
		return err
	}
	sets := make([]int32, len(byItem))
	for item, skills := range byItem {
		if sets[item] = log.Sets.Add(skills); skills == nil {
			r.reading.Untagged++
		}
	}
	if r.reading.Untagged == len(byItem) {
		return fmt.Errorf("it lists none of the items of the answers, such as %q", log.Items.Name(0))
	}
	for a, item := range log.Item {
		if item != None {
			log.Set[a] = sets[item]
		}
	}
	delete(r.reading.Spelling.Columns, SkillColumn)
	for _, file := range r.reading.Files {
		file.Columns[SkillColumn] = path
	}
	return nil
}

// readSkills returns the skills of each item: nil if the file has no row for it.
func (r *reader) readSkills(ctx context.Context, log *Log, path string) (byItem [][]int32, err error) {
	file, err := grid.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	byItem = make([][]int32, log.Items.Len())
	var byPosition [][]int32
	isItem := func(name string) bool { return r.intern.find(log.Items, "item", name) != None }
	err = layout.ReadSkills(file, r.options.SkillSeparator, isItem, func(row layout.Tagging) (err error) {
		r.reading.Spelling.SkillsFileColumn = row.Column
		var skills *[]int32
		if row.Item == "" {
			byPosition = append(byPosition, nil)
			skills = &byPosition[len(byPosition)-1]
		} else if item := r.intern.find(log.Items, "item", row.Item); item != None {
			skills = &byItem[item]
		} else {
			return nil
		}
		*skills, err = r.intern.addSkills(log.Skills, append([]int32{}, *skills...), row.Skills)
		return err
	})
	if err != nil || byPosition == nil {
		return byItem, err
	}
	return r.matchPositions(log.Items, byPosition)
}

// matchPositions gives the rows of a Q-matrix that names no items to the columns
// of a matrix of answers, or to items that are numbered from 0 or from 1.
func (r *reader) matchPositions(items *IDs, rows [][]int32) ([][]int32, error) {
	if r.itemColumns && len(rows) == items.Len() {
		return rows, nil
	}
	first := 0
	if items.Find("0") == None && items.Find(strconv.Itoa(len(rows))) != None {
		first = 1
	}
	byItem := make([][]int32, items.Len())
	for item, name := range items.Names() {
		number, err := strconv.Atoi(name)
		if err != nil || number < first || number-first >= len(rows) || items.Find("0") == None && first == 0 || r.itemColumns {
			return nil, fmt.Errorf("its %d rows cannot be matched by position to the %d items of the answers: add a first column of item ids",
				len(rows), items.Len())
		}
		byItem[item] = rows[number-first]
	}
	return byItem, nil
}
