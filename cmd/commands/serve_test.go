//go:build unix

package commands

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/knowtrace/knowtrace/engine"
)

func TestTheServerFollowsSignals(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(tokenVariable, "secret")
	mustRun(t, "knowtrace simulate synthetic --students 30 --out answers.csv", "knowtrace train --data answers.csv --model bkt --out first", "knowtrace train --data answers.csv --model pfa --out second")
	starts := map[string]string{"plain": "exec knowtrace"}
	if runtime.GOOS == "linux" {
		starts["supervised"] = "ulimit -v 16000000; exec knowtrace"
	}
	for name, start := range starts {
		t.Run(name, func(t *testing.T) {
			path := name + ".safetensors"
			put := func(from string) {
				if data, err := os.ReadFile(from); err != nil || os.WriteFile(path, data, 0o666) != nil {
					t.Fatal("cannot copy", from, err)
				}
			}
			put(filepath.Join("first", engine.ModelFile))
			c := exec.CommandContext(t.Context(), "sh", "-c", start+" serve --listen 127.0.0.1:0 --from "+path)
			log, err := c.StderrPipe()
			if err != nil || c.Start() != nil {
				t.Fatal("cannot start the program", err)
			}
			events := json.NewDecoder(log)
			expect := func(message string) (event struct{ Msg, URL string }) {
				t.Helper()
				if err := events.Decode(&event); err != nil || !strings.HasPrefix(event.Msg, message) {
					t.Fatalf("logged %+v (%v), want %s", event, err, message)
				}
				return event
			}
			url, state := expect("listening").URL, ""
			call := func(want int) {
				t.Helper()
				request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/student", strings.NewReader(`{"state": "`+state+`"}`))
				request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer secret"}}
				response, err := http.DefaultClient.Do(request)
				if err != nil {
					t.Fatal(err)
				}
				defer func() { _ = response.Body.Close() }()
				var reply struct{ State string }
				if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || response.StatusCode != want {
					t.Fatalf("%s (%v), want %d", response.Status, err, want)
				}
				state = reply.State
			}
			call(http.StatusOK)
			put("answers.csv")
			_ = c.Process.Signal(syscall.SIGHUP)
			expect("reload failed")
			call(http.StatusOK)
			put(filepath.Join("second", engine.ModelFile))
			_ = c.Process.Signal(syscall.SIGHUP)
			expect("reloaded")
			call(http.StatusConflict)
			expect("refused")
			_ = c.Process.Signal(syscall.SIGTERM)
			expect("draining")
			expect("stopped")
			if err := c.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestServingLinesEndsWithAKilledParent(t *testing.T) {
	t.Chdir(t.TempDir())
	mustRun(t, "knowtrace simulate synthetic --students 30 --out answers.csv", "knowtrace train --data answers.csv --model pfa --out run")
	childIn, requests, err1 := os.Pipe()
	replies, childOut, err2 := os.Pipe()
	parent := exec.Command("sh", "-c", "knowtrace serve --from run --stdio; true")
	if parent.Stdin, parent.Stdout = childIn, childOut; err1 != nil || err2 != nil || parent.Start() != nil {
		t.Fatal("cannot start the program")
	}
	defer func() { _, _, _ = requests.Close(), replies.Close(), childIn.Close() }() // until then, standard input stays open
	_ = childOut.Close()
	_, _ = requests.WriteString("{}\n")
	lines := bufio.NewReader(replies)
	if line, err := lines.ReadString('\n'); !strings.HasPrefix(line, `{"model":`) {
		t.Fatal(line, err)
	}
	_, _ = parent.Process.Kill(), parent.Wait()
	if rest, err := io.ReadAll(lines); len(rest) > 0 || err != nil { // returns when the child has ended
		t.Error(string(rest), err)
	}
}
