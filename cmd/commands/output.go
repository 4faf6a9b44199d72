package commands

import (
	"bufio"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print one JSON object", DisableDefaultText: true}
}

func outFileFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: "write to `FILE` instead of standard output"}
}

func lineNumbersFlag() cli.Flag {
	return &cli.BoolFlag{Name: "line-numbers", Usage: "give each line of the input its own row, merged ones too, with the columns line and merged", DisableDefaultText: true}
}

func printJSON[T any](c *cli.Context, result T) error { return atomicfile.JSON(result)(c.App.Writer) }

// writeResult sends a result to the file that --out names, whole or not at all, or else to standard output.
func writeResult(c *cli.Context, write func(io.Writer) error) error {
	if path := c.String("out"); path != "" && path != "-" {
		return atomicfile.Write(path, terminal.GuardFile(path, write))
	}
	buffered := bufio.NewWriterSize(c.App.Writer, 1<<16)
	if err := write(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

func logFile(c *cli.Context, path string, log *datasets.Log) atomicfile.File {
	return atomicfile.File{Path: path, Write: terminal.GuardFile(path, func(w io.Writer) error { return log.Write(c.Context, path, w) })}
}

func tableFile(path string, table engine.Table) atomicfile.File {
	return atomicfile.File{Path: path, Write: terminal.GuardFile(path, func(w io.Writer) error { return table.Write(w, path) })}
}

// notef tells the user something on standard error.
func notef(c *cli.Context, format string, args ...any) {
	_, _ = fmt.Fprintf(c.App.ErrWriter, format+"\n", args...) // a lost note must not stop the work
}
