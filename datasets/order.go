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
func (d draft) sort(ctx context.Context, first, second []float64) {
	if first == nil && second == nil {
		return
	}
	inParallel(len(d.Students), func(from, to int) {
		var s sorter
		for student := from; student < to && ctx.Err() == nil; student++ {
			start, end := d.History(student)
			s.keys = appendKeys(s.keys[:0], first, second, start, end)
			if !slices.IsSortedFunc(s.keys, compareKeys) {
				slices.SortFunc(s.keys, compareKeys)
				s.rearrange(d, start)
			}
		}
	})
}

// keepSkillsTogether lets an order that starts again with each skill break ties in time: within a
// tie, the skills come as they first do in the file, and the order sorts the rows of each.
func (d draft) keepSkillsTogether() {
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

// sorter is the scratch space for sorting one history after another.
type sorter struct {
	keys    []sortKey
	ids     []int32
	marks   []bool
	numbers []float64
	events  []uint64
}

func (s *sorter) rearrange(d draft, start int) {
	permute(d.Item, start, s.keys, &s.ids)
	permute(d.Set, start, s.keys, &s.ids)
	permute(d.Correct, start, s.keys, &s.marks)
	permute(d.Time, start, s.keys, &s.numbers)
	permute(d.order, start, s.keys, &s.numbers)
	permute(d.event, start, s.keys, &s.events)
}

func permute[T any](column []T, start int, keys []sortKey, scratch *[]T) {
	if column == nil {
		return
	}
	*scratch = append((*scratch)[:0], column[start:start+len(keys)]...)
	for i, key := range keys {
		column[start+i] = (*scratch)[key.row-start]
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
