package datasets

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// sortKey is a row's place in its student's history.
type sortKey struct {
	first, second float64
	row           int
}

func compareKeys(a, b sortKey) int {
	switch {
	case a.first < b.first:
		return -1
	case a.first > b.first:
		return 1
	}
	return cmp.Or(cmp.Compare(a.second, b.second), a.row-b.row)
}

// sort orders each history by one column, then by another, then as the rows came. Either may be nil.
func (d *draft) sort(ctx context.Context, first, second []float64) {
	if first == nil && second == nil {
		return
	}
	inParallel(len(d.Students), func(from, to int) {
		var keys []sortKey
		rearrange := d.rearranger()
		for student := from; student < to && ctx.Err() == nil; student++ {
			start, end := d.History(student)
			if keys = appendKeys(keys[:0], first, second, start, end); !slices.IsSortedFunc(keys, compareKeys) {
				slices.SortFunc(keys, compareKeys)
				rearrange(start, keys)
			}
		}
	})
}

// keepSkillsTogether lets an order that starts again with each skill break ties in time: within a
// tie, the skills come as they first do in the file, and the order sorts the rows of each.
func (d *draft) keepSkillsTogether() {
	type visit struct {
		time float64
		set  int32
	}
	for student := range d.Students {
		first, end := d.History(student)
		visits := map[visit]int{}
		for row := first; row < end; row++ {
			at := visit{d.Time[row], d.Set[row]}
			number, known := visits[at]
			if !known {
				number, visits[at] = len(visits), len(visits)
			}
			d.order[row] += float64(number) * (1 << 32)
		}
	}
}

// appendKeys lets a row without a value take that of the row before, so that it stays behind it.
func appendKeys(keys []sortKey, first, second []float64, start, end int) []sortKey {
	keys = slices.Grow(keys, end-start)
	key := sortKey{first: math.Inf(-1), second: math.Inf(-1)}
	for key.row = start; key.row < end; key.row++ {
		if first != nil && !math.IsNaN(first[key.row]) {
			key.first = first[key.row]
		}
		if second != nil && !math.IsNaN(second[key.row]) {
			key.second = second[key.row]
		}
		keys = append(keys, key)
	}
	return keys
}

// rearranger returns a function that puts the rows of some keys in place of those from start on. Each goroutine needs its own.
func (d *draft) rearranger() func(start int, keys []sortKey) {
	var rows []int32
	var permuters []func(int, []int32)
	for _, c := range d.columns() {
		permuters = append(permuters, c.permuter())
	}
	return func(start int, keys []sortKey) {
		rows = rows[:0]
		for _, key := range keys {
			rows = append(rows, int32(key.row))
		}
		for _, permute := range permuters {
			permute(start, rows)
		}
	}
}

// renumberItems numbers the items in the order of the log, whatever that of the file was. Every item must have an answer.
func (l *Log) renumberItems() {
	numbers, next := slices.Repeat([]int32{None}, l.Items.Len()), int32(0)
	for a, item := range l.Item {
		if item == None {
			continue
		}
		if numbers[item] == None {
			numbers[item] = next
			next++
		}
		l.Item[a] = numbers[item]
	}
	l.Items.renumber(numbers)
}

// renumberSkills does the same for skills and their sets, and drops those that no answer has.
func (l *Log) renumberSkills() {
	skills, sets := &IDs{}, &SkillSets{}
	numbers := slices.Repeat([]int32{None}, l.Sets.Len())
	var list []int32
	for a, set := range l.Set {
		if numbers[set] == None {
			list = list[:0]
			for _, skill := range l.Sets.Skills(set) {
				list = append(list, skills.Add(l.Skills.Name(skill)))
			}
			numbers[set] = sets.Add(list)
		}
		l.Set[a] = numbers[set]
	}
	l.Skills, l.Sets = skills, sets
}
