package experiment

import (
	"math"

	"github.com/knowtrace/knowtrace/engine/metrics"
)

// PaperModels returns the five models of the DKT-LCIRT paper, the full one last.
func PaperModels() []string { return []string{"dkt", "dkvmn", "dkt-irt", "dkt-lc", fullModel} }

const fullModel = "dkt-lcirt"

type published struct {
	set, model    string
	auc, accuracy metrics.Score
}

// paperTables is Tables 2 and 3 of the paper.
var paperTables = [...]published{
	{"assist2009", "dkt", 0.823, 0.768},
	{"assist2009", "dkvmn", 0.825, 0.771},
	{"assist2009", "dkt-irt", 0.826, 0.773},
	{"assist2009", "dkt-lc", 0.850, 0.784},
	{"assist2009", "dkt-lcirt", 0.852, 0.785},

	{"assist2015", "dkt", 0.725, 0.735},
	{"assist2015", "dkvmn", 0.730, 0.736},
	{"assist2015", "dkt-irt", 0.732, 0.737},
	{"assist2015", "dkt-lc", 0.765, 0.750},
	{"assist2015", "dkt-lcirt", 0.764, 0.749},

	{"synthetic", "dkt", 0.804, 0.752},
	{"synthetic", "dkvmn", 0.799, 0.754},
	{"synthetic", "dkt-irt", 0.798, 0.754},
	{"synthetic", "dkt-lc", 0.827, 0.776},
	{"synthetic", "dkt-lcirt", 0.825, 0.775},

	{"statics2011", "dkt", 0.794, 0.751},
	{"statics2011", "dkvmn", 0.797, 0.754},
	{"statics2011", "dkt-irt", 0.795, 0.753},
	{"statics2011", "dkt-lc", 0.816, 0.771},
	{"statics2011", "dkt-lcirt", 0.819, 0.773},
}

// paperFigures returns undefined scores where the paper has none.
func paperFigures(set, model string) (auc, accuracy metrics.Score) {
	for _, row := range paperTables {
		if row.set == set && row.model == model {
			return row.auc, row.accuracy
		}
	}
	return metrics.Score(math.NaN()), metrics.Score(math.NaN())
}
