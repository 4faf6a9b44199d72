package grid

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// records turns nested records into rows. Their columns follow from the shape of the first records.
type records struct {
	file   *File
	stream recordStream
	ahead  []record // read to learn the shape
	shape  shape
	header []string
	late   []string // keys that the shape lacks

	row     Row    // being filled
	isText  []bool // by column: the cell is a string
	joined  []byte // the cells of its lists
	pending []Row  // of the present record
	given   int
	cells   []string // of pending
}

type record struct {
	text string
	line int
}

func (f *File) openRecords(stream recordStream, names Names) error {
	r := &records{file: f, stream: stream, shape: shape{names: names, root: newField("", nil)}}
	for size := 0; size < headBytes || len(r.ahead) < 2; {
		next, err := r.read()
		if errors.Is(err, io.EOF) {
			r.stream = func() (string, int, error) { return "", 0, io.EOF }
			break
		} else if err != nil {
			return err
		}
		if next.text, err = validObject(next.text); err != nil {
			return f.At(next.line, err)
		}
		r.ahead, size = append(r.ahead, record{strings.Clone(next.text), next.line}), size+len(next.text)
	}
	if len(r.ahead) == 1 && r.shape.isMap(newField("file", r.shape.root), gjson.Parse(r.ahead[0].text)) { // keyed by student
		r.ahead[0].text = `{"file":` + r.ahead[0].text + "}"
	}
	for _, next := range r.ahead {
		r.shape.learn(r.shape.root, gjson.Parse(next.text), 0)
	}
	if len(r.shape.fields) > maxKeys {
		return fmt.Errorf("the records have more different keys than the limit of %d", maxKeys)
	}
	r.header = r.shape.columns()
	if err := r.shape.checkSkills(r.header); err != nil {
		return err
	}
	r.row.Cells, r.isText, r.pending = make([]string, len(r.header)), make([]bool, len(r.header)), []Row{{Cells: r.header, Line: 1}}
	f.rows, f.byName = r, true
	return nil
}

func (r *records) read() (next record, err error) {
	if next.text, next.line, err = r.stream(); err != nil && !errors.Is(err, io.EOF) {
		err = r.file.At(next.line, err)
	}
	return next, err
}

func (r *records) next() (row *Row, err error) {
	for r.given == len(r.pending) {
		var next record
		if len(r.ahead) > 0 {
			next, r.ahead = r.ahead[0], r.ahead[1:]
		} else if next, err = r.read(); err != nil {
			return nil, err
		}
		r.pending, r.cells, r.given, r.row.Line = r.pending[:0], r.cells[:0], 0, next.line
		if err := r.addRecord(next.text); err != nil {
			return nil, r.file.At(next.line, err)
		}
	}
	r.given++
	return &r.pending[r.given-1], nil
}

func (r *records) addRecord(text string) error {
	if clear(r.row.Cells); r.fillFlat(text) {
		r.addRow()
		return nil
	}
	text, err := validObject(text)
	if err != nil {
		return err
	}
	clear(r.row.Cells)
	return r.addRows(r.shape.root, gjson.Parse(text))
}

const maxSpread = 4 * MaxCells

// list is a value of a field that is spread.
type list struct {
	field *field
	value gjson.Result
}

// addRows adds the rows of one object or value: one, or those of the lists in it.
func (r *records) addRows(f *field, value gjson.Result) error {
	lists := r.fill(f, value, false, nil)
	if len(lists) == 0 {
		r.addRow()
		return nil
	}
	return r.addLists(lists)
}

// addLists adds the rows of the list that leads to the outcome, and takes the others in step with it.
func (r *records) addLists(lists []list) error {
	at := slices.IndexFunc(lists, func(l list) bool { return l.field.leads })
	if at < 0 {
		r.addRow() // to be counted as a row without an outcome
		return nil
	}
	lead := lists[at]
	beside := slices.Delete(lists, at, at+1)
	keys, elements := lead.elements()
	inStep := make([][]gjson.Result, len(beside))
	for i, other := range beside {
		var err error
		if inStep[i], err = other.inStepWith(lead, keys, len(elements)); err != nil {
			return err
		}
	}
	for at, element := range elements {
		if len(r.cells) > maxSpread {
			return fmt.Errorf("the record stands for more cells than the limit of %d", maxSpread)
		}
		for i, other := range beside {
			if other.field.clear(r.row.Cells); inStep[i] != nil {
				r.fill(other.field.element(), inStep[i][at], false, nil)
			}
		}
		if lead.field.clear(r.row.Cells); keys != nil {
			r.set(lead.field.keyColumn, keys[at], false)
		}
		if err := r.addElement(lead.field, element); err != nil {
			return err
		}
	}
	return nil
}

// addElement adds the rows of one element of a list or map, which in a map may be a list again.
func (r *records) addElement(f *field, element gjson.Result) error {
	if inner := f.element(); inner != f && inner.spread {
		return r.addLists([]list{{inner, element}})
	}
	return r.addRows(f.element(), element)
}

