package datasets

import (
	"fmt"
	"strings"
	"testing"
)

func TestJSONTakesAnyLineEnd(t *testing.T) {
	const lines = `{"student":"ann","item":"q1","correct":1}` + "\n\n" + `{"student":"ann","item":"q2","correct":0}`
	var cases []readCase
	for _, end := range []string{"\n", "\r\n", "\r"} {
		for form, text := range map[string]string{"lines": lines + "\n", "no last end": lines, "indented": strings.ReplaceAll(lines, ",", ",\n  ")} {
			cases = append(cases, readCase{name: fmt.Sprintf("%s %q", form, end), text: strings.ReplaceAll(text, "\n", end), want: "ann: q1+ q2-"})
		}
	}
	checkReads(t, cases)
}
