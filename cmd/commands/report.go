package commands

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/engine/report"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "show a run, a comparison or a reproduction as one HTML file",
		UsageText:   "knowtrace report --from runs/first --out report.html",
		Description: "Without --data, a run is shown on the answers that it held out, or else on those it was trained on.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "from", Usage: "the `PATH` of a run folder, a model file, or the folder of compare or reproduce"},
			&cli.StringFlag{Name: "out", Usage: "write to `FILE`, or - for standard output", DefaultText: "report.html in that folder"},
			&cli.StringSliceFlag{Name: "for", Usage: "draw the mastery of the student with this `ID`; may repeat", KeepSpace: true},
			&cli.StringFlag{Name: "at", Usage: "show the class as of this `TIME`, in ISO form or now", DefaultText: "each student's last answer"},
		}, dataFlags(), computeFlags()),
		Action: writeReport,
	}
}

func writeReport(c *cli.Context) (err error) {
	if err := require(c, "from"); err != nil {
		return err
	}
	options := report.Options{
		Students: studentsFrom(c),
		Compute:  func(settings model.Settings) (model.Compute, error) { return computeFrom(c, settings) },
	}
	if options.At, err = timeAt(c); err != nil {
		return err
	}
	if c.IsSet("data") || c.IsSet("dataset") {
		if options.Data, err = readData(c); err != nil {
			return err
		}
		options.AsIs = readingOf(c).Rows == datasets.AsIs
	}
	page, err := report.Open(c.Context, c.String("from"), options)
	if errors.Is(err, report.ErrNoModel) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	for _, note := range page.Notes {
		notef(c, "note: %s", note)
	}
	path := reportPath(c)
	if path == "-" {
		return writeResult(c, page.WriteHTML)
	}
	if err := atomicfile.Write(path, page.WriteHTML); err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.App.Writer, "saved in", path)
	return err
}

func reportPath(c *cli.Context) string {
	if path := c.String("out"); path != "" {
		return path
	}
	folder := c.String("from")
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	return filepath.Join(folder, run.ReportFile)
}
