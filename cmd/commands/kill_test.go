//go:build unix

package commands

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/engine"
)

// TestKilledRunsResumeToTheSameModel ends a run 50 times, by each signal in turn.
func TestKilledRunsResumeToTheSameModel(t *testing.T) {
	dir := t.TempDir()
	command := func(line string) *exec.Cmd {
		c := program(line)
		c.Dir = dir
		return c
	}
	complete := func(line string) {
		if output, err := command(line).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
	}
	const train = "train --data answers.csv --model dkt-lcirt --device cpu --threads 1 --epochs 25 --patience 0 --batch 8 --resume --out "
	complete("simulate synthetic --students 80 --out answers.csv")
	complete(train + "whole")
	want, err := os.ReadFile(filepath.Join(dir, "whole", engine.ModelFile))
	if err != nil {
		t.Fatal(err)
	}

	random := rand.New(rand.NewPCG(5, 5))
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGKILL, syscall.SIGTERM}
	for kills, runs := 0, 0; kills < 50; runs++ {
		out := fmt.Sprint("broken", runs)
		for kills < 50 && breakOff(t, command(train+out), signals[kills%len(signals)], random) {
			kills++
		}
		complete(train + out)
		if got, err := os.ReadFile(filepath.Join(dir, out, engine.ModelFile)); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("after %d kills the model differs from that of an unbroken run (%v)", kills, err)
		}
	}
}

// breakOff signals the command a random moment after one of its first lines, and reports whether that cut it short.
func breakOff(t *testing.T, c *exec.Cmd, signal syscall.Signal, random *rand.Rand) bool {
	notes, err := c.StderrPipe()
	if err != nil || c.Start() != nil {
		t.Fatal("cannot start the program", err)
	}
	lines := bufio.NewScanner(notes)
	for range 1 + random.IntN(3) {
		lines.Scan()
	}
	time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
	_ = c.Process.Signal(signal) // it may have ended
	var last string
	for lines.Scan() {
		last = lines.Text()
	}
	err = c.Wait()
	if status := c.ProcessState.ExitCode(); status > 0 && status != exitInterrupted {
		t.Fatalf("exit status %d after %v: %s", status, signal, last)
	}
	return err != nil
}
