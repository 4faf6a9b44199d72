//go:build unix

package commands

import (
	"bufio"
	"crypto/sha256"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// writingLines holds a command line for each command that writes, all into the folder out.
var writingLines = []string{
	"train --data a.csv --model dkt --epochs 1 --out out/network --overwrite",
	"train --data a.csv --model rasch --out out/rasch --overwrite",
	"compare --data a.csv --model pfa --folds 2 --draws 100 --out out/compare",
	"tune --data a.csv --model pfa --trials 2 --out out/best.json",
	"reproduce --data a.csv --epochs 1 --folds 2 --ablate=false --out out/reproduce",
	"predict --from run --data a.csv --out out/predictions.csv",
	"params --from run --by student --data a.csv --out out/abilities.csv",
	"trace --from run --data a.csv --out out/mastery.parquet",
	"recommend --from run --data a.csv --out out/advice.csv",
	"states --from run --data a.csv --out out/states.csv",
	"report --from run --out out/report.html",
	"network --data a.csv --out out/edges.csv --loadings out/loadings.csv --sample out/sample.csv",
	"convert --data a.csv --out out/answers.csv",
	"simulate bkt --students 9 --out out/simulated.csv",
	"simulate equilibrium --people 3 --items 3 --replications 3 --out out/figure.svg",
	"bench --data a.csv --case dkt:4 --repeats 1 --out out/bench",
}

// contents returns the checksum of every file below the current folder.
func contents(t *testing.T) map[string][sha256.Size]byte {
	sums := map[string][sha256.Size]byte{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			sums[path] = sha256.Sum256(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sums
}

// failsHarmlessly checks that a command exits with 1, gives the cause in its last line, and changes no file.
func failsHarmlessly(t *testing.T, c *exec.Cmd, cause string) {
	t.Helper()
	before, notes := contents(t), new(strings.Builder)
	c.Stderr = notes
	_ = c.Run() // the status tells
	_, message, _ := strings.Cut(notes.String(), "knowtrace: ")
	if c.ProcessState.ExitCode() != exitFailed || !strings.Contains(message, cause) || strings.Count(message, "\n") != 1 {
		t.Errorf("%s: status %d, want %d and %q:\n%s", c.Args, c.ProcessState.ExitCode(), exitFailed, cause, notes)
	}
	if !maps.Equal(before, contents(t)) {
		t.Errorf("%s changed the files", c.Args)
	}
}

func program(line string) *exec.Cmd { return exec.Command("knowtrace", strings.Fields(line)...) }

func TestAFailedWriteDamagesNothing(t *testing.T) {
	inQuickFolder(t)
	if err := os.Mkdir("out", 0o777); err != nil {
		t.Fatal(err)
	}
	for _, line := range writingLines {
		if output, err := program(line).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
		// A limit on the size of files stands in for a full disk, and other data for a new result.
		again := strings.ReplaceAll(line, "a.csv", "a.csv --skill none")
		failsHarmlessly(t, exec.Command("sh", "-c", "ulimit -f 0; exec knowtrace "+again), "cannot write out/")
		failsHarmlessly(t, program(strings.ReplaceAll(line, "out/", "empty/")), "cannot write ")
	}
}

func TestAReadOnlyFolderIsAnError(t *testing.T) {
	inQuickFolder(t)
	if err := os.Mkdir("out", 0o555); err != nil {
		t.Fatal(err)
	}
	if os.WriteFile("out/probe", nil, 0o666) == nil {
		t.Skip("this user may write anywhere")
	}
	for _, line := range writingLines {
		failsHarmlessly(t, program(line), "permission denied")
	}
}

func TestAClosedPipeIsAnError(t *testing.T) {
	inQuickFolder(t)
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal("cannot make a closed pipe", err)
	}
	defer func() { _ = writer.Close() }()
	for _, line := range []string{
		"inspect --data a.csv", "convert --data a.csv", "network --data a.csv --sample sample.csv", "audit --data a.csv --model pfa",
		"predict --from run --data a.csv", "evaluate --from run --data a.csv --json", "params --from run", "trace --from run --data a.csv",
		"recommend --from run --data a.csv", "report --from run --out -", "datasets list --data-dir folder", "devices", "completion zsh",
	} {
		c := program(line)
		c.Stdout = writer
		failsHarmlessly(t, c, "broken pipe")
	}
}

func TestASecondRunInAFolderIsRefused(t *testing.T) {
	const endless = " --data a.csv --model dkt --epochs 1000000 --patience 0 --threads 1 --out busy"
	for line, c := range map[string]struct{ started, advice string }{
		"train" + endless:   {"epoch 1", "run the same command with --resume"},
		"compare" + endless: {"jobs:", "the same command goes on"},
	} {
		inQuickFolder(t)
		first := program(line)
		notes, err := first.StderrPipe()
		if err != nil || first.Start() != nil {
			t.Fatal("cannot start the program", err)
		}
		lines := bufio.NewScanner(notes)
		for lines.Scan() && !strings.HasPrefix(lines.Text(), c.started) {
		}
		for _, second := range []string{"train --resume", "train --overwrite", "compare --overwrite", "tune --overwrite --trials 1"} {
			output, _ := program(second + " --data a.csv --model pfa --out busy").CombinedOutput()
			if !strings.HasSuffix(string(output), "knowtrace: busy is in use by another run\n") {
				t.Errorf("%s beside %s:\n%s", second, line, output)
			}
		}
		last, err := "", first.Process.Signal(os.Interrupt)
		for lines.Scan() {
			last = lines.Text()
		}
		if _ = first.Wait(); first.ProcessState.ExitCode() != exitInterrupted || !strings.Contains(last, c.advice) {
			t.Errorf("%s: status %d after an interrupt (%v): %s", line, first.ProcessState.ExitCode(), err, last)
		}
	}
}
