package features

import "slices"

// Regression is a logistic regression on a row of History: a weight for each number before the part KnownAfter, then a bias.
// QuestionEasiness, being a logit, also counts once without a weight.
type Regression []float64

// RegressionPrior returns a normal prior on each weight: a student who has done well, overall or on the skills, is likely
// to go on so. The weights of the two fitted logits are freer, since how much those were shrunk suits some data better than other.
func RegressionPrior(side Side) (mean, precision Regression) {
	bias, _ := side.Span(KnownAfter)
	mean, precision = make(Regression, bias+1), slices.Repeat(Regression{40}, bias+1)
	mean[SkillStrength], mean[Strength] = 0.3, 0.5
	precision[QuestionEasiness], precision[ItemEasiness], precision[bias] = 8, 8, 20
	// A few students leave little evidence on each path, and these features are much alike.
	for _, f := range OfPaths {
		precision[f] = 80
	}
	// The summaries are many and alike, and in real logs most say nothing new. Freer, they fit the noise of a few students.
	earlier, _ := side.Span(KnownEarlier)
	for i := range summaries * side.After {
		precision[earlier+i] = 500
	}
	return mean, precision
}

// Bias returns the last weight.
func (r Regression) Bias() float64 { return r[len(r)-1] }
