package model

import "math"

// Curves is a Model whose parameters can be drawn. A method returns nil if the model has no such curves.
type Curves interface {
	ItemCurves() []ItemCurve   // by item
	SkillChains() []SkillChain // by skill
}

// ItemCurve is the chance of a right answer as a function of ability:
//
//	Guess + (1 - Guess - Slip) logistic(Discrimination (ability - Difficulty))
type ItemCurve struct {
	Discrimination, Difficulty, Guess, Slip float64
}

// CurveNames names the parameters of an ItemCurve, in order.
var CurveNames = [...]string{"discrimination", "difficulty", "guess", "slip"}

// Append appends the parameters in order.
func (c ItemCurve) Append(values []float64) []float64 {
	return append(values, c.Discrimination, c.Difficulty, c.Guess, c.Slip)
}

// At returns the chance of a right answer.
func (c ItemCurve) At(ability float64) float64 {
	return c.Guess + (1-c.Guess-c.Slip)*Logistic(c.Discrimination*(ability-c.Difficulty))
}

// Information returns the Fisher information of one answer about ability.
func (c ItemCurve) Information(ability float64) float64 {
	knows, span := Logistic(c.Discrimination*(ability-c.Difficulty)), 1-c.Guess-c.Slip
	right, slope := Bound(c.Guess+span*knows), c.Discrimination*span*knows*(1-knows)
	return slope * slope / (right * (1 - right))
}

// SkillChain is the parameters of Bayesian knowledge tracing for one skill.
type SkillChain struct {
	Prior, Learn, Forget, Guess, Slip float64
}

// ChainNames names the parameters of a SkillChain, in order.
var ChainNames = [...]string{"prior", "learn", "forget", "guess", "slip"}

// After returns the share of students with mastery, and of right answers, after so many earlier answers.
func (c SkillChain) After(answers int) (mastery, right float64) {
	mastery = c.Prior
	if change := c.Learn + c.Forget; change > 0 {
		limit := c.Learn / change
		mastery = limit + (c.Prior-limit)*math.Pow(1-change, float64(answers))
	}
	return mastery, c.Guess + (1-c.Guess-c.Slip)*mastery
}

// Parameterized is a Model whose parameters can be listed.
type Parameterized interface {
	// Parameters returns at most one table for each Scope, the main one first.
	Parameters() []Table
}

// Scope is what the rows of a Table stand for.
type Scope string

// The scopes. A table for the whole model has rows without ids.
const (
	PerItem  Scope = "item"
	PerSkill Scope = "skill"
	PerModel Scope = "model"
)

// Table is parameters in rows and columns.
type Table struct {
	Scope   Scope
	Columns []string
	Rows    int
	// Row appends the values of one item, skill or other row. NaN is an empty cell.
	Row func(row int, values []float64) []float64
	// Flags, if set, returns the warnings about a row as words.
	Flags func(row int) string
}

// Reversed is the flag of an item that stronger students get wrong more often than weaker ones.
const Reversed = "reversed"

// AbilityTracer is a Tracer that can say how sure it is of a student's ability.
type AbilityTracer interface {
	// Abilities returns the posterior mean and standard deviation in each dimension.
	Abilities() (means, errors []float64)
}
