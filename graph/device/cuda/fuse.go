//go:build gpu

package cuda

// #include "args.h"
import "C"

import (
	"cmp"
	"math/big"
	"slices"
	"unsafe"
)

// placed is a launch of a recorded step, with its place among the others.
//
// The large kernels cut a step into regions: tasks that wait for the same large kernels,
// and that the same ones wait for. Fusing within a region keeps large kernels side by side.
type placed struct {
	*launch
	waitsFor      []*placed
	before, after big.Int // the large kernels, as bits
	level         int     // launches of its region that must come first
	strand        *placed // an earlier task of the same strand, or nil for the first
	index         int
}

func (p *placed) inRegionOf(other *placed) bool {
	return p.isTask() && other.isTask() && p.before.Cmp(&other.before) == 0 && p.after.Cmp(&other.after) == 0
}

func (p *placed) firstOfStrand() *placed {
	for p.strand != nil {
		p = p.strand
	}
	return p
}

// fuse returns fewer launches that do the same work. The tasks of one region and level
// share a launch: side by side, or in a strand where one reads the rows that another makes.
func (d *gpu) fuse(launches []*launch) (fused []*launch) {
	all := findRegions(launches)
	var groups [][]*placed
	for _, p := range all {
		p.findLevel()
		if i := slices.IndexFunc(groups, func(g []*placed) bool { return g[0].level == p.level && g[0].inRegionOf(p) }); i >= 0 {
			groups[i] = append(groups[i], p)
		} else {
			groups = append(groups, []*placed{p})
		}
	}
	// From a launch to one that waits for it, before only grows, after only shrinks, and else the level rises.
	slices.SortStableFunc(groups, func(a, b []*placed) int {
		return cmp.Or(a[0].before.Cmp(&b[0].before), b[0].after.Cmp(&a[0].after), a[0].level-b[0].level)
	})
	for _, group := range groups {
		if len(group) == 1 {
			fused = append(fused, group[0].launch)
			continue
		}
		for strands := range slices.Chunk(strandsOf(group), C.MAX_STRANDS) {
			fused = append(fused, d.shareLaunch(strands))
		}
	}
	return fused
}

// findRegions counts a large kernel among those before and after itself.
func findRegions(launches []*launch) []*placed {
	all := make([]*placed, len(launches))
	for i, l := range launches {
		p := &placed{launch: l, index: i}
		if all[i] = p; !l.isTask() {
			p.before.SetBit(&p.before, i, 1)
			p.after.SetBit(&p.after, i, 1)
		}
		for _, earlier := range all[:i] {
			if l.conflicts(earlier.launch) {
				p.waitsFor = append(p.waitsFor, earlier)
				p.before.Or(&p.before, &earlier.before)
			}
		}
	}
	for _, p := range slices.Backward(all) {
		for _, earlier := range p.waitsFor {
			earlier.after.Or(&earlier.after, &p.after)
		}
	}
	return all
}

// findLevel puts a task as early as it can be, and joins the strands that it continues.
func (p *placed) findLevel() {
	for _, earlier := range p.waitsFor {
		switch {
		case !earlier.inRegionOf(p):
		case earlier.passesRowsTo(p.launch):
			p.level = max(p.level, earlier.level)
		default:
			p.level = max(p.level, earlier.level+1)
		}
	}
	for _, earlier := range p.waitsFor {
		if a, b := earlier.firstOfStrand(), p.firstOfStrand(); earlier.inRegionOf(p) && earlier.level == p.level && a != b {
			if a.index > b.index {
				a, b = b, a
			}
			b.strand = a
		}
	}
}

func strandsOf(group []*placed) (strands [][]*launch) {
	number := map[*placed]int{}
	for _, p := range group {
		if p.strand == nil {
			number[p], strands = len(strands), append(strands, nil)
		}
		n := number[p.firstOfStrand()]
		strands[n] = append(strands[n], p.launch)
	}
	// Blocks start in order, so the longest strands go first.
	slices.SortStableFunc(strands, func(a, b []*launch) int { return len(b) - len(a) })
	return strands
}

func (d *gpu) shareLaunch(strands [][]*launch) *launch {
	l, args := d.newTask("fused"), &C.FusedArgs{}
	var tasks []C.Task
	for i, strand := range strands {
		tiling, blocks := strand[0].tiling, strand[0].Blocks
		if strand[0].byRows() {
			tiling.height = commonHeight(strand)
			blocks = l.blocksOver(tiling)
		}
		args.strands[i] = C.Strand{rows: tiling.rows, height: tiling.height, firstTask: C.int(len(tasks)), endTask: C.int(len(tasks) + len(strand))}
		l.Blocks += blocks
		args.starts[i+1] = C.int(l.Blocks)
		for _, part := range strand {
			task := C.Task{kind: C.longlong(slices.Index(taskNames, part.name))}
			copy(bytesOf(task.args[:]), part.args)
			tasks = append(tasks, task)
			l.reads, l.writes, l.SharedBytes = append(l.reads, part.reads...), append(l.writes, part.writes...), max(l.SharedBytes, part.SharedBytes)
		}
	}
	args.tasks = l.source(upload(d, tasks))
	return l.set(unsafe.Pointer(args), l.Blocks, C.BLOCK)
}

// commonHeight is the lowest that a task asks for. A product's own is the most that it can take, and the least that is worth its set-up.
func commonHeight(strand []*launch) C.int {
	if slices.ContainsFunc(strand, func(l *launch) bool { return l.name == narrowProduct }) {
		return C.NARROW_HEIGHT
	}
	return slices.MinFunc(strand, func(a, b *launch) int { return int(a.tiling.height - b.tiling.height) }).tiling.height
}
