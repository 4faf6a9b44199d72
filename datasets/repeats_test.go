package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// lesson draws 30 answers of a student with a steady chance, to items picked from 40 and a few minutes apart.
func lesson(random *rand.Rand, student int) (answers []Answer) {
	chance := 0.3 + 0.6*random.Float64()
	for step := range 30 {
		item := random.IntN(40)
		answers = append(answers, Answer{
			Student: fmt.Sprint(student), Item: fmt.Sprint("q", item), Skills: []string{fmt.Sprint("k", item%8)},
			Time: time.Unix(int64(1e9+200*step+random.IntN(100)), 0), Correct: random.Float64() < chance,
		})
	}
	return answers
}

// class builds the lessons of 80 students, each row passed through blur and each history through repeat.
func class(blur func(*Answer), repeat func([]Answer) []Answer) *Log {
	random := rand.New(rand.NewPCG(1, 4))
	var rows []Answer
	for student := range 80 {
		rows = append(rows, repeat(lesson(random, student))...)
	}
	for i := range rows {
		blur(&rows[i])
	}
	return build(rows)
}

// eachRow follows the answers on the first so many skills with a changed copy.
func eachRow(skills int, change func(*Answer)) func([]Answer) []Answer {
	return func(answers []Answer) (rows []Answer) {
		for _, a := range answers {
			if rows = append(rows, a); a.Skills[0] < fmt.Sprint("k", skills) {
				change(&a)
				rows = append(rows, a)
			}
		}
		return rows
	}
}

func unchanged(*Answer)    {}
func untimed(a *Answer)    { a.Time = time.Time{} }
func byTheHour(a *Answer)  { a.Time = a.Time.Truncate(time.Hour) }
func noItems(a *Answer)    { a.Item = "" }
func onlySkills(a *Answer) { a.Item, a.Time = "", time.Time{} }
func otherSkill(a *Answer) { a.Skills = []string{a.Skills[0] + " too"} }

func TestRepeatsAreFoundAndOrdinaryRowsAreNot(t *testing.T) {
	twice := func(answers []Answer) []Answer { return slices.Concat(answers, answers) }
	for name, c := range map[string]struct {
		blur      func(*Answer)
		repeat    func([]Answer) []Answer
		cause     string
		mergeable bool
	}{
		"copies by the clock":       {unchanged, eachRow(3, unchanged), "are copies", true},
		"rows of one answer":        {untimed, eachRow(3, otherSkill), "under another skill", true},
		"rows that were kept apart": {untimed, eachRow(3, otherSkill), "order or event ids differ", false},
		"copies without times":      {untimed, eachRow(3, unchanged), "look like copies", false},
		"copies with coarse times":  {byTheHour, eachRow(3, unchanged), "look like copies", false},
		"copies logged late":        {unchanged, eachRow(8, func(a *Answer) { a.Time = a.Time.Add(time.Second) }), "logged late", false},
		"copies without items":      {onlySkills, eachRow(8, unchanged), "look like copies", false},
		"a file saved twice":        {untimed, twice, "whole history", false},
		"twin skills":               {onlySkills, eachRow(3, otherSkill), "pairs of skills", false},
		"skills at one time":        {noItems, eachRow(3, otherSkill), "the time of the row before", false},
	} {
		clean, log := class(c.blur, slices.Clone), class(c.blur, c.repeat)
		if r := (Holdout{Log: clean}).Repeats(); r.Rows > 0 {
			t.Errorf("%s: a false alarm without them: %s", name, r.Cause)
		}
		r, added := Holdout{Log: log, AsIs: c.mergeable}.Repeats(), log.Len()-clean.Len()
		if r.Rows < added || r.Rows > added*11/10 || !strings.Contains(r.Cause, c.cause) || (r.Mergeable > 0) != c.mergeable {
			t.Errorf("%s: %d rows were added, and found are %d (%d mergeable): %s", name, added, r.Rows, r.Mergeable, r.Cause)
		}
	}
	if simulated, _ := (Synthetic{}).Simulate(); Warnings(simulated, AsIs) != nil {
		t.Errorf("simulated data gave %q", Warnings(simulated, AsIs))
	}
}

func TestOwnOutcomeDoesNotMakeARowARepeat(t *testing.T) {
	for _, log := range []*Log{class(onlySkills, eachRow(3, otherSkill)), class(untimed, eachRow(3, unchanged))} {
		others := Holdout{Log: log}.Repeats().Others
		for a := range 150 {
			flipped := slices.Clone(log.Correct)
			flipped[a] = !flipped[a]
			if (Holdout{Log: log.WithCorrect(flipped)}).Repeats().Others[a] != others[a] {
				t.Errorf("row %d is left out by its own outcome", a)
			}
		}
	}
}

func TestASmallFoldIsJudgedByTheWholeLog(t *testing.T) {
	log := class(onlySkills, eachRow(3, otherSkill))
	for _, kind := range []SplitKind{ByStudent, HVBlock} {
		plan, rows := Plan{Kind: kind, Folds: 20}, 0
		for fold := range plan.Folds {
			split, err := plan.Split(log, fold)
			if err != nil {
				t.Fatal(err)
			}
			rows += split.Test.Repeats().Rows
		}
		if want := (Holdout{Log: log}).Repeats().Rows; rows != want {
			t.Errorf("%s: the folds have %d repeats, and the log %d", kind, rows, want)
		}
	}
}
