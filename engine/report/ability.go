package report

import (
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/internal/chart"
)

// quantile returns the value that the given share of sorted lies below.
func quantile[T any](sorted []T, share float64) T {
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}

// cohort returns a number of steps, and students who all have that many. If the students
// changed from step to step, those who leave early would pass for learning.
func (r *runReport) cohort() (steps int, students []int) {
	const mostSteps, mostStudents = 200, 5000
	lengths := make([]int, len(r.log.Students))
	for s := range lengths {
		lengths[s] = r.log.Starts[s+1] - r.log.Starts[s]
	}
	steps = min(quantile(slices.Sorted(slices.Values(lengths)), 0.75), mostSteps)
	for s, length := range lengths {
		if length >= steps {
			students = append(students, s)
		}
	}
	return steps, spread(students, mostStudents)
}

// smoothed returns the moving mean of values, with weights that fall off in a line up to reach places away.
func smoothed(values []float32, reach int) []float64 {
	means := make([]float64, len(values))
	for i := range means {
		var sum, weights float64
		for j := max(i-reach, 0); j <= min(i+reach, len(values)-1); j++ {
			weight := float64(reach + 1 - max(i-j, j-i))
			sum, weights = sum+weight*float64(values[j]), weights+weight
		}
		means[i] = sum / weights
	}
	return means
}

func (r *runReport) ability(chosen []int) *Section {
	ability := r.predictions.Ability
	if ability == nil {
		return nil
	}
	steps, students := r.cohort()
	if steps < 2 {
		return nil
	}
	middle := chart.Series{Name: "Median and middle half", X: chart.Steps(1, steps)}
	// A network's ability is that of the skill asked, and jumps with each question.
	reach, caption := 0, "Ability before each answer"
	if r.model.Settings().Network != nil {
		reach = max(steps/12, 2)
		caption = fmt.Sprintf("Ability in the skill asked, as a weighted mean over the %d answers around each", 2*reach+1)
	}
	curveOf := func(s int) []float64 {
		first, end := r.log.History(s)
		return smoothed(ability[first:min(end, first+steps)], reach)
	}
	values, curves := make([]float64, len(students)), make([][]float64, len(students))
	for i, s := range students {
		curves[i] = curveOf(s)
	}
	for step := range steps {
		for i, curve := range curves {
			values[i] = curve[step]
		}
		slices.Sort(values)
		middle.Y = append(middle.Y, quantile(values, 0.5))
		middle.Low, middle.High = append(middle.Low, quantile(values, 0.25)), append(middle.High, quantile(values, 0.75))
	}
	series := []chart.Series{middle}
	for _, s := range chosen[:min(len(chosen), 3)] {
		own := curveOf(s)
		series = append(series, chart.Series{Name: "Student " + r.log.Students[s], X: chart.Steps(1, len(own)), Y: own})
	}
	start, last := middle.Y[0], steps-1
	return &Section{
		ID: "ability", Title: "Ability over time",
		Reading: fmt.Sprintf("Median ability %s from %s to %s over %d answers, when the middle half lies between %s and %s.",
			direction(start, middle.Y[last], 0.05), level(start), level(middle.Y[last]), steps, level(middle.Low[last]), level(middle.High[last])),
		Figure: &chart.Figure{Width: halfWidth, Height: 246, Panels: []chart.Panel{
			{X: chart.Axis{Label: "Answer", Whole: true}, Y: chart.Axis{Label: "Ability"}, Series: series},
		}},
		Caption: fmt.Sprintf("%s, of %s with at least %d answers.", caption, count(len(students), "student"), steps),
	}
}
