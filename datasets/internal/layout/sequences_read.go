package layout

import (
	"errors"
	"fmt"
	"io"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

func (s *sequences) read(emit Emit) error {
	a, block, copiers := newAnswer(), make([]grid.Row, 0, s.size), make([]grid.Copier, s.size)
	for {
		row, err := s.file.Next()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(block) == 1 && s.heads == 1 && isEmptyBlock(block[0], row) {
			block = block[:0]
			a.Position++
		}
		if err != nil {
			if len(block) > 0 {
				return s.file.At(block[0].Line, fmt.Errorf("the file ends after %d of this student's %d lines", len(block), s.size))
			}
			return nil
		}
		if block = append(block, copiers[len(block)].Copy(row)); len(block) == s.size {
			a.Position++
			if err := s.readBlock(block, a, emit); err != nil {
				return err
			}
			block = block[:0]
		}
	}
}

func (s *sequences) readBlock(block []grid.Row, a *Answer, emit Emit) error {
	if err := s.check(block); err != nil {
		return err
	}
	outcomes := block[s.outcome]
	a.Student, a.Line = s.head(block).Cell(s.student), block[0].Line
	length := outcomes.Width()
	s.outcomes = func() []string { return outcomes.Cells }
	for step, text := range outcomes.Cells[:length] {
		correct, isAnswer, err := s.grade(text)
		line := outcomes.Line
		if isAnswer && s.Times != nil {
			a.Time, a.IfDayFirst, err = s.Times.Parse(block[s.time].Cell(step))
			line = block[s.time].Line
		}
		if err != nil {
			return s.file.At(line, fmt.Errorf("answer %d: %w", step+1, err))
		}
		if isAnswer {
			a.Correct, a.Item, a.Skills = correct, idAt(a.Item[:0], block, s.item, step), idAt(a.Skills[:0], block, s.skill, step)
			a.Extras = a.Extras[:0]
			for _, extra := range s.Extras {
				text := ""
				if line := block[extra.column]; len(line.Cells) >= length && line.Width() <= length { // else no entry is sure of its answer
					text = line.Cell(step)
				}
				a.Extras = append(a.Extras, text)
			}
			if err := emit(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func idAt(ids []string, block []grid.Row, line, step int) []string {
	if line == absent || step >= len(block[line].Cells) {
		return ids
	}
	if id := block[line].Cells[step]; cell.StartsValue(id) || block[line].Cell(step) != "" {
		return append(ids, id)
	}
	return ids
}

func (s *sequences) check(block []grid.Row) error {
	head, outcomes := s.head(block), block[s.outcome]
	if !isBlockHead(head) || !s.Anonymous && head.Cell(s.student) == "" {
		return s.file.At(head.Line, fmt.Errorf("it should start a student's %d lines, with a count or an id: is a line missing above it?", s.size))
	}
	length := outcomes.Width()
	for _, row := range block[s.heads : max(s.outcome, s.time, s.item, s.skill)+1] {
		if row.Width() != length && !isUnused(row) {
			return s.file.At(row.Line, fmt.Errorf("it has %d entries, but line %d has %d outcomes: a student's lines must be of equal length",
				row.Width(), outcomes.Line, length))
		}
	}
	if s.length != absent && !equals(head.Cell(s.length), float64(length)) {
		return s.file.At(head.Line, fmt.Errorf("it counts %s answers, but line %d has %d", cell.Quote(head.Cell(s.length)), outcomes.Line, length))
	}
	return nil
}
