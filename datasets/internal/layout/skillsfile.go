package layout

import (
	"errors"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Tagging is one row of a skills file.
type Tagging struct {
	Item   string // "" in a Q-matrix whose rows go by position
	Skills []string
	Column string // that the skills are in, if that is one column with a known name
}

// ReadSkills visits the rows of a list of items and their skills, or of a Q-matrix. Their text
// is valid only during the visit. isItem tells a header or a column of items from other text.
func ReadSkills(file *grid.File, separator string, isItem func(string) bool, visit func(Tagging) error) error {
	l := &Layout{file: file, options: Options{SkillSeparator: separator}}
	tag, width, err := l.skillsLayout(isItem)
	if err != nil {
		return err
	}
	return file.Each(func(row *grid.Row) error {
		if width != absent {
			if err := CheckWidth(file, *row, width); err != nil {
				return err
			}
		}
		tagging, err := tag(*row)
		if err != nil {
			return err
		}
		return visit(tagging)
	})
}

type tagger func(grid.Row) (Tagging, error)

func (l *Layout) skillsLayout(isItem func(string) bool) (tag tagger, width int, err error) {
	for at, h := range headers(l.file) {
		if item, skill := h.first(itemNames), h.first(skillsFileNames+" "+plainNames[Skill]); item != absent && skill != absent {
			l.file.Skip(at + 1)
			return l.skillList(h, item, h.namesakes(skill)), len(h.names), nil
		}
	}
	if h, data, _, found := l.matrixHeader(); found {
		if tag := l.qMatrix(h, h.first(itemNames)); tag != nil {
			l.file.Skip(data)
			return tag, len(h.names), nil
		}
	}
	// What is left is an item and then its skills on each line, under a header of unknown names or none.
	start := slices.IndexFunc(l.file.Head, func(row grid.Row) bool { return isItem(row.Cell(0)) })
	h := numberedHeader(l.file.Head)
	if start == absent && l.file.Whole() || len(h.names) < 2 {
		return nil, 0, errors.New("it is neither a list with the columns item and skill, nor a Q-matrix of 0 and 1, nor lines that start with an item of the answers")
	}
	if first := l.file.Head[0]; start != 0 && first.Width() > 2 && len(l.file.Head) > 1 && usualWidth(l.file.Head[1:]) == first.Width() && !isNumber(first.Cell(0)) {
		return nil, 0, fmt.Errorf("none of the columns %s is known to hold skills: call them item and skill", newHeader(first, nil).list(nil))
	}
	return l.skillList(h, 0, nil), absent, nil
}

// skillList reads the skills in some columns, or for nil in all after the first.
func (l *Layout) skillList(h header, item int, columns []int) tagger {
	sampled := append(slices.Clone(columns), 1)[0]
	l.useSplitter(splitterFor(h.keys[sampled], h.values(sampled)))
	return func(row grid.Row) (Tagging, error) {
		tagging := Tagging{Item: row.Cell(item)}
		if len(columns) == 1 {
			tagging.Column = h.names[columns[0]]
		}
		if tagging.Item == "" {
			return tagging, errors.New("it names no item")
		}
		for column := range row.Cells {
			if columns == nil && column != item || slices.Contains(columns, column) {
				tagging.Skills = append(tagging.Skills, l.SplitSkills(row.Cell(column))...)
			}
		}
		return tagging, nil
	}
}

// qMatrix returns nil unless the columns, but for that of the items, hold 0 and 1.
func (l *Layout) qMatrix(h header, item int) tagger {
	if item == absent && (h.keys[0] == "" || share(h.values(0), l.isOutcome) < 1) {
		item = 0
	}
	cells := h.valuesOf(slices.DeleteFunc(h.where(func(string) bool { return true }), func(column int) bool { return column == item }))
	if share(cells, l.isOutcome) < 0.9 || item != absent && len(h.names) == 2 && h.isNumbered {
		return nil
	}
	if h.isNumbered && item == 0 { // without a header, skills count from 1
		h.names = append([]string{""}, h.names[:len(h.names)-1]...)
	}
	return func(row grid.Row) (Tagging, error) {
		tagging := Tagging{Item: row.Cell(item)}
		if item != absent && tagging.Item == "" {
			return tagging, errors.New("it names no item")
		}
		for column, skill := range h.names {
			switch text := row.Cell(column); {
			case column == item || cell.Missing(text):
			case isTrue(text):
				tagging.Skills = append(tagging.Skills, skill)
			case !l.isOutcome(text) || isNumber(text) && !equals(text, 0):
				return tagging, fmt.Errorf("column %s: a Q-matrix holds 0 and 1, not %s", cell.Quote(skill), cell.Quote(text))
			}
		}
		return tagging, nil
	}
}
