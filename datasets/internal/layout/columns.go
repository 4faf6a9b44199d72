package layout

import (
	"cmp"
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
	t := &table{Layout: l, header: h, export: h.export(), clock: absent, marking: marking{override: absent, maximum: absent, right: absent}}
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
			return isChosen && column == absent || !isChosen && h.first(plainNames[role]) == absent
		})
		score := len(named) + len(h.export().signature.all())
		isTable := slices.Contains(named, Correct) || slices.Contains(named, Item) || slices.Contains(named, Skill) || h.export().name != "" ||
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
	if columns[Correct] != absent {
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
	used := slices.Concat(t.item, t.skills, []int{t.student, t.correct, t.override, t.maximum, t.right, t.time, t.clock, t.order, t.event,
		t.attempt, t.lecture, t.mask, t.repeat, t.session, t.sampleName})
	if column := t.clockColumn(used); column != absent && t.time == absent && t.order == absent && t.options.Columns[Time] == "" {
		t.remark("the answers are taken in the order of the file: if %[1]s says when they were given, give --time %[1]s", cell.Quote(t.names[column]))
	} else if t.export.unordered && t.time == absent && t.order == absent {
		t.remark("it has no time or order, and Eedi's files of this shape are shuffled: if this one is, a history in the order of the file shows no learning")
	}
	t.Ignored = t.namesBut(used)
	return nil
}

// problems returns all that keeps the table from being read, each with the flag that mends it.
func (t *table) problems(columns map[Role]int, faults map[Role]error) (problems []string) {
	for _, role := range Roles() {
		if faults[role] != nil {
			problems = append(problems, faults[role].Error())
		}
	}
	lacks := func(role Role) bool { return columns[role] == absent && faults[role] == nil }
	known := "none of the columns " + t.list(nil) + " is known as the"
	lack := func(format string, args ...any) {
		problems, known = append(problems, known+" "+fmt.Sprintf(format, args...)), "none is known as the"
	}
	if lacks(Correct) {
		if choices := t.among(choiceNames); choices != nil {
			lack("outcome: name it with --correct, or if %s holds the options chosen, give the right ones as --key FILE", t.list(choices[:1]))
		} else {
			lack("outcome: name it with --correct, and for points give the least that is right as --threshold")
		}
	}
	if lacks(Item) && lacks(Skill) {
		if len(t.largestFamily()) > 2 {
			lack("item or skill: name one with --item or --skill, or if each item has a column, name those with --items PATTERN")
		} else {
			lack("item or skill: name one with --item or --skill")
		}
	} else if lacks(Item) && t.options.Key != nil {
		lack("item, which --key needs: name it with --item")
	}
	used := slices.Collect(maps.Values(columns))
	if others := t.possibleStudents(used); lacks(Student) && t.options.Columns[Student] == "" && (others != nil || !isNamedForLearner(t.file.Stem)) {
		perhaps := ""
		if others != nil {
			perhaps = " (perhaps " + t.list(others) + ")"
		}
		lack("student: name it with --student%s, or if a file holds just one learner, give '--student none'", perhaps)
	}
	if problems == nil {
		return nil
	}
	if column := t.clockColumn(used); column != absent && lacks(Time) && t.options.Columns[Time] == "" {
		problems = append(problems, fmt.Sprintf("if %[1]s says when the answers were given, give --time %[1]s", cell.Quote(t.names[column])))
	}
	if columns[Correct] != absent && t.isPlain() && !t.export.lists && t.export.lecture == "" {
		values := t.outcomes()
		if at := slices.IndexFunc(values, func(text string) bool { kind, _ := cell.Outcome(text); return !t.isOutcome(text) && kind < cell.Blank }); at != absent {
			problems = append(problems, t.badOutcome(values[at]).Error())
		}
	}
	return problems
}

// useExport finds the columns that only a known export has.
func (t *table) useExport() {
	e := t.export
	t.attempt, t.lecture, t.mask, t.original = t.first(e.attempt), t.first(e.lecture), t.first(e.mask), t.first(e.original)
	if t.repeat = t.first(e.repeat); t.repeat != absent && t.options.Columns[Event] == "" {
		t.HasEvents, t.Sources[Event] = true, t.names[t.repeat]
	} else {
		t.repeat = absent
	}
	if t.session = absent; e.session != "" && t.order != absent && !t.options.names(Order) {
		t.session, t.OrderRestarts = t.first(e.session), true
	}
	if t.sampleName = absent; t.first("anonstudentid") != absent && !t.options.KeepCopies {
		t.sampleName = t.first("sample samplename")
		t.identity = slices.Concat([]int{t.student, t.first("problemname"), t.first("stepname"), t.first(stepTimes + " time")}, t.item)
		if t.first(stepTimes+" time") == absent {
			t.identity = append(t.identity, t.first("problemhierarchy"), t.first("problemview"))
		}
	}
	if e.caution != "" {
		t.remark("%s", e.caution)
	}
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
		candidates = t.withoutRepeats(candidates)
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

// isDuration reports a column whose name may say how long an answer took, and whose values are no clock times.
func (t *table) isDuration(column int) bool {
	return durationWords.within(t.keys[column]) && !areClockTimes(t.values(column))
}

// numbersHistories tells a running number from one that starts again with each problem or session: within a student,
// and within one time if that column is given, a value comes again only at once, for another skill of the same answer.
func (t *table) numbersHistories(column, student, time int) bool {
	lastRow := map[[3]string]int{}
	for i, row := range t.sample {
		step := [3]string{row.Cell(student), row.Cell(time), row.Cell(column)}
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

// holdsTimesOfDay takes shares of a day too, as a workbook stores them beside its numbered dates.
func (t *table) holdsTimesOfDay(column, date int) bool {
	isSerial := share(t.values(date), isNumber) == 1
	return share(t.values(column), func(text string) bool {
		x, isNumber := cell.Number(text)
		return cell.IsClock(text) || isSerial && isNumber && x >= 0 && x < 1
	}) == 1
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

func (t *table) useOrder(time, order, event int) {
	if time != absent {
		t.useTimes(t.export.timeUnit)
		t.TimeIsMoment = !mayBeDuration(t.keys[time])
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
		t.Ranks, t.OrderSeparates = &cell.Ranks{Numbers: t.numbers()}, t.keys[order] == "tieorder"
	}
	if t.OrderIsEvent = event != absent && event == order; t.OrderIsEvent {
		event = absent
	}
	t.time, t.order, t.event, t.HasEvents = time, order, event, event != absent
}
