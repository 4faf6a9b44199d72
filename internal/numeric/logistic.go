// Package numeric has quick forms of the functions that fits call for every answer.
package numeric

import "math"

// The table has the odds against every logit that is a multiple of 1/oddsPerUnit, up to ±oddsReach.
const oddsPerUnit, oddsReach = 32, 16

var oddsTable = func() (odds [2*oddsPerUnit*oddsReach + 1]float64) {
	for i := range odds {
		odds[i] = math.Exp(oddsReach - float64(i)/oddsPerUnit)
	}
	return odds
}()

// OddsAgainst is exp(-logit) to the last few bits, in a third of the time: it corrects the nearest entry of a table by a short series.
func OddsAgainst(logit float64) float64 {
	if !(math.Abs(logit) < oddsReach) {
		return math.Exp(-logit)
	}
	i := int(logit*oddsPerUnit + (oddsPerUnit*oddsReach + 0.5))
	r := float64(i-oddsPerUnit*oddsReach)/oddsPerUnit - logit
	r2 := r * r
	return oddsTable[i] * (1 + r + r2*(1.0/2+r*(1.0/6)) + r2*r2*(1.0/24+r*(1.0/120)+r2*(1.0/720)))
}

// Logistic is 1 / (1 + exp(-logit)).
func Logistic(logit float32) float32 { return float32(1 / (1 + OddsAgainst(float64(logit)))) }
