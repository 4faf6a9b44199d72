package layout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// asTable recognizes a table with named columns and a row per answer, or pyKT's lists.
func (l *Layout) asTable() (bool, error) {
	h, at, found := l.findHeader()
	if !found {
		return false, nil
	}
	t := &table{Layout: l, header: h, export: h.export(), clock: absent}
	if err := t.chooseColumns(); err != nil {
		if h.line > 1 {
			err = l.file.At(h.line, err)
		}
		return false, err
	}
	l.Name, l.read = cmp.Or(t.export.name, "a row per answer"), t.read
	l.startAt(at+1, max(at, 0))
	return true, nil
}

// findHeader returns the row that names the most roles, if it is the header of a table of answers
// and not of a matrix. A table that the options number the columns of has its header at -1.
func (l *Layout) findHeader() (best header, at int, found bool) {
	most := 0
	for i, h := range headers(l.file) {
		named := slices.DeleteFunc(Roles(), func(role Role) bool {
			column, isChosen, _ := h.chosen(role, l.options)
			return isChosen && column == absent || !isChosen && h.first(plainNames[role]) == absent
		})
		score := len(named) + len(h.export().signature.all())
		isTable := slices.Contains(named, Correct) || slices.Contains(named, Item) || slices.Contains(named, Skill) || h.export().name != "" ||
			len(h.candidates(Correct)) > 0 && len(h.candidates(Item))+len(h.candidates(Skill)) > 0
		if isTable && max(score, 1) > most && 2*len(h.names) > usualWidth(h.sample) {
			best, at, most = h, i, max(score, 1)
		}
	}
	if outcome := l.options.Columns[Correct]; isNumber(outcome) && best.named(outcome) == absent {
		return numberedHeader(l.file.Head), -1, true
	}
	if most == 0 && cmp.Or(l.options.Columns[Correct], l.options.Columns[Item], l.options.Columns[Skill], NoColumn) != NoColumn {
		return likelyHeader(l.file), 0, true // to say what the columns are
	}
	return best, at, most > 0
}

// usualWidth returns the most common width of some rows.
func usualWidth(rows []grid.Row) (width int) {
	counts := map[int]int{}
	for _, row := range rows {
		if counts[row.Width()]++; counts[row.Width()] > counts[width] {
			width = row.Width()
		}
	}
	return width
}

// likelyHeader returns the first of the fullest rows at the top.
func likelyHeader(file *grid.File) header {
	at := fullest(file.Head[:min(len(file.Head), maxTitleRows)])
	return newHeader(file.Head[at], file.Head[at+1:])
}

func fullest(rows []grid.Row) (at int) {
	for i, row := range rows {
		if count(row.Cells, isFilled) > count(rows[at].Cells, isFilled) {
			at = i
		}
	}
	return at
}

func (l *Layout) unrecognized() error {
	return fmt.Errorf("no answers can be made out under %s: a table needs the columns student, correct, and item or skill, "+
		"or their names as --student, --correct, --item and --skill", likelyHeader(l.file).list(nil))
}

func (t *table) chooseColumns() error {
	columns := map[Role]int{}
	// The order goes before the item, since both may be called step.
	for _, role := range []Role{Correct, Student, Skill, Time, Order, Item, Event} {
		column, err := t.choose(role, columns)
		if err != nil {
			return err
		}
		if columns[role] = column; column != absent {
			t.Sources[role] = t.names[column]
		}
	}
	if columns[Item] == absent && columns[Skill] == absent && t.Sources[Order] != "" && vagueNames[Item].has(t.keys[columns[Order]]) {
		columns[Item], t.Sources[Item], columns[Order] = columns[Order], t.Sources[Order], absent
		delete(t.Sources, Order)
	}
	for _, role := range []Role{Correct, Student} {
		if columns[role] == absent {
			return fmt.Errorf("none of the columns %s is known as the %s: name it with --%s", t.list(nil), role.noun(), role)
		}
	}
	if columns[Item] == absent && columns[Skill] == absent {
		return errors.New("none of the columns " + t.list(nil) + " is known as the item or skill: name one with --item or --skill")
	}
	t.student, t.correct = columns[Student], columns[Correct]
	t.attempt, t.lecture, t.mask = t.first(t.export.attempt), t.first(t.export.lecture), t.first(t.export.mask)
	t.useIDs(columns[Item], columns[Skill])
	t.useOrder(columns[Time], columns[Order], columns[Event])
	t.Ignored = t.namesBut(slices.Concat(t.item, t.skills, []int{t.student, t.correct, t.time, t.clock, t.order, t.event, t.attempt, t.lecture, t.mask}))
	return nil
}

