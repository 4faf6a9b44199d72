package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
	"github.com/knowtrace/knowtrace/internal/tensorboard"
)

const (
	trainName  = "train"
	runsFolder = "runs/" // for runs without --out
)

func trainCommand() *cli.Command {
	return &cli.Command{
		Name:      trainName,
		Usage:     "fit one model and save it in a run folder",
		UsageText: "knowtrace train --data answers.csv --out runs/first",
		Flags: slices.Concat([]cli.Flag{
			modelFlag(),
			&cli.StringFlag{Name: "out", Usage: "the run `FOLDER`", DefaultText: "runs/MODEL-TIME"},
			&cli.BoolFlag{Name: "overwrite", Usage: "replace the run in a folder that is not empty", DisableDefaultText: true},
			&cli.BoolFlag{Name: "resume", Usage: "go on with the run in the folder, from its last checkpoint", DisableDefaultText: true},
			initFlag(), historyFlag(), configFlag(), jsonFlag(),
		}, dataFlags(), trainingDataFlags(), settingsFlags(), computeFlags()),
		Action: train,
	}
}

func train(c *cli.Context) error {
	settings, parent, err := trainingSettings(c)
	if err != nil {
		return err
	}
	compute, err := computeFrom(c, settings)
	if err != nil {
		return err
	}
	folder, err := claimRunFolder(c, settings.Model)
	if err != nil {
		return err
	}
	defer folder.Release()
	if err := folder.CheckOwnFiles(); err != nil { // before the time to read the data is spent
		return err
	}
	data, err := readTrainingData(c)
	if err != nil {
		return err
	}
	options, err := parent.options(c, settings, data)
	if err != nil {
		return err
	}

	record := &run.Record{Command: os.Args[1:], Settings: settings, Data: data.inputs}
	progress, events := terminal.StartProgress(c.App.ErrWriter, "preparing "+settings.Model), tensorboard.New(folder.Dir)
	defer events.Discard()
	folder.Note = progress.Println
	options.Compute, options.Progress = compute, events.Watch(showFit(progress))
	err = folder.Train(c.Context, record, data.train, data.test, options)
	progress.Stop()
	if errors.Is(err, context.Canceled) && folder.HasCheckpoint() {
		return howToResume(c, folder.Dir)
	} else if err != nil {
		return err
	}
	if err := events.Finish(record); err != nil {
		notef(c, "note: the run is saved, but not its TensorBoard file: %v", err)
	}
	if page := filepath.Join(folder.Dir, run.ReportFile); atomicfile.IsFile(page) && !run.IsOwnReport(page) {
		notef(c, "note: %s is not as knowtrace wrote it, so it stays; it may not show this run", page)
	}
	return printRecord(c, folder.Dir, record)
}

func howToResume(c *cli.Context, dir string) resumableError {
	flags := "--resume"
	if !c.IsSet("out") {
		flags += " --out " + dir
	}
	if c.Bool("overwrite") {
		flags += " in place of --overwrite"
	}
	return resumableError("to go on from the checkpoint, run the same command with " + flags)
}

func claimRunFolder(c *cli.Context, modelName string) (*run.Folder, error) {
	dir, policy := c.String("out"), run.Fresh
	if dir == "" {
		dir = runsFolder + modelName + time.Now().Format("-20060102-150405.000")
	}
	switch resume, overwrite := c.Bool("resume"), c.Bool("overwrite"); {
	case resume && (overwrite || !c.IsSet("out")):
		return nil, usagef("--resume needs --out, and cannot go with --overwrite")
	case resume:
		policy = run.Resume
	case overwrite:
		policy = run.Overwrite
	}
	folder, err := run.Claim(dir, policy)
	if errors.Is(err, run.ErrNotEmpty) {
		err = fmt.Errorf("%w: choose another --out, or add --resume or --overwrite", err)
	}
	return folder, err
}

func showFit(progress *terminal.Progress) func(model.Progress) {
	return func(p model.Progress) {
		progress.Set(p.Share, fmt.Sprintf("round %d of at most %d", p.Round, p.Rounds))
		if e := p.Epoch; e != nil {
			progress.Println(fmt.Sprintf("epoch %d: loss %s, train AUC %s, valid AUC %s, %.2f s, %.0f answers/s", e.Epoch,
				terminal.Score(e.TrainLoss), terminal.Score(e.TrainAUC), terminal.Score(e.ValidAUC), e.Seconds, float64(e.Answers)/e.Seconds))
		}
	}
}

// validAUC is that of the epoch that was kept.
func validAUC(record *run.Record) string {
	if valid := record.Valid; valid != nil && valid.Repeats != nil {
		return fmt.Sprintf("%s without repeats, %s with them", terminal.Score(valid.Repeats.Without.AUC), terminal.Score(valid.Repeats.With.AUC))
	}
	if record.Update != nil {
		return terminal.Score(record.Update.ValidAUC)
	}
	return terminal.Score(record.Epochs[record.BestEpoch-1].ValidAUC)
}

// updateSummary tells what an update kept, and how that compares with the model that it went on from.
func updateSummary(record *run.Record) string {
	u, kept := record.Update, fmt.Sprint("epoch ", record.BestEpoch)
	switch {
	case u.Answers == 0:
		return ", keeping the earlier model, since no answer is new"
	case u.Rejected:
		kept = "the earlier model, which nothing beat"
	case record.BestEpoch == 0:
		kept = "the earlier weights"
	}
	summary := fmt.Sprintf(" on %d new answers, keeping %s", u.Answers, kept)
	if u.ValidAnswers == 0 {
		return summary
	}
	return summary + fmt.Sprintf(" (valid AUC %s; log loss on %d answers %s, before %s)",
		validAUC(record), u.ValidAnswers, terminal.Score(u.ValidLoss), terminal.Score(u.ParentLoss))
}

func printRecord(c *cli.Context, dir string, record *run.Record) error {
	for _, note := range record.Notes {
		notef(c, "note: %s", model.SpellNote(note, "--"))
	}
	if record.Test != nil {
		noteUnseen(c, record.Test.Unseen, record.Test.Answers)
		if record.Data.Test != nil || record.Init != "" {
			noteTrainedStudents(c, *record.Test)
		}
	}
	if c.Bool("json") {
		return printJSON(c, record)
	}
	summary := fmt.Sprintf("%s trained in %.1f s", record.Model, record.Seconds)
	if record.Update != nil {
		summary += updateSummary(record)
	} else if record.BestEpoch > 0 {
		summary += fmt.Sprintf(", keeping epoch %d (valid AUC %s)", record.BestEpoch, validAUC(record))
	}
	if record.Likelihood != nil {
		summary += fmt.Sprintf(", log-likelihood %.3f", record.LogLikelihood)
	}
	_, err := fmt.Fprintf(c.App.Writer, "%s; saved in %s\n%s", summary, dir, describeFold(record.Data))
	if err == nil && record.Settings.Network == nil && record.Valid != nil && (c.IsSet("valid") || record.Data.Split != nil) {
		err = evaluationTable("Validation (only scored: the fit of "+record.Model+" has no epoch to choose)", *record.Valid).Print(c.App.Writer)
	}
	if err != nil || record.Test == nil {
		return err
	}
	title := "Test"
	if share := record.Data.Forecast; share > 0 {
		title += fmt.Sprintf(", forecasting the last %.4g%% of each history", 100*share)
	}
	return evaluationTable(title, *record.Test).Print(c.App.Writer)
}
