package bkt

import (
	"slices"

	"github.com/knowtrace/knowtrace/internal/optim"
)

// tree holds the sequences of one unit with their common beginnings merged, so that
// an E-step visits each distinct beginning once. Nodes lie level by level: neighbours
// do not depend on each other, and the processor overlaps their divisions.
type tree struct {
	nodes  []node  // the first is the root, before any answer
	ends   []int32 // the nodes at which sequences end
	leaves []leaf  // by sequence
}

type node struct {
	parent, symbol int32
	through        int32 // sequences
}

type leaf struct {
	student int32
	end     int32 // into ends
}

func (t *tree) clone() tree {
	return tree{slices.Clone(t.nodes), slices.Clone(t.ends), slices.Clone(t.leaves)}
}

// builder makes one tree after another in the same memory.
type builder struct {
	tree
	children [][2]int32
	walkers  []walker
	endOf    []int32 // by node: its place in ends, from 1
}

// walker is a sequence on its way down the tree.
type walker struct {
	at, end int
	node    int32
}

// grow builds the tree of some entries. Symbols are masked first.
func (b *builder) grow(entries []entry, mask int32) {
	b.nodes, b.children = append(b.nodes[:0], node{}), append(b.children[:0], [2]int32{})
	b.ends, b.leaves, b.walkers = b.ends[:0], b.leaves[:0], b.walkers[:0]
	for first := 0; first < len(entries); first = b.walkers[len(b.walkers)-1].end {
		b.walkers = append(b.walkers, walker{at: first, end: sequenceEnd(entries, first)})
	}
	b.endOf = optim.Resize(b.endOf, len(entries)+1)
	for active := b.walkers; len(active) > 0; {
		remaining := active[:0]
		for _, w := range active {
			w.node = b.child(w.node, entries[w.at].symbol&mask)
			if w.at++; w.at < w.end {
				remaining = append(remaining, w)
			} else {
				b.finish(entries[w.at-1].student, w.node)
			}
		}
		active = remaining
	}
}

// child remembers one right and one wrong child of a node. With several items it may
// so miss a merger, which costs time but changes no result.
func (b *builder) child(parent, symbol int32) int32 {
	child := b.children[parent][symbol&1]
	if child == 0 || b.nodes[child].symbol != symbol {
		child = int32(len(b.nodes))
		b.children[parent][symbol&1] = child
		b.nodes, b.children = append(b.nodes, node{parent: parent, symbol: symbol}), append(b.children, [2]int32{})
	}
	b.nodes[child].through++
	return child
}

func (b *builder) finish(student, node int32) {
	if b.endOf[node] == 0 {
		b.ends = append(b.ends, node)
		b.endOf[node] = int32(len(b.ends))
	}
	b.leaves = append(b.leaves, leaf{student, b.endOf[node] - 1})
}
