// Package logistic predicts answers by logistic regression on counts of earlier
// answers: one sparse fitter, and a list of terms for each model.
package logistic

import (
	"slices"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// term is one kind of feature.
type term struct {
	name  string
	value measure
	// The value is of the student's earlier answers on each skill of the question, on its item, or in all.
	of      model.Scope
	weights sharing
	// stiffness multiplies the ridge on own weights. A count grows large, so its weight must stay small.
	stiffness float64
}

// sharing says whether a term has one weight for all skills or items, one for each, or both.
// With both, the ridge pulls a thin skill towards the shared weight, not towards 0.
type sharing int

const (
	shared sharing = 1 << iota
	own
	both = shared | own
)

// measure is what a term makes of a count.
type measure int

const (
	one measure = iota
	attempts
	rights
	wrongs
	logRights
	logWrongs
	logRecent // and on, for each of recentCounts
)

func (m measure) of(c count) float32 {
	switch m {
	case one:
		return 1
	case attempts:
		return float32(c.wrong + c.right)
	case rights:
		return float32(c.right)
	case wrongs:
		return float32(c.wrong)
	case logRights:
		return float32(numeric.LogCount(int(c.right)))
	case logWrongs:
		return float32(numeric.LogCount(int(c.wrong)))
	}
	return float32(numeric.LogCount(int(c.recent[m-logRecent])))
}

var (
	bias          = term{"bias", one, model.PerModel, shared, 0}
	skillEasiness = term{"easiness", one, model.PerSkill, own, 1}
)

// Features is the terms of one model.
type Features []term

// The models.
var (
	// AFM is the additive factors model (Cen et al. 2006), without weights for students, which a new one would lack.
	AFM = Features{bias, skillEasiness, {"attempts", attempts, model.PerSkill, both, 100}}
	// PFA is performance factors analysis (Pavlik et al. 2009).
	PFA = Features{bias, skillEasiness, {"rights", rights, model.PerSkill, both, 100}, {"wrongs", wrongs, model.PerSkill, both, 100}}
	// BestLR is the best logistic regression of Gervet et al. (2020).
	BestLR = Features{
		bias, skillEasiness, {"log_rights", logRights, model.PerSkill, both, 10}, {"log_wrongs", logWrongs, model.PerSkill, both, 10},
		{"easiness", one, model.PerItem, own, 1},
		{"item_log_rights", logRights, model.PerItem, shared, 0}, {"item_log_wrongs", logWrongs, model.PerItem, shared, 0},
		{"total_log_rights", logRights, model.PerModel, shared, 0}, {"total_log_wrongs", logWrongs, model.PerModel, shared, 0},
	}
	// DAS3H (Choffin et al. 2019) counts the answers on each skill in time windows too.
	// BestLR's counts over all skills stand in for its weights for students, which a new one would lack.
	DAS3H = slices.Concat(BestLR, recentTerms())
)

// layout places the weights: first the shared one of each term, then the own ones, term by term, and last those on side values.
type layout struct {
	terms Features
	shape model.Shape
	own   []int // by term: where its own weights start, and then where the last end
	items bool  // whether any term counts answers by item
	timed bool  // whether any counts them in time windows
	side  sideLayout
	count int // of all weights
}

func newLayout(terms Features, shape model.Shape) *layout {
	l := &layout{terms: terms, shape: shape, own: []int{len(terms)}}
	for t, term := range terms {
		count := 0
		if term.weights&own != 0 {
			count = l.rows(term.of)
		}
		l.own, l.items = append(l.own, l.own[t]+count), l.items || term.of == model.PerItem
		l.timed = l.timed || term.value >= logRecent
	}
	l.side = newSideLayout(shape.Side, l.own[len(terms)])
	l.count = l.side.first + len(l.sideNames())
	return l
}

func (l *layout) size() int { return l.count }

func (l *layout) rows(scope model.Scope) int {
	switch scope {
	case model.PerSkill:
		return l.shape.Skills
	case model.PerItem:
		return l.shape.Items
	}
	return 1
}

// feature is one entry of a row of the design matrix.
type feature struct {
	weight int32
	value  float32
}
