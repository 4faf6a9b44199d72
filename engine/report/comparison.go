package report

import (
	"context"
	"fmt"
	"strings"

	"github.com/knowtrace/knowtrace/internal/chart"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func comparisonPage(ctx context.Context, dir string, c *experiment.Comparison) (*Page, error) {
	if len(c.Models) == 0 {
		return nil, fmt.Errorf("the comparison in %s has no model", dir)
	}
	best := c.Models[0]
	page := &Page{
		Title:   "Comparison of " + count(len(c.Models), "model"),
		Summary: fmt.Sprintf("Every model is scored on the same %s.", count(c.Answers, "held-out answer")),
		Headline: []Fact{
			{"Best model", best.Name}, {"AUC", score(best.AUC.Value)},
			{"Accuracy", score(best.Accuracy.Value)}, {"Log loss", score(best.LogLoss.Value)},
		},
		Details: append(dataFacts(c.Data), Fact{"Version", c.Version}),
	}
	if r := best.Repeats; r != nil {
		page.Headline = []Fact{
			page.Headline[0], {"AUC without repeats", score(r.Without.AUC.Value)}, {"Accuracy without repeats", score(r.Without.Accuracy.Value)},
			{"Log loss without repeats", score(r.Without.LogLoss.Value)}, {"AUC with repeats (inflated)", score(r.With.AUC.Value)},
		}
	}
	page.addProtocol(c.Protocol)
	for _, failed := range c.Failed {
		page.Notes = append(page.Notes, fmt.Sprintf("%s failed and is left out: %s", failed.Name, failed.Error))
	}
	for _, m := range c.Models {
		if m.Outside != nil {
			page.Notes = append(page.Notes, fmt.Sprintf("%s is an outside model, %s: only its predictions were given.", m.Name, experiment.Unchecked))
		}
	}
	// More curves than this cannot be told apart.
	const mostCurves = 6
	leaders := c.Models[:min(len(c.Models), mostCurves)]
	roc, err := comparedROC(ctx, dir, c.Predictions, leaders)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		page.Notes = append(page.Notes, fmt.Sprintf("The ROC chart is missing: %v.", err))
	}
	page.add(comparedRepeats(c.Models), ranking(c.Models))
	page.addPair(roc, comparedCalibration(leaders))
	page.add(sliceScores(c.Models))
	for i, column := range best.SlicedColumns() {
		page.add(scoresByValue(fmt.Sprint("by-", i+1), column, c.Models))
	}
	page.add(comparedTraining(c.Models))
	return page, nil
}

// addProtocol puts an experiment's warnings at the top of the page, and its other sentences at the foot.
func (p *Page) addProtocol(sentences []string) {
	var plain []string
	for _, sentence := range sentences {
		if strings.HasPrefix(sentence, "WARNING") {
			p.Notes = append(p.Notes, sentence)
		} else {
			plain = append(plain, sentence)
		}
	}
	p.Details = append([]Fact{{"Protocol", strings.Join(plain, " ")}}, p.Details...)
}

// forestHeight is the height of a panel with a title, an axis and so many rows.
func forestHeight(rows int) float64 { return 56 + 20*float64(rows) }

// forest draws one estimate of each model, with its interval.
func forest(title string, models []experiment.Contender, of func(experiment.Contender) experiment.Estimate) chart.Panel {
	panel, series := chart.Panel{Title: title}, chart.Series{Mark: chart.Points, Y: chart.Steps(0, len(models))}
	for _, m := range models {
		e := of(m)
		panel.Y.Names, series.X = append(panel.Y.Names, m.Name), append(series.X, float64(e.Value))
		series.Low, series.High = append(series.Low, float64(e.Low)), append(series.High, float64(e.High))
	}
	panel.Series = []chart.Series{series}
	return panel
}

func interval(e experiment.Estimate) string {
	if !e.Low.Defined() {
		return score(e.Low)
	}
	return score(e.Low) + " to " + score(e.High)
}

func comparedRepeats(models []experiment.Contender) *Section {
	table := &Table{Header: []string{"Model", "AUC without repeats", "95% interval", "Log loss without", "AUC with repeats", "Log loss with"}}
	for _, m := range models {
		r := m.Repeats
		if r == nil {
			return nil
		}
		table.Rows = append(table.Rows, []string{
			m.Name, score(r.Without.AUC.Value), interval(r.Without.AUC), score(r.Without.LogLoss.Value), score(r.With.AUC.Value), score(r.With.LogLoss.Value),
		})
	}
	return repeatsSection(models[0].Repeats.LeftOut, table)
}

