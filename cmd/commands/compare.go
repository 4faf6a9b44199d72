package commands

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/experiment"
	"github.com/knowtrace/knowtrace/internal/run"
)

// usualModels has the strongest or best known of each family.
var usualModels = []string{"lcirt-plus", "akt", "simplekt", "dkt-lcirt", "dkt", "best-lr", "pfa", "bkt", "rasch"}

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "score several models on the same folds and answers, with intervals",
		UsageText: "knowtrace compare --data answers.csv --model dkt --model bkt\nknowtrace compare --dataset assist2009 --dataset statics2011 --model dkt --predictions mine={set}.csv --against dkt",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "model", Usage: "may repeat: all, " + modelNames(), DefaultText: strings.Join(usualModels, ", ")},
			&cli.StringSliceFlag{Name: "config", Usage: "add the model of a settings `FILE`; may repeat"},
			&cli.StringSliceFlag{Name: "predictions", KeepSpace: true,
				Usage: "add an outside model as `NAME=FILE`, with student,step,probability, or a column of --keep and probability; may repeat; " +
					experiment.SetMark + " and " + experiment.FoldMark + " in FILE stand for each one's name"},
			&cli.StringFlag{Name: "write-folds", Usage: "write each fold's training and test files to this `FOLDER`, for another program; alone, it fits nothing"},
			&cli.StringSliceFlag{Name: "slice", Usage: "also score the answers with each value of this `COLUMN`; may repeat"},
			&cli.StringFlag{Name: "against", Usage: "the `MODEL` that the table pairs the others with", DefaultText: "the best"},
			&cli.IntFlag{Name: "tune", Usage: "give each model `N` trials of its settings inside each training fold", DefaultText: "none"},
			&cli.IntFlag{Name: "seeds", Value: 1, Usage: "fit each model with `N` seeds and average its metrics"},
			&cli.IntFlag{Name: "draws", Value: 1000, Usage: "resamplings of the students for the intervals"},
		}, dataFlags(), setsFlags(), heldOutFlags(), settingsFlags(), runnerFlags("runs/compare")),
		Action: compare,
	}
}

func compare(c *cli.Context) error {
	contest, settings, err := contestFrom(c)
	if err != nil {
		return err
	}
	runner, err := runnerFrom(c, settings)
	if err != nil {
		return err
	}
	if contest.Sets, err = readSets(c); err != nil {
		return err
	}
	if c.IsSet("write-folds") {
		if err := writeFolds(c, contest); err != nil || contest.Entries == nil && contest.Outside == nil {
			return err
		}
	}
	return conduct(c, runner, contest.ResultNames(runner), func() (*experiment.Study, []experiment.File, error) {
		return runner.Compare(c.Context, contest)
	}, func(study *experiment.Study) error {
		var failed []experiment.FailedEntry
		for _, set := range study.Sets {
			noteUnconverged(c, set)
			failed = append(failed, set.Failed...)
		}
		tables, protocol := studyTables(study)
		err := printFindings(c, study, tables, protocol)
		if err == nil && failed != nil {
			err = fmt.Errorf("%d of the models failed and are left out; the first: %s", len(failed), failed[0].Error)
		}
		return err
	})
}

// contestFrom returns all of the comparison but its data, and the settings of its entries.
func contestFrom(c *cli.Context) (contest experiment.Contest, settings []model.Settings, err error) {
	if err := cmp.Or(checkRange(c, "seeds", 1, 100), checkRange(c, "draws", 100, 100_000), checkRange(c, "tune", 1, 100_000)); err != nil {
		return contest, nil, err
	}
	contest = experiment.Contest{
		Against: c.String("against"), Slices: slicesFrom(c), Trials: c.Int("tune"), Seeds: c.Int("seeds"), Draws: c.Int("draws"), Seed: c.Uint64("seed"),
	}
	names, settings, err := contendersFrom(c)
	if err != nil {
		return contest, nil, err
	}
	for i, name := range names {
		contest.Entries = append(contest.Entries, experiment.Entry{Name: name, Settings: settings[i], Knobs: freeKnobs(c, settings[i])})
	}
	if contest.Trials > 0 && !slices.ContainsFunc(contest.Entries, func(e experiment.Entry) bool { return len(e.Knobs) > 0 }) {
		return contest, nil, usagef("--tune has no setting left to search in any --model")
	}
	outside, err := namedFilesFrom(c, "predictions")
	if err != nil {
		return contest, nil, err
	}
	for _, files := range outside {
		contest.Outside = append(contest.Outside, experiment.Outside{Name: files.name, Files: files.paths})
	}
	return contest, settings, contest.CheckNames()
}

// writeFolds gives the folds a folder of their own, under the rules of an experiment's.
func writeFolds(c *cli.Context, contest experiment.Contest) error {
	runner := &experiment.Runner{Dir: c.String("write-folds"), Overwrite: c.Bool("overwrite"), Note: func(line string) { notef(c, "%s", line) }}
	if runner.Dir == "" || c.IsSet("shard") {
		return usagef("--write-folds must name a folder, and cannot go with --shard")
	}
	files, err := contest.FoldFiles(c.Context)
	if err != nil {
		return err
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	folder, err := runner.Claim(c.Context, names...)
	if errors.Is(err, run.ErrNotEmpty) {
		return fmt.Errorf("%w: choose another --write-folds, or add --overwrite", err)
	} else if err != nil {
		return err
	}
	defer folder.Release()
	if err := runner.Publish(c.Context, files...); err != nil {
		return err
	}
	notef(c, "written to %s: %s", runner.Dir, strings.Join(names, ", "))
	notef(c, "predict the rows of each test file whose column scored is 1, write student,step,probability, and give that as --predictions NAME=FILE")
	return nil
}

// contendersFrom returns the models of --model and --config. A settings file is named after its model and itself.
func contendersFrom(c *cli.Context) (names []string, all []model.Settings, err error) {
	asked := c.StringSlice("model")
	if !slices.ContainsFunc([]string{"model", "config", "predictions", "write-folds"}, c.IsSet) {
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
