package datasets

import (
	"context"
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// trial is what comes of reading the head of a file with some options.
type trial struct {
	FileReading
	err     error
	isTable bool // with a row per answer below one header
	reader  *reader
}

func try(ctx context.Context, file *grid.File, folderColumns []string, options ReadOptions) (t trial) {
	r, sample := newReader(options), file.Sample(folderColumns)
	if t.err = r.take(ctx, file.Path, sample, options); t.err == nil {
		t.FileReading = r.reading.Files[0]
	}
	t.isTable, t.reader = sample.StartsBelowHeader() && !r.itemColumns, r
	return t
}

func (t trial) anyRight() bool {
	return slices.ContainsFunc(t.reader.rows.correct.chunks, func(chunk []bool) bool { return slices.Contains(chunk, true) })
}
