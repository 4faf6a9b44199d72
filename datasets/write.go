package datasets

import (
	"context"
	"io"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets/tabular"
)

// Write writes a log as the plain table student,item,skill,correct,time, in Parquet if name ends in
// .parquet and else in CSV. Rows are in the order of each history; without clock times there is no time column.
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

func (l *Log) write(ctx context.Context, name string, w io.Writer, tieOrder map[int]int) error {
	columns := []tabular.Column{{Name: "student"}, {Name: "item"}, {Name: "skill"}, {Name: "correct", Type: tabular.Int}}
	if l.Time != nil {
		columns = append(columns, tabular.Column{Name: "time", Type: tabular.Time})
	}
	if len(tieOrder) > 0 {
		columns = append(columns, tabular.Column{Name: "tie_order"})
	}
	table, skills := tabular.NewFor(name, w, columns...), make([]string, l.Sets.Len())
	for set := range skills {
		skills[set] = l.Skills.Join(l.Sets.Skills(int32(set)))
	}
	for s, student := range l.Students {
		for a := l.Starts[s]; a < l.Starts[s+1]; a++ {
			table.Text(student)
			table.Text(l.Items.Name(l.Item[a]))
			table.Text(skills[l.Set[a]])
			table.Int(bit(l.Correct[a]))
			if l.Time != nil {
				table.Time(l.Time[a])
			}
			if number := tieOrder[a]; number > 0 {
				table.Text(strconv.Itoa(number))
			} else if len(tieOrder) > 0 {
				table.Text("")
			}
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
