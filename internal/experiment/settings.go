package experiment

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// settingsFile holds the best settings in the folder of a tuning.
const settingsFile = "settings.json"

// ReadSettings reads model.Settings as JSON, from a file or from the settingsFile
// of a folder. A missing key takes the model's default, and an unknown one is an
// error, as is a value without effect unless a tuning recorded it. If the file names no model, it is about the model called unnamed.
func ReadSettings(path, unnamed string) (model.Settings, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, settingsFile)
	}
	text, err := atomicfile.ReadSmall(path)
	if err != nil {
		return model.Settings{}, err
	}
	settings, unused, err := parseSettings(text, unnamed)
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		path = fmt.Sprintf("%s, line %d", path, 1+bytes.Count(text[:syntax.Offset], []byte("\n")))
	}
	if _, missing := os.Stat(filepath.Join(filepath.Dir(path), tuningFile)); len(unused) > 0 && (missing != nil || filepath.Base(path) != settingsFile) {
		err = unused[0]
	}
	if err != nil {
		// Not wrapped: a bad setting in a file is no fault of a flag.
		return model.Settings{}, errors.New(path + ": " + err.Error())
	}
	return settings, nil
}

func parseSettings(text []byte, unnamed string) (settings model.Settings, unused []error, err error) {
	if err := json.Unmarshal(text, &settings); err != nil {
		return settings, nil, err
	}
	kind, err := engine.KindNamed(cmp.Or(settings.Model, unnamed))
	if err != nil {
		return settings, nil, err
	}
	settings, decoder := kind.DefaultSettings(), json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&settings); err != nil {
		return settings, nil, err
	}
	if settings.Model != kind.Name || !settings.SameParts(kind.DefaultSettings()) {
		return settings, nil, fmt.Errorf("these are not the settings of %s", kind.Name)
	}
	if err := kind.Check(settings); err != nil {
		return settings, nil, err
	}
	settings, unused = kind.Effective(settings)
	return settings, unused, nil
}
