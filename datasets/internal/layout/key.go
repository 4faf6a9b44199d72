package layout

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Key gives items their right option.
type Key map[string]string

// ReadKey reads a table of items and their right options, or a row of options under the items' names.
func ReadKey(file *grid.File) (Key, error) {
	key := Key{}
	for at, h := range headers(file) {
		if item, option := h.first(itemNames), h.first(keyNames+" "+looseKeyNames); item != absent && option != absent {
			file.Skip(at + 1)
			return key, key.addRows(file, item, option, len(h.names))
		}
	}
	h := likelyHeader(file)
	rows := h.sample
	if at := slices.IndexFunc(rows, func(row grid.Row) bool { return isKeyLabel(row.Cell(0)) }); at != absent {
		rows = rows[at : at+1]
	}
	isPairs := len(h.names) == 2 && (len(rows) != 1 || stem(h.names[0]) != stem(h.names[1]) && stem(h.names[0]) == stem(rows[0].Cell(0)))
	switch {
	case isPairs:
		return key, key.addRows(file, 0, 1, 2)
	case len(rows) != 1:
		return nil, errors.New("it is neither one row of options under the items' names, nor a table with the columns item and key")
	}
	for column, name := range h.names {
		if err := key.add(name, optionAt(rows[0], column)); err != nil {
			return nil, file.At(rows[0].Line, err)
		}
	}
	return key, nil
}

func (k Key) addRows(file *grid.File, item, option, width int) error {
	return file.Each(func(row *grid.Row) error {
		if err := CheckWidth(file, *row, width); err != nil {
			return err
		}
		return k.add(row.Cell(item), optionAt(*row, option))
	})
}

func (k Key) add(item, option string) error {
	if item == "" || isBlankOption(option) {
		return nil
	}
	if other := k.of(item); other != "" && !sameText(other, option) {
		return fmt.Errorf("the item %s has two keys, %s and %s", cell.Quote(item), cell.Quote(other), cell.Quote(option))
	}
	k[strings.Clone(cell.ID(item))] = strings.Clone(option)
	return nil
}

// of returns an item's right option, or "".
func (k Key) of(item string) string { return k[cell.ID(item)] }

// optionAt returns a cell as an option. None may be one, though it is a missing value anywhere else.
func optionAt(row grid.Row, column int) string {
	if column < len(row.Cells) && row.Cells[column] == "None" {
		return row.Cells[column]
	}
	return row.Cell(column)
}

// isBlankOption takes None for an option, though it is no outcome.
func isBlankOption(text string) bool { return cell.Missing(text) && !strings.EqualFold(text, "none") }

// sameText ignores case, and the spelling of a number.
func sameText(a, b string) bool {
	x, isNumber := cell.Number(a)
	return strings.EqualFold(a, b) || isNumber && equals(b, x)
}

// isKeyLabel reports a word like KEY, which stands in place of a student.
func isKeyLabel(text string) bool { return keyNames.has(key(text)) }

// gradeChoice marks the option that was chosen.
func (t *Tally) gradeChoice(chosen, right string) (correct, isAnswer bool) {
	switch {
	case right == "":
		t.LeftOut[NoKey]++
		return false, false
	case sameText(chosen, right):
		t.matched = true
		return true, true
	case isBlankOption(chosen) || t.isMissingCode(chosen):
		return false, t.skip(chosen)
	}
	if t.unmatched++; t.unmatched == 1 {
		t.mismatch = fmt.Sprintf("%s where the key is %s", cell.Quote(chosen), cell.Quote(right))
	}
	return false, true
}

// checkKey refuses a key that so many answers miss that it must be written in another way than they are.
func (t *Tally) checkKey() error {
	const beyondChance = 12
	if t.matched || t.unmatched < beyondChance {
		return nil
	}
	return fmt.Errorf("no answer matches the key, as with %s: spell the options alike, or leave --key out if the answers are marked already", t.mismatch)
}

// asChoices recognizes a matrix of the options chosen, by a key among the options or in a row of its own.
func (l *Layout) asChoices() (bool, error) {
	for at, h := range headers(l.file) {
		if h.isOfAnswers() && (l.options.Key == nil || h.first(choiceNames) != absent || l.options.names(Correct)) || l.options.names(Item) {
			break
		}
		if at != fullest(l.file.Head[:at+1]) || 2*len(h.names) <= usualWidth(h.sample) {
			continue
		}
		m := &matrix{Layout: l, header: h, key: l.options.Key}
		if m.keyRow, m.keyLabel = h.findKeyRow(); m.key == nil && m.keyRow != nil {
			m.key = Key{}
			for column, name := range h.names {
				if err := m.key.add(name, optionAt(*m.keyRow, column)); err != nil {
					return false, l.file.At(m.keyRow.Line, err)
				}
			}
		}
		if slices.ContainsFunc(h.names, func(name string) bool { return m.key.of(name) != "" }) {
			return m.useColumns(at+1, at)
		}
	}
	return false, nil
}

// findKeyRow returns the row that is labelled as the key, above the students or below them, and the column of the label.
func (h header) findKeyRow() (row *grid.Row, label int) {
	// Elsewhere, such a word may be what a student chose or typed.
	labels := append(h.among(plainNames[Student]+" "+vagueNames[Student]+" lastname firstname surname"), 0)
	for at, row := range h.sample {
		for _, label := range labels {
			if isKeyLabel(row.Cell(label)) && 2*count(row.Cells, isFilled) > len(h.names) {
				return &h.sample[at], label
			}
		}
	}
	return nil, absent
}
