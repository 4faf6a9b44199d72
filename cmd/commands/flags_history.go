package commands

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

func historyFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "history", Usage: "a `FILE` of the same students' earlier answers: context that is never scored; may repeat", Category: dataCategory, KeepSpace: true}
}

// studentsFrom returns the students of --for, spelled as reading spells them.
func studentsFrom(c *cli.Context) (students []string) {
	for _, id := range c.StringSlice("for") {
		students = append(students, datasets.SpellID(strings.TrimSpace(id)))
	}
	return students
}

// readHistory reads the files of --history, or returns nil without any.
func readHistory(c *cli.Context) (*datasets.Log, error) {
	if !c.IsSet("history") {
		return nil, nil
	}
	return readContext(c, c.StringSlice("history"))
}

// readAnswersOf returns all that --history and --data hold of the named students, who may have no answer, or else of the
// students of --data. Scored marks the answers of --data. With students, both flags may be left out. It also returns all of --data.
func readAnswersOf(c *cli.Context, students []string, read func(*cli.Context, []string) (*datasets.Log, error)) (answers datasets.Holdout, data *datasets.Log, err error) {
	data = new(datasets.Builder).Log()
	if len(students) == 0 || c.IsSet("data") || c.IsSet("dataset") {
		files, err := inputFilesFrom(c)
		if err != nil {
			return answers, nil, err
		}
		if data, err = read(c, files.whole); err != nil {
			return answers, nil, err
		}
	}
	history, err := readHistory(c)
	return datasets.WithWholeHistory(history, tutor.Only(data, students)), data, err
}
