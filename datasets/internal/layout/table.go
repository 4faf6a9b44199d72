package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// table reads a row per answer. A column that the file lacks is absent.
type table struct {
	*Layout
	header
	export export

	marking
	student                   int // absent where the file's name is the student
	item, skills              []int
	time, clock, order, event int
	skillName                 int
	namedSkills               map[string]bool // the cells that are in SkillNames

	// What only known exports have.
	attempt, lecture, mask, repeat, session, original, sampleName, end int
	identity                                                           []int // the columns that tell an answer from another, across samples

	plain         bool // the outcome is what one cell says
	learner       learner
	isFirstWindow bool
	scaffolds     int

	answer *Answer
	emit   Emit
	ends   cell.Times // apart from the times of the answers, whose meaning it must not sway
	joined []byte     // a date and its time of day
}

func (t *table) read(emit Emit) error {
	t.answer, t.emit, t.plain = newAnswer(), emit, t.isPlain()
	visit := t.readRow
	if t.options.Asking {
		visit = t.readQuestion
	} else if t.export.lists {
		visit = t.readLists
	}
	// DataShop's rows end in empty cells, which editors strip.
	t.file.Sparse = t.file.Sparse || t.export.kcModels && t.file.Delimiter == '\t'
	if err := t.file.Each(visit); err != nil {
		return err
	}
	if t.scaffolds > 0 {
		t.remark("scaffolding rows (%s is 0), which follow a wrong answer, are read as answers, though many papers leave them out: %d", cell.Quote(t.names[t.original]), t.scaffolds)
	}
	for _, name := range t.file.LateColumns() {
		for role, names := range plainNames {
			if names.has(key(name)) && t.options.Columns[role] == "" && (role != Correct || !t.options.Asking) {
				return fmt.Errorf("the key %s appears only far into the file: give it to the first record too, even as null", cell.Quote(name))
			}
		}
	}
	return nil
}

func (t *table) readRow(row *grid.Row) error {
	if len(row.Cells) == len(t.names) {
		return t.readAnswer(row)
	}
	if err := CheckWidth(t.file, *row, len(t.names)); err != nil {
		return t.forgiveSummary(*row, err)
	}
	if len(row.Cells) <= t.correct && t.file.Delimiter != 0 {
		return fmt.Errorf("it ends after %d cells, before the outcome", len(row.Cells))
	}
	return t.readAnswer(row)
}

func (t *table) readIDs(row *grid.Row) {
	a := t.answer
	a.Student, a.Line = cellAt(row, t.student), row.Line
	if t.student == absent {
		a.Student = t.learner.of(t.file, *row)
	}
	if !takePlainID(a.Item, row, t.item) || !takePlainID(a.Skills, row, t.skills) {
		a.Item, a.Skills = t.ids(a.Item, row, t.item), t.ids(a.Skills, row, t.skills)
	}
}

func (t *table) readAnswer(row *grid.Row) (err error) {
	a := t.answer
	t.readIDs(row)
	if reason := t.reasonAgainst(row); reason != "" {
		t.LeftOut[reason]++
		return nil
	}
	if t.sampleName != absent && t.isInOtherSample(*row) {
		t.Copies++
		return nil
	}
	isAnswer := false
	if t.plain {
		a.Correct, isAnswer, err = t.grade(cellAt(row, t.correct))
	} else {
		a.Correct, isAnswer, err = t.mark(*row)
	}
	if !isAnswer {
		return t.forgiveSummary(*row, err)
	}
	if t.repeat != absent {
		a.Event = t.options.Memory.event(isTrue(row.Cell(t.repeat)))
	} else if t.event != absent {
		a.Event = row.Cell(t.event)
	}
	if t.original != absent && equals(row.Cell(t.original), 0) {
		t.scaffolds++
	}
	if err := t.readOrder(row); err != nil {
		return err
	}
	if t.skillName != absent && len(a.Skills) == 1 {
		t.readSkillName(a.Skills[0], row)
	}
	if t.Extras != nil {
		t.readExtras(a, row)
		a.Lasting = t.lasting(row)
	}
	return t.emit(a)
}

// cellAt is Row.Cell without a copy of the row, for the cells that every row has.
func cellAt(row *grid.Row, column int) string {
	if text := plainAt(row, column); text != "" {
		return text
	}
	return row.Cell(column)
}

// plainAt returns a cell that its first letter shows to be no missing value, or else "". It is small enough to be inlined.
func plainAt(row *grid.Row, column int) string {
	if uint(column) < uint(len(row.Cells)) && cell.StartsValue(row.Cells[column]) {
		return row.Cells[column]
	}
	return ""
}

