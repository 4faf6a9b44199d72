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
	t := &table{Layout: l, header: h, export: h.export(), clock: absent, skillName: absent, marking: marking{override: absent, maximum: absent, right: absent}}
	if l.options.Asking {
		if t.export = h.askedAs(); t.export.lists {
			return false, errors.New("it has a row of lists for each student: give a row for each question")
		}
	}
	if code := t.export.missing; code != "" {
		l.missing = append(l.missing, code)
	}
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
			return role == Bundle || isChosen && column == absent || !isChosen && h.first(plainNames[role]) == absent
		})
		score := len(named) + len(h.export().signature.all())
		isTable := slices.Contains(named, Correct) || slices.Contains(named, Item) || slices.Contains(named, Skill) || h.export().name != "" ||
			l.options.Asking && (slices.Contains(named, Student) || h.askedAs().name != "") ||
			len(h.candidates(Correct))+len(h.where(soundsLikeScore)) > 0 && len(h.candidates(Item))+len(h.candidates(Skill)) > 0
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

func (t *table) chooseColumns() error {
	columns, faults := map[Role]int{}, map[Role]error{}
	// The order goes before the item, since both may be called step.
	for _, role := range []Role{Correct, Student, Skill, Time, Order, Item, Event} {
		if columns[role], faults[role] = t.choose(role, columns); columns[role] != absent {
			t.Sources[role] = t.names[columns[role]]
		}
	}
	if columns[Item] == absent && columns[Skill] == absent && t.Sources[Order] != "" && vagueNames[Item].has(t.keys[columns[Order]]) {
		columns[Item], t.Sources[Item], columns[Order] = columns[Order], t.Sources[Order], absent
		delete(t.Sources, Order)
	}
	if t.correct = absent; columns[Correct] != absent && !t.options.Asking {
		t.useOutcome(columns[Correct])
	}
	if err := refusal(t.problems(columns, faults)); err != nil {
		return err
	}
	if t.student = columns[Student]; t.student == absent {
		t.Sources[Student] = "the file's name"
	}
	t.useIDs(columns[Item], columns[Skill])
	t.useOrder(columns[Time], columns[Order], columns[Event])
	t.useExport()
	extras, err := t.useExtras(t.header, map[Role][]string{KnownBefore: t.export.before, KnownAfter: t.export.after})
	if err != nil {
		return err
	}
	if t.correct != absent && t.isNamedAs(t.header, t.correct, KnownBefore) {
		return fmt.Errorf("--%s is %s, which is the outcome itself", KnownBefore, cell.Quote(t.names[t.correct]))
	}
	if t.end = t.first(t.export.end); t.time == absent || t.Sources[KnownAfter] == "" {
		t.end = absent
	}
	used := slices.Concat(extras, t.item, t.skills, []int{t.student, t.correct, t.override, t.maximum, t.right, t.time, t.clock, t.order, t.event,
		t.attempt, t.lecture, t.mask, t.repeat, t.session, t.sampleName, t.skillName})
	if column := t.clockColumn(used); column != absent && t.time == absent && t.order == absent && t.options.Columns[Time] == "" {
		t.remark("the answers are taken in the order of the file: if %[1]s says when they were given, give --time %[1]s", cell.Quote(t.names[column]))
	} else if t.export.unordered && t.time == absent && t.order == absent {
		t.remark("it has no time or order, and Eedi's files of this shape are shuffled: if this one is, a history in the order of the file shows no learning")
	}
	t.Ignored = t.namesBut(used)
	return nil
}

// choose returns a role's column: by the options, by the known export, or by its name.
func (t *table) choose(role Role, earlier map[Role]int) (int, error) {
	if role == Correct {
		return t.chooseOutcome()
	}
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
	if isTieBreak := role == Order && t.export.session != ""; column != absent && !t.isTaken(column, role, nil) && (!isTieBreak || earlier[Time] != absent) {
		return column, nil
	}
	untaken := func(columns []int) []int {
		return slices.DeleteFunc(columns, func(column int) bool { return t.isTaken(column, role, earlier) })
	}
	candidates := untaken(t.candidates(role))
	switch {
	case role == Skill && len(candidates) == 0:
		candidates = untaken(t.among(goalNames))
		candidates = candidates[:min(len(candidates), 1)]
	case role == Skill:
		candidates = t.withoutNames(t.withoutRepeats(candidates))
	case role == Order && t.first(plainNames[Order]) == absent:
		running := slices.DeleteFunc(slices.Clone(candidates), func(column int) bool { return !t.numbersHistories(column, earlier[Student], absent) })
		if len(running) == 0 && t.export.name == "" && areClockTimes(t.values(earlier[Time])) {
			running = slices.DeleteFunc(append(candidates, untaken(t.fitting(Order, placeNames))...), func(column int) bool {
				return vagueNames[Item].has(t.keys[column]) || !t.numbersHistories(column, earlier[Student], earlier[Time])
			})
			running = running[:min(len(running), 1)]
		}
		candidates = running
	case role == Time && t.options.TimeUnit == "":
		if candidates = slices.DeleteFunc(candidates, t.isDuration); len(candidates) == 0 {
			candidates = untaken(t.fitting(Time, vagueNames[Time]))
		}
	}
	if role == Time && len(candidates) == 2 {
		for i, column := range candidates {
			if t.keys[candidates[1-i]] == "date" && t.holdsTimesOfDay(column, candidates[1-i]) {
				t.clock = column
				return candidates[1-i], nil
			}
		}
	}
	return t.only(role, candidates)
}

// isTaken reports whether a column has another role. An event id may be the order too, and any column the bundle.
func (t *table) isTaken(column int, role Role, earlier map[Role]int) bool {
	// What is known only after an answer cannot say when it was given, nor cast doubt on its outcome.
	isRival := role == Correct && t.first(plainNames[Correct]) != absent && t.first(plainNames[Correct]) != column
	if (role == Time || role == Order) && t.isNamedAs(t.header, column, KnownAfter) || isRival && t.isNamedAs(t.header, column, KnownBefore, KnownAfter) {
		return true
	}
	for other, name := range t.options.Columns {
		if name != "" && other != Bundle && t.named(name) == column && (role != Event || other != Order && other != Time) {
			return true
		}
	}
	return role != Event && slices.Contains(slices.Collect(maps.Values(earlier)), column)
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
		t.skills, t.skillName, t.namedSkills = t.namesakes(skill), t.nameColumn(skill), map[string]bool{}
		if t.export.splitter != nil {
			splitter = t.export.splitter
		} else {
			splitter = splitterFor(t.keys[skill], t.values(skill))
		}
	}
	t.useSplitter(splitter)
	if t.export.splitter == nil && t.options.SkillSeparator == "" {
		t.hintAtSeparator(t.values(skill))
	}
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
