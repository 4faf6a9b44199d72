package commands

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/tutor"
)

func recommendCommand() *cli.Command {
	const category = "Candidates"
	rules := tutor.DefaultRules()
	return &cli.Command{
		Name:      "recommend",
		Usage:     "choose the next items for each student, and say why",
		UsageText: "knowtrace recommend --from runs/first --data answers.csv --at now --count 3",
		Flags: slices.Concat([]cli.Flag{
			fromFlag(), outFileFlag(), forFlag(), atFlag(), historyFlag(), jsonFlag(),
			&cli.StringFlag{Name: "policy", Value: string(rules.Policy), Usage: "'tutor': weak, fading and next skills, by known items near --target; 'target': nearest to --target; 'gain': the largest expected gain in mastery; 'information': the most Fisher information about ability"},
			&cli.Float64Flag{Name: "target", Value: rules.Target, Usage: "the `CHANCE` of a right answer to aim for"},
			&cli.IntFlag{Name: "count", Value: rules.Count, Usage: "`N` items for each student"},
			&cli.StringSliceFlag{Name: "only-item", Usage: "choose among the items with this `ID`; may repeat", Category: category, KeepSpace: true},
			&cli.StringFlag{Name: "candidates", Usage: "the same, from a `FILE` with one id on each line, or a table of items with their skills", Category: category},
			&cli.StringSliceFlag{Name: "only-skill", Usage: "choose among the items of the skill with this `ID`; may repeat", Category: category, KeepSpace: true},
			&cli.BoolFlag{Name: "repeats", Usage: "let answered items compete; else they come after all others", Category: category, DisableDefaultText: true},
		}, dataFlags(), computeFlags()),
		Action: recommend,
	}
}

func recommend(c *cli.Context) error {
	m, err := loadModel(c)
	if err != nil {
		return err
	}
	at, err := timeAt(c)
	if err != nil {
		return err
	}
	rules := tutor.Rules{
		Policy: tutor.Policy(c.String("policy")), Target: c.Float64("target"), Count: c.Int("count"),
		Items: c.StringSlice("only-item"), Skills: c.StringSlice("only-skill"), Repeats: c.Bool("repeats"),
	}
	if err := rules.Check(m); err != nil {
		return err
	}
	var listed *datasets.Log
	if c.IsSet("candidates") {
		var items []string
		if items, listed, err = readCandidates(c); err != nil {
			return err
		}
		rules.Items = slices.Concat(rules.Items, items)
	}
	answers, all, compute, err := studentsToFollow(c, m)
	if err != nil {
		return err
	}
	if rules.NewItems, err = describeNewItems(c, m.Vocabulary(), rules.Items, listed, all); err != nil {
		return err
	}
	adviser, err := tutor.NewAdviser(m, rules)
	if err != nil {
		return err
	}
	return writeWithProgress(c, "recommending", func(w io.Writer, progress func(float64)) error {
		adviser.At, adviser.Progress = at, progress
		if c.Bool("json") {
			return adviser.WriteJSON(c.Context, answers.Log, compute, w)
		}
		return adviser.Write(c.Context, answers.Log, compute, tabular.NewFor(c.String("out"), w, adviser.Columns()...))
	})
}
