package datasets

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// Rows says what becomes of an answer that a file stores as a row per skill.
type Rows string

const (
	// Merged joins such rows into one answer. It is the default.
	Merged Rows = "answers"
	// AsIs keeps every row as an answer of its own, as the papers do. It inflates scores.
	AsIs Rows = "as-is"
)

// Skipped says what becomes of a question without an answer.
type Skipped = layout.Skipped

// The ways to take a skipped question. With neither, it is left out unless the export itself gives it no marks.
const (
	SkippedWrong   = layout.SkippedWrong
	SkippedLeftOut = layout.SkippedLeftOut
)

// Role is what a column is for.
type Role = layout.Role

// The roles of columns.
const (
	StudentColumn = layout.Student
	ItemColumn    = layout.Item
	SkillColumn   = layout.Skill
	CorrectColumn = layout.Correct
	TimeColumn    = layout.Time
	OrderColumn   = layout.Order  // numbers that sort a history; if chosen, it goes before the time
	EventColumn   = layout.Event  // rows that share a student, an item and this id are one answer
	BundleColumn  = layout.Bundle // a student's answers that share this value were given before any of their outcomes was known
)

// Roles returns the roles that ReadOptions.Columns chooses a column for.
func Roles() []Role { return layout.Roles() }

// ExtraRoles returns the further keys of FileReading.Columns, each of which stands for any number of columns.
func ExtraRoles() []Role { return layout.ExtraRoles() }

// NoColumn, chosen for a role, leaves it empty.
const NoColumn = layout.NoColumn

// DateOrder says how to read 01/02/2024: "day-first" or "month-first".
type DateOrder = cell.DateOrder

// TimeUnit says what the numbers of a time column count: "seconds", "milliseconds",
// "microseconds", "nanoseconds", a spreadsheet's "days", or nothing but an "order".
type TimeUnit = cell.Unit

// ReadOptions overrides what would be told from the files. The zero value reads most of them.
type ReadOptions struct {
	Rows Rows `json:"rows,omitempty"`
	// Columns chooses columns by name, or in a table without a header by number from 1.
	Columns map[Role]string `json:"columns,omitempty"`
	// Lines says what the lines of ids in a sequence file hold: ItemColumn, SkillColumn or both, in order.
	Lines []Role `json:"lines,omitempty"`
	// SkillsFile gives each item its skills, as a list or a Q-matrix.
	SkillsFile     string `json:"skills_file,omitempty"`
	SkillSeparator string `json:"skill_separator,omitempty"`
	// Threshold is the least score that counts as right. With 0, only full credit does.
	Threshold float64   `json:"threshold,omitempty"`
	Dates     DateOrder `json:"dates,omitempty"`
	TimeUnit  TimeUnit  `json:"time_unit,omitempty"`
	Sheet     string    `json:"sheet,omitempty"`
	// Missing lists the outcome codes that mean no answer, such as 9 and 99.
	Missing []string `json:"missing,omitempty"`
	// Skipped says what becomes of those, and of blank outcomes.
	Skipped Skipped `json:"skipped,omitempty"`
	// Key is a file with the right option of each item. The outcomes are then the options that were chosen.
	Key string `json:"key,omitempty"`
	// Items names the item columns of a matrix, as shell patterns.
	Items []string `json:"items,omitempty"`
	// KnownBefore and KnownAfter name side columns, besides those that a known export has. NoColumn among them turns those off.
	KnownBefore []string `json:"known_before,omitempty"`
	KnownAfter  []string `json:"known_after,omitempty"`
	// ItemsFile gives each item numbers and categories.
	ItemsFile string `json:"items_file,omitempty"`
	// Keep names the columns whose text is carried to the outputs.
	Keep []string `json:"keep,omitempty"`

	// KeepIfThere names more columns to keep, which a file need not have.
	KeepIfThere []string `json:"-"`
	// KeepOneTime keeps a clock time that all rows share. It says nothing within the data, but places it before or after other times.
	KeepOneTime bool `json:"-"`
	// NumberLines fills Log.Origins. The answers must be in one file.
	NumberLines bool `json:"-"`
	// Earlier is how a model's training data was read. It fills the options left out here, wherever it applies to a file.
	Earlier *ReadOptions `json:"-"`
	// Progress, if set, is told now and then what share of the input has been read.
	Progress func(share float64) `json:"-"`

	asking bool // the rows are questions
}

