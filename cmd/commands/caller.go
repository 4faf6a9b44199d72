package commands

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// What a program that runs this one, as the Python package does, may ask for in the environment.
const (
	messagesVariable = "KNOWTRACE_MESSAGES" // "json" makes each line of standard error a terminal.Message
	scratchVariable  = "KNOWTRACE_SCRATCH"  // the caller's temporary folder; see followCaller
)

// scratchMark must be in a scratch folder, so that a variable that is set by mistake removes nothing.
const scratchMark = ".knowtrace-scratch"

func isCalledByProgram() bool { return os.Getenv(messagesVariable) == "json" }

func standardError() io.Writer {
	if isCalledByProgram() {
		return terminal.NewMessages(os.Stderr)
	}
	return terminal.Guard(os.Stderr)
}

// followCaller ties the work to a caller who has a scratch folder and holds standard input open. A byte there stops the work, as
// an interrupt does. Its end does too, and shows that the caller was killed: release then removes the folder in the caller's place.
func followCaller(ctx context.Context) (_ context.Context, release func()) {
	scratch := os.Getenv(scratchVariable)
	if scratch == "" || !atomicfile.IsFile(filepath.Join(scratch, scratchMark)) {
		return ctx, func() {}
	}
	_ = os.Unsetenv(scratchVariable) // a program that this one starts is on its own
	ctx, stop := context.WithCancel(ctx)
	var isOrphan atomic.Bool
	caller := os.Stdin
	os.Stdin, _ = os.Open(os.DevNull) // or --data - would wait for ever; reading a nil file is an error
	go func() {
		_, err := caller.Read(make([]byte, 1))
		isOrphan.Store(err != nil)
		stop()
	}()
	return ctx, func() {
		if isOrphan.Load() {
			_ = os.RemoveAll(scratch) // nobody is left to tell
		}
	}
}

// refuseRepeatedFlags catches a program that passes a list where one value is taken. Only people override their own flags.
func refuseRepeatedFlags(c *cli.Context) error {
	if !isCalledByProgram() {
		return nil
	}
	var given []string
	for _, word := range os.Args {
		flag, _, _ := strings.Cut(word, "=")
		if name, isFlag := strings.CutPrefix(flag, "--"); isFlag && c.StringSlice(name) == nil {
			if slices.Contains(given, name) {
				return usagef("%s takes one value, and was given several", flag)
			}
			given = append(given, name)
		}
	}
	return nil
}

// noteReading passes on what the reader has to say of some files.
func noteReading(c *cli.Context, paths []string, reading *datasets.Reading) {
	terminal.Send(c.App.ErrWriter, terminal.Message{Kind: terminal.Read, Files: paths, Spelling: reading.Spelling})
	for _, note := range reading.Notes() {
		if datasets.IsReminder(note) || !terminal.Send(c.App.ErrWriter, terminal.Message{Kind: terminal.Note, Text: note}) {
			notef(c, "%s", note)
		}
	}
}
