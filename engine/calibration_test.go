package engine_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

func plantedDifficulty(item int) float64 { return float64(item%5)/2 - 0.5 }

// form is a test of 16 items from first on, four to a skill, taken by a group of the given mean and spread.
func form(first, students int, mean, spread float64) *datasets.Log {
	var b datasets.Builder
	random := rand.New(rand.NewPCG(uint64(first), 1))
	for s := range students {
		ability := mean + spread*random.NormFloat64()
		for item := first; item < first+16; item++ {
			b.Add(datasets.Answer{
				Student: fmt.Sprint(first, "-", s), Item: fmt.Sprint("=q", item), Skills: []string{fmt.Sprint("k", item/4)},
				Correct: random.Float64() < model.Logistic(1.2*(ability-plantedDifficulty(item))),
			})
		}
	}
	return b.Log()
}

func fitFrom(t *testing.T, parent *engine.Model, settings model.Settings, log *datasets.Log, threads int) *engine.Model {
	t.Helper()
	m, _, err := engine.Fit(t.Context(), log, settings, engine.Options{Init: parent, Compute: model.Compute{Threads: threads}})
	return must(engine.Decode(encode(t, must(m, err)(t))))(t)
}

func tableText(t *testing.T, m *engine.Model, scope model.Scope) string {
	var text strings.Builder
	if err := must(m.Parameters(scope))(t).Write(&text, ""); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func readParameters(t *testing.T, text string) (*engine.ParameterTable, error) {
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return engine.ReadParameters(t.Context(), path)
}

func TestNewItemsAndANewGroupAreFittedOnTheOldScale(t *testing.T) {
	first, second := form(0, 2000, 0, 1), form(8, 2000, 0.8, 1.3)
	for _, name := range []string{"rasch", "2pl", "dynamic-irt"} {
		settings := must(engine.Defaults(name))(t)
		m := fitFrom(t, fitFrom(t, nil, settings, first, 2), settings, second, 2)
		for item, curve := range m.Fitted().(model.Curves).ItemCurves() {
			if math.Abs(curve.Difficulty-plantedDifficulty(item)) > 0.2 {
				t.Errorf("%s: item %d has a difficulty of %v, not %v", name, item, curve.Difficulty, plantedDifficulty(item))
			}
		}
		row := must(m.Parameters(model.PerModel))(t).Row(0, nil)
		mean, spread := row[len(row)-2], row[len(row)-1]
		if math.Abs(mean-0.8) > 0.1 || math.Abs(spread-1.3) > 0.12 {
			t.Errorf("%s: the group has a mean of %v and a spread of %v", name, mean, spread)
		}
		means, errors := m.Fitted().NewTracer().(model.AbilityTracer).Abilities()
		if math.Abs(means[0]-mean) > 1e-6 || math.Abs(errors[0]-spread) > 1e-6 {
			t.Errorf("%s: a student without answers has %v and %v", name, means, errors)
		}
	}
}

func TestKnownParametersStayWhetherFromARunOrItsTable(t *testing.T) {
	first, second := form(0, 150, 0, 1), form(8, 150, 0.8, 1)
	for _, name := range []string{"rasch", "2pl", "3pl", "4pl", "mirt", "mirt confirmatory", "dynamic-irt", "bkt-irt", "bkt", "bkt-forget", "bkt jointly"} {
		t.Run(name, func(t *testing.T) {
			name, variant, _ := strings.Cut(name, " ")
			settings := must(engine.Defaults(name))(t)
			settings.Stop.Iterations = 8
			switch variant {
			case "confirmatory":
				settings.MIRT.Confirmatory = true
			case "jointly":
				settings.BKT.ItemGuessSlip, settings.BKT.StudentLearning = true, true
			}
			parent := fitFrom(t, nil, settings, first, 2)
			child := fitFrom(t, parent, settings, second, 1)
			if !bytes.Equal(encode(t, child), encode(t, fitFrom(t, parent, settings, second, 3))) {
				t.Error("the threads change the model")
			}
			if variant == "confirmatory" { // its table has grown wider
				for item, curve := range parent.Fitted().(model.Curves).ItemCurves() {
					if now := child.Fitted().(model.Curves).ItemCurves()[item]; now != curve {
						t.Errorf("item %d went from %v to %v", item, curve, now)
					}
				}
				return
			}
			if variant == "jointly" && !strings.HasPrefix(tableText(t, child, model.PerItem), tableText(t, parent, model.PerItem)) {
				t.Error("the known items have changed")
			}
			known := tableText(t, parent, "")
			table := must(readParameters(t, known))(t)
			if guessed := must(table.Settings(""))(t).Model; guessed != strings.Replace(name, "dynamic-irt", "rasch", 1) {
				t.Errorf("its table is taken for one of %s", guessed)
			}
			for _, m := range []*engine.Model{child, fitFrom(t, must(table.Start(settings, second))(t), settings, second, 2)} {
				if now := tableText(t, m, ""); !strings.HasPrefix(now, known) || 2*(strings.Count(now, "\n")-1) != 3*(strings.Count(known, "\n")-1) {
					t.Errorf("the table went from\n%s\nto\n%s", known, now)
				}
			}
		})
	}
}

func TestABadTableIsRefusedWithThePlaceAndTheCause(t *testing.T) {
	log := form(0, 20, 0, 1)
	for _, c := range []struct{ model, table, want string }{
		{"", "a,b\n1,2\n", "no column called item or skill"},
		{"", "student,item,correct\nann,q1,1\n", "no column such as difficulty"},
		{"", "item,difficulty\nq1,\n", "no row with parameters"},
		{"", "item,difficulty\nq1,1\nq1,2\n", `line 3: "q1" has a row before`},
		{"", "item,difficulty\n,1\n", "line 2: it names no item"},
		{"", "item,difficulty\nq1,hard\n", `line 2: difficulty is "hard"`},
		{"", "item,difficulty\nq1,1,2\n", "line 2: it has 3 cells"},
		{"", "item,discrimination,difficulty\nq1,,1\n", "line 2: discrimination is blank"},
		{"", "item,discrimination,difficulty\nq1,-1,1\n", "line 2: discrimination is -1: it must be from"},
		{"", "item,discrimination,difficulty,guess,slip\nq1,1,1,0.6,0.5\n", "line 2: guess and slip add up"},
		{"", "item,difficulty\nother,1\n", "has none of the items"},
		{"2pl", "item,discrimination,difficulty,guess\nq1,1,1,0.2\n", "guess is 0.2, but this model holds it at 0"},
		{"2pl", "item,difficulty\nq1,1\n", "no column called discrimination"},
		{"rasch", "item,discrimination,difficulty\nq1,1,1\nq2,2,1\n", "line 3: discrimination is 2, and 1 in the first row"},
		{"bkt", "item,difficulty\nq1,1\n", "no column called skill"},
		{"", "skill,prior,learn,guess,slip\nk1,40,0.1,0.2,0.1\n", "line 2: prior is 40"},
		{"dkt", "item,difficulty\nq1,1\n", "only IRT and BKT can start"},
	} {
		table, err := readParameters(t, c.table)
		if err == nil {
			settings := must(table.Settings(c.model))(t)
			var start *engine.Model
			if start, err = table.Start(settings, log); err == nil {
				_, _, err = engine.Fit(t.Context(), log, settings, engine.Options{Init: start})
			}
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.table, err, c.want)
		}
	}
}

func TestARegressionSaysThatItCannotBeContinued(t *testing.T) {
	log, settings := form(0, 20, 0, 1), must(engine.Defaults("pfa"))(t)
	_, _, err := engine.Fit(t.Context(), log, settings, engine.Options{Init: fitFrom(t, nil, settings, log, 1)})
	if err == nil || !strings.Contains(err.Error(), "pfa model, which cannot be continued") {
		t.Errorf("got %v", err)
	}
}
