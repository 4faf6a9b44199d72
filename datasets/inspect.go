package datasets

import (
	"context"
	"fmt"
	"strings"
)

// Inspection is what some files hold, how they were understood, and what in them would inflate scores.
type Inspection struct {
	Summary
	Reading
	Side      []SideSummary `json:"side_columns,omitempty"`
	ItemFacts []SideSummary `json:"item_facts,omitempty"`
	Notes     []string      `json:"notes"`
	Warnings  []string      `json:"warnings"`
}

// Inspect reads files and describes them. Each list of held-out files is only checked for their students.
func Inspect(ctx context.Context, paths []string, options ReadOptions, heldOut ...[]string) (*Inspection, error) {
	log, reading, err := Read(ctx, paths, options)
	if err != nil {
		return nil, err
	}
	found := &Inspection{
		Summary: Summarize(log), Reading: *reading, Side: summarizeSide(log.Side, log.Len()), ItemFacts: summarizeSide(log.ItemFacts, log.Items.Len()),
		Notes: append([]string{}, reading.Notes()...), Warnings: append([]string{}, Warnings(log, options.Rows)...),
	}
	warn := func(format string, args ...any) {
		found.Warnings = append(found.Warnings, fmt.Sprintf(format, args...))
	}
	warnOfMerged := func(rows int, what string) {
		if rows > 0 {
			warn("%d rows (%.1f%%) are %s. They are merged here; kept, as by --rows as-is, they inflate scores",
				rows, 100*float64(rows)/float64(reading.MergedRows+log.Len()), what)
		}
	}
	warnOfMerged(reading.Copies, "copies of other rows")
	warnOfMerged(reading.MergedRows-reading.Copies, "repeated rows of multi-skill answers")
	if reading.Returning > 0 {
		warn("%d students are in more than one file: using one for training and another for testing would inflate scores", reading.Returning)
	}
	for _, files := range heldOut {
		if len(files) == 0 {
			continue
		}
		test, _, err := Read(ctx, files, options)
		if err != nil {
			return nil, err
		}
		if shared := SharedStudents(log, test); shared != nil {
			warn("%d of the %d students of %s, such as %q, are in both it and the training data, which inflates scores for new students",
				len(shared), len(test.Students), strings.Join(files, ", "), shared[0])
		}
	}
	return found, nil
}
