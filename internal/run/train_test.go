package run

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/knowtrace/knowtrace/engine/model"
)

func TestOnlyARunUnderEarlierDefaultsLendsItsSettings(t *testing.T) {
	for edition, outdated := range map[int]bool{0: true, defaultsEdition: false} {
		dir := t.TempDir()
		owner, err := json.Marshal(Record{Defaults: edition, Settings: model.Settings{Seed: 7}})
		if err == nil {
			err = (&Checkpoint{Path: filepath.Join(dir, checkpointFile), Owner: owner}).Save(&model.Tensors{})
		}
		if got := OutdatedSettings(dir); err != nil || outdated != (got != nil && got.Seed == 7) {
			t.Errorf("edition %d gives %v and the error %v", edition, got, err)
		}
	}
}
