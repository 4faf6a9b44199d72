package cpu

import (
	"slices"

	"github.com/knowtrace/knowtrace/graph/device"
)

// muon gives each matrix to one thread, since its products are mostly too small to share.
// Only one that would keep the other threads waiting is shared. The bits are the same either way.
func (d *Device) muon(u device.Update) device.Kernel {
	const worthSharing = 1 << 21 // multiply-adds of one product
	cost := func(p device.Parameter) int {
		rows, cols := p.Weights.Rows.Max, p.Weights.Cols
		return rows * cols * min(rows, cols)
	}
	parameters, total := slices.Clone(u.Parameters), 0
	slices.SortStableFunc(parameters, func(a, b device.Parameter) int { return cost(b) - cost(a) })
	for _, p := range parameters {
		total += cost(p)
	}
	var shared, alone []device.Kernel
	for _, p := range parameters {
		if u.Parameters = []device.Parameter{p}; cost(p) > max(worthSharing, 2*total/d.pool.threads) {
			shared = append(shared, device.MuonByProducts(d, u))
			continue
		}
		part := d.onePart()
		alone = append(alone, device.MuonByProducts(part, u))
		part.pool.flush = nil // the thread that takes the part has seen to that
	}
	do := func(part int, _ *worker) { alone[part]() }
	return device.Sequence(append(shared, d.kernel(func() { d.pool.run(len(alone), do) }))...)
}

// onePart returns a device on the same memory, whose kernels may be called within a part of one of d's.
func (d *Device) onePart() *Device {
	return &Device{InstructionSet: d.InstructionSet, memory: d.memory, pool: newPool(1)}
}
