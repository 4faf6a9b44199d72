package commands

import (
	"bytes"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// oddValues are what an edit may put in the place of any value.
var oddValues = strings.Fields(`null 0 -1 1 99 1e308 -1e308 1e-320 9223372036854775807 "" "x" "-" "." [] [null] [{}] [""] {} true`)

// edits returns a JSON value with each of its parts in turn replaced by some of the oddValues.
func edits(value json.RawMessage, random *rand.Rand, each int) (edited []json.RawMessage) {
	for _, i := range random.Perm(len(oddValues))[:each] {
		edited = append(edited, json.RawMessage(oddValues[i]))
	}
	var fields map[string]json.RawMessage
	var list []json.RawMessage
	if json.Unmarshal(value, &fields) == nil {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			for _, part := range edits(fields[name], random, each) {
				changed := maps.Clone(fields)
				changed[name] = part
				text, _ := json.Marshal(changed) // the parts are valid
				edited = append(edited, text)
			}
		}
	} else if json.Unmarshal(value, &list) == nil && len(list) > 0 {
		for _, part := range edits(list[0], random, each) {
			text, _ := json.Marshal(append([]json.RawMessage{part}, list[1:]...))
			edited = append(edited, text)
		}
	}
	return edited
}

// A panic ends the test; an error is a fine answer to an edit.
func TestNoEditOfARecordEndsInAPanic(t *testing.T) {
	inQuickFolder(t)
	random, each := rand.New(rand.NewPCG(1, 1)), 2
	if *everyFlag {
		each = len(oddValues)
	}
	for _, flags := range []string{"--model dkt --hidden 2 --epochs 2 --folds 3 --threshold 0.5 --correct correct", "--model rasch --valid a.csv --test a.csv"} {
		train := "train --data a.csv --out edited --resume " + flags
		if err := os.RemoveAll("edited"); err != nil || runHere(t.Context(), strings.Fields(train)...) != nil {
			t.Fatal("cannot train", err)
		}
		record, _ := os.ReadFile("edited/run.json")
		texts := append(edits(record, random, each), record[:len(record)/2], bytes.Replace(record, []byte(`"best_epoch": `), []byte(`"best_epoch": 9`), 1))
		refused := 0
		for _, text := range texts {
			if err := os.WriteFile("edited/run.json", text, 0o666); err != nil {
				t.Fatal(err)
			}
			for _, line := range []string{train, "report --from edited --out -", "evaluate --from edited --data a.csv"} {
				if runHere(t.Context(), strings.Fields(line)...) != nil {
					refused++
				}
			}
		}
		if refused == 0 || refused == 3*len(texts) {
			t.Errorf("%s: %d of %d commands failed, so the edits test nothing", flags, refused, 3*len(texts))
		}
	}
}
