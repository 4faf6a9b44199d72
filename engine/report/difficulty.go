package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/chart"
)

// itemDifficulties returns each item's difficulty. For a model that has none,
// it is the chance that a new student gets the item wrong.
func (r *runReport) itemDifficulties() (difficulties []float64, label string) {
	questions := r.model.Vocabulary().ItemQuestions()
	predictions, difficulties := make([]model.Prediction, len(questions)), make([]float64, len(questions))
	r.model.Fitted().NewTracer().Predict(questions, predictions)
	if r.model.Fitted().Traits().Difficulty {
		for item, p := range predictions {
			difficulties[item] = p.Difficulty
		}
		return difficulties, "Learned difficulty"
	}
	for item, p := range predictions {
		difficulties[item] = 1 - p.Probability
	}
	return difficulties, "Predicted error rate of a new student"
}

// pointsOf gives each item a point of its own, unless the model cannot tell the items of a skill apart.
func pointsOf(v *model.Vocabulary, difficulties []float64) (points []int32, noun string) {
	const rounding = 1e-5
	var sets datasets.SkillSets
	own, shared, first := make([]int32, len(difficulties)), make([]int32, len(difficulties)), map[int32]float64{}
	alike := v.HasSkills
	for item := range int32(len(difficulties)) {
		set := sets.Add(v.SkillsOf(item))
		if _, met := first[set]; !met {
			first[set] = difficulties[item]
		}
		own[item], shared[item], alike = item, set, alike && math.Abs(first[set]-difficulties[item]) < rounding
	}
	switch {
	case alike && len(first) > v.Skills.Len()+1:
		return shared, "skill combination"
	case alike || !v.HasItems:
		return shared, "skill"
	}
	return own, "item"
}

// mostAnswered tallies the answers of each point with their difficulty. The error
// rate of a few answers is noise, so it keeps only the points with most.
func (r *runReport) mostAnswered(points []int32, difficulties []float64) []tally {
	const most, fewest, manyAnswers = 1500, 20, 10
	tallies := make([]tally, len(points)+1)
	for a, item := range r.log.Item {
		if item != datasets.None && r.scored(a) {
			tallies[points[item]].add(r.log.Correct[a], difficulties[item])
		}
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return b.answers - a.answers })
	n := min(len(tallies), most)
	for n > 0 && tallies[n-1].answers == 0 || n > fewest && tallies[n-1].answers < manyAnswers {
		n--
	}
	return tallies[:n]
}

func (r *runReport) difficulty() *Section {
	difficulties, label := r.itemDifficulties()
	points, noun := pointsOf(r.model.Vocabulary(), difficulties)
	items := r.mostAnswered(points, difficulties)
	shown := len(items)
	if shown < 3 {
		return nil
	}
	cloud := chart.Series{Mark: chart.Cloud}
	if shown <= 200 {
		cloud.Mark = chart.Points
	}
	for _, item := range items {
		cloud.X, cloud.Y = append(cloud.X, item.mean()), append(cloud.Y, 1-item.share())
	}
	reading := fmt.Sprintf("Difficulty cannot be set against the error rate, as one of them is the same for all %s.", count(shown, noun))
	if correlation := metrics.Spearman(cloud.X, cloud.Y); correlation.Defined() {
		reading = fmt.Sprintf("Over %s, difficulty and the observed error rate have a rank correlation of %.2f.", count(shown, noun), correlation)
	}
	x, outside := axisWithoutOutliers(label, cloud.X)
	caption := fmt.Sprintf("A point for each of the most answered %ss, with at least %s. Error rates also depend on who was asked, and when.", noun, count(items[shown-1].answers, "answer"))
	if outside > 0 {
		caption += fmt.Sprintf(" Outside the frame: %s.", count(outside, noun))
	}
	return &Section{
		ID: "difficulty", Title: "Difficulty", Reading: reading, Caption: caption,
		Figure: &chart.Figure{Width: halfWidth, Height: 270, Panels: []chart.Panel{
			{X: x, Y: chart.Axis{Label: "Observed error rate"}, Series: []chart.Series{cloud}},
		}},
	}
}

// axisWithoutOutliers keeps a few far values from squeezing all the others together, and counts those it leaves out.
func axisWithoutOutliers(label string, values []float64) (axis chart.Axis, outside int) {
	sorted := slices.Sorted(slices.Values(values))
	low, high := quantile(sorted, 0.05), quantile(sorted, 0.95)
	inside := slices.DeleteFunc(sorted, func(v float64) bool { return v < low-(high-low) || v > high+(high-low) })
	if len(inside) == len(values) || low == high {
		return chart.Axis{Label: label}, 0
	}
	pad := 0.04 * (inside[len(inside)-1] - inside[0])
	return chart.Axis{Label: label, Min: inside[0] - pad, Max: inside[len(inside)-1] + pad}, len(values) - len(inside)
}
