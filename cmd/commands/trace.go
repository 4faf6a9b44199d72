package commands

import (
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name:      "trace",
		Usage:     "write each student's mastery of each skill, as CSV or Parquet",
		UsageText: "knowtrace trace --from runs/first --data answers.csv --out mastery.csv",
		Flags: slices.Concat([]cli.Flag{
			fromFlag(), outFileFlag(), forFlag(), atFlag(), historyFlag(), lineNumbersFlag(),
			&cli.BoolFlag{Name: "every-step", Usage: "read mastery after every answer, not only after the last", DisableDefaultText: true},
			&cli.BoolFlag{Name: "all-skills", Usage: "read every skill that the model knows, not only those answered", DisableDefaultText: true},
		}, dataFlags(), computeFlags()),
		Action: trace,
	}
}

func trace(c *cli.Context) error {
	if c.Bool("line-numbers") && !c.Bool("every-step") {
		return usagef("--line-numbers needs --every-step, which gives each answer its rows")
	}
	m, err := loadModel(c)
	if err != nil {
		return err
	}
	at, err := timeAt(c)
	if err != nil {
		return err
	}
	answers, _, compute, err := studentsToFollow(c, m)
	if err != nil {
		return err
	}
	if !m.Vocabulary().HasSkills {
		notef(c, "note: the model was trained without skills, so each item counts as a skill")
	}
	t := tutor.Trace{Model: m, EveryStep: c.Bool("every-step"), AllSkills: c.Bool("all-skills"), At: at, Scored: answers.Scored, Compute: compute}
	return writeWithProgress(c, "tracing", func(w io.Writer, progress func(float64)) error {
		t.Progress = progress
		return t.Write(c.Context, answers.Log, tabular.NewFor(c.String("out"), w, t.Columns(answers.Log)...))
	})
}

// writeWithProgress is writeResult under a progress bar, for a result that is worked out as it is written.
func writeWithProgress(c *cli.Context, label string, write func(w io.Writer, progress func(share float64)) error) error {
	return writeResult(c, func(w io.Writer) error {
		progress := terminal.StartProgress(c.App.ErrWriter, label)
		defer progress.Stop()
		if path := c.String("out"); (path == "" || path == "-") && terminal.IsTerminal(c.App.Writer) || terminal.IsTerminal(w) {
			w = stopsBar{w, progress}
		}
		return write(w, func(share float64) { progress.Set(share, label) })
	})
}

// stopsBar removes a bar before rows reach the same screen. From then on, they show the progress.
type stopsBar struct {
	out      io.Writer
	progress *terminal.Progress
}

func (s stopsBar) Write(rows []byte) (int, error) {
	s.progress.Stop()
	return s.out.Write(rows)
}

func forFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "for", Usage: "only the student with this `ID`; may repeat", KeepSpace: true}
}

func atFlag() cli.Flag {
	return &cli.StringFlag{Name: "at", Usage: "as of this `TIME`, in ISO form or now; later answers are not seen", DefaultText: "each student's last answer"}
}

// timeAt returns the time of --at, or the zero time without it.
func timeAt(c *cli.Context) (time.Time, error) {
	switch {
	case !c.IsSet("at"):
		return time.Time{}, nil
	case c.String("at") == "now":
		return time.Now(), nil
	}
	seconds, err := datasets.ParseTime(c.String("at"))
	if err != nil {
		return time.Time{}, usagef("--at: %v", err)
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6))), nil
}

// studentsToFollow returns the histories that the flags choose, all of --data, and the threads for their tracers.
func studentsToFollow(c *cli.Context, m *engine.Model) (answers datasets.Holdout, data *datasets.Log, compute model.Compute, err error) {
	if compute, err = computeFrom(c, model.Settings{}); err != nil { // a tracer never needs a card
		return
	}
	if answers, data, err = readAnswersOf(c, studentsFrom(c), readFiles); err != nil {
		return
	}
	log := answers.Log
	if c.IsSet("at") && c.String("at") != "now" && log.Time == nil && log.Len() > 0 {
		return answers, data, compute, errors.New("--at needs clock times to tell which answers came before it, and the data has none: --time and --time-unit name them")
	}
	noteNewStudents(c, log)
	_, unseen, err := m.Vocabulary().Translate(log)
	noteUnseen(c, engine.Predictions{Unseen: unseen}.CountUnseen(nil), log.Len())
	return
}

func noteNewStudents(c *cli.Context, log *datasets.Log) {
	for s, name := range log.Students {
		if first, end := log.History(s); first == end {
			notef(c, "note: student %q has no answers, and is taken for a new student", name)
		}
	}
}
