package datasets

import (
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Summary is the size and shape of a log.
type Summary struct {
	Students int `json:"students"`
	Answers  int `json:"answers"`
	Correct  int `json:"correct"`
	Items    int `json:"items"`
	Skills   int `json:"skills"`

	WithoutItem   int    `json:"without_item"`
	WithoutSkill  int    `json:"without_skill"`
	SeveralSkills int    `json:"with_several_skills"`
	ClockTimes    bool   `json:"clock_times"`
	History       Spread `json:"history_length"`

	// Bundles counts those of two or more answers, and Bundled the answers in them.
	Bundles int `json:"bundles,omitempty"`
	Bundled int `json:"answers_in_bundles,omitempty"`
}

// SideSummary describes a side column.
type SideSummary struct {
	Name       string `json:"name"`
	Known      Known  `json:"known"`
	Categories int    `json:"categories"` // 0 in a column of numbers
	Blank      int    `json:"blank"`
}

func summarizeSide(columns []SideColumn, rows int) (summaries []SideSummary) {
	for _, c := range columns {
		s := SideSummary{Name: c.Name, Known: c.Known}
		if c.Categories != nil {
			s.Categories = c.Categories.Len()
		}
		for row := range rows {
			s.Blank += numeric.Bit(c.IsBlank(row))
		}
		summaries = append(summaries, s)
	}
	return summaries
}

// Spread is the five-number summary of some counts, and their mean.
type Spread struct {
	Least         int     `json:"least"`
	LowerQuartile int     `json:"lower_quartile"`
	Median        int     `json:"median"`
	UpperQuartile int     `json:"upper_quartile"`
	Most          int     `json:"most"`
	Mean          float64 `json:"mean"`
}

// Summarize counts what a log holds. Items and skills count only if they have an answer.
func Summarize(log *Log) Summary {
	s := Summary{Students: len(log.Students), Answers: log.Len(), ClockTimes: log.Time != nil, History: historySpread(log)}
	items, bySet := make([]bool, log.Items.Len()), make([]int, log.Sets.Len())
	for a, item := range log.Item {
		if item == None {
			s.WithoutItem++
		} else {
			items[item] = true
		}
		bySet[log.Set[a]]++
	}
	skills := make([]bool, log.Skills.Len())
	for set, answers := range bySet {
		list := log.Sets.Skills(int32(set))
		for _, skill := range list {
			skills[skill] = skills[skill] || answers > 0
		}
		if len(list) > 1 {
			s.SeveralSkills += answers
		}
	}
	s.Correct, s.Items, s.Skills, s.WithoutSkill = countTrue(log.Correct), countTrue(items), countTrue(skills), bySet[NoSkills]
	for a, joins := range log.Bundled {
		s.Bundles += numeric.Bit(joins && !log.Bundled[a-1])
	}
	s.Bundled = s.Bundles + countTrue(log.Bundled)
	return s
}

func countTrue(marks []bool) (count int) {
	for _, mark := range marks {
		count += numeric.Bit(mark)
	}
	return count
}

func historySpread(log *Log) Spread {
	if len(log.Students) == 0 {
		return Spread{}
	}
	lengths := make([]int, len(log.Students))
	for s := range lengths {
		lengths[s] = log.Starts[s+1] - log.Starts[s]
	}
	slices.Sort(lengths)
	quartile := func(q int) int { return lengths[q*(len(lengths)-1)/4] }
	return Spread{quartile(0), quartile(1), quartile(2), quartile(3), quartile(4), float64(log.Len()) / float64(len(lengths))}
}
