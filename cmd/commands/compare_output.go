package commands

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// studyTables shows one set in full. Of several it shows the table and the slices that were asked for; the report has the rest.
func studyTables(study *experiment.Study) (tables []*terminal.Table, protocol []string) {
	if len(study.Sets) == 1 {
		r := study.Sets[0]
		return slices.Concat(scoreTables(r), []*terminal.Table{gapTable(r), kindTable(r), positionTable(r)}, sliceTables(r, "")), r.Protocol
	}
	rows := study.Table(experiment.PlainStyle)
	tables = []*terminal.Table{{Title: study.Caption(experiment.PlainStyle), Header: rows[0], Rows: rows[1:]}}
	for _, r := range study.Sets {
		tables = append(tables, sliceTables(r, r.Name+": ")...)
	}
	return tables, study.BySet(func(set int) []string { return study.Sets[set].Protocol })
}

func gapTable(r *experiment.Comparison) *terminal.Table {
	base, verdict := r.Best, "Behind in AUC"
	if r.AgainstChosen {
		base, verdict = r.Against, "In AUC"
	}
	gaps := &terminal.Table{Title: "Paired differences from " + base + treatment(r.Models[0].Repeats), Header: []string{"Model", "AUC", "Log loss", verdict, "Seconds a fit"}}
	if r.AgainstChosen && r.Models[0].Table.Over == "folds" {
		gaps.Title += ", as means over the folds"
	}
	for _, m := range r.Models {
		gap, side, seconds := m.FromBest, m.Behind, fmt.Sprintf("%.2f", m.Seconds)
		if r.AgainstChosen {
			gap, side = m.Table.Difference, m.Table.Verdict
		}
		if m.Outside != nil {
			seconds = ""
		}
		if m.Name == base {
			gaps.Add(m.Name, "", "", "", seconds)
		} else {
			gaps.Add(m.Name, interval(gap.AUC), interval(gap.LogLoss), string(side), seconds)
		}
	}
	return gaps
}

// aucTable has a column for each of some slices.
func aucTable(r *experiment.Comparison, title, column string, show func(experiment.Estimate) string) *terminal.Table {
	table := &terminal.Table{Title: title + treatment(r.Models[0].Repeats), Header: []string{"Model"}}
	for _, slice := range r.Models[0].SlicesBy(column) {
		table.Header = append(table.Header, fmt.Sprintf("%s (%d)", slice.Name, slice.Answers))
	}
	for _, m := range r.Models {
		row := []string{m.Name}
		for _, slice := range m.SlicesBy(column) {
			row = append(row, show(slice.AUC))
		}
		table.Add(row...)
	}
	return table
}

func kindTable(r *experiment.Comparison) *terminal.Table {
	return aucTable(r, "AUC by kind of answer", "", interval)
}

func positionTable(r *experiment.Comparison) *terminal.Table {
	return aucTable(r, "AUC by "+experiment.PositionColumn, experiment.PositionColumn, func(e experiment.Estimate) string { return terminal.Score(e.Value) })
}

// sliceTables shows the scores and the gaps of each column of --slice.
func sliceTables(r *experiment.Comparison, prefix string) (tables []*terminal.Table) {
	const mostValues = 20
	for _, column := range r.Models[0].SlicedColumns() {
		if column == experiment.PositionColumn {
			continue
		}
		scores := &terminal.Table{
			Title:  prefix + "Scores by " + column + treatment(r.Models[0].Repeats),
			Header: []string{"Value", "Answers", "Students", "Share right", "Model", "AUC", "Log loss", "Mean prediction", "Calibration error"},
		}
		values := r.Models[0].SlicesBy(column)
		shown := experiment.Largest(values, mostValues)
		if len(shown) < len(values) {
			scores.Title += fmt.Sprintf(": the largest %d of %d values; slices.csv has all", len(shown), len(values))
		}
		for _, i := range shown {
			s := values[i]
			about := []string{s.Label(), strconv.Itoa(s.Answers), strconv.Itoa(s.Students), terminal.Score(s.Observed)}
			for _, m := range r.Models {
				s = m.SlicesBy(column)[i]
				scores.Add(append(about, m.Name, interval(s.AUC), terminal.Score(s.LogLoss.Value), terminal.Score(s.Predicted), terminal.Score(s.CalibrationError.Value))...)
				about = make([]string, len(about))
			}
		}
		gaps := &terminal.Table{
			Title:  fmt.Sprintf("%sThe largest gap in AUC by %s, without small groups (under %d answers or %d students)", prefix, column, experiment.SmallAnswers, experiment.SmallStudents),
			Header: []string{"Model", "Highest", "Lowest", "Gap", "Different"},
		}
		for _, m := range r.Models {
			if gap := m.GapInAUC(column); gap == nil {
				gaps.Add(m.Name, "", "", "", string(experiment.NoVerdict))
			} else {
				gaps.Add(m.Name, gap.Highest, gap.Lowest, interval(gap.Estimate), string(gap.Verdict))
			}
		}
		tables = append(tables, scores, gaps)
	}
	return tables
}

// scoreTables gives the scores without repeats first, if there are any.
func scoreTables(r *experiment.Comparison) []*terminal.Table {
	table := func(answers int, which string, of func(experiment.Contender) experiment.Estimates) *terminal.Table {
		t := &terminal.Table{
			Title:  fmt.Sprintf("%d held-out answers%s, with 95%% intervals", answers, which),
			Header: []string{"Model", "AUC", "Accuracy", "Log loss", "RMSE", "Calibration error"},
		}
		if !r.Models[0].Accuracy.Low.Defined() {
			t.Title = fmt.Sprintf("%d held-out answers%s, of too few students for intervals", answers, which)
		}
		for _, m := range r.Models {
			e := of(m)
			t.Add(m.Label(), interval(e.AUC), interval(e.Accuracy), interval(e.LogLoss), interval(e.RMSE), interval(e.CalibrationError))
		}
		return t
	}
	repeats, others := r.Models[0].Repeats, r.Answers
	if repeats == nil {
		return []*terminal.Table{table(r.Answers, "", func(m experiment.Contender) experiment.Estimates { return m.Estimates })}
	}
	if !repeats.LeftOut {
		others -= repeats.Rows
	}
	without := table(others, " "+withoutRepeats, func(m experiment.Contender) experiment.Estimates { return m.Repeats.Without })
	without.Title = repeats.Sentence() + "\n" + without.Title
	return []*terminal.Table{without, table(others+repeats.Rows, " "+withRepeats, func(m experiment.Contender) experiment.Estimates { return m.Repeats.With })}
}

func interval(e experiment.Estimate) string {
	if !e.Low.Defined() {
		return terminal.Score(e.Value)
	}
	return fmt.Sprintf("%.4f [%.4f, %.4f]", float64(e.Value), float64(e.Low), float64(e.High))
}
