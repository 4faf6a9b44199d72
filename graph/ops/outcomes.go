package ops

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrLeak is wrapped by the error of a graph in which an outcome reaches its own prediction.
var ErrLeak = errors.New("the network leaks")

// dependence is a node in the graph of what reads what within one answer. Every input and op has one.
// A read of earlier answers is no edge, so an op that delays is the only way to part from an outcome.
type dependence struct {
	step    string // its name in a path, or empty if it is not worth showing
	outcome bool
	on      []*dependence
}

// MarkOutcome declares that an input is known only once the answer has been given, as its outcome or its
// response time is. All that is computed from it is marked too, until it is delayed. The mark of a Count
// covers every input that has those rows or points into them. The name starts the path in an error.
func (d *dependence) MarkOutcome(name string) { d.step, d.outcome = name, true }

// MarkOutcome is as for a Count.
func (d Dense) MarkOutcome(name string) { d.dense().dependence.MarkOutcome(name) }

// MarkOutcome is as for a Count, and covers all columns.
func (r *Records) MarkOutcome(name string) { r.origin.dependence.MarkOutcome(name) }

// dependsOn returns the node of a step. Values come before rows, so that a path follows them where it can.
func dependsOn(step string, terms []term, inputs []*op, rows *Count) dependence {
	d := dependence{step: step}
	for _, t := range terms {
		if d.on = append(d.on, &t.table.dependence); t.index != nil {
			d.on = append(d.on, &t.index.dependence)
		}
	}
	for _, input := range inputs {
		d.on = append(d.on, &input.dependence)
	}
	d.on = append(d.on, &rows.dependence)
	return d
}

// link sets what an op depends on.
func (o *op) link() {
	inputs := o.inputs
	if o.delays {
		inputs = nil
	}
	o.dependence = dependsOn(o.name, o.reads, inputs, o.rows)
}

// RequireCausal makes compiling fail with ErrLeak if a row of t depends on the outcome of its own answer.
func (g *Graph) RequireCausal(name string, t *Tensor) {
	end := dependsOn(name, t.terms, nil, t.rows)
	if path := end.pathFromOutcome(map[*dependence]bool{}); path != nil && g.err == nil {
		path = slices.DeleteFunc(path, func(step string) bool { return step == "" })
		g.err = fmt.Errorf("%w: an answer's outcome reaches its own %s by %s. Delay it on the way, with Shift or as the erase or add of a MemoryScan",
			ErrLeak, name, strings.Join(path, " → "))
	}
}

// pathFromOutcome returns the steps from a marked input to d, or nil if there is none that avoids those seen.
func (d *dependence) pathFromOutcome(seen map[*dependence]bool) []string {
	if d.outcome {
		return []string{d.step}
	}
	if !seen[d] {
		seen[d] = true
		for _, read := range d.on {
			if path := read.pathFromOutcome(seen); path != nil {
				return append(path, d.step)
			}
		}
	}
	return nil
}
