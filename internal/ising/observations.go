// Package ising fits an Ising network to the items or skills of a log: section 7 of
// Deonovic et al. (2018). It describes how they depend on each other, and predicts nothing.
package ising

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// observations is the state of each node that each student has met.
type observations struct {
	names  []string
	starts []int // by student
	nodes  []int32
	on     []bool
	all    int // nodes that the log has, kept or not
}

// observe takes an item to be on if the student's first answer to it is right, and a
// skill if at least half of the answers are. It keeps the nodes that most students met.
func observe(log *datasets.Log, by model.Scope, most int) (*observations, error) {
	ids, nodesOf := log.Skills, log.SkillsOf
	if by == model.PerItem {
		ids, nodesOf = log.Items, func(a int) []int32 { return log.Item[a : a+numeric.Bit(log.Item[a] != datasets.None)] }
	}
	o := &observations{starts: []int{0}}
	students, balance, met := make([]int, ids.Len()), make([]int, ids.Len()), make([]bool, ids.Len())
	for s := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			for _, node := range nodesOf(a) {
				if !met[node] {
					o.nodes = append(o.nodes, node)
				}
				if !met[node] || by == model.PerSkill {
					met[node], balance[node] = true, balance[node]+2*numeric.Bit(log.Correct[a])-1
				}
			}
		}
		for _, node := range o.nodes[o.starts[s]:] {
			o.on = append(o.on, balance[node] >= 0)
			students[node], balance[node], met[node] = students[node]+1, 0, false
		}
		o.starts = append(o.starts, len(o.nodes))
	}
	if o.keep(ids, students, most); len(o.names) < 2 {
		return nil, fmt.Errorf("a network needs two %ss or more, and the data has %d", by, o.all)
	}
	return o, nil
}

// keep renumbers the nodes that most students met, in their old order, and drops the others.
func (o *observations) keep(ids *datasets.IDs, students []int, most int) {
	var kept []int32
	for node, count := range students {
		if count > 0 {
			kept = append(kept, int32(node))
		}
	}
	o.all = len(kept)
	slices.SortStableFunc(kept, func(a, b int32) int { return cmp.Compare(students[b], students[a]) })
	kept = kept[:min(most, len(kept))]
	slices.Sort(kept)
	place := slices.Repeat([]int32{datasets.None}, len(students))
	for i, node := range kept {
		place[node], o.names = int32(i), append(o.names, ids.Name(node))
	}
	first, count := 0, 0
	for s, end := range o.starts[1:] {
		for ; first < end; first++ {
			if node := place[o.nodes[first]]; node != datasets.None {
				o.nodes[count], o.on[count] = node, o.on[first]
				count++
			}
		}
		o.starts[s+1] = count
	}
	o.nodes, o.on = o.nodes[:count], o.on[:count]
}
