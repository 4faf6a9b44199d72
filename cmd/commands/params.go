package commands

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

const byStudent = "student"

func paramsCommand() *cli.Command {
	return &cli.Command{
		Name:  "params",
		Usage: "print a classical model's parameters, or students' abilities",
		UsageText: "knowtrace params --from runs/2pl\n" +
			"knowtrace params --from runs/2pl --by student --data answers.csv\n" +
			"knowtrace params --from runs/bkt-forget --equilibrium",
		Flags: slices.Concat([]cli.Flag{
			fromFlag(), outFileFlag(), forFlag(), historyFlag(),
			&cli.StringFlag{Name: "by", Usage: "skill, item, model, or student for the abilities of those in --data", DefaultText: "the model's main table"},
			&cli.BoolFlag{Name: "equilibrium", Usage: "the IRT curves that a BKT with forgetting settles on", DisableDefaultText: true},
		}, dataFlags(), computeFlags()),
		Action: func(c *cli.Context) error {
			table, err := parameterTable(c)
			if err != nil {
				return err
			}
			return writeResult(c, func(w io.Writer) error { return table.Write(w, c.String("out")) })
		},
	}
}

func parameterTable(c *cli.Context) (table engine.Table, err error) {
	scope, hasData := model.Scope(c.String("by")), slices.ContainsFunc([]string{"data", "dataset", "for", "history"}, c.IsSet)
	switch {
	case !slices.Contains([]model.Scope{"", model.PerSkill, model.PerItem, model.PerModel, byStudent}, scope):
		return table, usagef("--by is %q: it must be skill, item, model or student", scope)
	case c.Bool("equilibrium") && scope != "":
		return table, usagef("--equilibrium has a table of its own, so it takes no --by")
	case hasData != (scope == byStudent):
		return table, usagef("--by student and --data or --for go together: abilities come from answers, and parameters from the model alone")
	}
	m, err := loadModel(c)
	switch {
	case err != nil:
		return table, err
	case c.Bool("equilibrium"):
		return m.Equilibrium()
	case scope != byStudent:
		return m.Parameters(scope)
	}
	answers, _, err := readAnswersOf(c, studentsFrom(c), readFiles)
	if err != nil {
		return table, err
	}
	compute, err := computeToPredict(c, m.Settings(), answers.Log.Len())
	if err != nil {
		return table, err
	}
	noteNewStudents(c, answers.Log)
	return m.Abilities(c.Context, answers.Log, compute)
}
