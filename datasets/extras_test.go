package datasets

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

// describeExtras writes the items, with + between those of a bundle, and then each further column.
func describeExtras(log *Log) string {
	var items strings.Builder
	for a, item := range log.Item {
		if log.BundleStart(a) < a {
			items.WriteString("+")
		} else if a > 0 {
			items.WriteString(" ")
		}
		items.WriteString(log.Items.Name(item))
	}
	parts := []string{items.String()}
	add := func(when string, c SideColumn, rows int) {
		var entries []string
		for row := range rows {
			entries = append(entries, c.Category(row))
		}
		format := "%s %s=%s"
		if c.Categories != nil {
			format = "%s %s in %s"
		}
		parts = append(parts, fmt.Sprintf(format, when, c.Name, strings.Join(entries, ",")))
	}
	for _, side := range log.Side {
		add(string(side.Known), side, log.Len())
	}
	for _, fact := range log.ItemFacts {
		add("item", fact, log.Items.Len())
	}
	for _, kept := range log.Kept {
		parts = append(parts, fmt.Sprintf("kept %s=%s", kept.Name, strings.Join(kept.Text, ",")))
	}
	return strings.Join(parts, "; ")
}

func checkExtras(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			log, reading, err := Read(t.Context(), []string{writeFile(t, "data.csv", c.text)}, c.options)
			if wanted, isRefusal := strings.CutPrefix(c.want, "error: "); err != nil {
				if !isRefusal || !strings.Contains(err.Error(), wanted) {
					t.Fatalf("got %v, want %s", err, c.want)
				}
				return
			}
			if got := describeExtras(log); got != c.want {
				t.Errorf("read\n%s, want\n%s", got, c.want)
			}
			if notes := strings.Join(append(reading.Notes(), reading.Columns()...), "\n"); !strings.Contains(notes, c.note) {
				t.Errorf("the notes are %q, want %q in them", notes, c.note)
			}
		})
	}
}

const riiid = "timestamp,user_id,content_id,content_type_id,task_container_id,answered_correctly,prior_question_elapsed_time,prior_question_had_explanation\n" +
	"0,a,p,0,0,1,,\n900,a,q,0,1,0,20,False\n900,a,r,0,1,1,20,False\n1900,a,s,0,2,1,7.5,True\n"

func TestBundles(t *testing.T) {
	const untimed, timed = "student,item,correct,set\n", "student,item,correct,set,time\n"
	set := columns("bundle", "set")
	checkExtras(t, []readCase{
		{name: "Riiid", text: riiid, want: "p q+r s; before prior_question_elapsed_time=,20,20,7.5; before prior_question_had_explanation=,0,0,1", note: "bundle = task_container_id"},
		{name: "Riiid without", text: riiid, options: ReadOptions{}.WithoutDefaults(), want: "p q r s"},
		{name: "EdNet", text: "user_id,solving_id,question_id,correct,elapsed_time\na,1,p,1,5\na,1,q,0,5\na,2,r,0,9\n", want: "p+q r; after elapsed_time=5,5,9"},
		{name: "students apart", text: untimed + "a,p,1,1\nb,p,1,1\na,q,1,1.0\nb,q,1,2\n", options: set, want: "p+q p q"},
		{name: "blanks stand alone", text: untimed + "a,p,1,\na,q,1,NA\na,r,1,\n", options: set, want: "p q r"},
		{name: "rows apart", text: untimed + "a,p,1,x\na,q,1,y\na,r,1,x\na,s,1,y\n", options: set, want: "p+r q+s"},
		{name: "different times", text: timed + "a,p,1,x,1700000003\na,q,1,y,1700000009\na,r,1,x,1700000001\n", options: set, want: "r+p q"},
		{name: "an answer in between", text: timed + "a,p,1,x,1700000001\na,q,1,,1700000002\na,r,1,x,1700000003\na,s,1,y,1700000004\n", options: set, want: "p+q+r s", note: "give each its own): 1"},
		{name: "a retake", text: untimed + "a,p,1,x\na,q,1,x\na,r,1,y\na,q,1,x\na,p,1,x\n", options: set, want: "p+q r q+p"},
		{name: "by the time", text: timed + "a,p,1,,1700000009\na,q,1,,1700000009\na,r,1,,1700000001\na,s,1,,1700000011\n", options: columns("bundle", "time"), want: "r p+q s"},
		{name: "copies", text: timed + "a,p,1,x,1700000001\na,q,1,x,1700000001\na,p,1,x,1700000001\na,r,1,y,1700000005\n", options: set, want: "p+q r"},
		{name: "one skill and no items", text: "student,skill,correct,set,time\na,k,1,x,1700000001\na,k,0,x,1700000001\na,k,1,y,1700000005\n", options: set, want: "+ "},
		{name: "a matrix", text: "student,p,q\na,1,0\nb,0,1\n", options: columns("bundle", "student"), want: "p+q p+q"},
		{name: "no such column", text: plain + "a,p,,1\n", options: set, want: `error: --bundle is "set", but the columns are`},
	})
}

