package experiment

import (
	"context"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// PaperSet is one data set of a reproduction.
type PaperSet struct {
	Source
	Name      string
	InPaper   string // the catalogue name of the set whose published figures stand beside it, if any
	PaperOnly bool   // leave out the ablations and leaks
}

// PaperStudy describes a reproduction.
type PaperStudy struct {
	Sets      []PaperSet
	Models    []model.Settings // one for each of PaperModels
	Split     datasets.Plan
	Folds     int      // how many of the plan's splits to run; 0 runs all
	Ablate    bool     // add dkt-lcirt without the group, and without difficulty
	LeakStudy bool     // add dkt-lcirt with each deliberate leak
	Remarks   []string // about the data, for the protocol
}

const reproductionTable = "reproduce.csv"

func (set PaperSet) foldsFile() string { return "folds-" + set.Name + ".csv" }

// ResultNames lists the files that Reproduce will return.
func (s PaperStudy) ResultNames() []string {
	names := []string{ReproductionFile, reproductionTable}
	for _, set := range s.Sets {
		names = append(names, set.foldsFile())
	}
	return names
}

type variant struct {
	name     string
	role     Role
	settings model.Settings
	leak     leak
}

func (s PaperStudy) variants(set PaperSet) []variant {
	var variants []variant
	for _, settings := range s.Models {
		variants = append(variants, variant{settings.Model, InPaper, settings, ""})
		if settings.Model != fullModel || set.PaperOnly {
			continue
		}
		if s.Ablate {
			noGroup, noDifficulty := settings.Clone(), settings.Clone()
			noGroup.Network.NoGroup, noDifficulty.Network.NoDifficulty = true, true
			variants = append(variants,
				variant{fullModel + " without the group", Ablation, noGroup, ""},
				variant{fullModel + " without difficulty", Ablation, noDifficulty, ""})
		}
		if s.LeakStudy {
			variants = append(variants,
				variant{"LEAK: difficulty sees the test answers", Leaky, settings, leakDifficulty},
				variant{"LEAK: the group sees the current interval", Leaky, settings, leakGroup})
		}
	}
	return variants
}

// Reproduce trains every variant on every fold of every set. It returns the result and its files, for Publish.
func (r *Runner) Reproduce(ctx context.Context, study PaperStudy) (*Reproduction, []File, error) {
	folds := study.Split.Splits()
	if study.Folds > 0 {
		folds = min(folds, study.Folds)
	}
	result := &Reproduction{Version: engine.Version(), Split: study.Split, Protocol: study.protocol(folds)}
	files := []File{{ReproductionFile, atomicfile.JSON(result)}, {reproductionTable, result.writeCSV}}
	var jobs []job
	repeats := make([]datasets.Repeats, len(study.Sets))
	for i, set := range study.Sets {
		data := NewData(set.Source, Source{}, Source{}, study.Split)
		if err := data.check(folds); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", set.Name, err)
		}
		result.Sets = append(result.Sets, SetResult{Name: set.Name, Data: data.inputs.Train})
		repeats[i] = data.repeats(folds)
		result.Protocol = append(result.Protocol, data.warnings(repeats[i], "in "+set.Name+", ")...)
		files = append(files, File{set.foldsFile(), data.writeFolds})
		for _, v := range study.variants(set) {
			for fold := range folds {
				j := newJob(fmt.Sprintf("%s, %s, fold %d", set.Name, v.name, fold+1), data, fold, v.settings)
				j.Leak = v.leak
				jobs = append(jobs, j)
			}
		}
	}
	if err := r.checkSide(jobs); err != nil {
		return nil, nil, err
	}
	outcomes, err := r.run(ctx, jobs, ownJobs)
	if err != nil {
		return nil, nil, err
	}
	if err := firstFailure(jobs, outcomes); err != nil {
		return nil, nil, err
	}
	for i, set := range study.Sets {
		for _, v := range study.variants(set) {
			result.Sets[i].Variants = append(result.Sets[i].Variants, v.sumUp(set, repeats[i], outcomes[:folds]))
			outcomes = outcomes[folds:]
		}
	}
	return result, files, nil
}

func (v variant) sumUp(set PaperSet, repeats datasets.Repeats, folds []Outcome) VariantResult {
	figures := func(of scoreOf) Figures {
		var aucs, accuracies []float64
		for _, fold := range folds {
			aucs, accuracies = append(aucs, float64(of(fold).AUC)), append(accuracies, float64(of(fold).Accuracy))
		}
		f := Figures{overFolds(aucs), overFolds(accuracies)}
		f.AUC.Paper, f.Accuracy.Paper = paperFigures(set.InPaper, v.name)
		return f
	}
	return VariantResult{v.name, v.role, v.settings, bothWays(repeats, figures), figures(Outcome.counted), folds}
}

func overFolds(values []float64) Figure {
	mean, spread := stat.MeanStdDev(values, nil)
	return Figure{Mean: metrics.Score(mean), Spread: metrics.Score(spread)}
}

func (s PaperStudy) protocol(folds int) []string {
	n := s.Models[len(s.Models)-1].Network
	lines := append(slices.Clone(s.Remarks),
		describeSplit(s.Split, folds),
		fmt.Sprintf("Training: %s at a rate of %g, batches of %d, at most %d epochs (for %s). %s", n.Optimizer, n.Rate, n.Batch, n.Epochs, fullModel, stoppingByOwnStudents),
		"Figures are the mean and standard deviation over folds. Features are fitted on training answers only.",
		"The paper gives no layer sizes and we have not seen its code, so a gap to its figures has no proven cause.")
	if s.LeakStudy {
		lines = append(lines, "Rows marked LEAK use answers that a model cannot know when it predicts. They are no valid scores, and their models are never saved.")
	}
	return lines
}

func (r *Reproduction) writeCSV(w io.Writer) error {
	columns := []tabular.Column{{Name: "dataset"}, {Name: "model"}, {Name: "role"}, {Name: "folds", Type: tabular.Int}}
	for _, name := range []string{"auc", "auc_spread", "paper_auc", "accuracy", "accuracy_spread", "paper_accuracy", "auc_without_repeats", "accuracy_without_repeats"} {
		columns = append(columns, tabular.Column{Name: name, Type: tabular.Float})
	}
	table := tabular.NewCSV(w, columns...)
	for _, set := range r.Sets {
		for _, v := range set.Variants {
			table.Text(set.Name)
			table.Text(v.Name)
			table.Text(string(v.Role))
			table.Int(len(v.Folds))
			for _, figure := range []Figure{v.AUC, v.Accuracy} {
				table.Float(float64(figure.Mean))
				table.Float(float64(figure.Spread))
				table.Float(float64(figure.Paper))
			}
			without := v.Figures
			if v.Repeats != nil {
				without = v.Repeats.Without
			}
			table.Float(float64(without.AUC.Mean))
			table.Float(float64(without.Accuracy.Mean))
			if err := table.EndRow(); err != nil {
				return err
			}
		}
	}
	return table.Close()
}
