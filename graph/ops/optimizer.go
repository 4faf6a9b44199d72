package ops

import "github.com/knowtrace/knowtrace/graph/device"

// Optimizer describes the step after each run; see device.Update.
type Optimizer struct {
	Rule                        device.Rule
	Rate, Momentum, Clip, Decay float32
	Schedule                    device.Schedule
	Mean, Square                *Weights // the moments; SGD has no Square
	// Muon takes the projections of at least 16 rows and columns from the Rule; see device.Muon.
	Muon bool
}

// Update binds the optimiser's step.
func (t *Training) Update(o Optimizer) device.Kernel {
	const narrowest = 16
	d, step := t.graph.Device, t.graph.step.extent.Live
	byRule := device.Update{Rule: o.Rule, Rate: o.Rate, Momentum: o.Momentum, Clip: o.Clip, Schedule: o.Schedule, Step: step}
	byMuon := device.Update{Rule: device.Muon, Rate: o.Rate, Momentum: o.Momentum, Schedule: o.Schedule, Step: step}
	var kernels []device.Kernel
	for i, p := range t.Gradients {
		described := t.described[i]
		p.Mean, p.Decay = o.Mean.Matrices[described.place], p.Decay*o.Decay
		if o.Muon && described.Projects && !p.Rows.Present() && min(described.Rows, described.Cols) >= narrowest {
			byMuon.Parameters = append(byMuon.Parameters, p)
			continue
		}
		if o.Rule == device.Adam {
			p.Square = o.Square.Matrices[described.place]
		}
		byRule.Parameters = append(byRule.Parameters, p)
	}
	for _, update := range []device.Update{byRule, byMuon} {
		if update.Parameters != nil {
			kernels = append(kernels, d.Update(update))
		}
	}
	return device.Sequence(kernels...)
}
