package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/experiment"
	"github.com/knowtrace/knowtrace/internal/run"
)

func auditCommand() *cli.Command {
	return &cli.Command{
		Name:      "audit",
		Usage:     "test a model and its data for leaks; exits with 1 if a check fails",
		UsageText: "knowtrace audit --data answers.csv --model dkt-lcirt\nknowtrace audit --data train.csv --test test.csv --from runs/first",
		Flags: slices.Concat([]cli.Flag{
			modelFlag(), configFlag(), fromFlag(), jsonFlag(),
			&cli.Float64Flag{Name: "max-falls", Value: 1, Usage: "fail if mastery falls after more than this `SHARE` of right answers"},
			&cli.BoolFlag{Name: "strict", Usage: "fail on warnings too", DisableDefaultText: true},
		}, dataFlags(), heldOutFlags(), settingsFlags(), computeFlags()),
		Action: audit,
	}
}

func audit(c *cli.Context) (err error) {
	a := experiment.Audit{MaxFalls: c.Float64("max-falls"), Strict: c.Bool("strict")}
	if !(a.MaxFalls >= 0 && a.MaxFalls <= 1) {
		return usagef("--max-falls is %v: it must be from 0 to 1", a.MaxFalls)
	}
	if err := chooseAudited(c, &a); err != nil {
		return err
	}
	if a.Compute, err = computeFrom(c, a.Settings); err != nil {
		return err
	}
	if a.Data, err = readExperimentData(c, testFiles); err != nil {
		return err
	}
	if !asksForSplit(c) && !c.IsSet("fold-column") && !c.IsSet("seed") && !c.IsSet("protocol") {
		a.Data.CutLike(a.Record)
	}
	progress := terminal.StartProgress(c.App.ErrWriter, "preparing")
	a.Progress = progress.Set
	findings, err := a.Run(c.Context)
	progress.Stop()
	if err != nil {
		return err
	}
	if err := printAudit(c, findings); err != nil || findings.Passed {
		return err
	}
	return auditFailure(findings, a.Strict)
}

func auditFailure(findings *experiment.Findings, strict bool) error {
	var causes []string
	for _, check := range findings.Checks {
		if check.Status == experiment.Fail {
			causes = append(causes, fmt.Sprintf("the check %q fails: %s", check.Name, check.Detail))
		} else if check.Status == experiment.Warn && strict {
			causes = append(causes, fmt.Sprintf("the check %q warns, which --strict counts: %s", check.Name, check.Detail))
		}
	}
	return errors.New("the audit failed: " + strings.Join(causes, "; "))
}

// chooseAudited takes the saved model of --from, or the settings to fit one with.
func chooseAudited(c *cli.Context, a *experiment.Audit) (err error) {
	if !c.IsSet("from") {
		a.Settings, err = configuredSettings(c, nil)
		return err
	}
	if c.IsSet("model") || c.IsSet("config") {
		return usagef("--from gives the model, so leave out --model and --config")
	}
	if a.Model, err = loadModel(c); err != nil {
		return err
	}
	a.Record, _ = run.ReadRecord(c.String("from")) // a model file has none, and the audit says what it then cannot check
	control := []model.Settings{a.Model.Settings()}
	err = applySettings(c, control)
	a.Settings = control[0]
	return err
}

func printAudit(c *cli.Context, findings *experiment.Findings) error {
	if c.Bool("json") {
		return printJSON(c, findings)
	}
	table := terminal.Table{Title: "Audit of " + findings.Model, Header: []string{"Check", "Result", "Details"}}
	for _, check := range findings.Checks {
		table.Add(check.Name, string(check.Status), check.Detail)
	}
	return table.Print(c.App.Writer)
}
