// Package commands is the whole command line. A program that registers models of its own and then calls Main has every command for them.
package commands

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/knowtrace/knowtrace/cmd/internal/memory"
	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/catalog"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// Main runs the command that os.Args names. After a failure it ends the process.
func Main() {
	supervised := memory.Guard(fail)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks the work to stop; a second one ends the program at once.
	if !supervised {
		context.AfterFunc(ctx, stop)
	}
	ctx, release := followCaller(ctx)
	// A closed pipe becomes a write error with a message, not a silent death.
	signal.Ignore(syscall.SIGPIPE)
	limitGarbage()

	err := newApp().RunContext(ctx, os.Args)
	if release(); err != nil {
		fail(err)
	}
}

func fail(err error) {
	status, message := explain(err)
	// A mirror's address may be quoted as a stray word, or as the value of another flag.
	message = catalog.Redact(message)
	if out := standardError(); !terminal.Send(out, terminal.Message{Kind: terminal.Error, Text: message}) {
		_, _ = fmt.Fprintln(out, programName()+":", message) // the status tells too
	}
	os.Exit(status)
}

func explain(err error) (status int, message string) {
	if _, is := errors.AsType[resumableError](err); is {
		return exitInterrupted, err.Error()
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted, "interrupted"
	}
	if setting, is := errors.AsType[*model.SettingError](err); is {
		return exitUsage, "--" + setting.Error()
	}
	if _, is := errors.AsType[usageError](err); is {
		return exitUsage, err.Error()
	}
	if advice, is := errors.AsType[*model.AdviceError](err); is {
		return exitFailed, strings.Replace(err.Error(), advice.Error(), advice.Spelled("--"), 1)
	}
	return exitFailed, err.Error()
}

// resumableError is an interrupt that left work to go on from, and the way to do so.
type resumableError string

func (e resumableError) Error() string { return "interrupted; " + string(e) }
