package bkt

import (
	"math"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// pass is the forward-backward algorithm on a tree, scaled at every node.
type pass struct {
	*tree
	beliefs []beliefs     // by node
	ending  []float64     // by node: the weight of the sequences that end there
	paths   [][lanes]path // by node
}

type beliefs struct {
	now, next states  // given the answers up to the node
	later     states  // expected counts of the next state, given all answers
	chance    float64 // of the node's answer, given the earlier ones
}

// product is value × exp(log). Logarithms are dear, so one is taken only when the value nears underflow.
type product struct{ value, log float64 }

func (p product) times(chance float64) product {
	if p.value *= chance; p.value < tiny {
		return product{1, p.total()}
	}
	return p
}

func (p product) total() float64 { return p.log + math.Log(p.value) }

// enter starts work on a tree, with no weight on any sequence.
func (p *pass) enter(t *tree) {
	p.tree, p.beliefs, p.ending = t, optim.Resize(p.beliefs, len(t.nodes)), optim.Resize(p.ending, len(t.nodes))
}

// forward filters every sequence.
func (p *pass) forward(c chain, emissions []emission) {
	nodes, all := p.nodes, p.beliefs[:len(p.nodes)]
	all[0] = beliefs{next: c.start()}
	for i := 1; i < len(all); i++ {
		n, b := &nodes[i], &all[i]
		now, chance := all[n.parent].next.given(emissions[n.symbol>>1][n.symbol&1])
		b.now, b.next, b.later, b.chance = now, c.advance(now), states{}, chance
	}
}

// logLikelihood is that of all sequences, without weights, after forward.
func (p *pass) logLikelihood() (sum float64) {
	var products [16]product // by the sequences through a node, where they are few
	for through := range products {
		products[through] = noAnswers
	}
	for i := 1; i < len(p.nodes); i++ {
		if through, chance := int(p.nodes[i].through), p.beliefs[i].chance; through < len(products) {
			products[through] = products[through].times(chance)
		} else {
			sum += float64(through) * math.Log(chance)
		}
	}
	for through, product := range products {
		if product != noAnswers {
			sum += float64(through) * product.total()
		}
	}
	return sum
}

var noAnswers = product{value: 1}

// lanes is the chains that endLikelihoods follows side by side. Along one chain each product waits for the last.
const lanes = 4

// path is the chance of the answers up to a node together with each next state, times exp(-log).
type path struct {
	next states
	log  float64
}

// endLikelihoods sets into[end × stride + chain] to the log-likelihood of the sequences with that end.
// It needs no beliefs, so it scales a path only once that has grown small.
func (p *pass) endLikelihoods(chains []chain, emissions []emission, into []float64, stride int) {
	const small = 1e-30
	p.paths = slices.Grow(p.paths[:0], len(p.nodes))[:len(p.nodes)]
	for first := 0; first < len(chains); first += lanes {
		some := chains[first:min(first+lanes, len(chains))]
		for lane, c := range some {
			p.paths[0][lane] = path{next: c.start()}
		}
		for i := 1; i < len(p.nodes); i++ {
			n := p.nodes[i]
			from, to, outcome := &p.paths[n.parent], &p.paths[i], emissions[n.symbol>>1][n.symbol&1]
			for lane := range some {
				before := &from[lane]
				now, log := states{before.next.no * outcome.no, before.next.yes * outcome.yes}, before.log
				if chance := now.no + now.yes; chance < small {
					now, log = states{now.no / chance, now.yes / chance}, log+math.Log(chance)
				}
				to[lane] = path{some[lane].advance(now), log}
			}
		}
		for end, node := range p.ends {
			for lane, last := range p.paths[node][:len(some)] {
				into[end*stride+first+lane] = last.log + numeric.Log(last.next.no+last.next.yes)
			}
		}
	}
}

// backward smooths what forward filtered. It returns the expected transitions, and adds the expected outcomes to seen.
func (p *pass) backward(c chain, seen []emission) transitions {
	var stayed, moved states
	all := p.beliefs[:len(p.nodes)]
	for i := len(all) - 1; i > 0; i-- {
		n, b, ending := p.nodes[i], &all[i], p.ending[i]
		toNo, toYes := b.later.no/b.next.no, b.later.yes/b.next.yes
		stay := states{b.now.no * (1 - c.learn) * toNo, b.now.yes * (1 - c.forget) * toYes}
		move := states{b.now.no * c.learn * toYes, b.now.yes * c.forget * toNo}
		here := states{stay.no + move.no + ending*b.now.no + tiny, stay.yes + move.yes + ending*b.now.yes + tiny}
		stayed = states{stayed.no + stay.no, stayed.yes + stay.yes}
		moved = states{moved.no + move.no, moved.yes + move.yes}
		seen[n.symbol>>1][n.symbol&1].add(here)
		all[n.parent].later.add(here)
	}
	return transitions{all[0].later, stayed, moved}
}
