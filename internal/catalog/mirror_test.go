package catalog

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAMirrorsSecretsAreSentAndNeverShown(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	loop := func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) }
	stallInBody := func(w http.ResponseWriter, r *http.Request) { cut(w, r); w.(http.Flusher).Flush(); stall(w, r) }
	for cause, handler := range map[string]http.HandlerFunc{
		"404": refuse(404, ""), "503": refuse(503, ""), "SHA-256": send("other"), "broke": cut, "EOF": hangUp, "redirects": loop, "silent": stallInBody,
	} {
		set, server, _ := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); r.Referer() == "" && (user != "secret1" || password != "secret2" || r.URL.String() != "/t/secret3/tiny/train.csv?key=secret4") {
				t.Errorf("%s asked for %s with %q", user, r.URL, password)
			}
			handler(w, r)
		})
		var said strings.Builder
		f := Fetcher{
			Mirror: strings.Replace(server.URL, "//", "//secret1:secret2@", 1) + "/t/secret3/?key=secret4",
			Pause:  time.Millisecond, Note: func(line string) { said.WriteString(line) },
		}
		if cause == "silent" {
			f.Patience = 50 * time.Millisecond
		}
		fmt.Fprint(&said, f.Fetch(t.Context(), set, t.TempDir()))
		if strings.Contains(said.String(), "secret") || !strings.Contains(said.String(), cause) {
			t.Errorf("want %q and no secret in: %s", cause, &said)
		}
	}
}

func TestABadMirrorIsNotQuoted(t *testing.T) {
	for _, mirror := range []string{"me:secret@localhost", "ftp://me:secret@localhost", "http://me:sec/ret@localhost", "http://me:123#secret@localhost", "http://me:%secret@localhost"} {
		if err := CheckMirror(mirror); err == nil || strings.Contains(err.Error(), "sec") {
			t.Errorf("%s: %v", mirror, err)
		}
	}
	if got := Redact(`word "https://me:se/cret@localhost/a?key=secret": a@b`); got != `word "https://…@localhost/a?…": a@b` {
		t.Error(got)
	}
}

func TestAFileThatWasKeptIsNotReplacedByTheNext(t *testing.T) {
	set, _, _ := serve(t, send(content))
	dir := t.TempDir()
	for _, edit := range []string{"first", "second"} {
		if err := errors.Join(os.MkdirAll(filepath.Join(dir, "tiny"), 0o777), os.WriteFile(set.path(dir, set.Files[0]), []byte(edit), 0o666),
			quick.Fetch(t.Context(), set, dir)); err != nil {
			t.Fatal(err)
		}
	}
	if got := folder(t, dir); got != "train.csv="+content+"train.csv.old=firsttrain.csv.old.2=second" {
		t.Errorf("the folder holds %q", got)
	}
}
