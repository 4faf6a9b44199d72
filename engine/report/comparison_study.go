package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/chart"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// studyPage is the page of a single set, or else the table of all with each one's sections after it.
func studyPage(ctx context.Context, dir string, study *experiment.Study) (*Page, error) {
	page := &Page{
		Title:   fmt.Sprintf("Comparison of %s on %s", count(len(study.Models), "model"), count(len(study.Sets), "data set")),
		Summary: "On each set, every model is scored on the same held-out answers.",
	}
	for i, set := range study.Sets {
		own, err := comparisonPage(ctx, dir, set)
		if err != nil {
			return nil, err
		} else if len(study.Sets) == 1 {
			page = own
			break
		}
		for _, note := range own.Notes {
			page.Notes = append(page.Notes, set.Name+": "+note)
		}
		for _, section := range own.Sections {
			section.ID, section.Title = fmt.Sprint(section.ID, "-set-", i+1), set.Name+": "+section.Title
			page.add(&section)
		}
		page.Headline = append(page.Headline, Fact{"Best on " + set.Name, set.Best})
	}
	if study.Methods == "" { // an earlier build's
		return page, nil
	}
	if len(study.Sets) > 1 || study.Sets[0].AgainstChosen {
		rows := study.Table(experiment.PlainStyle)
		page.Sections = slices.Insert(page.Sections, 0,
			Section{ID: "table", Title: "The table", Reading: study.Caption(experiment.PlainStyle), Table: &Table{rows[0], rows[1:]}, Caption: "table.tex, table.md and table.csv hold the same."})
	}
	page.Details = append(page.Details, Fact{"Methods", study.Methods})
	return page, nil
}

// scoresByValue shows the slices of one column: in numbers for the best model, and the AUC of the leaders.
func scoresByValue(id, column string, models []experiment.Contender) *Section {
	const mostValues, mostPanels = 20, 3
	best := models[0]
	values := best.SlicesBy(column)
	shown := experiment.Largest(values, mostValues)
	table := &Table{Header: []string{"Value", "Answers", "Students", "AUC", "95% interval", "Log loss", "Mean prediction", "Share right", "Calibration error"}}
	for _, i := range shown {
		s := values[i]
		table.Rows = append(table.Rows, []string{
			s.Label(), number(s.Answers), number(s.Students), score(s.AUC.Value), interval(s.AUC), score(s.LogLoss.Value), score(s.Predicted), score(s.Observed), score(s.CalibrationError.Value),
		})
	}
	section := &Section{
		ID: id, Title: "By " + column, Table: table, Reading: "Fewer than two values are large enough to compare.",
		Caption: fmt.Sprintf("The table is that of %s, for %d of %s; slices.csv has all, for every model. A small group has under %d answers or %d students.",
			best.Name, len(shown), count(len(values), "value"), experiment.SmallAnswers, experiment.SmallStudents),
	}
	if gap := best.GapInAUC(column); gap != nil {
		verdict := "which the choice of students could explain"
		if gap.Verdict == experiment.Clearly {
			verdict = "more than the choice of students explains"
		}
		section.Reading = fmt.Sprintf("The AUC of %s is highest for %s and lowest for %s: a gap of %s, %s.", best.Name, gap.Highest, gap.Lowest, score(gap.Value), verdict)
	}
	if !slices.ContainsFunc(shown, func(i int) bool { return values[i].AUC.Value.Defined() }) {
		return section
	}
	section.Figure = &chart.Figure{Height: forestHeight(len(shown)), SharedY: true}
	for _, m := range models[:min(len(models), mostPanels)] {
		rows, own := make([]experiment.Contender, len(shown)), m.SlicesBy(column)
		if len(own) != len(values) { // the record was edited
			continue
		}
		for row, i := range shown {
			rows[row] = experiment.Contender{Name: own[i].Name, Estimates: own[i].Estimates}
		}
		section.Figure.Panels = append(section.Figure.Panels, forest("AUC of "+m.Name, rows, func(row experiment.Contender) experiment.Estimate { return row.AUC }))
	}
	return section
}

// describePlan takes the fold of a run, from 1, or 0 for all.
func describePlan(plan datasets.Plan, fold int) string {
	text := fmt.Sprintf("%s, %d folds, seed %d", plan.Kind, plan.Folds, plan.Seed)
	if plan.Given != nil {
		text = fmt.Sprintf("the %d folds of the column %q", plan.Folds, plan.Given.Column)
	} else if plan.Kind == datasets.ByDate {
		var cuts []string
		for _, cut := range plan.Cuts {
			cuts = append(cuts, datasets.FormatTime(cut))
		}
		text = "date, cut at " + strings.Join(cuts, ", ")
	}
	if fold > 0 && plan.Splits() > 1 && fold <= plan.Splits() && plan.Validate() == nil {
		text += "; fold " + plan.FoldName(fold-1) + " alone"
	}
	return text
}