// element returns the field of what a list or map holds.
func (f *field) element() *field {
	if f.isMap {
		return f.members[0]
	}
	return f
}

func (f *field) clear(cells []string) {
	for _, column := range [...]int{f.column, f.keyColumn} {
		if column != noColumn {
			cells[column] = ""
		}
	}
	for _, m := range f.members {
		m.clear(cells)
	}
}

// elements takes a lone value for a list of one.
func (l list) elements() (keys, elements []gjson.Result) {
	if !l.field.isMap || !l.value.IsObject() {
		return nil, l.value.Array()
	}
	for key, element := range l.value.ForEach {
		keys, elements = append(keys, key), append(elements, element)
	}
	return keys, elements
}

// inStepWith returns an element for each of the lead's, or nil if the list has nothing to do with it.
func (l list) inStepWith(lead list, keys []gjson.Result, count int) ([]gjson.Result, error) {
	if keys != nil {
		byKey, elements := l.value.Map(), make([]gjson.Result, count)
		for i, key := range keys {
			elements[i] = byKey[key.Str]
		}
		return elements, nil
	}
	elements := l.value.Array()
	if len(elements) == count {
		return elements, nil
	} else if len(elements) > 0 && l.field.strict {
		return nil, fmt.Errorf("%s has %d entries, but %s has %d", cell.Quote(l.field.name), len(elements), cell.Quote(lead.field.name), count)
	}
	return nil, nil
}

// fill sets the cells of a value, and appends the lists in it that are spread. Within any other list, cells are joined.
func (r *records) fill(f *field, value gjson.Result, join bool, lists []list) []list {
	switch value = unwrap(value); {
	case value.Type != gjson.JSON:
		r.set(f.column, value, join)
	case f.isMap:
		r.setKeys(f.keyColumn, value)
	case f.members == nil && f.column == noColumn:
	case value.Raw[0] == '[' && f.members == nil:
		r.setList(f.column, value, join)
	case value.Raw[0] == '[':
		for _, element := range value.ForEach {
			if !element.IsArray() {
				r.fill(f, element, true, nil)
			}
		}
	default:
		at := 0
		value.ForEach(func(key, member gjson.Result) bool {
			switch m := r.member(f, key.Str, at); {
			case m == nil:
			case m.spread:
				lists = append(lists, list{m, member})
			case member.Type != gjson.JSON:
				r.set(m.column, member, join)
			default:
				lists = r.fill(m, member, join, lists)
			}
			at++
			return true
		})
	}
	return lists
}

// knownMember returns the field of a key, which is mostly at the same place in every record, or nil.
func (f *field) knownMember(key string, place int) *field {
	if place < len(f.members) && f.members[place].name == key {
		return f.members[place]
	}
	return f.byName[key]
}

// member is knownMember, but notes a key that comes late.
func (r *records) member(f *field, key string, place int) *field {
	m := f.knownMember(key, place)
	if m != nil {
		return m
	}
	if _, isNoted := f.byName[key]; !isNoted && len(r.late) < maxKeys && (f.parent == nil || f.spread) {
		if f.byName == nil {
			f.byName = map[string]*field{}
		}
		key = strings.Clone(key)
		f.byName[key], r.late = nil, append(r.late, key)
	}
	return nil
}

func (r *records) setList(column int, list gjson.Result, join bool) {
	var elements []string
	for _, element := range list.ForEach {
		elements = append(elements, textOf(element))
	}
	r.set(column, gjson.Result{Type: gjson.String, Str: strings.Join(elements, ListSeparator)}, join)
}

// setKeys lists the keys of a map of weights, but for those without weight.
func (r *records) setKeys(column int, weights gjson.Result) {
	for key, weight := range weights.ForEach {
		if kind, score := cell.Outcome(weight.String()); kind != cell.Wrong && kind != cell.Blank && (kind != cell.Score || score != 0) {
			r.set(column, key, true)
		}
	}
}

func (r *records) set(column int, value gjson.Result, join bool) {
	if column == noColumn {
		return
	}
	text := textOf(value)
	if before := r.row.Cells[column]; join && before != "" {
		if len(before) > maxJoined {
			return
		}
		text = before + ListSeparator + text
	}
	r.row.Cells[column], r.isText[column] = text, value.Type == gjson.String
}

// maxJoined ends a cell that is joined from a list of objects, where it is far too long to hold the skills of an answer.
const maxJoined = 1 << 16

// textOf keeps the digits of a number as they are written, since it may be an id.
func textOf(value gjson.Result) string {
	switch value = unwrap(value); value.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return trim(value.Str)
	}
	return value.Raw
}

func (r *records) addRow() {
	start := len(r.cells)
	r.cells = append(r.cells, r.row.Cells...)
	row := Row{Cells: r.cells[start:len(r.cells):len(r.cells)], Line: r.row.Line}
	for column, text := range row.Cells {
		if r.isText[column] {
			row.keepAsText(column, text)
		}
	}
	r.pending = append(r.pending, row)
}
