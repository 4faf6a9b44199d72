package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/internal/chart"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// baselines is the models of the paper's Table 2 and Figure 4.
var baselines = []string{"dkt", "dkvmn", "dkt-lcirt"}

func paperTables(r *experiment.Reproduction) []*terminal.Table {
	return slices.DeleteFunc([]*terminal.Table{
		repeatsTable(r),
		paperTable(r, "Table 2: DKT-LCIRT against DKT and DKVMN", baselines),
		paperTable(r, "Table 3: learning capability and item response theory", []string{"dkt-lc", "dkt-irt", "dkt-lcirt"}),
		variantTable(r, "Which feature matters", experiment.Ablation),
		variantTable(r, "Leak study: these are not valid scores", experiment.Leaky),
	}, func(t *terminal.Table) bool { return t.Rows == nil })
}

// repeatsTable comes first, as the paper's tables count repeats wherever the rows are kept as they are.
func repeatsTable(r *experiment.Reproduction) *terminal.Table {
	table := &terminal.Table{
		Title:  "Repeats inflate scores; the protocol gives their cause",
		Header: []string{"Data set", "Model", "AUC without repeats", "Accuracy without", "AUC with repeats", "Accuracy with"},
	}
	for _, set := range r.Sets {
		for _, v := range set.Variants {
			if both := v.Repeats; both != nil && v.Role == experiment.InPaper {
				table.Add(set.Name, v.Name, meanAndSpread(both.Without.AUC), meanAndSpread(both.Without.Accuracy),
					meanAndSpread(both.With.AUC), meanAndSpread(both.With.Accuracy))
			}
		}
	}
	return table
}

func treatments(r *experiment.Reproduction) (text string) {
	for _, set := range r.Sets {
		if repeats := set.Variants[0].Repeats; repeats != nil {
			text += "; " + set.Name + treatment(repeats)
		}
	}
	return text
}

func paperTable(r *experiment.Reproduction, title string, models []string) *terminal.Table {
	table := &terminal.Table{Title: title + treatments(r), Header: []string{"Data set", "Model", "AUC", "Paper", "Accuracy", "Paper"}}
	for _, set := range r.Sets {
		for _, name := range models {
			v := set.Variant(name)
			table.Add(set.Name, name, meanAndSpread(v.AUC), published(v.AUC.Paper), meanAndSpread(v.Accuracy), published(v.Accuracy.Paper))
		}
	}
	return table
}

func variantTable(r *experiment.Reproduction, title string, role experiment.Role) *terminal.Table {
	table := &terminal.Table{Title: title + treatments(r), Header: []string{"Data set", "Model", "AUC", "From dkt-lcirt", "Accuracy"}}
	for _, set := range r.Sets {
		for _, v := range set.Variants {
			if v.Role == role {
				change := v.AUC.Mean - set.Variant("dkt-lcirt").AUC.Mean
				table.Add(set.Name, v.Name, meanAndSpread(v.AUC), signed(change), meanAndSpread(v.Accuracy))
			}
		}
	}
	return table
}

func meanAndSpread(f experiment.Figure) string {
	if !f.Spread.Defined() {
		return terminal.Score(f.Mean)
	}
	return terminal.Score(f.Mean) + " ± " + terminal.Score(f.Spread)
}

func published(s metrics.Score) string {
	if !s.Defined() {
		return ""
	}
	return fmt.Sprintf("%.3f", float64(s))
}

func signed(s metrics.Score) string {
	if s >= 0 {
		return "+" + terminal.Score(s)
	}
	return terminal.Score(s)
}

const markdownFile, figureFile = "reproduce.md", "figure4.svg"

func paperMarkdown(r *experiment.Reproduction) experiment.File {
	parts := []string{"# DKT-LCIRT, reproduced\n", bullets(r.Protocol)}
	for _, table := range paperTables(r) {
		parts = append(parts, table.Markdown())
	}
	parts = append(parts, "![Training and validation AUC by epoch]("+figureFile+")\n")
	return experiment.File{Name: markdownFile, Write: func(w io.Writer) error {
		_, err := io.WriteString(w, strings.Join(parts, "\n"))
		return err
	}}
}

func paperFigure(r *experiment.Reproduction) experiment.File {
	figure := chart.Figure{Title: "Figure 4: training and validation AUC by epoch, first fold", Columns: len(baselines)}
	for _, set := range r.Sets {
		for _, name := range baselines {
			train, valid := chart.Series{Name: "training", Mark: chart.LinePoints}, chart.Series{Name: "validation", Mark: chart.LinePoints}
			for _, e := range set.Variant(name).Folds[0].Epochs {
				train.X, train.Y = append(train.X, float64(e.Epoch)), append(train.Y, float64(e.TrainAUC))
				valid.X, valid.Y = append(valid.X, float64(e.Epoch)), append(valid.Y, float64(e.ValidAUC))
			}
			figure.Panels = append(figure.Panels, chart.Panel{
				Title: name + " on " + set.Name, X: chart.Axis{Label: "epoch", Whole: true}, Y: chart.Axis{Label: "AUC"},
				Series: []chart.Series{train, valid},
			})
		}
	}
	return experiment.File{Name: figureFile, Write: figure.WriteSVG}
}
