package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const content = "2\n5,6\n1,0\n"

func send(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) }
}

func refuse(status int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(status)
	}
}

func cut(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	send(content[:3])(w, r)
}

func stall(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// serve answers each request by the next handler, and then by the last.
func serve(t *testing.T, handlers ...http.HandlerFunc) (Set, *httptest.Server, *atomic.Int32) {
	requests := &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	file := File{Train, server.URL + "/train.csv", fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	return Set{Name: "tiny", Files: []File{file}}, server, requests
}

var quick = Fetcher{Pause: time.Millisecond}

func folder(t *testing.T, dir string) string {
	entries, err := os.ReadDir(filepath.Join(dir, "tiny"))
	if err != nil {
		t.Fatal(err)
	}
	var listing strings.Builder
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, "tiny", entry.Name()))
		fmt.Fprintf(&listing, "%s=%s", entry.Name(), data)
	}
	return listing.String()
}

func TestFetch(t *testing.T) {
	for name, c := range map[string]struct {
		handlers []http.HandlerFunc
		requests int32
		failure  string
	}{
		"at once":        {[]http.HandlerFunc{send(content)}, 1, ""},
		"after troubles": {[]http.HandlerFunc{cut, refuse(429, "0"), refuse(503, ""), send(content)}, 4, ""},
		"always cut":     {[]http.HandlerFunc{cut}, attempts, "broke after 3 bytes"},
		"wrong bytes":    {[]http.HandlerFunc{send("other")}, attempts, "SHA-256"},
		"not found":      {[]http.HandlerFunc{refuse(404, "")}, 1, "404 Not Found"},
		"always busy":    {[]http.HandlerFunc{refuse(429, "")}, attempts, "429 Too Many"},
		"busy for hours": {[]http.HandlerFunc{refuse(429, "7200")}, 1, "429 Too Many"},
	} {
		t.Run(name, func(t *testing.T) {
			set, _, requests := serve(t, c.handlers...)
			dir, want := t.TempDir(), "train.csv="+content
			err := quick.Fetch(t.Context(), set, dir)
			if (err == nil) != (c.failure == "") || err != nil && !strings.Contains(err.Error(), c.failure) || requests.Load() != c.requests {
				t.Errorf("after %d requests the error is %v", requests.Load(), err)
			}
			if c.failure != "" {
				want = ""
			}
			if _, missing := set.Locate(dir); folder(t, dir) != want || (missing == nil) != (want != "") {
				t.Errorf("the folder holds %q: %v", folder(t, dir), missing)
			}
		})
	}
}

func TestASilentServerIsGivenUp(t *testing.T) {
	set, _, _ := serve(t, stall)
	if err := (Fetcher{Pause: time.Millisecond, Patience: 20 * time.Millisecond}).Fetch(t.Context(), set, t.TempDir()); err == nil ||
		!strings.Contains(err.Error(), "fell silent") {
		t.Errorf("the error is %v", err)
	}
}

func TestRetryAfterIsAwaitedUntilAnInterrupt(t *testing.T) {
	set, _, _ := serve(t, refuse(429, "50"))
	ctx, cancel := context.WithCancel(t.Context())
	note := ""
	err := Fetcher{Note: func(line string) { note = line; cancel() }}.Fetch(ctx, set, t.TempDir())
	if !errors.Is(err, context.Canceled) || !strings.Contains(note, "again in 50s") {
		t.Errorf("after the note %q the error is %v", note, err)
	}
}

func TestFilesAlreadyThere(t *testing.T) {
	set, server, _ := serve(t, send(content))
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "tiny"), 0o777), os.WriteFile(set.path(dir, set.Files[0]), []byte("edited"), 0o666),
		quick.Fetch(t.Context(), set, dir)); err != nil || folder(t, dir) != "train.csv="+content+"train.csv.old=edited" {
		t.Fatalf("the folder holds %q: %v", folder(t, dir), err)
	}
	server.Close()
	if err := quick.Fetch(t.Context(), set, dir); err != nil {
		t.Errorf("a right file needed the server: %v", err)
	}
	dir = t.TempDir()
	err := quick.Fetch(t.Context(), set, dir)
	if want := filepath.Join(dir, "tiny") + ":\n  train.csv from " + set.Files[0].URL; err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("offline, the error is %v", err)
	}
}

func TestTheWholeOfSyntheticIsItsTrainingFile(t *testing.T) {
	set, err := Find("synthetic")
	dir := t.TempDir()
	err = errors.Join(err, os.Mkdir(filepath.Join(dir, set.Name), 0o777))
	for _, file := range set.Files[:2] {
		err = errors.Join(err, os.WriteFile(set.path(dir, file), nil, 0o666))
	}
	paths, missing := set.Locate(dir)
	if err != nil || missing != nil || len(paths.Whole) != 1 || paths.Whole[0] != paths.Train[0] || len(paths.Test) != 1 || paths.Valid != nil {
		t.Errorf("found %+v: %v, %v", paths, err, missing)
	}
}
