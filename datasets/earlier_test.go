package datasets

import (
	"reflect"
	"strings"
	"testing"
)

func TestALaterFileIsReadAsTrainingWas(t *testing.T) {
	after := func(earlier ReadOptions) ReadOptions { return ReadOptions{Earlier: &earlier} }
	points := columns("correct", "first", "student", "who")
	points.Threshold = 2
	const source, converted = "who,item,first,correct\na,p,3,0\na,q,1,1\n", plain + "a,p,,1\na,q,,0\n"
	key, skills := writeFile(t, "key.csv", "item,key\np,A\nq,B\n"), writeFile(t, "skills.csv", "item,skill\np,x\nq,y\n")
	timed := columns("time", "t")
	timed.TimeUnit = "days"
	checkReads(t, []readCase{
		{name: "columns and threshold", text: source, options: after(points), want: "a: p+ q-", note: "with --student who --correct first --threshold 2"},
		{name: "a flag goes first", text: source, options: ReadOptions{Threshold: 1, Earlier: &points}, want: "a: p+ q+"},
		{name: "low scores in the same column", text: "who,item,first\na,p,1\na,q,0\n", options: after(points), want: "a: p- q-"},
		{name: "another column by flag", text: source, options: ReadOptions{Columns: map[Role]string{CorrectColumn: "correct"}, Earlier: &points}, want: "a: p- q+"},
		{name: "converted", text: converted, options: after(points), want: "a: p+ q-", note: "--correct first (there is no such column), --threshold 2 (no outcome is above 1)"},
		{name: "converted from points", text: converted, options: after(ReadOptions{Threshold: 2}), want: "a: p+ q-"},
		{name: "points under the plain header", text: plain + "a,p,,2\na,q,,1\n", options: after(ReadOptions{Threshold: 2}), want: "a: p+ q-"},
		{name: "shares in another column", text: "student,item,score\na,p,0.6\n", options: after(ReadOptions{Threshold: 0.5, Columns: points.Columns}), want: "a: p+"},
		{name: "numbered columns", text: "a,p,1\na,q,0\n", options: after(columns("correct", "3", "item", "2", "student", "1")), want: "a: p+ q-"},
		{name: "converted from numbered columns", text: converted, options: after(columns("correct", "1", "item", "2", "student", "3")), want: "a: p+ q-"},
		{name: "converted from skills as items", text: converted, options: after(columns("item", "skill")), want: "a: p+ q-"},
		{name: "no skills", text: plain + "a,p,x,1\n", options: after(columns("skill", NoColumn)), want: "a: p+"},
		{name: "one learner, then several", text: plain + "a,p,,1\nb,p,,0\n", options: after(columns("student", NoColumn)), want: "a: p+; b: p-"},
		{name: "the unit of a lost column", text: "student,item,correct,time\na,p,1,1700000009\na,q,0,1700000001\n", options: after(timed), want: "a: q- p+"},
		{name: "rows as they are", text: plain + "a,p,x,1\na,p,y,1\n", options: after(ReadOptions{Rows: AsIs}), want: "a: p[x]+ p[y]+", note: "--rows as-is"},
		{name: "lines", text: "2\n5,6\n1,0\n", options: after(ReadOptions{Lines: []Role{SkillColumn}}), want: "#1: [5]+ [6]-"},
		{name: "other lines", text: "2\n5,6\n1,0\n", options: after(ReadOptions{Lines: []Role{SkillColumn, ItemColumn}}), want: "#1: 5+ 6-"},
		{name: "another sheet", text: sheetOf(t, sheetRow, ""), options: after(ReadOptions{Sheet: "May"}), want: "7: 12345+", note: "no such sheet"},
		{name: "missing codes", text: "student,p,q\na,1,9\nb,0,1\n", options: after(ReadOptions{Missing: []string{"9"}, Skipped: SkippedWrong}), want: "a: p+ q-; b: p- q+"},
		{name: "converted, where 0 was missing", text: converted, options: after(ReadOptions{Missing: []string{"0"}, Threshold: 2}), want: "a: p+ q-"},
		{name: "items", text: "student,q1,q2,paid\na,1,0,1\nb,0,0,1\n", options: after(ReadOptions{Items: []string{"q*"}}), want: "a: q1+ q2-; b: q1- q2-", note: `--items "q*"`},
		{name: "converted from a matrix", text: converted, options: after(ReadOptions{Items: []string{"*"}}), want: "a: p+ q-"},
		{name: "a key", text: "student,item,answer\na,p,A\na,q,A\n", options: after(ReadOptions{Key: key}), want: "a: p+ q-"},
		{name: "converted with a key", text: converted, options: after(ReadOptions{Key: key}), want: "a: p+ q-"},
		{name: "converted with a key that is gone", text: converted, options: after(ReadOptions{Key: key + "~"}), want: "a: p+ q-"},
		{name: "a skills file", text: converted, options: after(ReadOptions{SkillsFile: skills}), want: "a: p[x]+ q[y]-"},
		{name: "a skills file of other items", text: plain + "a,r,z,1\n", options: after(ReadOptions{SkillsFile: skills}), want: "a: r[z]+", note: "does not fit"},
		{name: "a skills file that is gone", text: "user,item,kc,correct\na,p,z,1\n", options: after(ReadOptions{SkillsFile: skills + "~"}), want: "a: p+", note: "it is gone"},
	})
	path := writeFile(t, "later.csv", "student,item,answer\na,p,true\n")
	if _, _, err := Read(t.Context(), []string{path}, after(ReadOptions{Key: key + "~"})); err == nil || !strings.Contains(err.Error(), "which is gone: give it as --key") {
		t.Errorf("without its key, the error is %v", err)
	}
}

func TestEveryOptionIsRemembered(t *testing.T) {
	const notStored = 7 // Columns, which go by role, KeepIfThere, KeepOneTime, NumberLines, Earlier, Progress and asking
	if stored, all := len(new(ReadOptions).stored()), reflect.TypeFor[ReadOptions]().NumField(); stored != all-notStored {
		t.Errorf("%d of %d options are remembered", stored, all)
	}
}
