// Package layout tells how the rows of a file hold answers, and streams those answers.
package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Role is what a column is for. Its text is the name of the flag that chooses the column.
type Role string

// The roles of columns.
const (
	Student Role = "student"
	Item    Role = "item"
	Skill   Role = "skill"
	Correct Role = "correct"
	Time    Role = "time"
	Order   Role = "order"
	Event   Role = "event"
	Bundle  Role = "bundle"
)

// Roles returns the roles that one column may have.
func Roles() []Role { return []Role{Student, Item, Skill, Correct, Time, Order, Event, Bundle} }

// NoColumn, chosen for a role, leaves it empty.
const NoColumn = "none"

// Options overrides what would be told from the file.
type Options struct {
	Columns        map[Role]string   // by name, or in a table without a header by number from 1
	Extras         map[Role][]string // the same; NoColumn turns the usual ones off
	Lines          []Role            // what the lines of ids in a sequence file hold
	SkillSeparator string
	Threshold      float64 // the least score that is right; 0 for full credit only
	Dates          cell.DateOrder
	TimeUnit       cell.Unit
	Missing        []string // outcome codes for no answer
	Skipped        Skipped
	Key            Key
	Items          []string // shell patterns for the item columns of a matrix
	KeepCopies     bool
	Asking         bool // the rows are questions, which need no outcome
	NumberLines    bool // fill Memory.CopiedLines
	Memory         *Memory
}

// names reports whether the options name a column for a role.
func (o Options) names(role Role) bool { return o.Columns[role] != "" && o.Columns[role] != NoColumn }

// ItemSeparator joins the parts of an item's id, such as DataShop's problem and step.
const ItemSeparator = " / "

// Answer is one row of an answer. Its text is valid only while it is being emitted.
type Answer struct {
	Student  string
	Position int      // of a student without an id, from 1
	Item     []string // the parts of its id
	Skills   []string // cells, for Layout.SplitSkills
	Correct  bool
	// Marks takes the place of Item and Correct in a layout with Items: a whole row, with 0, 1 or Unanswered for each.
	Marks []byte

	Time       float64 // as Layout.Times gave it
	IfDayFirst int32
	Order      float64 // NaN for none
	Event      string
	Lasting    float32  // the seconds after Time until the columns known after were known
	Extras     []string // a cell for each of Layout.Extras

	Line int
}

// Unanswered is the mark of an item without an answer.
const Unanswered = 2

// Emit takes the answers of a file in its order.
type Emit func(*Answer) error

// Layout is how one file holds its answers.
type Layout struct {
	Name    string
	Sources map[Role]string // where each role is taken from, in words
	Ignored []string        // the names of the columns without a role
	Remarks []string
	Tally

	Anonymous    bool     // students have a position and no id
	Items        []string // the columns of a matrix, in order
	Extras       []Extra
	Numbers      cell.Numbers // how the file spells them
	SplitSkills  cell.Splitter
	SkillNames   []SkillName // once the file is read
	Times        *cell.Times // nil without times
	Ranks        *cell.Ranks // nil without an order column; files that are read together must share one
	HasEvents    bool        // in Answer.Event
	OrderIsEvent bool
	// OrderRestarts says that the order counts within each skill, and so only breaks ties in time.
	OrderRestarts bool
	// OrderSeparates says that rows which differ in their order are no copies, whatever their times.
	OrderSeparates bool
	// TimeIsMoment says that the times are known to be when answers were given, whatever their numbers are.
	TimeIsMoment bool

	file    *grid.File
	options Options
	read    func(Emit) error
}

// Detect tells the layout from the head of a file.
func Detect(file *grid.File, options Options) (*Layout, error) {
	l := &Layout{file: file, options: options, Sources: map[Role]string{}, Tally: newTally(options)}
	layouts := []func() (bool, error){l.asQuiz, l.asChoices, l.asTable, l.asHMM, l.asSequences, l.asMatrix}
	switch {
	case options.Asking:
		layouts = []func() (bool, error){l.asQuestions}
	case options.Items != nil:
		layouts = []func() (bool, error){l.asQuiz, l.asChoices, l.asMatrix}
	case options.Key != nil:
		layouts = []func() (bool, error){l.asChoices, l.asTable}
	}
	for _, recognize := range layouts {
		if found, err := recognize(); err != nil {
			return nil, withOtherSheets(file, err)
		} else if found {
			if l.Extras != nil {
				l.Numbers = l.numbers()
			}
			return l, l.checkOptions()
		}
	}
	return nil, withOtherSheets(file, l.unrecognized())
}

