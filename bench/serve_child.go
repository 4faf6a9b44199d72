package bench

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// childServer is a running serve command.
type childServer struct {
	address, token string
	stop           func()
}

func startServer(ctx context.Context, program, modelPath string) (*childServer, error) {
	child := &childServer{token: rand.Text()}
	command := exec.CommandContext(ctx, program, "serve", "--from", modelPath, "--listen", "127.0.0.1:0")
	command.Env = append(os.Environ(), "KNOWTRACE_TOKEN="+child.token)
	endWithParent(command)
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	child.stop = func() { _, _ = command.Process.Kill(), command.Wait() } // it holds nothing
	lines := bufio.NewReader(log)
	first, _ := lines.ReadBytes('\n') // the error is that it is no JSON
	var listening struct{ URL string }
	if json.Unmarshal(first, &listening) != nil {
		child.stop()
		return nil, fmt.Errorf("the server did not start: %s", bytes.TrimSpace(first))
	}
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	child.address = strings.TrimPrefix(listening.URL, "http://")
	return child, nil
}

// usage reads the server's metrics. Where the system does not tell them, they are 0.
func (c *childServer) usage(ctx context.Context) (cpuSeconds float64, residentBytes int64, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.address+"/metrics", nil)
	if err != nil {
		return 0, 0, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	values, lines := map[string]float64{}, bufio.NewScanner(response.Body)
	for lines.Scan() {
		name, value, _ := strings.Cut(lines.Text(), " ")
		values[name], _ = strconv.ParseFloat(value, 64) // a comment has none
	}
	return values["process_cpu_seconds_total"], int64(values["process_resident_memory_bytes"]), lines.Err()
}
