package datasets

import (
	"maps"
	"math"
	"slices"
)

// concatenate returns the answers of one log and then those of another, without students. The ids of the first keep their
// numbers. A column that one log lacks is blank there, and only the first has kept columns and Origins.
func concatenate(first, second *Log) *Log {
	out := &Log{Items: &IDs{}, Skills: &IDs{}, Sets: &SkillSets{}, Correct: slices.Concat(first.Correct, second.Correct)}
	if len(first.SkillNames)+len(second.SkillNames) > 0 {
		out.SkillNames = map[string]string{}
		maps.Copy(out.SkillNames, second.SkillNames)
		maps.Copy(out.SkillNames, first.SkillNames)
	}
	lengths := [2]int{first.Len(), second.Len()}
	var itemsOf [2][]int32
	for n, log := range []*Log{first, second} {
		items, skills, sets := addAll(out.Items, log.Items), addAll(out.Skills, log.Skills), make([]int32, log.Sets.Len())
		for set := range sets {
			sets[set] = out.Sets.Add(appendRows(nil, skills, log.Sets.Skills(int32(set))))
		}
		for _, item := range log.Item {
			if item != None {
				item = items[item]
			}
			out.Item = append(out.Item, item)
		}
		out.Set, itemsOf[n] = appendRows(out.Set, sets, log.Set), items
	}
	out.Time, out.Bundled = padded(first.Time, second.Time, lengths, math.NaN()), padded(first.Bundled, second.Bundled, lengths, false)
	out.Side = combine([2][]SideColumn{first.Side, second.Side}, out.Len(), func(n, row int) int { return n*first.Len() + row })
	out.ItemFacts = combine([2][]SideColumn{first.ItemFacts, second.ItemFacts}, out.Items.Len(), func(n, row int) int { return int(itemsOf[n][row]) })
	out.Origins = padded(first.Origins, nil, lengths, Origin{})
	for _, kept := range first.Kept {
		out.Kept = append(out.Kept, KeptColumn{kept.Name, padded(kept.Text, nil, lengths, "")})
	}
	return out
}

// addAll adds the ids of from, and returns their numbers.
func addAll(to, from *IDs) []int32 {
	numbers := make([]int32, from.Len())
	for id, name := range from.Names() {
		numbers[id] = to.Add(name)
	}
	return numbers
}

// padded joins two columns of the given lengths. It returns nil if both are.
func padded[T any](first, second []T, lengths [2]int, missing T) []T {
	if first == nil && second == nil {
		return nil
	}
	values := slices.Repeat([]T{missing}, lengths[0]+lengths[1])
	copy(values, first)
	copy(values[lengths[0]:], second)
	return values
}

// combine makes one column of each name. Where both logs give an entry, the first stands. Where one has categories, so has the result.
func combine(columns [2][]SideColumn, rows int, place func(log, row int) int) (combined []SideColumn) {
	all := slices.Concat(columns[0], columns[1])
	for _, c := range all {
		isSame := func(other SideColumn) bool { return other.Name == c.Name && other.Known == c.Known }
		if slices.ContainsFunc(combined, isSame) {
			continue
		}
		out := SideColumn{Name: c.Name, Known: c.Known, Default: c.Default}
		if slices.ContainsFunc(all, func(other SideColumn) bool { return isSame(other) && other.Categories != nil }) {
			out.Categories, out.Codes = &IDs{}, slices.Repeat([]int32{None}, rows)
		} else {
			out.Numbers = slices.Repeat([]float32{blank}, rows)
		}
		for log, own := range columns {
			if i := slices.IndexFunc(own, isSame); i >= 0 {
				out.fillFrom(&own[i], func(row int) int { return place(log, row) })
			}
		}
		combined = append(combined, out)
	}
	return combined
}

// fillFrom copies the entries of another column to those places that are still blank.
func (c *SideColumn) fillFrom(from *SideColumn, place func(row int) int) {
	for row := range max(len(from.Numbers), len(from.Codes)) {
		switch to := place(row); {
		case from.IsBlank(row) || !c.IsBlank(to):
		case c.Categories != nil:
			c.Codes[to] = c.Categories.Add(from.Category(row))
		default:
			c.Numbers[to] = from.Numbers[row]
		}
	}
}
