package run

import (
	"testing"

	"github.com/knowtrace/knowtrace/engine"
)

func TestOnlyASettingWithEffectIsADifference(t *testing.T) {
	for name, differs := range map[string]bool{"dkvmn": false, "dkt-lc": true} {
		settings, err := engine.Defaults(name)
		if err != nil {
			t.Fatal(err)
		}
		now, earlier := &Record{Model: name, Settings: settings}, &Record{Model: name, Settings: settings.Clone()}
		earlier.Settings.Network.NoGroup = true
		if got := now.difference(earlier); (got != "") != differs {
			t.Errorf("%s: the difference is %q", name, got)
		}
	}
}
