package commands

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/equilibrium"
)

func equilibriumCommand() *cli.Command {
	paper := equilibrium.Paper()
	return &cli.Command{
		Name:      "equilibrium",
		Usage:     "watch BKT's chains approach an IRT curve, and draw it",
		UsageText: "knowtrace simulate equilibrium --out figure.svg",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Value: "equilibrium.svg", Usage: "the figure's SVG `FILE`"},
			&cli.IntFlag{Name: "people", Value: paper.People, Usage: "people, each with a rate of learning"},
			&cli.IntFlag{Name: "items", Value: paper.Items, Usage: "items, each with a rate of forgetting"},
			&cli.IntFlag{Name: "replications", Value: paper.Replications, Usage: "chains for each person and item"},
			&cli.IntSliceFlag{Name: "steps", Value: cli.NewIntSlice(paper.Steps...), Usage: "steps of the chains before an answer; may repeat"},
			&cli.Float64Flag{Name: "guess", Value: paper.Guess, Usage: "chance of a right answer without mastery"},
			&cli.Float64Flag{Name: "slip", Value: paper.Slip, Usage: "chance of a wrong answer with mastery"},
			seedFlag(), jsonFlag(),
		}, computeFlags()...),
		Action: simulateEquilibrium,
	}
}

func equilibriumDesign(c *cli.Context) (equilibrium.Design, error) {
	const mostPanels = 12
	d := equilibrium.Design{
		People: c.Int("people"), Items: c.Int("items"), Replications: c.Int("replications"), Steps: c.IntSlice("steps"),
		Guess: c.Float64("guess"), Slip: c.Float64("slip"), Seed: c.Uint64("seed"),
	}
	if len(d.Steps) > mostPanels {
		return d, usagef("--steps is given %d times: the figure has room for %d", len(d.Steps), mostPanels)
	}
	err := cmp.Or(countFlags(c, "people", "replications"), model.Within("items", d.Items, 1, mostSimulatedIDs/max(d.People, 1)),
		model.Within("guess", d.Guess, 0, 1), model.Within("slip", d.Slip, 0, 1))
	for _, steps := range d.Steps {
		err = cmp.Or(err, model.Within("steps", steps, 0, 1_000_000))
	}
	return d, err
}

func simulateEquilibrium(c *cli.Context) error {
	design, err := equilibriumDesign(c)
	if err != nil {
		return err
	}
	compute, err := computeFrom(c, model.Settings{})
	if err != nil {
		return err
	}
	result, err := design.Run(c.Context, compute)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(c.String("out"), atomicfile.Seal(result.Figure().WriteSVG)); err != nil {
		return err
	}
	notef(c, "wrote the figure to %s", c.String("out"))
	if c.Bool("json") {
		return printJSON(c, result)
	}
	table := terminal.Table{Title: "Root mean square distance to the 4PL curve", Header: []string{"Steps", "Simulated", "Exact", "Sampling noise"}}
	for _, d := range result.Distances {
		table.Add(strconv.Itoa(d.Steps), fmt.Sprintf("%.4f", d.Simulated), fmt.Sprintf("%.4f", d.Exact), fmt.Sprintf("%.4f", d.Noise))
	}
	return table.Print(c.App.Writer)
}