func TestAnswersOfOneBundleAreNoRepeats(t *testing.T) {
	var apart, together Builder
	for row := range 400 {
		a := Answer{Student: "a", Skills: []string{fmt.Sprint(row / 2 % 3)}, Correct: row/2%7 < 3}
		apart.Add(a)
		a.Bundle = fmt.Sprint(row / 2)
		together.Add(a)
	}
	if without, with := Warnings(apart.Log(), Merged), Warnings(together.Log(), Merged); without == nil || with != nil {
		t.Errorf("the warnings are %q without bundles and %q with them", without, with)
	}
}

func TestSideAndKeptColumns(t *testing.T) {
	const head = "student,item,correct,x\n"
	const assistments = "order_id,user_id,problem_id,skill_id,correct,ms_first_response,hint_count,attempt_count,opportunity\n" +
		"9,a,q,1,0,,2,3,7\n4,a,p,1,1,50,0,1,6\n9,a,q,2,0,80,2,3,1\n"
	const pyKT = "a,2\np,q\n1,2\n1,0\nNA\n30,NA\nb,1\np\n1\n1\nNA\nNA\n"
	before, after, keep := ReadOptions{KnownBefore: []string{"x"}}, ReadOptions{KnownAfter: []string{"x"}}, ReadOptions{Keep: []string{"x"}}
	checkExtras(t, []readCase{
		{name: "numbers", text: head + "a,p,1,-2.5\na,q,1,NA\na,r,1,-\na,s,1,1e3\n", options: after, want: "p q r s; after x=-2.5,,,1000", note: "known-after = x"},
		{name: "categories", text: head + "a,p,1,3\na,q,1,K\na,r,1,\na,s,1,none\n", options: before, want: "p q r s; before x in 3,K,,none"},
		{name: "decimal commas", text: "student;item;correct;x\na;p;1;2,5\n", options: after, want: "p; after x=2.5"},
		{name: "ids", text: "student,item,correct,classId\na,p,1,123456789\na,q,1,7.0\n", options: ReadOptions{KnownBefore: []string{"classId"}}, want: "p q; before classId in 123456789,7"},
		{name: "stray text", text: head + strings.Repeat("a,p,1,1\n", 20) + "a,p,1,timeout\n", options: after,
			want: strings.Repeat("p ", 20) + "p; after x=" + strings.Repeat("1,", 20), note: `such as "timeout", read as blank: 1`},
		{name: "the time taken is no time", text: "student,item,correct,time\na,p,1,9\na,q,0,4\n", options: ReadOptions{KnownAfter: []string{"time"}}, want: "p q; after time=9,4"},
		{name: "a score is no rival", text: "student,item,correct,score\na,p,1,0\na,q,0,1\n", options: ReadOptions{KnownAfter: []string{"score"}}, want: "p q; after score=0,1"},
		{name: "sorted and merged", text: assistments, options: ReadOptions{KnownBefore: []string{"opportunity"}, Keep: []string{"order_id"}},
			want: "p q; before opportunity=6,7; after ms_first_response=50,80; after hint_count=0,2; after attempt_count=1,3; kept order_id=4,9"},
		{name: "only one of an export's", text: assistments, options: ReadOptions{KnownAfter: []string{NoColumn, "Hint Count"}}, want: "p q; after hint_count=0,2"},
		{name: "a step that outlasts the next answer", want: "p q r; after Hints=,1,2", note: "are left blank: 1",
			text: "Anon Student Id,Problem Name,First Attempt,First Transaction Time,Step End Time,Hints\n" +
				"a,q,hint,2024-01-31 09:00:20,2024-01-31 09:00:30,1\na,p,hint,2024-01-31 09:00:10,2024-01-31 09:00:25,3\na,r,hint,2024-01-31 09:00:30,2024-01-31 09:00:50,2\n"},
		{name: "newest first", text: "student,item,correct,x,time\na,r,1,3,2024-01-02\na,q,1,2,2024-01-01\na,p,1,1,2024-01-01\n", options: after, want: "p q r; after x=1,2,3"},
		{name: "pyKT text", text: pyKT, want: "p q p; after duration=30,,"},
		{name: "pyKT text without", text: pyKT, options: ReadOptions{KnownAfter: []string{NoColumn}}, want: "p q p"},
		{name: "pyKT lists", text: "fold,uid,questions,responses,usetimes\n2,a,\"p,q,-1\",\"1,0,-1\",\"5,6,-1\"\n", options: ReadOptions{Keep: []string{"fold"}}, want: "p q; after usetimes=5,6; kept fold=2,2"},
		{name: "a matrix", text: "student,x,q1,q2\na,1,1,0\nb,0,,1\n", options: before, want: "q1 q2 q2; before x=1,1,0"},
		{name: "exact text", text: head + "a,p,1,007\na,q,1,1.50\na,r,1,NA\na,s,1,\n", options: keep, want: "p q r s; kept x=007,1.50,NA,"},
		{name: "not UTF-8", text: head + "a,p,1,caf\xe9\n", options: before, want: "error: line 2"},
		{name: "no such column", text: plain + "a,p,,1\n", options: after, want: `error: --known-after is "x", but the columns are`},
		{name: "no columns at all", text: "2\n1,2\n1,0\n", options: keep, want: "error: has no such column"},
		{name: "both", text: head + "a,p,1,1\n", options: ReadOptions{KnownBefore: []string{"x"}, KnownAfter: []string{"X"}}, want: "error: choose one"},
		{name: "the outcome", text: head + "a,p,1,1\n", options: ReadOptions{KnownBefore: []string{"correct"}}, want: "error: the outcome itself"},

		{name: "remembered", text: head + "a,p,1,1\n", options: ReadOptions{Earlier: &after}, want: "p; after x=1", note: "with --known-after x"},
		{name: "remembered, and absent", text: head + "a,p,1,1\n", options: ReadOptions{Earlier: &ReadOptions{KnownAfter: []string{"y", "x"}}},
			want: "p; after x=1", note: "without --known-after y (there is no such column)"},
		{name: "remembered, and converted", text: "student,item,skill,correct,tie_order,known_after:x\na,p,,1,1,4\n",
			options: ReadOptions{Earlier: &ReadOptions{KnownAfter: []string{"x"}, Missing: []string{"1"}}}, want: "p; after x=4"},
	})
}

