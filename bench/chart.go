package bench

import (
	"slices"

	"github.com/knowtrace/knowtrace/internal/chart"
)

// Figure shows each runner's median rates, with whiskers from the slowest repeat to the fastest.
func (r *Report) Figure() chart.Figure {
	title := r.Processor
	if r.Card != nil {
		title += " and " + r.Card.Model
	}
	const rowHeight, margins = 26, 90
	return chart.Figure{Title: title, Columns: 1, Height: float64(margins + rowHeight*len(r.Cases)), Panels: []chart.Panel{
		r.panel("Training", func(t Timing) Rate { return t.Train }),
		r.panel("Prediction", func(t Timing) Rate { return t.Predict }),
	}}
}

func (r *Report) panel(title string, rateOf func(Timing) Rate) chart.Panel {
	panel := chart.Panel{Title: title, X: chart.Axis{Label: "thousand answers per second", Log: true}}
	for row, result := range r.Cases {
		panel.Y.Names = append(panel.Y.Names, result.Case)
		for _, timing := range result.Timings {
			rate := rateOf(timing)
			if rate.Median == 0 {
				continue
			}
			at := slices.IndexFunc(panel.Series, func(s chart.Series) bool { return s.Name == string(timing.Runner) })
			if at < 0 {
				at, panel.Series = len(panel.Series), append(panel.Series, chart.Series{Name: string(timing.Runner), Mark: chart.Points})
			}
			s := &panel.Series[at]
			s.X, s.Y = append(s.X, rate.Median/1000), append(s.Y, float64(row))
			s.Low, s.High = append(s.Low, rate.Low/1000), append(s.High, rate.High/1000)
		}
	}
	return panel
}
