package bkt

import "math"

// errorPrior is made-up answers that hold an item's guess and slip near given values.
type errorPrior emission

// priorStrength is the number of made-up answers in each state.
const priorStrength = 10

func priorAt(guess, slip float64) errorPrior {
	e := emissionOf(guess, slip)
	return errorPrior{{priorStrength * e[0].no, priorStrength * e[0].yes}, {priorStrength * e[1].no, priorStrength * e[1].yes}}
}

func (p errorPrior) logDensity(guess, slip float64) (sum float64) {
	for outcome, chance := range emissionOf(guess, slip) {
		sum += p[outcome].no*math.Log(chance.no) + p[outcome].yes*math.Log(chance.yes)
	}
	return sum
}

func (e *emission) add(other emission) {
	e[0].add(other[0])
	e[1].add(other[1])
}
