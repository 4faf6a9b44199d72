package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// BKT holds the settings of Bayesian knowledge tracing.
type BKT struct {
	Restarts   int    `json:"restarts"`
	MinAnswers int    `json:"min_answers"`
	Bounds     string `json:"bounds,omitempty"`
	Fixed      string `json:"fixed,omitempty"`

	AllowInverted   bool `json:"allow_inverted,omitempty"`
	ItemGuessSlip   bool `json:"item_guess_slip,omitempty"`
	StudentLearning bool `json:"student_learning,omitempty"`
}

// BKTOptions declares the fields of BKT and Stopping, for a chain that forgets or one that does not.
func BKTOptions(forgets bool) []Declaration {
	// unusedIf gives the reason when the condition holds of the values that the parameters may take.
	unusedIf := func(reason string, holds func(*BKT, ChainRanges) bool) func(Settings) string {
		return func(s Settings) string {
			ranges, err := s.BKT.Ranges(forgets)
			return reasonIf(err == nil && holds(s.BKT, ranges), reason)
		}
	}
	const nothingToFit = "has no effect when every parameter is fixed"
	options := []Declaration{
		Option[string]{
			Name: "fixed", Help: "values that are not fitted, as in " + fixedExample,
			Field: func(s *Settings) *string { return &part(&s.BKT).Fixed },
			Check: func(s Settings) error { return s.BKT.check() },
		},
		Option[string]{
			Name: "bounds", Help: "ranges for prior, learn, forget, guess or slip, as in " + boundsExample,
			Field: func(s *Settings) *string { return &part(&s.BKT).Bounds },
			Unused: unusedIf("has no effect: each parameter that it names is fixed, as forget is in bkt", func(b *BKT, _ ChainRanges) bool {
				fixed, _ := (&BKT{Fixed: b.Fixed}).Ranges(forgets)
				return b.Bounds != "" && eachAssignment("", b.Bounds, "", func(i int, _ string) bool { return !fixed[i].Free() }) == nil
			}),
		},
		Option[int]{
			Name: "restarts", Help: "starting points tried for each skill", Default: 5, Least: 1, Most: 10_000,
			Field:  func(s *Settings) *int { return &part(&s.BKT).Restarts },
			Unused: unusedIf(nothingToFit, func(_ *BKT, r ChainRanges) bool { return r.allFixed() }),
		},
		Option[int]{
			Name: "min-answers", Help: "a skill with fewer answers takes the pooled parameters", Default: 30, Most: 1_000_000_000,
			Search: &Search{Low: 5, High: 1000, Log: true, Step: 5}, Field: func(s *Settings) *int { return &part(&s.BKT).MinAnswers },
			Unused: unusedIf(nothingToFit, func(b *BKT, r ChainRanges) bool { return r.allFixed() && !b.StudentLearning }),
		},
		Option[bool]{
			Name: "allow-inverted", Help: "let guess + slip reach 1, where a right answer counts against mastery",
			Field: func(s *Settings) *bool { return &part(&s.BKT).AllowInverted },
			Unused: unusedIf("has no effect when guess and slip are bounded or fixed so that they add up to less than 1", func(_ *BKT, r ChainRanges) bool {
				return r[chainGuess].Most+r[chainSlip].Most <= 1-ChainMargin
			}),
		},
		Option[bool]{
			Name: "item-guess-slip", Help: "fit a guess and a slip for each item", Search: &Search{},
			Field: func(s *Settings) *bool { return &part(&s.BKT).ItemGuessSlip },
			Unused: unusedIf("has no effect when guess and slip are fixed", func(_ *BKT, r ChainRanges) bool {
				return !r[chainGuess].Free() && !r[chainSlip].Free()
			}),
		},
		Option[bool]{
			Name: "student-learning", Help: "give each student a rate of learning", Search: &Search{},
			Field: func(s *Settings) *bool { return &part(&s.BKT).StudentLearning },
			Unused: unusedIf("has no effect when learn is fixed at 0 or 1", func(_ *BKT, r ChainRanges) bool {
				return r[chainLearn].Most == 0 || r[chainLearn].Least == 1
			}),
		},
	}
	for _, option := range StoppingOptions {
		stopping := option.Setting()
		stopping.Unused = unusedIf(nothingToFit, func(b *BKT, r ChainRanges) bool { return r.allFixed() && !b.StudentLearning })
		options = append(options, stopping)
	}
	return options
}

const boundsExample, fixedExample = "guess=0:0.3,slip=0:0.1", "guess=0.25,slip=0.1"

func (b *BKT) check() error {
	r, err := b.Ranges(true)
	if err == nil && !b.AllowInverted && r[chainGuess].Least+r[chainSlip].Least > 1-ChainMargin {
		return &SettingError{"allow-inverted", "is needed for a guess and a slip that add up to 1 or more"}
	}
	return err
}

// ChainNames names the parameters of a SkillChain, in order.
var ChainNames = [...]string{"prior", "learn", "forget", "guess", "slip"}

// Places in ChainNames.
const chainLearn, chainForget, chainGuess, chainSlip = 1, 2, 3, 4

// ChainRanges is the values that each parameter may take, in the order of ChainNames.
type ChainRanges [len(ChainNames)]Range

func (r ChainRanges) allFixed() bool { return !slices.ContainsFunc(r[:], Range.Free) }

// Range is the values that a parameter may take, ends included.
type Range struct{ Least, Most float64 }

// Clamp returns the value of the range that is nearest to x.
func (r Range) Clamp(x float64) float64 { return min(max(x, r.Least), r.Most) }

// Free reports whether the range holds more than one value.
func (r Range) Free() bool { return r.Least < r.Most }

// ChainMargin keeps a free parameter away from 0 and 1, and guess + slip away from 1.
const ChainMargin = 1e-4

// Ranges returns what Bounds and Fixed allow a chain that forgets, or one that does not.
func (b *BKT) Ranges(forgets bool) (ranges ChainRanges, err error) {
	open := Range{ChainMargin, 1 - ChainMargin}
	for i := range ranges {
		ranges[i] = open
	}
	err = cmp.Or(
		eachAssignment("bounds", b.Bounds, boundsExample, func(i int, text string) bool {
			least, most, _ := strings.Cut(text, ":")
			ranges[i] = Range{probabilityIn(least), probabilityIn(most)}
			valid := ranges[i].Least >= 0 && ranges[i].Least <= ranges[i].Most
			if ranges[i].Free() {
				ranges[i] = Range{ranges[i].Clamp(open.Least), ranges[i].Clamp(open.Most)}
			}
			return valid
		}),
		eachAssignment("fixed", b.Fixed, fixedExample, func(i int, text string) bool {
			value := probabilityIn(text)
			ranges[i] = Range{value, value}
			return value >= 0
		}),
	)
	if !forgets {
		ranges[chainForget] = Range{}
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

// eachAssignment calls set for each name=value of a list, with the place of the name in ChainNames.
func eachAssignment(flag, list, example string, set func(parameter int, value string) bool) error {
	for assignment := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(assignment, "=")
		if i := slices.Index(ChainNames[:], strings.TrimSpace(name)); i < 0 || !set(i, value) {
			return &SettingError{flag, fmt.Sprintf("has %q: it takes probabilities for %s, as in %s", assignment, strings.Join(ChainNames[:], ", "), example)}
		}
	}
	return nil
}
