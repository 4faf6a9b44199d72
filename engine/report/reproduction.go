package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/internal/chart"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func reproductionPage(r *experiment.Reproduction) *Page {
	page := &Page{
		Title:   "Reproduction of the DKT-LCIRT paper",
		Summary: fmt.Sprintf("The paper's models on %s, with the %s split.", count(len(r.Sets), "data set"), r.Split.Kind),
	}
	var titles []string
	var fits [][]namedFits
	for _, set := range r.Sets {
		page.Details = append(page.Details, inputFact(set.Name, set.Data))
		var models []namedFits
		for _, v := range set.Variants {
			if v.Role == experiment.InPaper {
				models = append(models, namedFits{v.Name, v.Folds})
			}
		}
		titles, fits = append(titles, set.Name), append(fits, models)
		if main := set.Variant("dkt-lcirt"); main != nil && main.Repeats != nil {
			page.Headline = append(page.Headline, Fact{"dkt-lcirt's AUC on " + set.Name + " without repeats", score(main.Repeats.Without.AUC.Mean)})
		} else if main != nil {
			page.Headline = append(page.Headline, Fact{"dkt-lcirt's AUC on " + set.Name, score(main.AUC.Mean)})
		}
	}
	page.Details = append(page.Details, Fact{"Version", r.Version})
	page.addProtocol(r.Protocol)
	page.add(
		reproducedRepeats(r.Sets),
		besidePaper("auc", "AUC", r.Sets, func(v experiment.VariantResult) experiment.Figure { return v.AUC }),
		besidePaper("accuracy", "Accuracy", r.Sets, func(v experiment.VariantResult) experiment.Figure { return v.Accuracy }),
		trainingOfMany(titles, fits),
	)
	return page
}

func reproducedRepeats(sets []experiment.SetResult) *Section {
	table, leftOut := &Table{Header: []string{"Model", "AUC without repeats", "Accuracy without", "AUC with repeats", "Accuracy with"}}, true
	for _, set := range sets {
		for _, v := range set.Variants {
			if r := v.Repeats; r != nil && v.Role == experiment.InPaper {
				leftOut = leftOut && r.LeftOut
				table.Rows = append(table.Rows, []string{
					v.Name + " on " + set.Name, score(r.Without.AUC.Mean), score(r.Without.Accuracy.Mean), score(r.With.AUC.Mean), score(r.With.Accuracy.Mean),
				})
			}
		}
	}
	if table.Rows == nil {
		return nil
	}
	return repeatsSection(leftOut, table)
}

// metricOf picks one of a variant's metrics.
type metricOf func(experiment.VariantResult) experiment.Figure

func besidePaper(id, metric string, sets []experiment.SetResult, of metricOf) *Section {
	var names []string
	for _, set := range sets {
		for _, v := range set.Variants {
			if !slices.Contains(names, v.Name) {
				names = append(names, v.Name)
			}
		}
	}
	if names == nil {
		return nil
	}
	figure := &chart.Figure{Height: forestHeight(len(names)), SharedY: true}
	for _, set := range sets {
		figure.Panels = append(figure.Panels, paperPanel(set, names, of))
	}
	return &Section{
		ID: id, Title: metric, Reading: readGaps(sets, of), Figure: figure, Table: paperTable(sets, names, of),
		Caption: "Means over the folds; whiskers and ± are one standard deviation. Where the paper has a figure, it is in brackets.",
	}
}

func paperPanel(set experiment.SetResult, names []string, of metricOf) chart.Panel {
	measured, leaky := chart.Series{Name: "Measured", Mark: chart.Points}, chart.Series{Name: "With a deliberate leak: no valid score", Mark: chart.Points}
	paper := chart.Series{Name: "The paper", Mark: chart.Rings}
	for _, v := range set.Variants {
		f, row, series := of(v), float64(slices.Index(names, v.Name)), &measured
		if v.Role == experiment.Leaky {
			series = &leaky
		}
		series.X, series.Y = append(series.X, float64(f.Mean)), append(series.Y, row)
		series.Low, series.High = append(series.Low, float64(f.Mean-f.Spread)), append(series.High, float64(f.Mean+f.Spread))
		if f.Paper.Defined() {
			paper.X, paper.Y = append(paper.X, float64(f.Paper)), append(paper.Y, row)
		}
	}
	all := slices.DeleteFunc([]chart.Series{measured, leaky, paper}, func(s chart.Series) bool { return s.X == nil })
	return chart.Panel{Title: set.Name, Y: chart.Axis{Names: names}, Series: all}
}

func paperTable(sets []experiment.SetResult, names []string, of metricOf) *Table {
	table := &Table{Header: []string{"Model"}}
	for _, set := range sets {
		table.Header = append(table.Header, set.Name)
	}
	for _, name := range names {
		row := []string{name}
		for _, set := range sets {
			cell := "–"
			if v := set.Variant(name); v != nil {
				cell = paperCell(of(*v))
			}
			row = append(row, cell)
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

func paperCell(f experiment.Figure) string {
	cell := score(f.Mean)
	if f.Spread.Defined() {
		cell += " ± " + score(f.Spread)
	}
	if f.Paper.Defined() {
		cell += fmt.Sprintf(" (%.3f)", f.Paper)
	}
	return cell
}

func readGaps(sets []experiment.SetResult, of metricOf) string {
	const near = 0.01
	var all, within int
	var widest float64
	var where string
	for _, set := range sets {
		for _, v := range set.Variants {
			gap := float64(of(v).Mean - of(v).Paper)
			if math.IsNaN(gap) {
				continue
			}
			if all++; math.Abs(gap) <= near {
				within++
			}
			if math.Abs(gap) >= math.Abs(widest) {
				widest, where = gap, v.Name+" on "+set.Name
			}
		}
	}
	if all == 0 {
		return readLeaders(sets, of)
	}
	return fmt.Sprintf("The paper's figure is met to within %v in %d of %s, and the widest gap is %+.3f, for %s.", near, within, count(all, "case"), widest, where)
}

func readLeaders(sets []experiment.SetResult, of metricOf) string {
	var leaders []string
	for _, set := range sets {
		var best *experiment.VariantResult
		for _, v := range set.Variants {
			if v.Role != experiment.Leaky && (best == nil || of(v).Mean > of(*best).Mean) {
				best = &v
			}
		}
		if best != nil {
			leaders = append(leaders, fmt.Sprintf("%s on %s (%s)", best.Name, set.Name, score(of(*best).Mean)))
		}
	}
	return "The paper has no figure for these answers; the highest mean belongs to " + strings.Join(leaders, ", ") + "."
}
