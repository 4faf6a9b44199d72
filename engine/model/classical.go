package model

import (
	"fmt"
	"math"
)

// Classical holds the settings of the classical families, a pointer for each.
type Classical struct {
	BKT      *BKT      `json:"bkt,omitempty"`
	IRT      *IRT      `json:"irt,omitempty"`
	MIRT     *MIRT     `json:"mirt,omitempty"` // beside IRT
	Logistic *Logit    `json:"logistic,omitempty"`
	Stop     *Stopping `json:"stopping,omitempty"` // beside any of them
}

// Stopping says when an iterative fit ends.
type Stopping struct {
	Iterations int     `json:"iterations"`
	Tolerance  float64 `json:"tolerance"` // a gain in log-likelihood too small to go on for
}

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

// Range is the values that a parameter may take, ends included.
type Range struct{ Least, Most float64 }

// Clamp returns the value of the range that is nearest to x.
func (r Range) Clamp(x float64) float64 { return min(max(x, r.Least), r.Most) }

// Free reports whether the range holds more than one value.
func (r Range) Free() bool { return r.Least < r.Most }

// ItemPrior names the priors on item parameters.
type ItemPrior string

// The priors.
const (
	WeakPrior ItemPrior = "weak"
	NoPrior   ItemPrior = "none"
)

// IRT holds the settings of every model with item parameters and an ability.
type IRT struct {
	Prior ItemPrior `json:"prior"`
}

// MIRT holds the further settings of multidimensional IRT.
type MIRT struct {
	Dims         int        `json:"dims"`                   // of an exploratory model
	Confirmatory bool       `json:"confirmatory,omitempty"` // a dimension for each skill instead
	Asymptotes   Asymptotes `json:"asymptotes"`
}

// Asymptotes says which ends of an item's curve are fitted.
type Asymptotes string

// The choices of asymptotes.
const (
	NoAsymptotes   Asymptotes = "none"
	LowerAsymptote Asymptotes = "guess"
	BothAsymptotes Asymptotes = "both"
)

// Logit holds the settings of the logistic regressions.
type Logit struct {
	Ridge float64 `json:"ridge"` // the loss gains ridge/2 times each squared weight
}

// StoppingOptions is the settings of every classical model.
var StoppingOptions = []Declaration{
	Option[int]{
		Name: "iterations", Help: "most iterations of the fit", Default: 500, Least: 1, Most: 1_000_000,
		Field: func(s *Settings) *int { return &part(&s.Stop).Iterations },
	},
	Option[float64]{
		Name: "tolerance", Help: "a gain in log-likelihood too small to go on for", Default: 1e-4, Least: 1e-12, Most: 1e6,
		Field: func(s *Settings) *float64 { return &part(&s.Stop).Tolerance },
	},
}

// IRTOptions declares the fields of IRT.
var IRTOptions = []Declaration{
	Option[ItemPrior]{
		Name: "prior", Help: "priors on item parameters", Default: WeakPrior, Choices: []ItemPrior{WeakPrior, NoPrior}, Search: &Search{},
		Field: func(s *Settings) *ItemPrior { return &part(&s.IRT).Prior },
	},
}

// MIRTOptions declares the fields of MIRT.
var MIRTOptions = []Declaration{
	Option[Asymptotes]{
		Name: "asymptotes", Help: "what is fitted besides loadings, where both means guess and slip", Default: NoAsymptotes,
		Choices: []Asymptotes{NoAsymptotes, LowerAsymptote, BothAsymptotes}, Search: &Search{}, Architecture: true,
		Field: func(s *Settings) *Asymptotes { return &part(&s.MIRT).Asymptotes },
	},
	Option[int]{
		Name: "dims", Help: "dimensions of an exploratory model", Default: 2, Least: 1, Most: 32, Search: &Search{Low: 1, High: 8, Log: true}, Architecture: true,
		Field: func(s *Settings) *int { return &part(&s.MIRT).Dims },
		Unused: func(s Settings) string {
			return reasonIf(s.MIRT.Confirmatory, "has no effect on a confirmatory mirt, which has a dimension for each skill")
		},
	},
	Option[bool]{
		Name: "confirmatory", Help: "have a dimension for each skill, on which only its items load", Architecture: true,
		Field: func(s *Settings) *bool { return &part(&s.MIRT).Confirmatory },
	},
}

// LogitOptions declares the fields of Logit.
var LogitOptions = []Declaration{
	Option[float64]{
		Name: "ridge", Help: "penalty on the squared weights", Default: 1, Least: 1e-9, Most: 1e9, Search: &Search{Low: 0.01, High: 1000, Log: true},
		Field: func(s *Settings) *float64 { return &part(&s.Logistic).Ridge },
	},
}

func reasonIf(holds bool, reason string) string {
	if holds {
		return reason
	}
	return ""
}

// Likelihood is the part of a Report that only classical models have.
type Likelihood struct {
	LogLikelihood float64 `json:"log_likelihood"` // of the training answers, without any prior
	Parameters    int     `json:"parameters"`
	AIC           float64 `json:"aic"`
	BIC           float64 `json:"bic"` // with the number of students as the sample size
	Iterations    int     `json:"iterations"`
	Converged     bool    `json:"converged"`
}

// LikelihoodReport returns the Report of a classical fit, with a note if it did not converge.
func LikelihoodReport(fit Likelihood, students int) Report {
	fit.AIC = 2*float64(fit.Parameters) - 2*fit.LogLikelihood
	fit.BIC = math.Log(float64(students))*float64(fit.Parameters) - 2*fit.LogLikelihood
	report := Report{Likelihood: &fit}
	if !fit.Converged {
		report.Notes = []string{fmt.Sprintf("the fit had not converged after %d iterations; raise the setting iterations", fit.Iterations)}
	}
	return report
}

// For returns the stopping rule of a fit of so many unknowns: the tolerance is meant for each hundred of them.
func (s Stopping) For(unknowns int) Stopping {
	s.Tolerance *= max(1, float64(unknowns)/100)
	return s
}
