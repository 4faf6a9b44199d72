package logistic

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/internal/online"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// trades is the directions in which weights change and predictions hardly do: a skill gains what its items
// lose, or a shared weight what the own ones lose. Only the ridge curves them, so the more answers there are, the
// flatter they are beside all others, and the more iterations L-BFGS takes. With an unknown for each, scaled by its own
// curvature, it has the same top and gets there sooner: this is a two-level additive preconditioner.
type trades struct {
	count  int
	shares [][]feature // by weight: the trades that move it, and by how much
}

// needsTrades reports whether there are so many answers, in all and for each weight, that trades repay their making.
func needsTrades(log *datasets.Log, l *layout) bool { return log.Len() >= max(100_000, 20*l.size()) }

func newTrades(log *datasets.Log, l *layout) *trades {
	t := &trades{shares: make([][]feature, l.size())}
	move := func(weight, trade int, by float32) {
		t.shares[weight] = append(t.shares[weight], feature{int32(trade), by})
	}
	against := func(weight, term int) {
		move(weight, t.count, 1)
		for own := l.own[term]; own < l.own[term+1]; own++ {
			move(own, t.count, -1)
		}
		t.count++
	}
	for k, term := range l.terms {
		if term.weights == both {
			against(k, k)
		}
	}
	easiness := func(of model.Scope) int {
		return slices.IndexFunc(l.terms, func(t term) bool { return t.value == one && t.of == of })
	}
	bias, skills, items := easiness(model.PerModel), easiness(model.PerSkill), easiness(model.PerItem)
	against(bias, skills)
	if items >= 0 {
		against(bias, items)
		for skill := range l.shape.Skills {
			move(l.own[skills]+skill, t.count+skill, 1)
		}
		for item, own := range online.ItemSkills(log, l.shape.Items) {
			for _, skill := range own {
				move(l.own[items]+item, t.count+int(skill), -1)
			}
		}
		t.count += l.shape.Skills
	}
	return t
}

// added returns the objective over the weights and then the trades, and its first point. Each evaluation sets weights.
func (t *trades) added(plain optim.LBFGS, r *regression, weights []float64) (optim.LBFGS, []float64) {
	n, wider := len(weights), plain
	wider.Curvature = slices.Concat(plain.Curvature, t.curvature(r))
	wider.Evaluate = func(x, gradient []float64) float64 {
		for w, shares := range t.shares {
			weights[w] = x[w] + logit(x[n:], shares)
		}
		objective := plain.Evaluate(weights, gradient[:n])
		clear(gradient[n:])
		for w, shares := range t.shares {
			for _, share := range shares {
				gradient[n+int(share.weight)] += float64(share.value) * gradient[w]
			}
		}
		return objective
	}
	return wider, make([]float64, n+t.count)
}

// curvature includes that of the answers which a trade does change, such as those whose item has other skills than usual.
func (t *trades) curvature(r *regression) []float64 {
	curvature, change := make([]float64, t.count), make([]float64, t.count)
	for w, shares := range t.shares {
		for _, share := range shares {
			curvature[share.weight] += r.ridge[w]
		}
	}
	for _, b := range r.blocks {
		features := b.features
		for _, length := range b.lengths {
			for _, f := range features[:length] {
				for _, share := range t.shares[f.weight] {
					change[share.weight] += float64(share.value) * float64(f.value)
				}
			}
			for _, f := range features[:length] {
				for _, share := range t.shares[f.weight] {
					curvature[share.weight] += usualVariance * change[share.weight] * change[share.weight]
					change[share.weight] = 0
				}
			}
			features = features[length:]
		}
	}
	return curvature
}
