package report

import (
	"fmt"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/internal/chart"
)

// groupCounts is what the students of each capability group did.
type groupCounts struct {
	answers [features.GroupCount]tally
	moves   [features.GroupCount][features.GroupCount]float64 // from one interval to the next
}

func (r *runReport) countGroups() (g groupCounts) {
	group := r.predictions.Group
	for s := range r.log.Students {
		first, end := r.log.History(s)
		for a := first; a < end; a++ {
			if r.scored(a) {
				g.answers[group[a]].add(r.log.Correct[a], 0)
			}
			if a > first && (a-first)%features.Interval == 0 {
				g.moves[group[a-1]][group[a]]++
			}
		}
	}
	return g
}

func (r *runReport) groups() *Section {
	if r.predictions.Group == nil {
		return nil
	}
	g := r.countGroups()
	var names []string
	var stays, later float64 // of the moves after the first
	size, right := chart.Series{Mark: chart.Bars}, chart.Series{Mark: chart.Points}
	heat := &chart.Heat{Label: "Share of the group that moves there"}
	low, high := 1.0, 0.0
	for group, answers := range g.answers {
		names = append(names, strconv.Itoa(group))
		size.X, size.Y = append(size.X, float64(answers.answers)), append(size.Y, float64(group))
		answers.plot(&right, float64(group))
		moves := g.moves[group][:features.FirstGroup]
		all := floats.Sum(moves)
		if group != features.FirstGroup && answers.answers > 0 {
			stays, later = stays+moves[group], later+all
			low, high = min(low, answers.share()), max(high, answers.share())
		}
		heat.Rows = append(heat.Rows, floats.ScaleTo(make([]float64, len(moves)), 1/all, moves))
	}
	names[features.FirstGroup] = "start"
	floats.Scale(1/floats.Sum(size.X), size.X)
	right.X, right.Y = right.Y, right.X

	reading := fmt.Sprintf("No student has more than %d answers, so none has left the group that all start in.", features.Interval)
	if low <= high {
		reading = fmt.Sprintf("The groups get from %s to %s of their answers right", percent(low), percent(high))
		if later > 0 {
			reading += fmt.Sprintf(", and %s of the time a student stays in the same group for the next %d answers", percent(stays/later), features.Interval)
		}
		reading += "."
	}
	rows := chart.Axis{Names: names}
	return &Section{
		ID: "groups", Title: "Capability groups", Reading: reading,
		Figure: &chart.Figure{Height: 220, SharedY: true, Panels: []chart.Panel{
			{Title: "Size", X: chart.Axis{Label: "Share of all answers"}, Y: chart.Axis{Label: "Group", Names: names}, Series: []chart.Series{size}},
			{Title: "Success", X: chart.Axis{Label: "Share of right answers"}, Y: rows, Series: []chart.Series{right}},
			{Title: "Moves", X: chart.Axis{Label: "Next group", Names: names[:features.FirstGroup]}, Y: rows, Heat: heat},
		}},
		Caption: fmt.Sprintf("Every %d answers, a student joins the group whose record over the skills is nearest to the student's own so far. %s", features.Interval, whiskersCaption),
	}
}
