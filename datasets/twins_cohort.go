package datasets

import (
	"cmp"
	"iter"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// cohort indexes the students of one or two logs, to find those with nearly the same answers.
type cohort struct {
	members []*member // sorted by their marks, so that similar ones lie together
	ids     []idCounts
	marks   []markHolders
	steps   map[step]int32 // made when first needed

	held   []int32 // by mark: the last member, from 1, that neighbours was asked about and that has it
	probed []int32 // the same by member, for those that it has looked at
}

type idCounts struct {
	students, answers, right int
	left                     [2]int32 // the steps from it, after a wrong and a right answer
}

// A mark is an id with all of a student's outcomes on it. The id is an item's, or without one that of a set of skills.
type markHolders struct {
	id      int32
	holders []int32 // rising places in members
}

// member is one student of a cohort.
type member struct {
	log     *Log
	student int
	place   int32   // in members
	ids     []int32 // by answer
	marks   []int32 // rising

	weighed             bool
	byOutcomes, byOrder float64
}

func (m *member) name() string { return m.log.Students[m.student] }

func (m *member) correct() []bool {
	first, end := m.log.History(m.student)
	return m.log.Correct[first:end]
}

func newCohort(logs ...*Log) *cohort {
	type mark struct{ id, outcomes uint32 }
	c, names, marks := &cohort{}, &IDs{}, map[mark]int32{}
	for _, log := range slices.Compact(logs) {
		ids := sharedIDs(log, names)
		c.ids = append(c.ids, make([]idCounts, names.Len()-len(c.ids))...)
		outcomes := make([]uint32, names.Len()) // by id: a hash that is odd, or 0 while the student has none
		for s := range log.Students {
			first, end := log.History(s)
			m := &member{log: log, student: s, ids: ids[first:end]}
			for a, id := range m.ids {
				right := numeric.Bit(log.Correct[first+a])
				outcomes[id] = (outcomes[id]+uint32(2+2*right))*2654435761 | 1
				c.ids[id].answers, c.ids[id].right = c.ids[id].answers+1, c.ids[id].right+right
			}
			for _, id := range m.ids {
				if outcomes[id] == 0 {
					continue
				}
				key := mark{uint32(id), outcomes[id]}
				number, known := marks[key]
				if !known {
					number, marks[key], c.marks = int32(len(c.marks)), int32(len(c.marks)), append(c.marks, markHolders{id: id})
				}
				m.marks, outcomes[id] = append(m.marks, number), 0
				c.ids[id].students++
			}
			slices.Sort(m.marks)
			c.members = append(c.members, m)
		}
	}
	slices.SortStableFunc(c.members, func(a, b *member) int { return slices.Compare(a.marks, b.marks) })
	for place, m := range c.members {
		m.place = int32(place)
		for _, mark := range m.marks {
			c.marks[mark].holders = append(c.marks[mark].holders, m.place)
		}
	}
	c.held, c.probed = make([]int32, len(c.marks)), make([]int32, len(c.members))
	return c
}

// sharedIDs numbers each answer's item, or else its skills, by names that other logs may share.
func sharedIDs(log *Log, names *IDs) []int32 {
	items, sets := make([]int32, log.Items.Len()), make([]int32, log.Sets.Len())
	for item, name := range log.Items.Names() {
		items[item] = names.Add("item " + name)
	}
	for set := range sets {
		sets[set] = names.Add("skills " + log.Skills.Join(log.Sets.Skills(int32(set))))
	}
	ids := make([]int32, log.Len())
	for a, item := range log.Item {
		if ids[a] = sets[log.Set[a]]; item != None {
			ids[a] = items[item]
		}
	}
	return ids
}

// neighbours yields members at least as long as m that lack at most so many of its marks, and how many they lack.
// It looks among the holders of m's rarest marks, and of a common mark only at those that sort next to m,
// so that the time grows with the number of students and not with its square.
func (c *cohort) neighbours(m *member, most int) iter.Seq2[*member, int] {
	const mostProbes, reach = 8, 32
	return func(yield func(*member, int) bool) {
		stamp, shared := m.place+1, make([]int32, 0, len(m.marks))
		for _, mark := range m.marks {
			if c.held[mark] = stamp; len(c.marks[mark].holders) > 1 {
				shared = append(shared, mark)
			}
		}
		probes := most + 1 - (len(m.marks) - len(shared))
		slices.SortFunc(shared, func(a, b int32) int { return cmp.Or(len(c.marks[a].holders)-len(c.marks[b].holders), int(a-b)) })
		c.probed[m.place] = stamp
		for _, mark := range shared[:max(0, min(probes, mostProbes, len(shared)))] {
			holders := c.marks[mark].holders
			at, _ := slices.BinarySearch(holders, m.place)
			for _, place := range holders[max(0, at-reach):min(at+reach, len(holders))] {
				other := c.members[place]
				if c.probed[place] == stamp || len(other.marks) < len(m.marks) {
					continue
				}
				c.probed[place] = stamp
				if lacking := c.lacking(m, other, most); lacking <= most && !yield(other, lacking) {
					return
				}
			}
		}
	}
}

// lacking counts the marks of m that other lacks, and stops once they are more than most.
func (c *cohort) lacking(m, other *member, most int) int {
	lacking := len(m.marks) - len(other.marks)
	for _, mark := range other.marks {
		if lacking += numeric.Bit(c.held[mark] != m.place+1); lacking > most {
			break
		}
	}
	return lacking
}
