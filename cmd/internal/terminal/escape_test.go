package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestControlCodesAreSpelledOutWhereverWritesAreCut(t *testing.T) {
	const text, want = "é日本\x1b]52;c\a\r\x7f\u009b\x9b\u202e\tend\n", `é日本\x1b]52;c\x07\x0d\u007f\u009b\x9b\u202e` + "\tend\n"
	for cut := range len(text) {
		var shown strings.Builder
		s := &screen{file: &shown}
		for _, part := range []string{text[:cut], text[cut:]} {
			if n, err := s.Write([]byte(part)); n != len(part) || err != nil {
				t.Fatal(n, err)
			}
		}
		if shown.String() != want {
			t.Errorf("cut at %d: %q", cut, shown.String())
		}
	}
}

func TestEscapedJSONHasTheSameValue(t *testing.T) {
	const id = "a\x1b\x7f\u009b\u202eb"
	text, _ := json.Marshal(id)
	var back string
	if err := json.Unmarshal([]byte(Escape(string(text))), &back); err != nil || back != id {
		t.Errorf("read back %q: %v", back, err)
	}
}

func TestATableOnATerminalStaysAligned(t *testing.T) {
	var shown strings.Builder
	table := Table{Rows: [][]string{{"\x1b[2J"}, {"1234567"}}}
	if err := table.Print(&screen{file: &shown}); err != nil || !strings.Contains(shown.String(), "│ \\x1b[2J │\n│ 1234567 │") {
		t.Errorf("%v\n%s", err, &shown)
	}
}