// choose returns a role's column: by the options, by the known export, or by its name.
func (t *table) choose(role Role, earlier map[Role]int) (int, error) {
	if column, isChosen, err := t.chosen(role, t.options); isChosen {
		return column, err
	}
	column, models := t.first(t.export.columns[role]), 0
	if role == Skill && t.export.kcModels {
		column, models = t.kcModel()
	}
	if models > 1 {
		t.remark("of %d KC models, %s was taken for the skills; --skill chooses another", models, cell.Quote(t.names[column]))
	}
	if column != absent && !t.isTaken(column, role, nil) {
		return column, nil
	}
	candidates := slices.DeleteFunc(t.candidates(role), func(column int) bool { return t.isTaken(column, role, earlier) })
	if role == Skill {
		candidates = t.withoutRepeats(candidates)
	}
	if role == Order && t.first(plainNames[Order]) == absent {
		candidates = slices.DeleteFunc(candidates, func(column int) bool { return !t.numbersHistories(column, earlier[Student]) })
	}
	if role == Time && len(candidates) == 2 {
		for i, column := range candidates {
			if t.keys[candidates[1-i]] == "date" && share(t.values(column), isTimeOfDay) == 1 {
				t.clock = column
				return candidates[1-i], nil
			}
		}
	}
	return t.only(role, candidates)
}

// numbersHistories tells a running number from one that starts again with each problem or session:
// within a student, a value comes again only at once, for another skill of the same answer.
func (t *table) numbersHistories(column, student int) bool {
	lastRow := map[[2]string]int{}
	for i, row := range t.sample {
		step := [2]string{row.Cell(student), row.Cell(column)}
		if last, seen := lastRow[step]; seen && last != i-1 {
			return false
		}
		lastRow[step] = i
	}
	return true
}

// isTaken reports whether a column has another role. An event id may be the order too.
func (t *table) isTaken(column int, role Role, earlier map[Role]int) bool {
	for other, name := range t.options.Columns {
		if name != "" && t.named(name) == column && (role != Event || other != Order && other != Time) {
			return true
		}
	}
	return role != Event && slices.Contains(slices.Collect(maps.Values(earlier)), column)
}

// isTimeOfDay takes a share of a day too, as a workbook stores it.
func isTimeOfDay(text string) bool {
	x, isNumber := cell.Number(text)
	return cell.IsClock(text) || isNumber && x >= 0 && x < 1
}

func (t *table) useIDs(item, skill int) {
	if item != absent {
		t.item = []int{item}
		if step := t.first(t.export.step); step != absent && t.options.Columns[Item] == "" {
			t.item, t.Sources[Item] = append(t.item, step), t.names[item]+" and "+t.names[step]
		}
	}
	splitter := cell.Splitter(cell.Whole)
	if skill != absent {
		t.skills = t.namesakes(skill)
		if t.export.splitter != nil {
			splitter = t.export.splitter
		} else {
			splitter = splitterFor(t.keys[skill], t.values(skill))
		}
	}
	t.useSplitter(splitter)
}

// splitterFor tells from a column's name and values whether it holds lists.
func splitterFor(key string, values []string) cell.Splitter {
	if share(values, func(text string) bool { _, ok := cell.Brackets(text); return ok }) == 1 {
		return cell.SplitBrackets
	}
	if strings.HasSuffix(key, "tags") || strings.HasSuffix(key, "ids") {
		return cell.SplitNumbers
	}
	return cell.Whole
}

func (t *table) useOrder(time, order, event int) {
	if time != absent {
		t.useTimes(t.export.timeUnit)
		if t.clock != absent {
			t.Sources[Time] += " and " + t.names[t.clock]
		}
		// Times keep 53 bits, so larger numbers also serve as the order that breaks their ties.
		isLarge := func(text string) bool { x, _ := cell.Number(text); return x >= cell.MaxExact }
		if order == absent && share(t.values(time), isLarge) > 0 {
			order = time
		}
	}
	if order != absent {
		t.Ranks = &cell.Ranks{Numbers: t.numbers()}
	}
	if t.OrderIsEvent = event != absent && event == order; t.OrderIsEvent {
		event = absent
	}
	t.time, t.order, t.event, t.HasEvents = time, order, event, event != absent
}
