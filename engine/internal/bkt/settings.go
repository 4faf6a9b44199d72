package bkt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/engine/model"
)

// declarations gives the fields of model.BKT and Stopping, for a chain that forgets or one that does not.
func declarations(forgets bool) []model.Declaration {
	// unusedIf gives the reason when the condition holds of the values that the parameters may take.
	unusedIf := func(reason string, holds func(*model.BKT, chainRanges) bool) func(model.Settings) string {
		return func(s model.Settings) string {
			ranges, err := rangesOf(s.BKT, forgets)
			if err == nil && holds(s.BKT, ranges) {
				return reason
			}
			return ""
		}
	}
	const nothingToFit = "has no effect when every parameter is fixed"
	options := []model.Declaration{
		model.Option[string]{
			Name: "fixed", Help: "values that are not fitted, as in " + fixedExample,
			Field: func(s *model.Settings) *string { return &part(s).Fixed },
			Check: func(s model.Settings) error { return check(s.BKT) },
		},
		model.Option[string]{
			Name: "bounds", Help: "ranges for prior, learn, forget, guess or slip, as in " + boundsExample,
			Field: func(s *model.Settings) *string { return &part(s).Bounds },
			Unused: unusedIf("has no effect: each parameter that it names is fixed, as forget is in bkt", func(b *model.BKT, _ chainRanges) bool {
				fixed, _ := rangesOf(&model.BKT{Fixed: b.Fixed}, forgets)
				return b.Bounds != "" && eachAssignment("", b.Bounds, "", func(i int, _ string) bool { return !fixed[i].Free() }) == nil
			}),
		},
		model.Option[int]{
			Name: "restarts", Help: "starting points tried for each skill", Default: 5, Least: 1, Most: 10_000,
			Field:  func(s *model.Settings) *int { return &part(s).Restarts },
			Unused: unusedIf(nothingToFit, func(_ *model.BKT, r chainRanges) bool { return r.allFixed() }),
		},
		model.Option[int]{
			Name: "min-answers", Help: "a skill with fewer answers takes the pooled parameters", Default: 30, Most: 1_000_000_000,
			Search: &model.Search{Low: 5, High: 1000, Log: true, Step: 5}, Field: func(s *model.Settings) *int { return &part(s).MinAnswers },
			Unused: unusedIf(nothingToFit, func(b *model.BKT, r chainRanges) bool { return r.allFixed() && !b.StudentLearning }),
		},
		model.Option[bool]{
			Name: "allow-inverted", Help: "let guess + slip reach 1, where a right answer counts against mastery",
			Field: func(s *model.Settings) *bool { return &part(s).AllowInverted },
			Unused: unusedIf("has no effect when guess and slip are bounded or fixed so that they add up to less than 1", func(_ *model.BKT, r chainRanges) bool {
				return r[guess].Most+r[slip].Most <= 1-margin
			}),
		},
		model.Option[bool]{
			Name: "item-guess-slip", Help: "fit a guess and a slip for each item", Search: &model.Search{}, Architecture: true,
			Field: func(s *model.Settings) *bool { return &part(s).ItemGuessSlip },
			Unused: unusedIf("has no effect when guess and slip are fixed", func(_ *model.BKT, r chainRanges) bool {
				return !r[guess].Free() && !r[slip].Free()
			}),
		},
		model.Option[bool]{
			Name: "student-learning", Help: "give each student a rate of learning", Search: &model.Search{}, Architecture: true,
			Field: func(s *model.Settings) *bool { return &part(s).StudentLearning },
			Unused: unusedIf("has no effect when learn is fixed at 0 or 1", func(_ *model.BKT, r chainRanges) bool {
				return r[learn].Most == 0 || r[learn].Least == 1
			}),
		},
	}
	for _, option := range model.StoppingOptions {
		stopping := option.Setting()
		stopping.Unused = unusedIf(nothingToFit, func(b *model.BKT, r chainRanges) bool { return r.allFixed() && !b.StudentLearning })
		options = append(options, stopping)
	}
	return options
}

// part returns the settings of BKT, which it adds if need be.
func part(s *model.Settings) *model.BKT {
	if s.BKT == nil {
		s.BKT = &model.BKT{}
	}
	return s.BKT
}

const boundsExample, fixedExample = "guess=0:0.3,slip=0:0.1", "guess=0.25,slip=0.1"

func check(b *model.BKT) error {
	r, err := rangesOf(b, true)
	if err == nil && !b.AllowInverted && r[guess].Least+r[slip].Least > 1-margin {
		return &model.SettingError{Name: "allow-inverted", Problem: "is needed for a guess and a slip that add up to 1 or more"}
	}
	return err
}

// chainRanges is the values that each parameter may take, in the order of model.ChainNames.
type chainRanges [width]model.Range

func (r chainRanges) allFixed() bool { return !slices.ContainsFunc(r[:], model.Range.Free) }

// margin keeps a free parameter away from 0 and 1, and guess + slip away from 1.
const margin = 1e-4

// rangesOf returns what Bounds and Fixed allow a chain that forgets, or one that does not.
func rangesOf(b *model.BKT, forgets bool) (ranges chainRanges, err error) {
	open := model.Range{Least: margin, Most: 1 - margin}
	for i := range ranges {
		ranges[i] = open
	}
	err = cmp.Or(
		eachAssignment("bounds", b.Bounds, boundsExample, func(i int, text string) bool {
			least, most, _ := strings.Cut(text, ":")
			ranges[i] = model.Range{Least: probabilityIn(least), Most: probabilityIn(most)}
			valid := ranges[i].Least >= 0 && ranges[i].Least <= ranges[i].Most
			if ranges[i].Free() {
				ranges[i] = model.Range{Least: ranges[i].Clamp(open.Least), Most: ranges[i].Clamp(open.Most)}
			}
			return valid
		}),
		eachAssignment("fixed", b.Fixed, fixedExample, func(i int, text string) bool {
			value := probabilityIn(text)
			ranges[i] = model.Range{Least: value, Most: value}
			return value >= 0
		}),
	)
	if !forgets {
		ranges[forget] = model.Range{}
	}
	return ranges, err
}

// probabilityIn returns -1 unless the text is a number from 0 to 1.
func probabilityIn(text string) float64 {
	if p, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && p >= 0 && p <= 1 {
		return p
	}
	return -1
}

// eachAssignment calls set for each name=value of a list, with the place of the name in model.ChainNames.
func eachAssignment(flag, list, example string, set func(parameter int, value string) bool) error {
	for assignment := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(assignment, "=")
		if i := slices.Index(model.ChainNames[:], strings.TrimSpace(name)); i < 0 || !set(i, value) {
			return &model.SettingError{Name: flag, Problem: fmt.Sprintf("has %q: it takes probabilities for %s, as in %s", assignment, strings.Join(model.ChainNames[:], ", "), example)}
		}
	}
	return nil
}
