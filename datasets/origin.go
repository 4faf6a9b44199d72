package datasets

import (
	"errors"
	"iter"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Origin is where an answer stands in its file. Lines are counted as errors count them: in Parquet, rows from 1.
type Origin struct {
	Line   int          // that the answer was taken from
	Merged []MergedLine // all its lines, that one first; nil if it has no other
}

// MergedLine is one of several lines that hold one answer.
type MergedLine struct {
	Line   int
	Skills []string // that this line names
}

var errLinesOfManyFiles = errors.New("--line-numbers needs the answers in one file, since lines are counted within it")

// linesOf returns all lines of an answer that is still being merged.
func (l *Log) linesOf(answer int) []MergedLine {
	origin := l.Origins[answer]
	if origin.Merged != nil {
		return origin.Merged
	}
	line := MergedLine{Line: origin.Line}
	for _, skill := range l.SkillsOf(answer) {
		line.Skills = append(line.Skills, l.Skills.Name(skill))
	}
	return []MergedLine{line}
}

// addCopiedLines gives each line the copies of it that the layout passed over.
func (l *Log) addCopiedLines(copies map[int][]int) {
	for a := 0; a < len(l.Origins) && len(copies) > 0; a++ {
		lines := l.linesOf(a)
		for _, original := range lines {
			for _, line := range copies[original.Line] {
				lines = append(lines, MergedLine{line, original.Skills})
			}
		}
		if len(lines) > 1 {
			l.Origins[a].Merged = lines
		}
	}
}

// OutputRow is one row of an output that has a row for each answer.
type OutputRow struct {
	log          *Log
	answer, line int
}

// OutputRows yields one row for an answer, or in a log with Origins one for each of its lines. A row that is
// about one skill goes only to the lines that name it, if any does. With skill "", it is about the whole answer.
func (l *Log) OutputRows(answer int, skill string) iter.Seq[OutputRow] {
	return func(yield func(OutputRow) bool) {
		if l.Origins == nil || l.Origins[answer].Merged == nil {
			yield(l.firstRow(answer))
			return
		}
		lines := l.Origins[answer].Merged
		names := func(line MergedLine) bool { return slices.Contains(line.Skills, skill) }
		toAll := !slices.ContainsFunc(lines, names)
		for _, line := range lines {
			if (toAll || line.Skills == nil || names(line)) && !yield(OutputRow{l, answer, line.Line}) {
				return
			}
		}
	}
}

func (l *Log) firstRow(answer int) OutputRow {
	if l.Origins == nil {
		return OutputRow{log: l, answer: answer}
	}
	return OutputRow{l, answer, l.Origins[answer].Line}
}

// WriteKept writes the row's cells in the columns of AppendKept.
func (r OutputRow) WriteKept(table tabular.Writer) {
	if r.log.Origins != nil {
		table.Int(r.line)
		table.Int(numeric.Bit(r.line != r.log.Origins[r.answer].Line))
	}
	for _, kept := range r.log.Kept {
		table.Copy(kept.Text[r.answer])
	}
}
