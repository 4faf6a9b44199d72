package experiment

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/internal/markup"
)

// Style is how a format writes the parts of the table.
type Style struct {
	text, bold func(string) string // bold takes what text returns
	plusMinus  string
	marks      map[Verdict]string
	outside    string
}

var (
	// PlainStyle is for a terminal or a page that escapes its own text.
	PlainStyle    = Style{func(s string) string { return s }, func(s string) string { return s }, " ± ", map[Verdict]string{Better: "↑", Worse: "↓"}, "†"}
	markdownStyle = Style{markup.Markdown, func(s string) string { return "**" + s + "**" }, " ± ", PlainStyle.marks, PlainStyle.outside}
	latexStyle    = Style{markup.LaTeX, func(s string) string { return `\textbf{` + s + "}" }, ` $\pm$ `,
		map[Verdict]string{Better: `$^{\uparrow}$`, Worse: `$^{\downarrow}$`}, `$^{\dagger}$`}
)

// Table returns the AUC of the models down and the sets across, under a row of headings.
func (s *Study) Table(style Style) [][]string {
	rows := [][]string{{"Model"}}
	for _, set := range s.Sets {
		rows[0] = append(rows[0], style.text(set.Name))
	}
	for _, name := range s.Models {
		row := []string{style.text(name)}
		for _, set := range s.Sets {
			row = append(row, set.cell(set.Model(name), style))
		}
		if s.hasModel(func(m Contender) bool { return m.Name == name && m.Outside != nil }) {
			row[0] += style.outside
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Study) hasModel(is func(Contender) bool) bool {
	return slices.ContainsFunc(s.Sets, func(set *Comparison) bool { return slices.ContainsFunc(set.Models, is) })
}

func (c *Comparison) cell(m *Contender, style Style) string {
	if m == nil || m.Table == nil {
		return "failed"
	} else if !m.Table.AUC.Mean.Defined() {
		return "undefined"
	}
	text := fmt.Sprintf("%.4f", float64(m.Table.AUC.Mean))
	if c.isBest(m) {
		text = style.bold(text)
	}
	if deviation := m.Table.AUC.Deviation; deviation.Defined() {
		text += fmt.Sprintf("%s%.4f", style.plusMinus, float64(deviation))
	}
	return text + style.marks[m.Table.Verdict]
}

func (c *Comparison) isBest(m *Contender) bool {
	return m.Table.AUC.Mean.Defined() &&
		!slices.ContainsFunc(c.Models, func(other Contender) bool { return other.Table != nil && other.Table.AUC.Mean > m.Table.AUC.Mean })
}

// Caption says how to read the Table.
func (s *Study) Caption(style Style) string {
	over := func(what string) bool {
		return s.hasModel(func(m Contender) bool { return m.Table != nil && m.Table.Over == what })
	}
	caption := "Test AUC"
	switch {
	case over("folds") && over("seeds"):
		caption += ": mean" + style.plusMinus + "standard deviation over folds, or over seeds where there is one fold"
	case over("folds"):
		caption += ": mean" + style.plusMinus + "standard deviation over folds"
	case over("seeds"):
		caption += ": mean" + style.plusMinus + "standard deviation over seeds"
	}
	if caption += "."; style.bold("") != "" {
		caption += " The best on each set is bold."
	}
	var chosen, unchosen, leftOut, inflated []string
	for _, set := range s.Sets {
		if set.AgainstChosen {
			chosen = append(chosen, set.Against)
		} else {
			unchosen = append(unchosen, set.Name)
		}
		if r := set.Models[0].Repeats; r != nil && r.LeftOut {
			leftOut = append(leftOut, set.Name)
		} else if r != nil {
			inflated = append(inflated, set.Name)
		}
	}
	marks := style.marks[Worse] + " marks a model that is worse than the best"
	if chosen != nil {
		marks = style.marks[Better] + " and " + style.marks[Worse] + " mark a model that is better or worse than " + style.text(chosen[0])
		if unchosen != nil {
			marks += style.text(" (or, where that failed, than the best)")
		}
	}
	if len(s.Models) > 1 {
		caption += " " + marks + style.text(" at the 5% level, by a paired bootstrap over students with Bonferroni's correction for the number of models.")
	}
	if leftOut != nil {
		caption += style.text(" Repeated rows are not scored in " + strings.Join(leftOut, ", ") + ".")
	}
	if inflated != nil {
		caption += style.text(" Repeated rows inflate the scores in " + strings.Join(inflated, ", ") + ".")
	}
	if s.hasModel(func(m Contender) bool { return m.Outside != nil }) {
		caption += " " + style.outside + " Outside predictions, " + Unchecked + "."
	}
	return caption
}

func (s *Study) writeMarkdown(w io.Writer) error {
	var text strings.Builder
	for i, row := range s.Table(markdownStyle) {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n\nMethods. %s\n", text.String(), s.Caption(markdownStyle), markup.Markdown(s.Methods))
	return err
}

func (s *Study) writeLaTeX(w io.Writer) error {
	lines := []string{
		`\begin{table}`, `\centering`, `\caption{` + s.Caption(latexStyle) + "}", `\label{tab:knowtrace}`,
		`\begin{tabular}{` + strings.Repeat("l", 1+len(s.Sets)) + "}", `\toprule`,
	}
	for i, row := range s.Table(latexStyle) {
		if lines = append(lines, strings.Join(row, " & ")+` \\`); i == 0 {
			lines = append(lines, `\midrule`)
		}
	}
	body := strings.Join(append(lines, `\bottomrule`, `\end{tabular}`, `\end{table}`), "\n")
	_, err := fmt.Fprintf(w, "%% For \\input. It needs \\usepackage{booktabs}.\n%s\n", markup.WithMacros(body))
	return err
}

func (s *Study) writeMethods(w io.Writer) error {
	_, err := fmt.Fprintln(w, markup.WithMacros("\\begin{sloppypar}\n"+markup.LaTeX(s.Methods)+"\n\\end{sloppypar}"))
	return err
}

// writeTable writes a row for each set and model that has a score.
func (s *Study) writeTable(w io.Writer) error {
	columns := columnsNamed("dataset", "model", "answers", "students", "over", "count")
	for _, metric := range metricNames[:overestimate] {
		columns = append(columns, columnsNamed(metric, metric+"_sd")...)
	}
	table := tabular.NewCSV(w, append(columns, columnsNamed(
		"pooled_auc", "pooled_auc_low", "pooled_auc_high", "best", "against", "auc_difference", "auc_difference_low", "auc_difference_high", "verdict", "note")...)...)
	for _, set := range s.Sets {
		for _, name := range s.Models {
			m := set.Model(name)
			if m == nil {
				continue
			}
			row, note := m.Table, ""
			table.Text(set.Name)
			table.Text(name)
			table.Int(set.Answers)
			table.Int(set.Students)
			table.Text(row.Over)
			table.Int(row.AUC.Count)
			for _, spread := range []Spread{row.AUC, row.Accuracy, row.LogLoss, row.RMSE, row.CalibrationError} {
				table.Float(float64(spread.Mean))
				table.Float(float64(spread.Deviation))
			}
			writeEstimate(table, m.AUC)
			table.Int(count(set.isBest(m)))
			table.Text(set.Against)
			writeEstimate(table, row.Difference.AUC)
			if table.Text(string(row.Verdict)); m.Outside != nil {
				note = Unchecked
			}
			table.Text(note)
			if err := table.EndRow(); err != nil {
				return err
			}
		}
	}
	return table.Close()
}

// writeRuns lists the runs that the jobs saved.
func (s *Study) writeRuns(w io.Writer) error {
	table := tabular.NewCSV(w, columnsNamed("dataset", "model", "seed", "fold", "run")...)
	for _, set := range s.Sets {
		for _, m := range set.Models {
			for _, fit := range m.Fits {
				table.Text(set.Name)
				table.Text(m.Name)
				table.Copy(strconv.FormatUint(fit.Seed, 10))
				table.Copy((&Data{inputs: set.Data}).foldName(fit.Fold - 1))
				table.Text(path.Dir(fit.Model))
				if err := table.EndRow(); err != nil {
					return err
				}
			}
		}
	}
	return table.Close()
}
