package atomicfile

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
)

func TestOnlyOwnTemporaryNamesArePartial(t *testing.T) {
	for name, want := range map[string]bool{
		partialName("run.json"): true, "thesis.20240101.partial": false, "thesis.CHAPTERS.partial": false,
		"notes.partial": false, partialName("run.json") + ".txt": false,
	} {
		if IsPartial(name) != want {
			t.Errorf("IsPartial(%q) is %v", name, !want)
		}
	}
}

func TestOneFileUnderTwoNamesIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.MkdirAll("deep/er", 0o777), os.Symlink("deep/er", "short"), os.Symlink("deep/new.csv", "dangling")); err != nil {
		t.Skip("no links here:", err)
	}
	for _, name := range []string{"deep/new.csv", "./deep/er/../new.csv", "short/../new.csv", "dangling"} {
		err := WriteAll(File{"deep/new.csv", writing("a", nil)}, File{name, writing("b", nil)})
		if _, absent := os.Stat("deep/new.csv"); err == nil || !strings.Contains(err.Error(), "one file") || absent == nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	err := WriteAll(File{"dangling", writing("a", nil)}, File{"new.csv", writing("b", nil)}, File{os.DevNull, writing("", nil)}, File{os.DevNull, writing("", nil)})
	if text, _ := os.ReadFile("deep/new.csv"); err != nil || string(text) != "a" {
		t.Errorf("the link's target holds %q: %v", text, err)
	}
}

func TestASealShowsAnyEdit(t *testing.T) {
	var page bytes.Buffer
	if err := Seal(writing("<html><p>0.75</p></html>\n", nil))(&page); err != nil || !strings.HasSuffix(page.String(), "-->\n</html>\n") {
		t.Fatalf("wrote %q: %v", &page, err)
	}
	for text, want := range map[string][2]bool{
		page.String(): {true, true}, page.String() + "mine": {true, false}, strings.Replace(page.String(), "0.75", "0.85", 1): {true, false},
		"<html></html>": {}, "": {},
	} {
		if sealed, intact := CheckSeal([]byte(text)); [2]bool{sealed, intact} != want {
			t.Errorf("%q: sealed %v, intact %v", text, sealed, intact)
		}
	}
}
