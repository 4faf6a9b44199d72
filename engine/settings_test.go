package engine_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/modelfile"
	"github.com/knowtrace/knowtrace/internal/simulate"
)

func smallLog() *datasets.Log {
	return simulate.IRT{Students: 40, Items: 6, Answers: 45, Parameters: 2, Dims: 2, Seed: 1}.Simulate().Log
}

// otherValue differs from every default, and matters even in a short fit. Limits that matter only where the data reaches them have none.
var otherValue = map[string]string{
	"optimizer": "sgd", "rate": "0.05", "momentum": "0.5", "dropout": "0.5", "weight-decay": "0.5", "clip": "1e-4", "average": "0",
	"batch": "5", "window": "25", "ensemble": "2", "hidden": "3", "slots": "3", "key-dim": "3", "value-dim": "3",
	"heads": "3", "layers": "2", "warmup": "3", "anneal": "0.3", "item-embeddings": "0",
	"iterations": "1", "prior": "none", "asymptotes": "guess", "dims": "1", "ridge": "50",
	"min-answers": "100000", "fixed": "slip=0.123", "bounds": "guess=0.01:0.02",
}

// The declarations are held against the fits: a switch or size changes predictions if, and only if, it is said to be used.
func TestASettingIsUsedExactlyIfItChangesTheFit(t *testing.T) {
	log := smallLog()
	vocabulary := must(model.NewVocabulary(log))(t)
	train, _, err := vocabulary.Translate(log)
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range engine.Kinds() {
		// The family's own Fit, because engine.Fit takes the declarations at their word.
		predictions := func(s model.Settings) []float64 {
			on := model.Compute{Threads: 1}
			m, _, err := kind.Fit(t.Context(), model.Job{Settings: s, Shape: vocabulary.Shape(), Train: train, Compute: on, Progress: func(model.Progress) {}})
			return must(must(m, err)(t).Predict(t.Context(), train, on))(t).Probability
		}
		base := kind.DefaultSettings()
		if base.Network != nil {
			base.Network.Epochs, base.Network.Batch, base.Network.Hidden = 1, 8, 8
		} else {
			base.Stop.Iterations = 5
		}
		usual := predictions(base)
		for _, setting := range kind.Settings() {
			value, listed := otherValue[setting.Name]
			if setting.Type == reflect.Bool && setting.Name != "allow-inverted" {
				value = fmt.Sprint(setting.Get(base) == "false")
			} else if !listed {
				continue
			}
			changed := base.Clone()
			if err := errors.Join(setting.Set(&changed, value), kind.Check(changed)); err != nil {
				t.Fatal(err)
			}
			if used, changes := setting.Unused(changed) == "", !reflect.DeepEqual(predictions(changed), usual); used != changes {
				t.Errorf("%s, %s: declared as used: %v, changes the fit: %v", kind.Name, setting.Name, used, changes)
			}
		}
	}
}

func TestEveryStoredFieldIsDeclared(t *testing.T) {
	for _, kind := range engine.Kinds() {
		declared := map[string]bool{"own": true}
		for _, setting := range kind.Settings() {
			declared[strings.ReplaceAll(setting.Name, "-", "_")] = true
		}
		s := kind.DefaultSettings()
		for _, part := range []any{s.Network, s.BKT, s.IRT, s.MIRT, s.Logistic, s.Stop} {
			if reflect.ValueOf(part).IsNil() {
				continue
			}
			for field := range reflect.TypeOf(part).Elem().Fields() {
				if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); !declared[key] {
					t.Errorf("%s does not declare %s", kind.Name, key)
				}
			}
		}
	}
}

func TestASettingWithoutEffectIsNotStoredButStillLoads(t *testing.T) {
	settings := must(engine.Defaults("lcirt-plus"))(t)
	settings.Network.Epochs, settings.Network.NoGroup = 1, true
	m, report, err := engine.Fit(t.Context(), smallLog(), settings, engine.Options{})
	if must(m, err)(t).Settings().Network.NoGroup || !strings.Contains(strings.Join(report.Notes, " "), "no-group is not a setting of lcirt-plus") {
		t.Errorf("the model has %+v, and the notes are %q", m.Settings().Network, report.Notes)
	}

	var stored, marked bytes.Buffer
	file := must(modelfile.Decode(must(&stored, m.Encode(&stored))(t).Bytes(), modelfile.ModelFormat))(t)
	file.Description = must(json.Marshal(engine.Sized(settings, smallLog(), nil)))(t)
	old := must(engine.Decode(must(&marked, file.Encode(&marked))(t).Bytes()))(t)
	if _, _, err := engine.Fit(t.Context(), smallLog(), m.Settings(), engine.Options{Init: old}); err != nil || !old.Settings().Network.NoGroup {
		t.Errorf("going on from a model that holds no_group: %v", err)
	}
}
