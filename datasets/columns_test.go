package datasets

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// fullLog has every kind of column. The kept column row is each answer's place, and the other columns follow from it.
func fullLog() *Log {
	var b Builder
	for row := range 24 {
		b.Add(Answer{
			Student: fmt.Sprint("s", row/8), Item: fmt.Sprint("q", row%5), Skills: []string{fmt.Sprint("k", row%2)}, Correct: row%3 == 0,
			Time: noon.Add(time.Duration(row) * time.Second), Bundle: fmt.Sprint(row / 3),
			Before: []Value{Category("mode", []string{"test", "", "=drill", "NA"}[row%4])}, After: []Value{Number("ms", float64(row)-1.5)},
			Kept: []Value{Category("row", fmt.Sprint(row))},
		})
	}
	for item := range 4 {
		b.Describe(fmt.Sprint("q", item), Number("words", float64(item)/3), Category("form", fmt.Sprint("f", item%2)))
	}
	return b.Log()
}

// perAnswer finds the columns of a log by reflection, and so also those that Log.columns forgets.
func perAnswer(value reflect.Value, answers int, path string, visit func(string, reflect.Value)) {
	switch {
	case value.Kind() == reflect.Struct:
		for field, member := range value.Fields() {
			perAnswer(member, answers, path+"."+field.Name, visit)
		}
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		for i := range value.Len() {
			perAnswer(value.Index(i), answers, fmt.Sprint(path, i), visit)
		}
	case value.Kind() == reflect.Slice && value.Len() == answers:
		visit(path, value)
	}
}

func entriesOf(log *Log) map[string][]string {
	entries := map[string][]string{}
	perAnswer(reflect.ValueOf(*log), log.Len(), "", func(name string, column reflect.Value) {
		for _, entry := range column.Seq2() {
			entries[name] = append(entries[name], fmt.Sprint(entry))
		}
	})
	return entries
}

func TestEveryColumnIsHashedUnlessItIsKept(t *testing.T) {
	log := fullLog()
	log.SkillNames = map[string]string{"k0": "area"} // no column, and like the kept ones only for outputs
	withoutOrigins := log.Hash()
	if log.Origins = make([]Origin, log.Len()); log.Hash() != withoutOrigins {
		t.Error("Origins changed the hash")
	}
	for field, value := range reflect.ValueOf(*log).Fields() {
		if value.IsZero() {
			t.Fatalf("fullLog lacks %s, so these tests do not cover it", field.Name)
		}
	}
	for _, rows := range []int{log.Len(), log.Items.Len()} {
		perAnswer(reflect.ValueOf(*log), rows, "", func(name string, column reflect.Value) {
			before, swap := log.Hash(), reflect.Swapper(column.Interface())
			swap(0, 1)
			if changed := log.Hash() != before; changed == strings.HasPrefix(name, ".Kept") {
				t.Errorf("a change to %s changed the hash: %v", name, changed)
			}
			swap(0, 1)
		})
	}
}

func TestSubsetsKeepEveryColumn(t *testing.T) {
	log, random := fullLog(), rand.New(rand.NewPCG(1, 1))
	whole := entriesOf(log)
	var parts []*Log
	for _, block := range log.Blocks(7) {
		parts = append(parts, block)
	}
	for range 20 {
		parts = append(parts, log.Select(func(_, a int) bool { return a < 7 && a != 4 || random.IntN(2) == 0 }))
	}
	for _, part := range parts {
		entries := entriesOf(part)
		for a, text := range part.Kept[0].Text {
			row, _ := strconv.Atoi(text)
			for name, want := range whole {
				if name != ".Bundled" && (entries[name] == nil || entries[name][a] != want[row]) {
					t.Fatalf("%s of answer %d is not that of row %d: %v", name, a, row, entries[name])
				}
			}
			before, _ := strconv.Atoi(part.Kept[0].Text[max(a-1, 0)])
			if want := a > 0 && log.BundleStart(before) == log.BundleStart(row); part.Bundled[a] != want {
				t.Fatalf("row %d after row %d is bundled: %v", row, before, part.Bundled[a])
			}
		}
	}
}

func TestEveryColumnSurvivesStoring(t *testing.T) {
	log := fullLog()
	var stored bytes.Buffer
	copies := map[string]*Log{"gob": {}}
	check(t, gob.NewEncoder(&stored).Encode(log), gob.NewDecoder(&stored).Decode(copies["gob"]))
	for _, name := range []string{"log.csv", "log.parquet"} {
		var text strings.Builder
		check(t, log.WriteDistinct(t.Context(), name, &text))
		copies[name], _ = mustRead(t, text.String(), ReadOptions{Keep: []string{"row"}})
	}
	for name, read := range copies {
		if read.Hash() != log.Hash() || !reflect.DeepEqual(entriesOf(read), entriesOf(log)) {
			t.Errorf("%s gave\n%v, want\n%v", name, entriesOf(read), entriesOf(log))
		}
	}
}

func TestSplitsNeverCutABundle(t *testing.T) {
	log := fullLog()
	for _, kind := range []SplitKind{ByTime, HVBlock} {
		folds := Plan{Kind: kind, Folds: 5}.Assign(log)
		for a, fold := range folds {
			if fold != folds[log.BundleStart(a)] {
				t.Errorf("%s cuts the bundle of answer %d: %v", kind, a, folds)
			}
		}
		if slices.Min(folds) == slices.Max(folds) {
			t.Errorf("%s has one fold", kind)
		}
	}
}

func mustRead(t *testing.T, text string, options ReadOptions) (*Log, *Reading) {
	t.Helper()
	log, reading, err := Read(t.Context(), []string{writeFile(t, "data.csv", text)}, options)
	if err != nil {
		t.Fatal(err)
	}
	return log, reading
}
