package neural

import (
	"sync"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// The features of a long log would take several times the memory of the log itself. Beyond mostFeatureBytes they
// are not kept: each epoch computes them again, for one part of the students at a time, while the part before it trains.
var mostFeatureBytes = 1 << 30

// featureParts returns in how many parts the features of a training log are computed.
func featureParts(set features.Set, log *datasets.Log) int {
	const partsInMost = 8
	bytes := log.Len() * 2 * set.Side.RowWidth() * (1 + numeric.Bit(log.Bundled != nil))
	if set.Easiness == nil || bytes <= mostFeatureBytes {
		return 1
	}
	return numeric.CeilDiv(partsInMost*bytes, mostFeatureBytes)
}

// partFeatures is the features of the students of one part.
type partFeatures struct {
	columns features.Columns
	origins map[int32]int // by student, for Columns.From; nil if the columns are those of the whole log
}

func (f partFeatures) of(student int32) features.Columns { return f.columns.From(f.origins[student]) }

// startFeatures returns a function that waits for the features of a part.
func (t *trainer) startFeatures(p part) (wait func() partFeatures) {
	if t.trainSource == nil {
		return func() partFeatures { return partFeatures{columns: t.trainColumns} }
	}
	wait = sync.OnceValue(func() partFeatures {
		var students []int32
		origins, rows := map[int32]int{}, 0
		for _, batch := range p {
			for _, w := range batch {
				if _, has := origins[w.student]; !has {
					first, end := t.train.History(int(w.student))
					students, origins[w.student], rows = append(students, w.student), first-rows, rows+end-first
				}
			}
		}
		return partFeatures{t.trainSource.Of(students, t.job.Compute.Workers()), origins}
	})
	go wait()
	return wait
}