func TestItemsFile(t *testing.T) {
	const answers = plain + "a,1,,1\na,2,,0\n"
	file := func(text string) ReadOptions { return ReadOptions{ItemsFile: writeFile(t, "items", text)} }
	const vectors = "1 2; item v[1]=0.5,-1; item v[2]=2,0.25"
	type record struct {
		Item int32     `parquet:"item"`
		V    []float32 `parquet:"v,list"`
	}
	var stored strings.Builder
	check(t, parquet.Write(&stored, []record{{2, []float32{-1, 0.25}}, {1, []float32{0.5, 2}}, {3, nil}}))
	others := file("item,size\n9,1\n")
	checkExtras(t, []readCase{
		{name: "table", text: answers, options: file("form,question_id,size\nopen,3,\nmc,1.0,4\n"), want: "1 2; item form in mc,,open; item size=4,,", note: "does not list, left blank: 1"},
		{name: "lists", text: answers, options: file("item,v\n2,\"[-1, 0.25]\"\n1,[0.5 2. ]\n"), want: vectors},
		{name: "spaces", text: answers, options: file("item,v\n1,0.5 2\n2,-1 0.25\n"), want: vectors},
		{name: "JSON", text: answers, options: file(`{"id":1,"v":[0.5,2]}` + "\n" + `{"id":2,"v":[-1,2.5e-1]}`), want: vectors},
		{name: "Parquet", text: answers, options: file(stored.String()), want: "1 2; item v[1]=0.5,-1,; item v[2]=2,0.25,"},
		{name: "no header", text: answers, options: file("1 0.5 2\n2 -1 0.25\n"), want: "1 2; item 2=0.5,-1; item 3=2,0.25"},
		{name: "an index without a name", text: answers, options: file(",0,1\n1,0.5,2\n2,-1,0.25\n"), want: "1 2; item 0=0.5,-1; item 1=2,0.25"},
		{name: "a blank list", text: answers, options: file("item,v\n1,\n2,0.5 2\n"), want: "1 2; item v[1]=,0.5; item v[2]=,2"},
		{name: "tags", text: answers, options: file("item,t\n1,4 5\n2,4 5 6\n"), want: "1 2; item t in 4 5,4 5 6"},
		{name: "a short list", text: answers, options: file("item,v\n1,0.5 2 1\n2,0.5 2\n"), want: `error: line 3: "v" has 2 numbers, but 3`},
		{name: "twice", text: answers, options: file("item,v\n1,1\n1,1\n1,2\n"), want: "error: line 4: the item"},
		{name: "other items", text: answers, options: others, want: "error: it lists none of the items"},
		{name: "remembered for other items", text: answers, options: ReadOptions{Earlier: &others}, want: "1 2", note: "was not used"},
		{name: "remembered and gone", text: answers, options: ReadOptions{Earlier: &ReadOptions{ItemsFile: "gone.csv"}}, want: "1 2", note: "(it is gone)"},
	})
}

