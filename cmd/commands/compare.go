package commands

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// usualModels has the strongest or best known of each family.
var usualModels = []string{"lcirt-plus", "akt", "simplekt", "dkt-lcirt", "dkt", "best-lr", "pfa", "bkt", "rasch"}

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "score several models on the same folds and answers, with intervals",
		UsageText: "knowtrace compare --data answers.csv --model dkt --model bkt",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "model", Usage: "may repeat: all, " + modelNames(), DefaultText: strings.Join(usualModels, ", ")},
			&cli.StringSliceFlag{Name: "config", Usage: "add the model of a settings `FILE`; may repeat"},
			&cli.IntFlag{Name: "seeds", Value: 1, Usage: "fit each model with `N` seeds and average its metrics"},
			&cli.IntFlag{Name: "draws", Value: 1000, Usage: "resamplings of the students for the intervals"},
		}, dataFlags(), heldOutFlags(), settingsFlags(), runnerFlags("runs/compare")),
		Action: compare,
	}
}

func compare(c *cli.Context) error {
	if err := cmp.Or(checkRange(c, "seeds", 1, 100), checkRange(c, "draws", 100, 100_000)); err != nil {
		return err
	}
	names, settings, err := contendersFrom(c)
	if err != nil {
		return err
	}
	runner, err := runnerFrom(c, settings)
	if err != nil {
		return err
	}
	options, err := readOptionsFrom(c)
	if err != nil {
		return err
	}
	contest := experiment.Contest{Seeds: c.Int("seeds"), Draws: c.Int("draws"), Seed: c.Uint64("seed"), Remarks: []string{describeRows(options.Rows)}}
	for i, name := range names {
		contest.Entries = append(contest.Entries, experiment.Entry{Name: name, Settings: settings[i]})
	}
	if contest.Data, err = readExperimentData(c, testFiles); err != nil {
		return err
	}
	return conduct(c, runner, contest.ResultNames(), func() (*experiment.Comparison, []experiment.File, error) {
		return runner.Compare(c.Context, contest)
	}, func(result *experiment.Comparison) error {
		noteUnconverged(c, result)
		err := printFindings(c, result, comparisonTables(result), result.Protocol)
		if err == nil && result.Failed != nil {
			err = fmt.Errorf("%d of the models failed and are left out; the first: %s", len(result.Failed), result.Failed[0].Error)
		}
		return err
	})
}

// contendersFrom returns the models of --model and --config. A settings file is named after its model and itself.
func contendersFrom(c *cli.Context) (names []string, all []model.Settings, err error) {
	asked := c.StringSlice("model")
	if !c.IsSet("model") && !c.IsSet("config") {
		asked = usualModels
	}
	if slices.Contains(asked, "all") {
		asked = slices.DeleteFunc(slices.Clone(asked), func(name string) bool { return name == "all" })
		asked = append(asked, engine.Names()...)
	}
	add := func(name string, settings model.Settings) {
		if !slices.Contains(names, name) {
			names, all = append(names, name), append(all, settings)
		}
	}
	for _, name := range asked {
		settings, err := defaultsFrom(c, name)
		if err != nil {
			return nil, nil, err
		}
		add(name, settings)
	}
	for _, path := range c.StringSlice("config") {
		settings, err := readConfig(c, path, "")
		if err != nil {
			return nil, nil, err
		}
		add(fmt.Sprintf("%s (%s)", settings.Model, filepath.Clean(path)), settings)
	}
	return names, all, applySettings(c, all)
}

func noteUnconverged(c *cli.Context, r *experiment.Comparison) {
	for _, m := range r.Models {
		if slices.ContainsFunc(m.Fits, func(fit experiment.Outcome) bool { return fit.Likelihood != nil && !fit.Converged }) {
			notef(c, "note: a fit of %s had not converged; raise --iterations", m.Name)
		}
	}
}

func comparisonTables(r *experiment.Comparison) []*terminal.Table {
	gaps := &terminal.Table{
		Title:  "Paired differences from " + r.Best,
		Header: []string{"Model", "AUC", "Log loss", "Behind in AUC", "Seconds a fit"},
	}
	kinds := &terminal.Table{Title: "AUC by kind of answer", Header: []string{"Model"}}
	gaps.Title, kinds.Title = gaps.Title+treatment(r.Models[0].Repeats), kinds.Title+treatment(r.Models[0].Repeats)
	for _, slice := range r.Models[0].Slices {
		kinds.Header = append(kinds.Header, fmt.Sprintf("%s (%d)", slice.Name, slice.Answers))
	}
	for _, m := range r.Models {
		seconds := fmt.Sprintf("%.2f", m.Seconds)
		if m.Name == r.Best {
			gaps.Add(m.Name, "", "", "", seconds)
		} else {
			gaps.Add(m.Name, interval(m.FromBest.AUC), interval(m.FromBest.LogLoss), string(m.Behind), seconds)
		}
		row := []string{m.Name}
		for _, slice := range m.Slices {
			row = append(row, interval(slice.AUC))
		}
		kinds.Add(row...)
	}
	return append(scoreTables(r), gaps, kinds)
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
			t.Add(m.Name, interval(e.AUC), interval(e.Accuracy), interval(e.LogLoss), interval(e.RMSE), interval(e.CalibrationError))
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