// Validate reports options that make no sense for any file.
func (o ReadOptions) Validate() error {
	isID := func(role Role) bool { return role == ItemColumn || role == SkillColumn }
	switch {
	case o.Rows != "" && o.Rows != Merged && o.Rows != AsIs:
		return fmt.Errorf("--rows is %q: it must be %s or %s", o.Rows, Merged, AsIs)
	case o.Dates != "" && o.Dates != cell.DayFirst && o.Dates != cell.MonthFirst:
		return fmt.Errorf("--dates is %q: it must be %s or %s", o.Dates, cell.DayFirst, cell.MonthFirst)
	case o.TimeUnit != "" && !slices.Contains(cell.Units(), o.TimeUnit):
		return fmt.Errorf("--time-unit is %q: it must be one of %s", o.TimeUnit, cell.Units())
	case o.Threshold < 0 || math.IsNaN(o.Threshold) || math.IsInf(o.Threshold, 0):
		return fmt.Errorf("--threshold is %v: it must be a number above 0", o.Threshold)
	case len(o.Lines) > 2 || len(o.Lines) > 0 && !isID(o.Lines[0]) || len(o.Lines) == 2 && (!isID(o.Lines[1]) || o.Lines[0] == o.Lines[1]):
		return fmt.Errorf("--lines is %s: it must be 'item', 'skill', 'item,skill' or 'skill,item'", o.Lines)
	case o.SkillsFile == Stdin:
		return fmt.Errorf("--skills-file is %q: it must be a file, since it is read for every part of the data", o.SkillsFile)
	case o.ItemsFile == Stdin:
		return fmt.Errorf("--items-file is %q: it must be a file, since it is read for every part of the data", o.ItemsFile)
	case o.Key == Stdin:
		return fmt.Errorf("--key is %q: it must be a file, since it is read for every part of the data", o.Key)
	case o.Skipped != "" && o.Skipped != SkippedWrong && o.Skipped != SkippedLeftOut:
		return fmt.Errorf("--skipped is %q: it must be %s or %s", o.Skipped, SkippedWrong, SkippedLeftOut)
	}
	for _, pattern := range o.Items {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return fmt.Errorf("--items is %q: it must be a shell pattern, such as 'q*'", pattern)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(o.Columns)) {
		if !slices.Contains(Roles(), role) {
			return fmt.Errorf("%q is not a role of a column: those are %s", role, Roles())
		}
	}
	return nil
}

func (o ReadOptions) layout() layout.Options {
	extras := map[Role][]string{}
	for role, names := range o.extras() {
		extras[role] = *names
	}
	return layout.Options{
		Columns: o.Columns, Extras: extras, Lines: o.Lines, SkillSeparator: o.SkillSeparator,
		Threshold: o.Threshold, Dates: o.Dates, TimeUnit: o.TimeUnit,
		Missing: o.Missing, Skipped: o.Skipped, Items: o.Items, KeepCopies: o.Rows == AsIs, Asking: o.asking, NumberLines: o.NumberLines,
	}
}

// extras returns the options that name any number of columns.
func (o *ReadOptions) extras() map[Role]*[]string {
	return map[Role]*[]string{layout.KnownBefore: &o.KnownBefore, layout.KnownAfter: &o.KnownAfter, layout.Kept: &o.Keep}
}

// WithoutDefaults returns the options with no bundles or side columns but those that they name.
func (o ReadOptions) WithoutDefaults() ReadOptions {
	columns := map[Role]string{BundleColumn: NoColumn}
	maps.Copy(columns, o.Columns)
	o.Columns, o.KnownBefore, o.KnownAfter = columns, append(slices.Clip(o.KnownBefore), NoColumn), append(slices.Clip(o.KnownAfter), NoColumn)
	return o
}

// ordersFirst reports whether an order column was chosen, which then goes before the time.
func (o ReadOptions) ordersFirst() bool {
	return o.Columns[OrderColumn] != "" && o.Columns[OrderColumn] != NoColumn
}