func TestATimestampMayHoldDurations(t *testing.T) {
	checkExtras(t, []readCase{
		{name: "seconds taken", text: "student,item,correct,timestamp\na,p,1,9\na,q,0,31\na,r,1,12\n", want: "error: may be durations"},
		{name: "in order", text: "student,item,correct,timestamp\na,p,1,9\na,q,0,31\na,r,1,120\n", want: "p q r"},
		{name: "a known export", text: "user_id,item_id,timestamp,correct,skill_id\na,p,9,1,k\na,q,31,0,k\na,r,12,1,k\n", want: "p r q"},
	})
}

func TestAKeptColumnTakesNoRoleOnceConverted(t *testing.T) {
	options := columns("order", NoColumn, "event", NoColumn)
	options.Keep = []string{"user_id", "order_id", "note"}
	for rows, want := range map[string]string{
		"a,p,1,1,-1\na,q,0,2,=x\n": "kept_user_id,order_id,note\na,p,,1,a,1,-1\na,q,,0,a,2,'=x\n",
		"a,p,1,2,\na,q,0,1,\n":     "kept_user_id,kept_order_id,note\na,p,,1,a,2,\na,q,,0,a,1,\n",
	} {
		log, _ := mustRead(t, "user_id,problem_id,correct,order_id,note\n"+rows, options)
		var text strings.Builder
		if check(t, log.Write(t.Context(), "log.csv", &text)); text.String() != "student,item,skill,correct,"+want {
			t.Errorf("wrote\n%s", &text)
		}
		if read, _ := mustRead(t, text.String(), ReadOptions{Keep: options.Keep}); describeExtras(read) != describeExtras(log) {
			t.Errorf("read %s back as %s", describeExtras(log), describeExtras(read))
		}
	}
}

func TestFurtherColumnsOfAFolder(t *testing.T) {
	const head = "solving_id,question_id,correct,elapsed_time\n"
	dir := filepath.Dir(writeFile(t, "u1.csv", head+"1,p,1,5\n1,q,0,6\n"))
	items := filepath.Join(dir, "items.csv")
	check(t, os.WriteFile(filepath.Join(dir, "u2.csv"), []byte(head+"1,q,1,7\n2,p,0,8\n"), 0o666), os.WriteFile(items, []byte("item,size\np,3\nq,4\n"), 0o666))
	log, _, err := Read(t.Context(), []string{dir}, ReadOptions{ItemsFile: items, Keep: []string{"solving_id"}})
	check(t, err)
	if got, want := describeExtras(log), "p+q q p; after elapsed_time=5,6,7,8; item size=3,4; kept solving_id=1,1,1,2"; got != want {
		t.Errorf("read\n%s, want\n%s", got, want)
	}
}
