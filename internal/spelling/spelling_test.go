package spelling

import "testing"

func TestOnlyACloseNameIsOffered(t *testing.T) {
	names := []string{"dkt", "dkt-lc", "dkt-lcirt", "rasch", "--epochs"}
	for typed, want := range map[string]string{
		"dkt_lcirt": "dkt-lcirt", "DKT": "dkt", "rash": "rasch", "--epoch": "--epochs", "transformer": "", "--colour": "", "": "",
	} {
		if want != "" {
			want = ` (did you mean "` + want + `"?)`
		}
		if got := Hint(typed, names); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