// ids returns the ids in some columns, in the memory of those of the row before.
func (t *table) ids(ids []string, row *grid.Row, columns []int) []string {
	ids = ids[:0]
	for _, column := range columns {
		if id := cellAt(row, column); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// takePlainID is ids for the usual row: it replaces one id by that of one column, or reports false.
func takePlainID(ids []string, row *grid.Row, columns []int) bool {
	if len(columns) != 1 || len(ids) != 1 {
		return len(columns) == 0
	}
	ids[0] = plainAt(row, columns[0])
	return ids[0] != ""
}

func (t *table) reasonAgainst(row *grid.Row) Reason {
	a := t.answer
	switch {
	case (a.Student == "" || len(a.Item)+len(a.Skills) == 0) && isSummary(*row):
		return SummaryRow
	case a.Student == "":
		return NoStudent
	case t.isHeader(row):
		return RepeatedHeader
	case t.attempt != absent && !equals(row.Cell(t.attempt), 1):
		return LaterAttempt
	case t.export.lecture != "" && (isTrue(row.Cell(t.lecture)) || equals(row.Cell(t.correct), -1)):
		return Lecture
	case t.export.lists && equals(row.Cell(t.correct), -1):
		return Padding
	case t.mask != absent && !t.isFirstWindow && equals(row.Cell(t.mask), -1):
		return RepeatedWindow
	}
	return ""
}

func equals(text string, want float64) bool {
	x, ok := cell.Number(text)
	return ok && x == want
}

func isTrue(text string) bool {
	kind, score := cell.Outcome(text)
	return kind == cell.Right || kind == cell.Score && score == 1
}

// isSummary reports whether a row starts with a word like Total.
func isSummary(row grid.Row) bool {
	at := slices.IndexFunc(row.Cells, isFilled)
	return at != absent && isSummaryWord(row.Cells[at])
}

func isSummaryWord(text string) bool { return isWord(text) && summaryWords.has(key(text)) }

// isHeader finds the header of a file that was appended to this one, perhaps with its byte-order mark.
func (t *table) isHeader(row *grid.Row) bool {
	return t.repeatsName(row, t.correct) && (t.student == absent || t.repeatsName(row, t.student))
}

func (t *table) repeatsName(row *grid.Row, column int) bool {
	return column < len(row.Cells) && strings.TrimPrefix(row.Cells[column], "\ufeff") == t.names[column]
}

// forgiveSummary drops the fault of a row that only sums the table up.
func (t *table) forgiveSummary(row grid.Row, fault error) error {
	if fault != nil && isSummary(row) && count(row.Cells, isFilled) < len(t.names) {
		t.LeftOut[SummaryRow]++
		return nil
	}
	return fault
}

func (t *table) readOrder(row *grid.Row) (err error) {
	a := t.answer
	if t.time != absent {
		if a.Time, a.IfDayFirst, err = t.Times.Parse(t.timeOf(row)); err != nil {
			return err
		}
	}
	if t.order != absent {
		text, ok := row.Cell(t.order), false
		if a.Order, ok = t.Ranks.Parse(text); !ok {
			if a.Order = math.NaN(); !cell.Missing(text) {
				return fmt.Errorf("the order %s is not a number: mend it, name another column with --order, or give '--order none' if the times or the rows are in order", cell.Quote(text))
			}
		}
		if t.session != absent {
			session, _ := cell.Number(row.Cell(t.session))
			a.Order += session * (1 << 16)
		}
	}
	return nil
}

// lasting returns the seconds for which a row's step stayed open after its answer, or 0.
func (t *table) lasting(row *grid.Row) float32 {
	if t.end == absent || row.Cell(t.end) == row.Cell(t.time) {
		return 0
	}
	start, _, startErr := t.ends.Parse(t.timeOf(row))
	end, _, endErr := t.ends.Parse(row.Cell(t.end))
	if startErr != nil || endErr != nil || math.IsNaN(end-start) {
		return 0
	}
	if isSerial := start < 1e5; isSerial { // a workbook counts days
		start, end = cell.Days.Seconds(start), cell.Days.Seconds(end)
	}
	return float32(math.Abs(end - start)) // day and month may be swapped
}

func (t *table) timeOf(row *grid.Row) string {
	date := cellAt(row, t.time)
	if t.clock == absent || cell.Missing(date) || cell.Missing(row.Cell(t.clock)) {
		return date
	}
	days, isSerial := cell.Number(date)
	if part, isPart := cell.Number(row.Cell(t.clock)); isSerial && isPart {
		t.joined = fmt.Append(t.joined[:0], days+part)
	} else {
		t.joined = append(append(append(t.joined[:0], date...), ' '), row.Cell(t.clock)...)
	}
	return grid.View(t.joined)
}

// readLists reads a row of lists as the rows that it stands for.
func (t *table) readLists(row *grid.Row) error {
	if err := CheckWidth(t.file, *row, len(t.names)); err != nil {
		return err
	}
	columns := slices.DeleteFunc(slices.Concat([]int{t.correct, t.time, t.mask, t.repeat}, t.item, t.skills), func(column int) bool {
		return column == absent || cell.Missing(row.Cell(column)) && column != t.correct
	})
	lists := make([][]string, len(columns))
	for i, column := range columns {
		if lists[i] = splitList(row.Cell(column)); len(lists[i]) != len(lists[0]) {
			return fmt.Errorf("%s has %d entries, but %s has %d", t.names[column], len(lists[i]), t.names[t.correct], len(lists[0]))
		}
	}
	one := grid.Row{Cells: make([]string, len(t.names)), Line: row.Line}
	for _, extra := range t.Extras {
		switch list := splitList(row.Cell(extra.column)); {
		case len(list) == len(lists[0]):
			columns, lists = append(columns, extra.column), append(lists, list)
		case len(list) == 1: // it holds for the whole row, as the fold does
			one.Cells[extra.column] = list[0]
		case !extra.Default:
			return fmt.Errorf("%s has %d entries, but %s has %d", t.names[extra.column], len(list), t.names[t.correct], len(lists[0]))
		}
	}
	if t.student != absent {
		one.Cells[t.student] = row.Cell(t.student)
	}
	t.isFirstWindow = t.mask != absent && t.options.Memory.startsHistory(row.Cell(t.student))
	for step := range lists[0] {
		for i, column := range columns {
			one.Cells[column] = strings.TrimSpace(lists[i][step])
		}
		if err := t.readAnswer(&one); err != nil {
			return fmt.Errorf("answer %d: %w", step+1, err)
		}
	}
	return nil
}

func splitList(text string) []string {
	if list, ok := cell.Brackets(text); ok {
		return list
	}
	return strings.Split(strings.ReplaceAll(text, grid.ListSeparator, ","), ",")
}
