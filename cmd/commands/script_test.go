package commands

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"knowtrace": Main, "mykt": ownProgram})
}

// TestScripts runs the program as a user would, by the scripts in testdata.
func TestScripts(t *testing.T) { runScripts(t, "testdata") }

// runScripts runs the scripts in dir, and passes them the named environment variables.
func runScripts(t *testing.T, dir string, variables ...string) {
	testscript.Run(t, testscript.Params{
		Dir:                 dir,
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"emptyserver": emptyServer, "exits": exits, "synthetic": synthetic},
		Setup: func(env *testscript.Env) error {
			for _, name := range variables {
				env.Setenv(name, os.Getenv(name))
			}
			return nil
		},
	})
}

// synthetic writes a plain CSV of 24 answers for each of so many students, named after the file: synthetic answers.csv 60.
func synthetic(script *testscript.TestScript, _ bool, args []string) {
	students, err := strconv.Atoi(args[1])
	script.Check(err)
	log, truth := datasets.Synthetic{Students: students, Items: 24, Concepts: 3, Seed: 1}.Simulate()
	text := []byte("student,item,skill,correct\n")
	for a, item := range log.Item {
		correct := 0
		if log.Correct[a] {
			correct = 1
		}
		text = fmt.Appendf(text, "%s-%d,q%d,k%d,%d\n", args[0], a/24, item, truth.Concept[item], correct)
	}
	script.Check(os.WriteFile(script.MkAbs(args[0]), text, 0o666))
}

// exits runs a program and checks its exit status: exits 2 knowtrace train.
func exits(script *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		status, err = exit.ExitCode(), nil
	}
	script.Check(err)
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// emptyServer starts a local web server that has no files, at $SERVER.
func emptyServer(script *testscript.TestScript, _ bool, _ []string) {
	server := httptest.NewServer(http.NotFoundHandler())
	script.Defer(server.Close)
	script.Setenv("SERVER", server.URL)
}
