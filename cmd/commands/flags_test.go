package commands

import (
	"context"
	"flag"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"
)

var everyFlag = flag.Bool("every-flag", false, "try extreme values of a flag in every command that has it, not only in the first")

// quickLines holds a command line for each command, and for each family with settings of its own. A later flag wins.
var quickLines = []string{
	"inspect --data a.csv",
	"train --data a.csv --out new --model dkt-lcirt --epochs 1",
	"train --data a.csv --out new --model bkt",
	"train --data a.csv --out new --model mirt --dims 1 --iterations 2",
	"train --data a.csv --out new --model pfa",
	"predict --from run --data a.csv",
	"evaluate --from run --data a.csv",
	"params --from run",
	"trace --from run --data a.csv",
	"recommend --from run --data a.csv",
	"states --from run --data a.csv",
	"serve --from empty --listen 127.0.0.1:0", // which ends once its flags are read
	"report --from run --data a.csv --out page.html",
	"network --data a.csv --loadings l.csv --sample s.csv --students 5",
	"convert --data a.csv",
	"compare --data a.csv --out new --model pfa --folds 2 --draws 100",
	"tune --data a.csv --out new --model pfa --trials 2",
	"reproduce --data a.csv --out new --epochs 1 --folds 2 --ablate=false",
	"audit --data a.csv --model pfa",
	"task --batch a.csv --index 0",
	"bench --data a.csv --case dkt:4 --repeats 1",
	"simulate bkt --out new.csv --students 3",
	"simulate irt --out new.csv --students 3",
	"simulate synthetic --out new.csv --students 3",
	"simulate equilibrium --people 3 --items 3 --replications 3",
	"datasets list --data-dir new",
	"datasets fetch --dataset synthetic --data-dir new --mirror $SERVER",
	"devices",
}

func extremeValues(f cli.Flag) []string {
	switch f.(type) {
	case *cli.BoolFlag:
		return []string{"true"}
	case *cli.IntFlag, *cli.IntSliceFlag, *cli.Uint64Flag:
		return []string{"0", "1", "-1", "4294967296", "9223372036854775807", "-9223372036854775808"}
	case *cli.Float64Flag:
		return []string{"0", "1", "-1", "5e-324", "1e308", "NaN", "Inf", "-Inf"}
	}
	return []string{"", "0", "\xff\n=:,/", strings.Repeat("x", 300), "empty", "folder", "endless", "a.csv", "run/model.safetensors", "run/run.json"}
}

// runHere runs the program in this process.
func runHere(ctx context.Context, args ...string) error {
	app := newApp()
	app.Writer, app.ErrWriter = io.Discard, io.Discard
	return app.RunContext(ctx, append([]string{"knowtrace"}, args...))
}

// inQuickFolder moves to a new folder with the files that quickLines and extremeValues name.
func inQuickFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{
		runHere(t.Context(), "simulate", "irt", "--students", "30", "--items", "4", "--dims", "2", "--out", "a.csv"),
		runHere(t.Context(), "train", "--data", "a.csv", "--model", "rasch", "--out", "run"),
		os.WriteFile("empty", nil, 0o666), os.Mkdir("folder", 0o777),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	_ = os.Symlink("/dev/zero", "endless") // elsewhere it is one more missing file
}

func TestNoFlagValueEndsInAPanic(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	all, tried := everyCommand("", commands()), map[string]bool{}
	untested := maps.Clone(all)
	for _, line := range quickLines {
		name, _, _ := strings.Cut(line, " --")
		delete(untested, name)
		words := strings.Fields(strings.ReplaceAll(line, "$SERVER", server.URL))
		t.Run(name, func(t *testing.T) {
			inQuickFolder(t)
			for _, f := range all[name].Flags {
				if key := f.String(); *everyFlag || !tried[key] {
					tried[key] = tryValues(t, words, f)
				}
			}
		})
	}
	for name, command := range untested {
		if len(command.VisibleFlags()) > 0 && !command.Hidden {
			t.Errorf("quickLines lacks %s", name)
		}
	}
}

// tryValues reports false if the flag is not for the model of this command line.
func tryValues(t *testing.T, words []string, f cli.Flag) (applies bool) {
	name := "--" + f.Names()[0]
	if name == "--out" || name == "--loadings" || name == "--sample" {
		defer inQuickFolder(t) // its files will be replaced
	}
	for _, value := range extremeValues(f) {
		t.Logf("%s %s=%.30q", words, name, value)
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second) // a value may ask for hours of work
		err := runHere(ctx, append(slices.Clone(words), name+"="+value)...)
		cancel()
		if err != nil && strings.Contains(err.Error(), "is not a setting of") {
			return false
		}
		if err != nil && (strings.Contains(err.Error(), "runtime error") || strings.Contains(err.Error(), "%!")) {
			t.Errorf("%s=%q: %v", name, value, err)
		}
		if err := os.RemoveAll("new"); err != nil {
			t.Fatal(err)
		}
	}
	return true
}
