package equilibrium

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/internal/chart"
)

// drawnPairs keeps the file small. More points would only cover each other.
const drawnPairs = 4000

// Figure returns Figure 4 of the paper.
func (r *Result) Figure() chart.Figure {
	pairs := rand.New(rand.NewPCG(r.Seed, 0)).Perm(r.People * r.Items)
	pairs = pairs[:min(len(pairs), drawnPairs)]
	var advantages []float64
	for _, pair := range pairs {
		advantages = append(advantages, r.advantage(pair))
	}
	curve := chart.Series{Name: "4PL curve", Mark: chart.Dashed, X: floats.Span(make([]float64, 100), slices.Min(advantages)-0.1, slices.Max(advantages)+0.1)}
	for _, advantage := range curve.X {
		curve.Y = append(curve.Y, r.curve().At(advantage))
	}
	figure := chart.Figure{Title: "BKT chains approach the 4PL curve"}
	for i, steps := range r.Steps {
		cloud := chart.Series{Name: "a person and an item", Mark: chart.Cloud, X: advantages}
		for _, pair := range pairs {
			cloud.Y = append(cloud.Y, float64(r.shares[i][pair]))
		}
		figure.Panels = append(figure.Panels, chart.Panel{
			Title: fmt.Sprintf("Steps: %d", steps), X: chart.Axis{Label: "ability - difficulty"}, Y: chart.Axis{Label: "share right", Max: 1},
			Series: []chart.Series{cloud, curve},
		})
	}
	return figure
}
