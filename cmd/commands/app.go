package commands

import (
	"fmt"
	"os"
	"runtime"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/graph/device/cuda"
)

func commands() []*cli.Command {
	return []*cli.Command{
		trainCommand(),
		predictCommand(),
		evaluateCommand(),
		paramsCommand(),
		reproduceCommand(),
		compareCommand(),
		tuneCommand(),
		auditCommand(),
		taskCommand(),

		traceCommand(),
		recommendCommand(),
		reportCommand(),
		networkCommand(),

		serveCommand(),
		statesCommand(),

		inspectCommand(),
		convertCommand(),
		datasetsCommand(),

		simulateCommand(),
		benchCommand(),
		devicesCommand(),
		completionCommand(),
	}
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      programName(),
		Usage:                     "predict students' answers and trace what they have mastered",
		UsageText:                 renamed("knowtrace train --data answers.csv --out runs/first\nknowtrace COMMAND --help"),
		Version:                   version(),
		Commands:                  commands(),
		Writer:                    terminal.Guard(os.Stdout),
		ErrWriter:                 standardError(),
		Action:                    chooseCommand,
		OnUsageError:              onUsageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // main sets the status
		DisableSliceFlagSeparator: true,                         // file names may hold commas
	}
	renameExamples(app.Commands)
	enforceUsage(app.Commands)
	return app
}

// version names the source and the build, for a bug report.
func version() string {
	build := "CPU only"
	if cuda.Built {
		build = "CPU and CUDA"
	}
	return fmt.Sprintf("%s (%s, %s/%s, %s)", engine.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, build)
}
