package datasets

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Write writes a log as the plain table student,item,skill,correct,time, in Parquet if name ends in
// .parquet and else in CSV. Rows are in the order of each history; without clock times there is no time column.
// Names of skills, bundles, side columns, item facts and kept columns follow, under names by which Read knows them.
func (l *Log) Write(ctx context.Context, name string, w io.Writer) error {
	return l.write(ctx, name, w, nil)
}

// WriteDistinct is Write for a log that holds no copies. Where reading would take answers with the same
// time for one, as those from a clock of minutes among others with seconds, a column tie_order keeps them apart.
func (l *Log) WriteDistinct(ctx context.Context, name string, w io.Writer) error {
	return l.write(ctx, name, w, l.tieOrder())
}

// tieOrder numbers from 1 the answers of each tie in time in which reading would merge some.
func (l *Log) tieOrder() (numbers map[int]int) {
	if l.Time == nil {
		return nil
	}
	var clock resolution
	for _, time := range l.Time {
		clock.add(time)
	}
	numbers = map[int]int{}
	var seen map[momentKey]int
	for student := range l.Students {
		for first, last := l.History(student); first < last; {
			end, merges, isExact := first+1, false, clock.isFine() || hasSeconds(l.Time[first])
			for end < last && l.Time[end] == l.Time[first] {
				end++
			}
			seen = emptied(seen)
			for a := first; a < end && end > first+1; a++ {
				key := l.momentOf(a)
				seen[key]++
				merges = merges || isExact && seen[key] > 1 || a > first && l.continues(l.SkillsOf(a-1), a-1, a)
			}
			for a := first; a < end && merges; a++ {
				numbers[a] = a - first + 1
			}
			first = end
		}
	}
	return numbers
}

// field is a column of the plain table, and how to write an answer's cell of it.
type field struct {
	tabular.Column
	write func(table tabular.Writer, student, answer int)
}

func textField(name string, text func(student, answer int) string) field {
	return field{tabular.Column{Name: name}, func(t tabular.Writer, s, a int) { t.Text(text(s, a)) }}
}

func (l *Log) fields(tieOrder map[int]int) []field {
	skills := make([]string, l.Sets.Len())
	for set := range skills {
		skills[set] = l.Skills.Join(l.Sets.Skills(int32(set)))
	}
	fields := []field{
		textField("student", func(s, _ int) string { return l.Students[s] }),
		textField("item", func(_, a int) string { return l.Items.Name(l.Item[a]) }),
		textField("skill", func(_, a int) string { return skills[l.Set[a]] }),
		{tabular.Column{Name: "correct", Type: tabular.Int}, func(t tabular.Writer, _, a int) { t.Int(numeric.Bit(l.Correct[a])) }},
	}
	if l.Time != nil {
		fields = append(fields, field{tabular.Column{Name: "time", Type: tabular.Time}, func(t tabular.Writer, _, a int) { t.Time(l.Time[a]) }})
	}
	if len(l.SkillNames) > 0 {
		names := l.namesOfSets()
		fields = append(fields, textField("skill_name", func(_, a int) string { return names[l.Set[a]] }))
	}
	if len(tieOrder) > 0 {
		fields = append(fields, textField("tie_order", func(_, a int) string {
			if tieOrder[a] == 0 {
				return ""
			}
			return strconv.Itoa(tieOrder[a])
		}))
	}
	if l.Bundled != nil {
		start := 0
		fields = append(fields, field{tabular.Column{Name: string(BundleColumn), Type: tabular.Int}, func(t tabular.Writer, s, a int) {
			if !l.Bundled[a] {
				start = a
			}
			t.Int(start - l.Starts[s] + 1)
		}})
	}
	for _, side := range l.Side {
		fields = append(fields, side.field(side.Known.role(), func(a int) int { return a }))
	}
	for _, fact := range l.ItemFacts {
		fields = append(fields, fact.field(layout.ItemFact, func(a int) int { return int(l.Item[a]) }))
	}
	return fields
}

// namesOfSets returns a cell of names for each set of skills, empty if none has a name. Beside named ones, a skill's id stands for its name.
func (l *Log) namesOfSets() []string {
	cells := make([]string, l.Sets.Len())
	for set := range cells {
		names, isNamed := []string(nil), false
		for _, skill := range l.Sets.Skills(int32(set)) {
			id := l.Skills.Name(skill)
			names, isNamed = append(names, cmp.Or(l.SkillNames[id], id)), isNamed || l.SkillNames[id] != ""
		}
		if isNamed {
			cells[set] = strings.Join(names, SkillSeparator)
		}
	}
	return cells
}

// field writes for each answer the entry in some row, which may be None.
func (c *SideColumn) field(role Role, rowOf func(answer int) int) field {
	name := layout.Prefix[role] + c.Name
	if c.Categories != nil {
		return textField(name, func(_, a int) string {
			if rowOf(a) < 0 {
				return ""
			}
			return c.Category(rowOf(a))
		})
	}
	return field{tabular.Column{Name: name, Type: tabular.Float}, func(t tabular.Writer, _, a int) {
		if rowOf(a) < 0 {
			t.Float32(blank)
		} else {
			t.Float32(c.Numbers[rowOf(a)])
		}
	}}
}

// plainName returns a name for a kept column under which reading takes it for nothing else. An order that the log has anyway does no harm.
func (l *Log) plainName(kept KeptColumn, hasOrder bool) string {
	if role := plainRole(kept.Name); role == "" || role == OrderColumn && !hasOrder && l.rises(kept.Text) {
		return kept.Name
	}
	return layout.Prefix[layout.Kept] + kept.Name
}

// plainRole is the role that a name could have in the plain table, which has its item already.
func plainRole(name string) Role {
	if name == "step" {
		return OrderColumn
	}
	return layout.RoleOf(name)
}

// rises reports whether some cells are numbers that rise within each history.
func (l *Log) rises(cells []string) bool {
	for s := range l.Students {
		before := math.Inf(-1)
		for _, text := range cells[l.Starts[s]:l.Starts[s+1]] {
			number, isNumber := cell.Number(text)
			if !isNumber || number <= before {
				return false
			}
			before = number
		}
	}
	return true
}

func (l *Log) write(ctx context.Context, name string, w io.Writer, tieOrder map[int]int) error {
	var columns []tabular.Column
	fields := l.fields(tieOrder)
	for _, f := range fields {
		columns = append(columns, f.Column)
	}
	for _, kept := range l.Kept {
		hasOrder := slices.ContainsFunc(columns, func(c tabular.Column) bool { return plainRole(c.Name) == OrderColumn })
		columns = appendKept(columns, l.plainName(kept, hasOrder))
	}
	table := tabular.NewFor(name, w, columns...)
	for s := range l.Students {
		for a := l.Starts[s]; a < l.Starts[s+1]; a++ {
			for _, f := range fields {
				f.write(table, s, a)
			}
			l.WriteKept(table, a)
			if err := table.EndRow(); err != nil {
				return err
			}
			if a%chunkSize == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return table.Close()
}
