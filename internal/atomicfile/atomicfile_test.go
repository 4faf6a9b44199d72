package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writing(text string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then)
	}
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.csv")
	if err := Write(path, writing("old", nil)); err != nil {
		t.Fatal(err)
	}
	cause := errors.New("disk full")
	if err := Write(path, writing(strings.Repeat("new", 1<<16), cause)); !errors.Is(err, cause) {
		t.Errorf("got %v, want %v", err, cause)
	}
	text, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if string(text) != "old" || len(entries) != 1 {
		t.Errorf("left %d files, and %.10q in the target", len(entries), text)
	}
}

func TestTheErrorNamesTheTarget(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out.csv")
	err := Write(path, writing("", nil))
	if !errors.Is(err, os.ErrNotExist) || !strings.HasPrefix(err.Error(), "cannot write "+path+": ") {
		t.Errorf("got %v", err)
	}
}
