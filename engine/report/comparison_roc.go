package report

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/internal/chart"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

func comparedROC(ctx context.Context, dir, name string, models []experiment.Contender) (*Section, error) {
	best, last := models[0], models[len(models)-1]
	if !best.AUC.Value.Defined() {
		return nil, nil
	}
	if err := experiment.CheckResult(dir, name); err != nil {
		return nil, err
	}
	file, err := os.Open(filepath.Join(dir, filepath.Base(name)))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	counts, err := countPredictions(ctx, csv.NewReader(file), models)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Name(), err)
	}
	var curves []chart.Series
	for i, m := range models {
		curves = append(curves, counts[i].roc(m.Name))
	}
	reading := fmt.Sprintf("%s ranks a right answer above a wrong one %.1f%% of the time", best.Name, 100*best.AUC.Value)
	if len(models) > 1 {
		reading += fmt.Sprintf(", and %s %.1f%%", last.Name, 100*last.AUC.Value)
	}
	return rocSection(reading+".", curves...), nil
}

// countPredictions makes a histogram of each model's first column. Earlier builds did not list those.
func countPredictions(ctx context.Context, table *csv.Reader, models []experiment.Contender) ([]histogram, error) {
	header, err := table.Read()
	if err != nil {
		return nil, err
	}
	correct, columns := slices.Index(header, "correct"), make([]int, len(models))
	for i, m := range models {
		columns[i] = max(slices.Index(header, m.Name), slices.Index(header, fmt.Sprintf("%s seed %d", m.Name, m.Settings.Seed)))
		if len(m.Columns) > 0 {
			columns[i] = slices.Index(header, tabular.Guard(m.Columns[0]))
		}
		if columns[i] < 0 || correct < 0 {
			return nil, fmt.Errorf("it has no predictions of %s", m.Name)
		}
	}
	counts, repeat := make([]histogram, len(models)), slices.Index(header, experiment.RepeatColumn)
	for table.ReuseRecord = true; ctx.Err() == nil; {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return counts, nil
		} else if err != nil {
			return nil, err
		}
		if repeat >= 0 && row[repeat] == "1" {
			continue
		}
		for i, column := range columns {
			probability, err := strconv.ParseFloat(row[column], 64)
			if err != nil {
				return nil, err
			}
			counts[i].add(probability, row[correct] == "1")
		}
	}
	return nil, ctx.Err()
}
