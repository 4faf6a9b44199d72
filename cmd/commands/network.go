package commands

import (
	"cmp"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/ising"
)

func networkCommand() *cli.Command {
	return &cli.Command{
		Name:  "network",
		Usage: "find which items or skills depend on each other, as an Ising network",
		UsageText: "knowtrace network --data answers.csv --out edges.csv\n" +
			"knowtrace network --data answers.csv --by item --loadings loadings.csv --sample sample.csv",
		Flags: slices.Concat([]cli.Flag{
			outFileFlag(), jsonFlag(), seedFlag(),
			&cli.StringFlag{Name: "by", Usage: "skill or item", DefaultText: "skill, if the data has skills"},
			&cli.IntFlag{Name: "nodes", Value: 200, Usage: "keep the `N` nodes that most students met"},
			&cli.Float64Flag{Name: "penalty", Value: 2.5, Usage: "standard errors of dependence that an edge needs; 0 keeps every edge"},
			&cli.StringFlag{Name: "loadings", Usage: "write the thresholds and the equivalent MIRT model to `FILE`"},
			&cli.IntFlag{Name: "dims", Value: 2, Usage: "dimensions of --loadings; as many as there are nodes make it exact"},
			&cli.StringFlag{Name: "sample", Usage: "write students drawn from the network to `FILE`"},
			&cli.IntFlag{Name: "students", Value: 1000, Usage: "students of --sample"},
			&cli.IntFlag{Name: "sweeps", Value: 200, Usage: "passes of Glauber dynamics over all nodes, for each student of --sample"},
		}, dataFlags(), computeFlags()),
		Action: network,
	}
}

func network(c *cli.Context) error {
	options := ising.Options{By: model.Scope(c.String("by")), Nodes: c.Int("nodes"), Penalty: c.Float64("penalty")}
	if !slices.Contains([]model.Scope{"", model.PerSkill, model.PerItem}, options.By) {
		return usagef("--by is %q: it must be skill or item", options.By)
	}
	err := cmp.Or(
		model.Within("nodes", options.Nodes, 2, 2000), model.Within("penalty", options.Penalty, 0, 1e6), model.Within("dims", c.Int("dims"), 1, 2000),
		model.Within("students", c.Int("students"), 1, mostSimulated/max(options.Nodes, 1)), model.Within("sweeps", c.Int("sweeps"), 1, 100_000),
	)
	if err != nil {
		return err
	}
	if options.Compute, err = computeFrom(c, model.Settings{}); err != nil {
		return err
	}
	log, err := readData(c)
	if err != nil {
		return err
	}
	fitted, err := ising.Fit(c.Context, log, options)
	if err != nil {
		return err
	}
	files, err := networkFiles(c, fitted, options.Compute)
	if err != nil {
		return err
	}
	return atomicfile.Replace(func() error { return printNetwork(c, fitted) }, files...)
}

func printNetwork(c *cli.Context, fitted *ising.Network) error {
	edges := fitted.Edges()
	notef(c, "%d edges among %d %ss", len(edges), len(fitted.Nodes), fitted.By)
	if fitted.LeftOut > 0 {
		notef(c, "note: the %d %ss that fewest students met are left out; --nodes keeps more", fitted.LeftOut, fitted.By)
	}
	if !fitted.Converged {
		notef(c, "note: the fit did not converge; raise --penalty")
	}
	if c.IsSet("out") || !c.Bool("json") {
		if err := writeResult(c, func(w io.Writer) error { return fitted.WriteEdges(w, c.String("out")) }); err != nil || !c.Bool("json") {
			return err
		}
	}
	return printJSON(c, struct {
		*ising.Network
		Edges []ising.Edge `json:"edges"`
	}{fitted, edges})
}

// networkFiles returns the files of --loadings and --sample.
func networkFiles(c *cli.Context, fitted *ising.Network, on model.Compute) (files []atomicfile.File, err error) {
	if c.IsSet("loadings") {
		table, err := fitted.Loadings(c.Int("dims"))
		if err != nil {
			return nil, err
		}
		files = append(files, tableFile(c.String("loadings"), engine.Table{Table: table, IDs: fitted.Nodes}))
	}
	if c.IsSet("sample") {
		log, err := fitted.Sample(c.Context, ising.Sampling{Students: c.Int("students"), Sweeps: c.Int("sweeps"), Seed: c.Uint64("seed"), Compute: on})
		if err != nil {
			return nil, err
		}
		files = append(files, logFile(c, c.String("sample"), log))
	}
	return files, nil
}
