package layout

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// The columns of hmm-scalable's input, which has no header.
const hmmOutcome, hmmStudent, hmmItem, hmmSkills, hmmWidth = 0, 1, 2, 3, 4

// isObservation reports hmm-scalable's 1 for right or 2 for wrong.
func isObservation(text string) bool { return equals(text, 1) || equals(text, 2) }

func (l *Layout) asHMM() (bool, error) {
	start := slices.IndexFunc(l.file.Head, func(row grid.Row) bool { return count(row.Cells, isFilled) > 2 })
	if start == absent {
		return false, nil
	}
	rows := l.file.Head[start:]
	if slices.ContainsFunc(l.file.Head[:start], func(row grid.Row) bool { return isNumber(row.Cell(0)) }) {
		return false, nil // the head of a sequence, and no title
	}
	isRagged := func(row grid.Row) bool { return row.Width() > hmmWidth || row.Width() < hmmWidth-1 }
	if first := rows[0].Cell(hmmOutcome); isWord(first) && !cell.Missing(first) && !isObservation(first) || len(rows[0].Cells) < hmmWidth ||
		slices.ContainsFunc(rows[:min(len(rows), 8)], isRagged) || share(column(rows, hmmOutcome), isObservation) < 0.8 ||
		share(append(column(rows, hmmItem), column(rows, hmmSkills)...), l.isOutcome) > 0.75 {
		return false, nil
	}
	l.Name, l.read = "hmm-scalable", l.readHMM
	l.Sources = map[Role]string{Correct: "column 1 (1 is right, 2 is wrong)", Student: "column 2", Item: "column 3", Skill: "column 4"}
	for _, role := range []Role{Item, Skill} {
		if l.options.Columns[role] == NoColumn {
			delete(l.Sources, role)
		}
	}
	l.useSplitter(cell.SplitAt("~"))
	l.startAt(start, start)
	return true, nil
}

func (l *Layout) readHMM(emit Emit) error {
	a, hasItem, hasSkills := newAnswer(), l.Sources[Item] != "", l.Sources[Skill] != ""
	return l.file.Each(func(row *grid.Row) error {
		if err := CheckWidth(l.file, *row, hmmWidth); err != nil {
			return err
		}
		text := row.Cell(hmmOutcome)
		switch isSkipped := cell.Missing(text) || l.isMissingCode(text); {
		case isSkipped && !l.skip(text):
		case !isSkipped && !isObservation(text):
			return fmt.Errorf("the outcome %s is not 1 (right) or 2 (wrong), as hmm-scalable's are: if it means no answer, give it as --missing; "+
				"if the file is another table, give the numbers of its columns as --student, --correct, and --item or --skill", cell.Quote(text))
		case row.Cell(hmmStudent) == "":
			l.LeftOut[NoStudent]++
		default:
			a.Student, a.Correct, a.Line, a.Item, a.Skills = row.Cell(hmmStudent), equals(text, 1), row.Line, a.Item[:0], a.Skills[:0]
			if hasItem {
				a.Item = append(a.Item, row.Cell(hmmItem))
			}
			if hasSkills && row.Cell(hmmSkills) != "." {
				a.Skills = append(a.Skills, row.Cell(hmmSkills))
			}
			return emit(a)
		}
		return nil
	})
}
