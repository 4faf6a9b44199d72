package report_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/report"
	"github.com/knowtrace/knowtrace/internal/experiment"
)

// experimentRecords returns the records of a small comparison and reproduction.
func experimentRecords(t *testing.T) []experiment.File {
	log, _ := datasets.Synthetic{Students: 20, Items: 10, Concepts: 2, Seed: 1}.Simulate()
	source, plan := experiment.Source{Log: log}, datasets.Plan{Kind: datasets.ByStudent, Folds: 2}
	settings, err := engine.Defaults("dkt")
	if err != nil {
		t.Fatal(err)
	}
	settings.Network.Epochs, settings.Network.Hidden = 2, 4
	runner := &experiment.Runner{Dir: t.TempDir()}
	_, compared, err := runner.Compare(t.Context(), experiment.Contest{
		Sets: []*experiment.Data{experiment.NewData(source, experiment.Source{}, experiment.Source{}, plan)}, Draws: 20,
		Entries: []experiment.Entry{{Name: "a", Settings: settings}, {Name: "b", Settings: settings}},
	})
	if err != nil {
		t.Fatal(err)
	}
	_, reproduced, err := runner.Reproduce(t.Context(), experiment.PaperStudy{
		Sets: []experiment.PaperSet{{Name: "set", Source: source}}, Models: []model.Settings{settings}, Split: plan,
	})
	if err != nil {
		t.Fatal(err)
	}
	return []experiment.File{compared[0], reproduced[0]}
}

// Without its manifest, nothing shows that a record was edited: it must give a page or an error.
func TestEditedExperimentRecordsDoNotPanic(t *testing.T) {
	random, field := rand.New(rand.NewPCG(1, 1)), regexp.MustCompile(`"\w+": `)
	values := []string{"null", "0", "-1", "1e308", "-1e308", "9000000000000000000", "[]", "[{}]", "[null]", "{}", `""`}
	for _, record := range experimentRecords(t) {
		var sound bytes.Buffer
		if err := record.Write(&sound); err != nil {
			t.Fatal(err)
		}
		dir, fields, pages := t.TempDir(), field.FindAllIndex(sound.Bytes(), -1), 0
		for range 100 {
			end, value := fields[random.IntN(len(fields))][1], values[random.IntN(len(values))]
			edited := slices.Concat(sound.Bytes()[:end], fmt.Appendf(nil, `%s, "was": `, value), sound.Bytes()[end:])
			if err := os.WriteFile(filepath.Join(dir, record.Name), edited, 0o666); err != nil {
				t.Fatal(err)
			}
			if page, err := report.Open(t.Context(), dir, report.Options{}); err == nil && page.WriteHTML(io.Discard) == nil {
				pages++
			}
		}
		if pages == 0 {
			t.Errorf("no edited %s gave a page, so the drawing went untested", record.Name)
		}
	}
}
