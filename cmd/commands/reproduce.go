package commands

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func reproduceCommand() *cli.Command {
	return &cli.Command{
		Name:      "reproduce",
		Usage:     "train the five models of the DKT-LCIRT paper and print its Tables 2 and 3",
		UsageText: "knowtrace reproduce\nknowtrace reproduce --dataset assist2009 --dataset statics2011",
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "ablate", Value: true, Usage: "also train dkt-lcirt without the group and without difficulty; --ablate=false skips them"},
			&cli.BoolFlag{Name: "leak-study", Usage: "add rows in which a feature sees answers that it must not", DisableDefaultText: true},
			dataFileFlag(), datasetFlag(), dataDirFlag(), seedFlag(),
		}, readingFlags(datasets.AsIs), splitFlags(), flagsOf(networkSettings()), runnerFlags("runs/reproduce")),
		Action: reproduce,
	}
}

func reproduce(c *cli.Context) (err error) {
	study := experiment.PaperStudy{Ablate: c.Bool("ablate"), LeakStudy: c.Bool("leak-study")}
	if study.Models, err = settingsFrom(c, experiment.PaperModels()...); err != nil {
		return err
	}
	if study.Split, err = planFrom(c); err != nil {
		return err
	}
	runner, err := runnerFrom(c, study.Models)
	if err != nil {
		return err
	}
	if c.IsSet("dataset") || c.IsSet("data") {
		err = readPaperSets(c, &study)
	} else {
		err = simulatePaperSet(c, &study)
	}
	if err != nil {
		return err
	}
	return conduct(c, runner, append(study.ResultNames(), markdownFile, figureFile), func() (*experiment.Reproduction, []experiment.File, error) {
		result, files, err := runner.Reproduce(c.Context, study)
		if err != nil {
			return nil, nil, err
		}
		return result, append(files, paperMarkdown(result), paperFigure(result)), nil
	}, func(result *experiment.Reproduction) error {
		return printFindings(c, result, paperTables(result), result.Protocol)
	})
}

// quickFolds keeps a first run under a minute on two cores.
const quickFolds = 2

func simulatePaperSet(c *cli.Context, study *experiment.PaperStudy) error {
	if c.IsSet("data-dir") {
		return usagef("--data-dir needs the sets to take from it, as in: --dataset assist2009")
	}
	log, _ := datasets.Synthetic{Seed: c.Uint64("seed")}.Simulate()
	study.Sets = []experiment.PaperSet{{Name: "simulated", InPaper: "synthetic", Source: experiment.Source{Log: log}}}
	study.Remarks = []string{
		"The data is simulated (Synthetic-5: 2,000 students, 50 items, 5 hidden concepts). The paper's figures are for another draw of that kind.",
		"For a real set: knowtrace datasets fetch --dataset assist2009, then knowtrace reproduce --dataset assist2009.",
	}
	if !c.IsSet("folds") && !c.IsSet("cut") && study.Split.Splits() > quickFolds {
		study.Folds = quickFolds
		study.Remarks = append(study.Remarks, "To be quick, only the first folds are run; --folds 5 runs all.")
	}
	notef(c, "note: no --dataset was given, so the data is simulated")
	return nil
}

func readPaperSets(c *cli.Context, study *experiment.PaperStudy) error {
	options, err := readOptionsFrom(c)
	if err != nil {
		return err
	}
	study.Remarks = []string{experiment.DescribeRows(options.Rows)}
	if c.IsSet("data") {
		files, err := inputFilesFrom(c)
		if err != nil {
			return err
		}
		source, err := readSource(c, files.whole, columnsToKeep{})
		study.Sets = []experiment.PaperSet{{Name: "data", Source: source}}
		return err
	}
	for i, name := range c.StringSlice("dataset") {
		if slices.Index(c.StringSlice("dataset"), name) < i {
			continue
		}
		if err := readPaperSet(c, study, name, options); err != nil {
			return err
		}
	}
	return nil
}

// readPaperSet adds a catalogue set, and again with merged answers if its rows repeat some.
func readPaperSet(c *cli.Context, study *experiment.PaperStudy, name string, options datasets.ReadOptions) error {
	files, err := datasetFiles(c, name)
	if err != nil {
		return err
	}
	source, err := readSource(c, files.whole, columnsToKeep{})
	if err != nil {
		return err
	}
	study.Sets = append(study.Sets, experiment.PaperSet{Name: name, InPaper: name, Source: source})
	if options.Rows != datasets.AsIs {
		return nil
	}
	options.Rows = datasets.Merged
	merged, found, err := datasets.Read(c.Context, files.whole, options)
	if err != nil || merged.Len() == source.Log.Len() {
		return err
	}
	source.Log, source.Reading, source.Found = merged, options, found
	study.Sets = append(study.Sets, experiment.PaperSet{Name: name + "-merged", PaperOnly: true, Source: source})
	study.Remarks = append(study.Remarks, name+" repeats the label of a multi-skill answer in several rows, which inflates every score. "+name+"-merged counts each answer once.")
	return nil
}
