package commands

import (
	"io"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
)

func convertCommand() *cli.Command {
	return &cli.Command{
		Name:      "convert",
		Usage:     "write any input as the plain CSV, or as Parquet",
		UsageText: "knowtrace convert --data export.xlsx --out answers.csv\nknowtrace convert --data export.txt.gz --out answers.parquet",
		Flags:     append([]cli.Flag{outFileFlag()}, dataFlags()...),
		Action: func(c *cli.Context) error {
			log, err := readData(c)
			if err != nil {
				return err
			}
			write := log.WriteDistinct
			if datasets.Rows(c.String("rows")) == datasets.AsIs {
				write = log.Write
			}
			return writeResult(c, func(w io.Writer) error { return write(c.Context, c.String("out"), w) })
		},
	}
}
