package commands

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

// A simulation is held in memory: so many answers, and so many students, items or skills.
const mostSimulated, mostSimulatedIDs = 200_000_000, 10_000_000

func simulateCommand() *cli.Command {
	return &cli.Command{
		Name:        "simulate",
		Usage:       "make up data whose truth is known",
		UsageText:   "knowtrace simulate irt --out answers.csv",
		Subcommands: []*cli.Command{simulateBKTCommand(), simulateIRTCommand(), simulateSyntheticCommand(), equilibriumCommand()},
	}
}

// simulator is a command that draws a log, and writes it with its truth.
func simulator(name, usage, example string, draw func(*cli.Context) (simulate.Result, error), flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: name, Usage: usage, UsageText: "knowtrace simulate " + name + " --out answers.csv " + example,
		Flags: append(flags, seedFlag(), &cli.IntFlag{Name: "students", Value: 2000, Usage: "students who answer"},
			&cli.StringFlag{Name: "out", Usage: "the log's `FILE`; the truth goes beside it, to NAME.truth.csv and NAME.truth-students.csv"}),
		Action: func(c *cli.Context) error {
			if err := cmp.Or(require(c, "out"), countFlags(c, "students")); err != nil {
				return err
			}
			result, err := draw(c)
			if err != nil {
				return err
			}
			return saveSimulation(c, result)
		},
	}
}

func countFlags(c *cli.Context, names ...string) (err error) {
	for _, name := range names {
		err = cmp.Or(err, model.Within(name, c.Int(name), 1, mostSimulatedIDs))
	}
	return err
}

// perStudent checks a count that every student has.
func perStudent(c *cli.Context, name string, count int) error {
	return model.Within(name, count, 1, mostSimulated/c.Int("students"))
}

func simulateBKTCommand() *cli.Command {
	return simulator("bkt", "draw a log from Bayesian knowledge tracing", "--skills 20 --forget",
		func(c *cli.Context) (simulate.Result, error) {
			if err := cmp.Or(countFlags(c, "skills", "practice"), perStudent(c, "answers", c.Int("answers"))); err != nil {
				return simulate.Result{}, err
			}
			return simulate.BKT{
				Students: c.Int("students"), Skills: c.Int("skills"), Answers: c.Int("answers"),
				Practice: c.Int("practice"), Forgetting: c.Bool("forget"), Seed: c.Uint64("seed"),
			}.Simulate(), nil
		},
		&cli.IntFlag{Name: "skills", Value: 10, Usage: "skills, each with parameters of its own"},
		&cli.IntFlag{Name: "answers", Value: 100, Usage: "answers of each student"},
		&cli.IntFlag{Name: "practice", Value: 10, Usage: "answers in a row on one skill"},
		&cli.BoolFlag{Name: "forget", Usage: "let students forget", DisableDefaultText: true},
	)
}

func simulateIRTCommand() *cli.Command {
	return simulator("irt", "draw a log from item response theory", "--items 30 --parameters 3",
		func(c *cli.Context) (simulate.Result, error) {
			m := simulate.IRT{
				Students: c.Int("students"), Items: c.Int("items"), Answers: cmp.Or(c.Int("answers"), c.Int("items")),
				Parameters: c.Int("parameters"), Dims: c.Int("dims"), Drift: c.Float64("drift"), Seed: c.Uint64("seed"),
			}
			err := cmp.Or(countFlags(c, "items"), perStudent(c, "answers", m.Answers), model.Within("parameters", m.Parameters, 1, 4),
				model.Within("dims", m.Dims, 1, 32), perStudent(c, "dims", m.Dims), model.Within("drift", m.Drift, 0, 10))
			if err != nil {
				return simulate.Result{}, err
			}
			return m.Simulate(), nil
		},
		&cli.IntFlag{Name: "items", Value: 50, Usage: "items, each with parameters of its own"},
		&cli.IntFlag{Name: "answers", Usage: "answers of each student, to random items", DefaultText: "every item, in order"},
		&cli.IntFlag{Name: "parameters", Value: 2, Usage: "1 for Rasch, or 2, 3 or 4 for 2PL, 3PL or 4PL"},
		&cli.IntFlag{Name: "dims", Value: 1, Usage: "independent abilities; each item tests one, as its skill"},
		&cli.Float64Flag{Name: "drift", Usage: "standard deviation of a step of ability after each answer"},
	)
}

func simulateSyntheticCommand() *cli.Command {
	return simulator("synthetic", "draw a log as Synthetic-5 was drawn", "--concepts 5",
		func(c *cli.Context) (simulate.Result, error) {
			s := datasets.Synthetic{Students: c.Int("students"), Items: c.Int("items"), Concepts: c.Int("concepts"), Seed: c.Uint64("seed")}
			if err := cmp.Or(countFlags(c, "items"), perStudent(c, "items", s.Items), model.Within("concepts", s.Concepts, 1, s.Items)); err != nil {
				return simulate.Result{}, err
			}
			return simulate.Synthetic(s), nil
		},
		&cli.IntFlag{Name: "items", Value: 50, Usage: "items, which every student answers in order"},
		&cli.IntFlag{Name: "concepts", Value: 5, Usage: "hidden concepts; each item tests one"},
	)
}

func saveSimulation(c *cli.Context, result simulate.Result) error {
	path := c.String("out")
	if path == "" || path == "-" {
		return usagef("--out must name a file, so that the truth can lie beside it")
	}
	files, note := []atomicfile.File{logFile(c, path, result.Log)}, fmt.Sprintf("wrote %d answers to %s", result.Log.Len(), path)
	for i, truth := range []simulate.Truth{result.Parameters, result.Students} {
		if len(truth.Columns) > 0 {
			beside := truthPaths(path)[i]
			files = append(files, tableFile(beside, truthTable(truth)))
			note += fmt.Sprintf("\nwrote the truth about each %s to %s", truth.Of, beside)
		} else if stale := truthPaths(path)[i]; isTruthFile(stale) {
			note += fmt.Sprintf("\nnote: %s is of an earlier simulation", stale)
		}
	}
	if err := atomicfile.WriteAll(files...); err != nil {
		return err
	}
	notef(c, "%s", note)
	return nil
}

// truthPaths returns the files beside a log for the truth about its parameters and about its students.
func truthPaths(log string) []string {
	stem := strings.TrimSuffix(log, filepath.Ext(log))
	return []string{stem + ".truth.csv", stem + ".truth-students.csv"}
}

// truthFiles counts the truthPaths that each simulator writes.
var truthFiles = map[string]int{"bkt": 1, "irt": 2, "synthetic": 2}

// truthStart matches the header of each simulator's truth, and the first id.
var truthStart = regexp.MustCompile(`^(skill,prior,learn,forget,guess,slip|item,discrimination,difficulty,guess,slip,dimension|` +
	`item,concept,difficulty|student(,ability(_\d+)?)+)\n1,`)

func isTruthFile(path string) bool { return truthStart.Match(startOf(path)) }

func truthTable(truth simulate.Truth) engine.Table {
	return engine.Table{IDs: truth.IDs, Table: model.Table{
		Scope: model.Scope(truth.Of), Columns: truth.Columns, Rows: len(truth.Rows),
		Row: func(row int, values []float64) []float64 { return append(values, truth.Rows[row]...) },
	}}
}