func ranking(models []experiment.Contender) *Section {
	table := &Table{Header: []string{"Model", "AUC", "95% interval", "From the best", "Accuracy", "Log loss", "RMSE", "Calibration error", "Training, s"}}
	for _, m := range models {
		seconds := fmt.Sprintf("%.2f", m.Seconds)
		if m.Outside != nil {
			seconds = ""
		}
		table.Rows = append(table.Rows, []string{
			m.Label(), score(m.AUC.Value), interval(m.AUC), score(m.FromBest.AUC.Value), score(m.Accuracy.Value),
			score(m.LogLoss.Value), score(m.RMSE.Value), score(m.CalibrationError.Value), seconds,
		})
	}
	gaps := forest("AUC minus that of the best", models, func(m experiment.Contender) experiment.Estimate { return m.FromBest.AUC })
	gaps.Series = append(gaps.Series, chart.Series{Mark: chart.Dashed, X: []float64{0, 0}, Y: []float64{-1, float64(len(models))}})
	return &Section{
		ID: "ranking", Title: "Ranking", Reading: readRanking(models), Table: table,
		Figure: &chart.Figure{Height: forestHeight(len(models)), SharedY: true, Panels: []chart.Panel{
			forest("AUC", models, func(m experiment.Contender) experiment.Estimate { return m.AUC }), gaps,
			forest("Log loss (lower is better)", models, func(m experiment.Contender) experiment.Estimate { return m.LogLoss }),
		}},
		Caption: "Whiskers are 95% intervals from resampling students. Judge by the middle panel: it compares models on the same students.",
	}
}

func readRanking(models []experiment.Contender) string {
	best := models[0]
	switch {
	case !best.AUC.Value.Defined():
		return "The answers are all right or all wrong, so there is no AUC, and the models are ranked by log loss."
	case !best.AUC.Low.Defined() || len(models) > 1 && models[1].Behind == experiment.NoVerdict:
		return fmt.Sprintf("%s has the highest AUC, %s, but there are too few students to say what others would give.", best.Name, score(best.AUC.Value))
	case len(models) == 1:
		return fmt.Sprintf("%s has an AUC of %s, with a 95%% interval from %s.", best.Name, score(best.AUC.Value), interval(best.AUC))
	}
	var near []string
	for _, m := range models[1:] {
		if m.Behind != experiment.Clearly {
			near = append(near, m.Name)
		}
	}
	lead := fmt.Sprintf("%s has the highest AUC, %s", best.Name, score(best.AUC.Value))
	if near == nil {
		return lead + ", and its lead over every other model is larger than the choice of students explains."
	}
	return fmt.Sprintf("%s, but these students do not tell it apart from %s.", lead, strings.Join(near, " or "))
}

func comparedCalibration(models []experiment.Contender) *Section {
	var curves []chart.Series
	best := models[0]
	for _, m := range models {
		curves = append(curves, calibrationCurve(m.Name, m.Calibration))
		if m.CalibrationError.Value < best.CalibrationError.Value {
			best = m
		}
	}
	return calibrationSection(fmt.Sprintf("Of the models drawn, %s lies nearest to the shares of right answers: %s on average.", best.Name, points(float64(best.CalibrationError.Value))), curves...)
}

// sliceScores shows the kinds of answers that models find hardest.
func sliceScores(models []experiment.Contender) *Section {
	figure := &chart.Figure{Height: forestHeight(len(models)), SharedY: true}
	var leads []string
	for i, slice := range models[0].SlicesBy("") {
		if !slice.AUC.Value.Defined() {
			continue
		}
		leader, highest := models[0].Name, slice.AUC.Value
		figure.Panels = append(figure.Panels, forest(fmt.Sprintf("%s (%s)", slice.Name, number(slice.Answers)), models, func(m experiment.Contender) (e experiment.Estimate) {
			if i < len(m.Slices) {
				e = m.Slices[i].AUC
			}
			if e.Value > highest {
				leader, highest = m.Name, e.Value
			}
			return e
		}))
		leads = append(leads, fmt.Sprintf("%s on %s", leader, slice.Name))
	}
	if leads == nil {
		return nil
	}
	return &Section{
		ID: "slices", Title: "Where little is known", Reading: "The highest AUC belongs to " + strings.Join(leads, ", ") + ".", Figure: figure,
		Caption: "AUC on one kind of answer, with 95% intervals; the count of answers is in brackets. Where intervals overlap, the order may be chance.",
	}
}

func comparedTraining(models []experiment.Contender) *Section {
	var fits []namedFits
	for _, m := range models {
		fits = append(fits, namedFits{m.Name, m.Fits})
	}
	section := trainingOfMany([]string{""}, [][]namedFits{fits})
	if section != nil && len(models) <= chart.Colours {
		for _, m := range models {
			section.Figure.Order = append(section.Figure.Order, m.Name)
		}
	}
	return section
}
