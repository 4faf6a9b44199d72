package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/engine"
)

// difference names the first thing that would make r end in another model than earlier, or returns "".
func (r *Record) difference(earlier *Record) string {
	if r.Model != earlier.Model {
		return fmt.Sprintf("the model was %s and is now %s", earlier.Model, r.Model)
	}
	if r.Init != earlier.Init {
		return "it did not start from the same model (--init)"
	}
	// A value without effect, which older records may hold, makes no other model. Invalid settings come back as they are.
	was, _ := engine.Effective(earlier.Settings)
	now, _ := engine.Effective(r.Settings)
	return cmp.Or(
		fieldDifference("", encoded(was), encoded(now)),
		inputDifference("training", &earlier.Data.Train, &r.Data.Train),
		inputDifference("validation", earlier.Data.Valid, r.Data.Valid),
		inputDifference("test", earlier.Data.Test, r.Data.Test),
		inputDifference("history", earlier.Data.History, r.Data.History),
		fieldDifference("split", encoded(earlier.Data.Split), encoded(r.Data.Split)),
		fieldDifference("fold", encoded(earlier.Data.FoldIndex()+1), encoded(r.Data.FoldIndex()+1)),
		fieldDifference("forecast", encoded(earlier.Data.Forecast), encoded(r.Data.Forecast)),
	)
}

func encoded[T any](value T) json.RawMessage {
	text, _ := json.Marshal(value) // settings and plans hold only finite numbers and text
	return text
}

// fieldDifference names the first field in which two JSON values differ.
func fieldDifference(name string, was, now json.RawMessage) string {
	if string(was) == string(now) {
		return ""
	}
	var before, after map[string]json.RawMessage
	if json.Unmarshal(was, &before) == nil && json.Unmarshal(now, &after) == nil && before != nil && after != nil {
		for _, field := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)))) {
			if difference := fieldDifference(strings.ReplaceAll(field, "_", "-"), before[field], after[field]); difference != "" {
				return difference
			}
		}
	}
	shown := func(value json.RawMessage) string {
		return cmp.Or(strings.TrimPrefix(string(value), "null"), "not set")
	}
	return fmt.Sprintf("%s was %s and is now %s", name, shown(was), shown(now))
}

func inputDifference(role string, was, now *Input) string {
	if was == nil && now == nil || was != nil && now != nil && was.SHA256 == now.SHA256 {
		return ""
	}
	shown := func(in *Input) string {
		if in == nil {
			return "none"
		}
		return fmt.Sprintf("%s (%d answers, hash %.8s)", strings.Join(in.Files, ", "), in.Answers, in.SHA256)
	}
	return fmt.Sprintf("the %s data was %s and is now %s", role, shown(was), shown(now))
}
