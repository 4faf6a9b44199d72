package commands

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/bench"
	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
)

func printBench(c *cli.Context, report *bench.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	tables := []*terminal.Table{benchSetup(report), benchRates(report), benchRatios(report)}
	for _, result := range report.Cases {
		for _, timing := range result.Timings {
			tables = append(tables, benchOps(result, timing))
		}
	}
	for _, table := range tables {
		if len(table.Rows) == 0 {
			continue
		}
		if err := table.Print(c.App.Writer); err != nil {
			return err
		}
	}
	return nil
}

func benchSetup(r *bench.Report) *terminal.Table {
	table := &terminal.Table{}
	table.Add("Processor", r.Processor+": "+r.CPU)
	if r.Card != nil {
		table.Add("Card", fmt.Sprintf("%s, driver for CUDA %s", r.Card.Model, r.Card.Driver))
	}
	if r.Baseline != "" {
		table.Add("Baseline", r.Baseline)
	}
	table.Add("Precision", r.Precision)
	table.Add("Passes", fmt.Sprintf("%d over %d answers, after one to warm up", r.Repeats, r.Answers))
	return table
}

// measured formats a value, or leaves a dash where there is none.
func measured(format string, value float64) string {
	if value == 0 {
		return "-"
	}
	return fmt.Sprintf(format, value)
}

func rateText(r bench.Rate) string {
	if r.Low == r.High {
		return measured("%.1f", r.Median/1000)
	}
	return fmt.Sprintf("%.1f (%.1f-%.1f)", r.Median/1000, r.Low/1000, r.High/1000)
}

func benchRates(r *bench.Report) *terminal.Table {
	table := &terminal.Table{
		Title:  "Thousand answers per second: median (slowest-fastest)",
		Header: []string{"Case", "Runner", "Training", "Whole fit", "Prediction", "Peak MB", "Best AUC", "Target AUC", "Seconds to it"},
	}
	for _, result := range r.Cases {
		for _, t := range result.Timings {
			runner := string(t.Runner)
			if t.Note != "" {
				runner += ", " + t.Note
			}
			table.Add(result.Case, runner, rateText(t.Train), measured("%.1f", t.Fit/1000), rateText(t.Predict), measured("%.0f", float64(t.PeakBytes)/(1<<20)),
				terminal.Score(t.BestAUC()), terminal.Score(result.TargetAUC), measured("%.2f", t.SecondsToAUC))
		}
	}
	return table
}

func benchRatios(r *bench.Report) *terminal.Table {
	table := &terminal.Table{Title: "Times as fast", Header: []string{"Case", "Runners", "Training", "Whole fit", "Prediction"}}
	if r.Card != nil {
		table.Header = append(table.Header, "Largest difference")
	}
	for _, result := range r.Cases {
		for _, ratio := range result.Ratios {
			row := []string{
				result.Case, fmt.Sprintf("%s / %s", ratio.Of, ratio.To), measured("%.3g", ratio.Train), measured("%.3g", ratio.Fit), measured("%.3g", ratio.Predict), "",
			}
			if ratio.To == bench.CPU {
				row[5] = fmt.Sprintf("%.1e", *result.LargestDifference)
			}
			table.Add(row[:len(table.Header)]...)
		}
	}
	return table
}

func benchOps(result bench.Result, timing bench.Timing) *terminal.Table {
	table := &terminal.Table{
		Title:  fmt.Sprintf("One training step of %s on %s", result.Case, timing.Runner),
		Header: []string{"Op", "Calls", "Microseconds", "Share"},
	}
	total := 0.0
	for _, op := range timing.Ops {
		total += op.Microseconds
	}
	for _, op := range timing.Ops {
		table.Add(op.Op, fmt.Sprintf("%.1f", op.Calls), fmt.Sprintf("%.1f", op.Microseconds), fmt.Sprintf("%.1f%%", 100*op.Microseconds/total))
	}
	return table
}
