package report

import (
	"fmt"
	"math"

	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/internal/chart"
)

// histogram counts wrong and right answers by their probability, finely enough to draw a ROC curve.
type histogram [4096]struct{ wrong, right float64 }

func (h *histogram) add(probability float64, correct bool) {
	bin := &h[max(0, min(int(probability*float64(len(h))), len(h)-1))]
	if correct {
		bin.right++
	} else {
		bin.wrong++
	}
}

// roc lowers the threshold from 1 to 0, and keeps a point whenever the curve has moved visibly.
func (h *histogram) roc(name string) chart.Series {
	const visible = 0.01
	var wrongs, rights, x, y, last float64
	for _, bin := range h {
		wrongs, rights = wrongs+bin.wrong, rights+bin.right
	}
	curve := chart.Series{Name: name, X: []float64{0}, Y: []float64{0}}
	for i := len(h) - 1; i >= 0; i-- {
		if x, y = x+h[i].wrong/wrongs, y+h[i].right/rights; x+y-last >= visible || i == 0 {
			curve.X, curve.Y, last = append(curve.X, min(x, 1)), append(curve.Y, min(y, 1)), x+y
		}
	}
	return curve
}

// repeatsSection sets the scores of an experiment without and with its repeats side by side.
func repeatsSection(leftOut bool, table *Table) *Section {
	reading := "The rows were kept as they are, so the sections below count the repeats, and their scores are inflated."
	if leftOut {
		reading = "The scores in the sections below leave the repeats out."
	}
	return &Section{
		ID: "repeats", Title: "Scores without repeats", Reading: reading, Table: table,
		Caption: "A repeat is a row whose outcome the model has seen in an earlier row. The warning at the top gives the cause.",
	}
}

func shareAxis(label string) chart.Axis { return chart.Axis{Label: label, Max: 1} }

// squareFigure draws curves over the diagonal of the unit square.
func squareFigure(x, y string, curves ...chart.Series) *chart.Figure {
	diagonal := chart.Series{Mark: chart.Dashed, X: []float64{0, 1}, Y: []float64{0, 1}}
	return &chart.Figure{Width: halfWidth, Height: 270, Panels: []chart.Panel{
		{X: shareAxis(x), Y: shareAxis(y), Series: append([]chart.Series{diagonal}, curves...)},
	}}
}

func rocSection(reading string, curves ...chart.Series) *Section {
	return &Section{
		ID: "roc", Title: "ROC", Reading: reading,
		Figure:  squareFigure("Wrong answers predicted right", "Right answers predicted right", curves...),
		Caption: "Each point is one threshold on the probability. Guessing lies on the dashed line; the area under a curve is its AUC.",
	}
}

func (r *runReport) roc(auc metrics.Score) *Section {
	if !auc.Defined() {
		return nil
	}
	var counts histogram
	for a, p := range r.predictions.Probability {
		if r.scored(a) {
			counts.add(p, r.log.Correct[a])
		}
	}
	return rocSection(fmt.Sprintf("Of a right and a wrong answer, the right one has the higher probability %.1f%% of the time.", 100*auc), counts.roc(""))
}

func calibrationCurve(name string, bins []metrics.Bin) chart.Series {
	curve := chart.Series{Name: name, Mark: chart.LinePoints}
	for _, bin := range bins {
		curve.X, curve.Y = append(curve.X, bin.Predicted), append(curve.Y, bin.Observed)
	}
	return curve
}

func calibrationSection(reading string, curves ...chart.Series) *Section {
	return &Section{
		ID: "calibration", Title: "Calibration", Reading: reading,
		Figure:  squareFigure("Predicted chance", "Share of right answers", curves...),
		Caption: "Answers in ten bins by probability. Points on the dashed line can be taken at their word; below it, the model expects too much.",
	}
}

func (r *runReport) calibration(gap metrics.Score) *Section {
	bins := metrics.Calibration(metrics.Keep(r.predictions.Probability, r.answers.Scored), metrics.Keep(r.log.Correct, r.answers.Scored))
	curve := calibrationCurve("", bins)
	for _, bin := range bins {
		low, high := wilson(bin.Observed, bin.Answers)
		curve.Low, curve.High = append(curve.Low, low), append(curve.High, high)
	}
	section := calibrationSection(fmt.Sprintf("On average, the predicted chance lies %s from the share of right answers.", points(float64(gap))), curve)
	section.Caption += " " + whiskersCaption
	return section
}

const whiskersCaption = "Whiskers are 95% intervals that take answers as independent."

// wilson returns the 95% score interval of a share among n.
func wilson(share float64, n int) (low, high float64) {
	const z = 1.96
	k := z * z / float64(n)
	centre, half := (share+k/2)/(1+k), math.Sqrt(k*share*(1-share)+k*k/4)/(1+k)
	return centre - half, centre + half
}

// tally sums up some answers.
type tally struct {
	answers, right int
	sum            float64 // of what the model said of each
}

func (t *tally) add(correct bool, said float64) {
	t.answers++
	t.sum += said
	if correct {
		t.right++
	}
}

func (t tally) share() float64 { return float64(t.right) / float64(t.answers) }
func (t tally) mean() float64  { return t.sum / float64(t.answers) }

// plot adds the share of right answers to a series, with its interval.
func (t tally) plot(series *chart.Series, x float64) {
	low, high := wilson(t.share(), t.answers)
	series.X, series.Y = append(series.X, x), append(series.Y, t.share())
	series.Low, series.High = append(series.Low, low), append(series.High, high)
}
