package neural

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
	"github.com/knowtrace/knowtrace/engine/model"
)

// An update goes on from a trained network, its parent, on answers that it never saw. It first adds them to the item
// statistics, which is epoch 0, and then trains the weights. The weights are kept unless the validation loss speaks against them.

// newShare returns the share of the job's answers among all that the weights will have been trained on.
func newShare(job model.Job) float64 {
	return float64(job.Train.Len()) / (float64(job.Train.Len()) + job.Start.Answers)
}

// isSlightUpdate reports an update whose answers add so little to the parent's statistics that the weights may be trained on those.
func isSlightUpdate(job model.Job) bool { return job.Start != nil && newShare(job) < 0.15 }

// gentler returns the settings for an update. The fewer the new answers beside the old, the less they may move the weights.
func gentler(job model.Job) model.Settings {
	settings := job.Settings.Clone()
	settings.Network.Rate *= math.Pow(newShare(job), 0.25)
	return settings
}

// leeway is the rise in validation loss that an update puts down to chance: about two standard errors, and never much.
// Most of what a night teaches shows only in later weeks, so its other students often see no gain. The caller's own validation answers get none.
func (d *data) leeway() metrics.Score {
	const most, twoDeviations = 0.004, 0.15 // nats an answer
	if !d.ownValid {
		return 0
	}
	return metrics.Score(min(most, twoDeviations/math.Sqrt(float64(d.valid.CountScored()))))
}

// startUpdate gives the model its parent's weights, and scores both on the validation answers.
func (m *Model) startUpdate(ctx context.Context, job model.Job, d *data) error {
	var c comparison
	if m.weights = m.firstWeights(job); d.valid.Log != nil {
		if err := c.add(ctx, job, m, d.valid); err != nil {
			return err
		}
	}
	d.parent, d.start = c.scores()
	return nil
}

// comparison is the predictions of a parent and of its child for the same answers.
type comparison struct {
	parent, child []float64
	correct       []bool
}

func (c *comparison) add(ctx context.Context, job model.Job, child *Model, valid datasets.Holdout) error {
	parent := job.Start.Model.(*Model)
	before, err1 := parent.Predict(ctx, parent.withinVocabulary(valid.Log), job.Compute)
	after, err2 := child.Predict(ctx, valid.Log, job.Compute)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	c.parent = append(c.parent, metrics.Keep(before.Probability, valid.Scored)...)
	c.child = append(c.child, metrics.Keep(after.Probability, valid.Scored)...)
	c.correct = append(c.correct, metrics.Keep(valid.Log.Correct, valid.Scored)...)
	return nil
}

func (c *comparison) scores() (parent, child model.Epoch) {
	return model.Epoch{ValidLoss: metrics.LogLoss(c.parent, c.correct), ValidAUC: metrics.AUC(c.parent, c.correct)},
		model.Epoch{ValidLoss: metrics.LogLoss(c.child, c.correct), ValidAUC: metrics.AUC(c.child, c.correct)}
}

// isClearlyWorse reports that the child's loss is above the parent's by more than two standard errors. Counts that do no clear
// harm are worth having: most of their gain comes in later weeks, and a night's rows may never be given again.
func (c *comparison) isClearlyWorse() bool {
	excess := make([]float64, len(c.correct))
	for a := range excess {
		excess[a] = float64(metrics.LogLoss(c.child[a:a+1], c.correct[a:a+1]) - metrics.LogLoss(c.parent[a:a+1], c.correct[a:a+1]))
	}
	mean, deviation := stat.MeanStdDev(excess, nil)
	return !(mean <= 2*stat.StdErr(deviation, float64(len(excess))))
}

// finishUpdate compares the epoch that was kept with the parent, and adds the validation answers to the statistics if they are free.
func (t *trainer) finishUpdate(ctx context.Context, report *model.Report) error {
	job, validated, takes := t.job, 0, mayTakeValidation(t.job, t.data)
	if t.valid.Log != nil {
		validated = t.valid.CountScored()
	}
	parent, kept := t.parent, t.epoch(t.BestEpoch)
	isWorse := kept.ValidLoss > parent.ValidLoss+t.leeway()
	if plan := validationPlan(job); isWorse && takes && plan.Kind == datasets.ByStudent {
		// One night's statistics gain so little that a fifth of its students often say otherwise. So all are asked, in turn.
		c, err := t.crossValidateStatistics(ctx, job, plan)
		if err != nil {
			return err
		}
		parent, kept = c.scores()
		validated, report.BestEpoch, isWorse = len(c.correct), 0, c.isClearlyWorse()
	}
	report.Update = &model.Update{
		Answers: job.Train.Len(), ValidAnswers: validated, ValidLoss: kept.ValidLoss, ValidAUC: kept.ValidAUC,
		ParentLoss: parent.ValidLoss, ParentAUC: parent.ValidAUC, Rejected: isWorse,
	}
	if report.Update.TookValidation = takes && !report.Update.Rejected; report.Update.TookValidation {
		t.features = t.firstFeatures(ctx, job, nil).WithScored(job.InContext(), job.Compute.Workers())
	}
	return nil
}

// crossValidateStatistics returns to the parent's weights, and predicts each fold with the statistics of the others.
func (m *Model) crossValidateStatistics(ctx context.Context, job model.Job, plan datasets.Plan) (c comparison, err error) {
	m.weights = m.firstWeights(job)
	for fold := range plan.Folds {
		train, valid, err := split(job, plan, fold)
		if err != nil {
			return c, err
		}
		m.features = m.firstFeatures(ctx, job, nil).WithScored(train, job.Compute.Workers())
		if err := c.add(ctx, job, m, valid); err != nil {
			return c, err
		}
	}
	return c, nil
}

// withinVocabulary returns a later model's log as the model's own vocabulary translates it.
func (m *Model) withinVocabulary(log *datasets.Log) *datasets.Log {
	known, sets := *log, make([]int32, log.Sets.Len())
	known.Item, known.Set, known.Sets = slices.Clone(log.Item), slices.Clone(log.Set), &datasets.SkillSets{}
	for set := range sets {
		skills := slices.Clone(log.Sets.Skills(int32(set)))
		sets[set] = known.Sets.Add(slices.DeleteFunc(skills, func(skill int32) bool { return int(skill) >= m.shape.Skills }))
	}
	for a, item := range log.Item {
		if known.Set[a] = sets[log.Set[a]]; int(item) >= m.shape.Items {
			known.Item[a] = datasets.None
		}
	}
	return &known
}
