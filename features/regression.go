package features

// Regression is a logistic regression on History: a weight for each feature, then a bias.
// The first feature, being a logit, also counts once without a weight.
type Regression [HistoryWidth + 1]float64

// RegressionPrior returns a normal prior on each weight: a student who has done well, overall or on the skills, is likely
// to go on so. The weights of the two fitted logits are freer, since how much those were shrunk suits some data better than other.
func RegressionPrior() (mean, precision Regression) {
	const easiness, itemEffect = 0, 1
	const skillStrength, overallStrength = QuestionWidth + 2, QuestionWidth + skillWidth + 2
	for i := range precision {
		precision[i] = 40
	}
	precision[easiness], precision[itemEffect], precision[HistoryWidth] = 8, 8, 20
	return Regression{skillStrength: 0.3, overallStrength: 0.5}, precision
}