func withOtherSheets(file *grid.File, err error) error {
	if len(file.Others) > 0 {
		return fmt.Errorf("%s: %w; --sheet chooses among the others, %q", file.Format, err, file.Others)
	}
	return err
}

// checkOptions refuses a choice of column that the layout had no use for.
func (l *Layout) checkOptions() error {
	for _, role := range Roles() {
		if name := l.options.Columns[role]; l.options.names(role) && l.Sources[role] == "" {
			return fmt.Errorf("--%s is %s, but the file (%s) has no such column", role, cell.Quote(name), l.Name)
		}
	}
	return l.checkExtras()
}

// WholeColumns returns those Sources that are one column of the file's first row, by its exact name.
func (l *Layout) WholeColumns() map[Role]string {
	columns := map[Role]string{}
	for _, role := range Roles() {
		for _, name := range l.file.Head[0].Cells {
			if source := l.Sources[role]; name != "" && (source == name || source == cell.Quote(name)) {
				columns[role] = name
			}
		}
	}
	return columns
}

// Read emits the answers. Afterwards the Tally is complete.
func (l *Layout) Read(emit Emit) error {
	if err := l.read(emit); err != nil {
		return err
	}
	return l.checkKey()
}

func (l *Layout) remark(format string, args ...any) {
	l.Remarks = append(l.Remarks, fmt.Sprintf(format, args...))
}

// startAt passes over the rows before the data, of which the first titles hold no column names.
func (l *Layout) startAt(data, titles int) {
	l.file.Skip(data)
	if titles > 0 {
		l.remark("lines above the table that were passed over: %d", titles)
	}
}

// numbers takes a file with semicolons to have decimal commas, unless a number shows otherwise.
func (l *Layout) numbers() cell.Numbers {
	hasPoint := func(row grid.Row) bool { return slices.ContainsFunc(row.Cells, cell.HasDecimalPoint) }
	return cell.Numbers{DecimalComma: l.file.Delimiter == ';' && !slices.ContainsFunc(l.file.Head, hasPoint)}
}

func (l *Layout) useTimes(unit cell.Unit) {
	if l.options.TimeUnit != "" {
		unit = l.options.TimeUnit
	}
	l.Times = &cell.Times{Numbers: l.numbers(), Order: l.options.Dates, Unit: unit, From1904: l.file.From1904}
}

// useSplitter sets how a cell is cut into skills, beyond the separator of the plain CSV.
func (l *Layout) useSplitter(usual cell.Splitter) {
	if separator := l.options.SkillSeparator; separator != "" {
		usual = cell.SplitAt(separator)
	}
	if split := usual; l.file.Delimiter == ';' {
		usual = func(text string) []string {
			if whole, hasDecimal := strings.CutSuffix(text, ",0"); hasDecimal && isNumber(whole) {
				return cell.Whole(text) // 13,0 is one id that was saved as a fraction
			}
			return split(text)
		}
	}
	l.SplitSkills = cell.SplitAt(grid.ListSeparator).Then(usual)
}

func newAnswer() *Answer { return &Answer{Time: math.NaN(), Order: math.NaN()} }

// CheckWidth refuses a row whose cells may have slipped into other columns.
func CheckWidth(file *grid.File, row grid.Row, width int) error {
	if len(row.Cells) == width || row.Width() <= width && (len(row.Cells) > width || file.Sparse) {
		return nil
	}
	return fmt.Errorf("it has %d cells, but the table has %d columns", len(row.Cells), width)
}

// column returns the cells of some rows in one column that are not blank.
func column(rows []grid.Row, index int) (cells []string) {
	for _, row := range rows {
		if text := row.Cell(index); !cell.Missing(text) {
			cells = append(cells, text)
		}
	}
	return cells
}

// share returns the share of cells that pass a test, and 0 for no cells.
func share(cells []string, test func(string) bool) float64 {
	return float64(count(cells, test)) / float64(max(len(cells), 1))
}

func count(cells []string, test func(string) bool) (n int) {
	for _, text := range cells {
		if test(text) {
			n++
		}
	}
	return n
}

func distinct(cells []string) int {
	seen := map[string]bool{}
	for _, text := range cells {
		seen[text] = true
	}
	return len(seen)
}

func isNumber(text string) bool {
	_, ok := cell.Number(text)
	return ok
}

func isFilled(text string) bool { return text != "" }
