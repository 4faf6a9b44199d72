package neural

import "github.com/knowtrace/knowtrace/internal/numeric"

// A network that is stopped at its best AUC has begun to learn its answers by heart, and its logits are a few
// hundredths too large. One factor on all of them mends that and keeps their order (temperature scaling; Guo et al. 2017).

// logitFactor takes a Newton step from 1 toward the factor that suits some predictions best.
func logitFactor(probability []float64, correct []bool) float64 {
	// The prior is worth about 12,000 answers. Those of one student lean one way, so they tell far less than their number says.
	const precision, farthest = 2000, 0.2
	gradient, curvature := 0.0, float64(precision)
	for a, p := range probability {
		if p > 0 && p < 1 {
			logit := numeric.Log(p / (1 - p))
			gradient += logit * (float64(numeric.Bit(correct[a])) - p)
			curvature += logit * logit * p * (1 - p)
		}
	}
	return 1 + min(max(gradient/curvature, -farthest), farthest)
}

// scalesLogits reports whether a fit ends with that factor. A regression is shrunk already, an update
// is compared with its parent as it stands, and a run that began without the features of practice must end as it did then.
func (t *trainer) scalesLogits() bool {
	return t.features.Practice && t.directParts() != nil && t.regression == nil && !t.Update
}
