package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/chart"
)

// curves returns those of the model's parameters that can be drawn.
func (r *runReport) curves() ([]model.ItemCurve, []model.SkillChain) {
	if c, has := r.model.Fitted().(model.Curves); has {
		return c.ItemCurves(), c.SkillChains()
	}
	return nil, nil
}

func (r *runReport) itemCurves() *Section {
	const drawn = 7
	curves, _ := r.curves()
	if len(curves) == 0 {
		return nil
	}
	order := make([]int32, len(curves))
	for item := range order {
		order[item] = int32(item)
	}
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(curves[a].Difficulty, curves[b].Difficulty) })
	tail := len(order) / 20 // the ends are often items that hardly anybody answered

	abilities := floats.Span(make([]float64, 81), -4, 4)
	x := chart.Axis{Label: "Ability", Min: -4, Max: 4}
	chance := chart.Panel{Title: "From easy to hard", X: x, Y: shareAxis("Chance of a right answer")}
	for _, item := range spread(order[tail:len(order)-tail], drawn) {
		curve := chart.Series{Name: "Item " + r.model.Vocabulary().Items.Name(item), X: abilities}
		for _, ability := range abilities {
			curve.Y = append(curve.Y, curves[item].At(ability))
		}
		chance.Series = append(chance.Series, curve)
	}
	information := make([]float64, len(abilities))
	for i, ability := range abilities {
		for _, curve := range curves {
			information[i] += curve.Information(ability) / float64(len(curves))
		}
	}
	return &Section{
		ID: "items", Title: "Item curves",
		Reading: fmt.Sprintf("Half of the items have a difficulty between %.2f and %.2f, and together they measure an ability of %.1f best.",
			curves[quantile(order, 0.25)].Difficulty, curves[quantile(order, 0.75)].Difficulty, abilities[floats.MaxIdx(information)]) + r.reversedItems(),
		Figure: &chart.Figure{Height: 220, Panels: []chart.Panel{chance, {
			Title: "Information of the average item", X: x, Y: chart.Axis{Label: "Fisher information", Max: 1.08 * floats.Max(information)},
			Series: []chart.Series{{Name: "All items", X: abilities, Y: information}},
		}}},
		Caption: fmt.Sprintf("%d of %s, evenly spaced from easy to hard. A steeper curve tells students apart better; knowtrace params lists every item.", len(chance.Series), count(len(curves), "item")),
	}
}

// reversedItems returns a further sentence about the items that look miskeyed, or "".
func (r *runReport) reversedItems() string {
	const named = 10
	table, err := r.model.Parameters(model.PerItem)
	if err != nil || table.Flags == nil {
		return ""
	}
	var names []string
	for item, id := range table.IDs {
		if table.Flags(item) == model.Reversed {
			names = append(names, quoted(id))
		}
	}
	if len(names) == 0 {
		return ""
	}
	if more := len(names) - named; more > 0 {
		names = append(names[:named], "and "+number(more)+" more")
	}
	return fmt.Sprintf(" Check the key of %s: stronger students answer wrongly more often than weaker ones, so the scoring may be reversed.", strings.Join(names, ", "))
}
