//go:build gpu

package commands

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestGPUScripts needs the stand-in driver, which make test-gpu builds.
func TestGPUScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/gpu",
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("LD_LIBRARY_PATH", os.Getenv("LD_LIBRARY_PATH"))
			return nil
		},
	})
}
