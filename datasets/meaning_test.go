package datasets

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkRefusals wants each case refused in one line that has all of want's parts between bars, and none of note's.
func checkRefusals(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			log, _, err := Read(t.Context(), []string{writeFile(t, "data.csv", c.text)}, c.options)
			if err == nil {
				t.Fatalf("read %s", describe(log))
			}
			for part := range strings.SplitSeq(c.want, "|") {
				if !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
					t.Errorf("the error is %q, want %q in one line", err, part)
				}
			}
			if c.note != "" && strings.Contains(err.Error(), c.note) {
				t.Errorf("the error %q must not say %q", err, c.note)
			}
		})
	}
}

func readTexts(t *testing.T, namesAndTexts ...string) (*Log, *Reading) {
	t.Helper()
	var paths []string
	for i := 0; i < len(namesAndTexts); i += 2 {
		paths = append(paths, writeFile(t, namesAndTexts[i], namesAndTexts[i+1]))
	}
	log, reading, err := Read(t.Context(), paths, ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return log, reading
}

// clocked writes a plain table whose rows end in a time of day.
func clocked(rows ...string) string {
	text := []byte("student,item,skill,correct,time\n")
	for _, row := range rows {
		cut := strings.LastIndex(row, ",") + 1
		if cut < len(row) {
			row = row[:cut] + "2024-05-06 " + row[cut:]
		}
		text = fmt.Appendln(text, row)
	}
	return string(text)
}

func TestCopiesOfARow(t *testing.T) {
	twice := clocked("a,1,x,1,9:00:07", "a,2,x,0,9:00:07", "a,3,x,0,9:01:00", "b,1,x,1,9:00:07", "a,1,x,1,9:00:07", "a,3,x,0,9:01:00", "a,1,x,0,9:02:09")
	const samples = "Sample,Anon Student Id,Problem Name,Step Name,First Transaction Time,First Attempt\n"
	checkReads(t, []readCase{
		{name: "anywhere", text: twice, want: "a: 1[x]+ 2[x]- 3[x]- 1[x]-; b: 1[x]+", note: "copies of a row, merged into one answer with it (--rows as-is keeps them): 2"},
		{name: "as is", text: twice, options: ReadOptions{Rows: AsIs}, want: "a: 1[x]+ 2[x]- 1[x]+ 3[x]- 3[x]- 1[x]-; b: 1[x]+"},
		{name: "blind to the outcome", text: clocked("a,1,,0,9:00:07", "a,1,,1,9:00:07"), want: "a: 1-", note: "outcome differs"},
		{name: "several skills", text: clocked("a,1,x,1,9:00:07", "a,1,y,1,9:00:07", "a,1,x,1,9:00:07", "a,1,y~~x,1,9:00:07"), want: "a: 1[x|y]+"},
		{name: "no items", text: clocked("a,,x,1,9:00:07", "a,,y,0,9:00:07", "a,,x,1,9:00:07", "a,,x,1,9:00:09"), want: "a: [x]+ [y]- [x]+"},
		{name: "no items, but an order", text: "student,skill,correct,time,order\na,x,1,1700000007,1\na,x,0,1700000007,2\na,x,0,1700000007,2\n", want: "a: [x]+ [x]-"},
		{name: "logged twice, with two ids", text: "student,item,correct,time,event_id\na,1,1,1700000007,e1\na,1,1,1700000007,e2\n", want: "a: 1+"},
		{name: "apart in a chosen order", text: "student,item,correct,time,n\na,1,1,1700000007,1\na,2,1,1700000009,2\na,1,1,1700000007,3\n", options: columns("order", "n"), want: "a: 1+ 2+"},
		{name: "dates of unsettled order", text: "student,item,correct,time\na,1,1,1/2/2024 9:00:07\na,1,1,1/2/2024 9:00:07\n", want: "a: 1+"},
		{name: "unknown times", text: clocked("a,1,,1,9:00:07", "a,1,,1,", "a,1,,1,", "a,1,,1,9:00:07"), want: "a: 1+ 1+ 1+"},
		{name: "minutes", text: clocked("a,1,,0,9:00:00", "a,1,,1,9:00:00", "a,2,,1,9:01:00"), want: "a: 1- 1+ 2+"},
		{name: "ends of days", text: "student,item,correct,time\na,1,0,2024-05-06 23:59:59\na,1,1,2024-05-06 23:59:59\na,2,1,2024-05-07 23:59:59\n", want: "a: 1- 1+ 2+"},
		{name: "plain numbers", text: "student,item,correct,time\na,1,0,7\na,1,1,7\na,2,1,8\n", want: "a: 1- 1+ 2+"},
		{name: "the time of the export", text: clocked("a,1,,0,9:00:07", "a,1,,1,9:00:07", "b,1,,1,9:00:07", "c,1,,1,9:00:07"), want: "a: 1- 1+; b: 1+; c: 1+"},
		{name: "samples on a coarse clock, with a retry", want: "s: p / a- p / a+ p / b+", note: "keeps them): 2",
			text: samples + "All,s,p,a,2007-05-18 20:21,hint\nAll,s,p,a,2007-05-18 20:21,correct\nA,s,p,a,2007-05-18 20:21,hint\nA,s,p,a,2007-05-18 20:21,correct\nA,s,p,b,2007-05-18 20:22,correct\n"},
		{name: "samples without times", want: "s: p / a- p / a+",
			text: "Sample Name,Anon Student Id,Problem Name,Problem View,Step Name,First Attempt\nAll,s,p,1,a,hint\nA,s,p,1,a,hint\nA,s,p,2,a,correct\n"},
	})
	seconds, minutes := clocked("a,1,,1,9:00:07", "a,2,,1,9:01:00", "a,2,,1,9:01:00"), clocked("a,3,,0,9:05", "a,3,,1,9:05")
	if log, reading := readTexts(t, "a.csv", seconds, "b.csv", minutes, "c.csv", seconds); describe(log) != "a: 1+ 2+ 3- 3+" || reading.Copies != 4 {
		t.Errorf("files with two kinds of clock gave %s, with %d copies", describe(log), reading.Copies)
	}
	row := ",s,p,a,2007-05-18 20:21,hint\n"
	if log, _ := readTexts(t, "all.csv", samples+"All"+row, "a.csv", samples+"A"+row); log.Len() != 1 {
		t.Errorf("a file for each sample gave %s", describe(log))
	}
}

func TestCopiesChangeNothingAndOutputReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		var rows []string
		for i := range 40 {
			rows = append(rows, fmt.Sprintf("s%d,q%d,k%d,%d,9:%02d:%02d", i/10, random.IntN(3), random.IntN(2), random.IntN(2), i/2, i%2*(1+random.IntN(59))))
		}
		clean, _ := readTexts(t, "clean.csv", clocked(rows...))
		for range 25 {
			rows = append(rows, rows[random.IntN(len(rows))])
		}
		copied, _ := readTexts(t, "copied.csv", clocked(rows...))
		var written bytes.Buffer
		check(t, copied.Write(t.Context(), "out.csv", &written))
		again, _ := readTexts(t, "out.csv", written.String())
		if clean.Len() != 40 || describe(copied) != describe(clean) || describe(again) != describe(clean) {
			t.Fatalf("clean: %s\nwith copies: %s\nread back: %s", describe(clean), describe(copied), describe(again))
		}
	}
}

func TestTiesThatAreNoCopiesReadBack(t *testing.T) {
	for _, texts := range [][]string{
		{"seconds.csv", clocked("a,1,,1,9:00:07", "a,2,,1,9:00:07"), "minutes.csv", clocked("a,3,,0,9:05", "a,4,,0,9:05", "a,3,,1,9:05", "a,3,,1,9:06")},
		{"skills.csv", "student,skill,correct,time,order\na,x,1,1700000007,1\na,x,0,1700000007,2\na,x,0,1700000008,3\n"},
		{"events.csv", "student,item,skill,correct,date,event_id\na,1,x,1,2024-05-06,e\na,1,y,0,2024-05-06,f\na,1,y,0,2024-05-07,g\n"},
	} {
		log, reading := readTexts(t, texts...)
		for _, name := range []string{"out.csv", "out.parquet"} {
			var written bytes.Buffer
			check(t, log.WriteDistinct(t.Context(), name, &written))
			if again, _ := readTexts(t, name, written.String()); reading.MergedRows != 0 || describe(again) != describe(log) {
				t.Errorf("%s came back from %s as %s", describe(log), name, describe(again))
			}
		}
	}
}

func numbered(name string, numbers ...int) string {
	text := []byte("student,item,correct," + name + "\n")
	for i, number := range numbers {
		text = fmt.Appendf(text, "a,%d,1,%d\n", i+1, number)
	}
	return string(text)
}

func TestDurationsAreNoTimes(t *testing.T) {
	checkReads(t, []readCase{
		{name: "by name", text: numbered("answer_time", 30, 5, 12), want: "a: 1+ 2+ 3+"},
		{name: "by name, as minutes and seconds", text: "student,item,correct,Answer Time\na,1,1,0:30\na,2,1,0:05\n", want: "a: 1+ 2+"},
		{name: "beside the clock", text: "student,item,correct,answer_time,timestamp\na,1,1,5,1700000009\na,2,1,30,1700000001\n", want: "a: 2+ 1+"},
		{name: "a clock of that name", text: numbered("answer_time", 1700000009, 1700000001), want: "a: 2+ 1+"},
		{name: "no history changes", text: numbered("time", 5, 12, 30), want: "a: 1+ 2+ 3+"},
		{name: "ranks", text: numbered("time", 3, 1, 2), want: "a: 2+ 3+ 1+"},
		{name: "days as digits", text: numbered("time", 20240201, 20240131), want: "a: 2+ 1+"},
		{name: "newest first", text: numbered("time", 90, 80, 70, 60, 50, 40, 30, 20, 10), want: "a: 9+ 8+ 7+ 6+ 5+ 4+ 3+ 2+ 1+"},
		{name: "as the order has them", text: "student,item,correct,time,order\na,1,1,30,2\na,2,1,5,1\n", want: "a: 2+ 1+"},
		{name: "by the user's word", text: numbered("time", 30, 5), options: ReadOptions{TimeUnit: "order"}, want: "a: 2+ 1+"},
		{name: "an unused clock", text: numbered("review_time", 1700000009, 1700000001), want: "a: 1+ 2+", note: `give --time "review_time"`},
	})
	const flags = "may be durations|--time none|--time-unit order"
	checkRefusals(t, []readCase{
		{name: "seconds", text: numbered("time", 30, 5, 12), want: flags},
		{name: "few seconds", text: numbered("time", 2, 1, 3, 1, 2), want: flags},
		{name: "milliseconds that pass for days", text: numbered("time", 61000, 33000, 45000), want: flags},
		{name: "on a spreadsheet's first day", text: "student,item,correct,time\na,1,1,1899-12-31 00:00:30\na,2,1,1899-12-31 00:00:05\n", want: flags},
		{name: "chosen", text: numbered("time_taken", 30, 5, 12), options: columns("time", "time_taken"), want: flags},
		{name: "a line of a sequence", text: "7\n3\n4,5,6\n1,0,1\n30,5,12\n", want: flags},
		{name: "shares of a second beside a date", text: "student,item,correct,date,time\na,1,1,2024-05-06,0.9\na,2,1,2024-05-06,0.4\n", want: "choose one with --time"},
	})
}

func TestTiesInTime(t *testing.T) {
	const junyi = "timestamp_TW,uuid,ucid,upid,problem_number,exercise_problem_repeat_session,is_correct\n"
	var visit []byte
	for _, row := range []string{"c,c2,2,1", "d,d1,1,1", "c,c3,1,2", "c,c1,1,1"} {
		visit = fmt.Appendf(visit, "2019-05-26 21:00:00 UTC,u,%s,True\n", row)
	}
	checkReads(t, []readCase{
		{name: "newest first", text: clocked("a,4,,1,9:01", "b,1,,1,9:01", "a,3,,0,9:01", "a,2,,1,9:00", "a,1,,1,9:00"), want: "a: 1+ 2+ 3- 4+; b: 1+", note: "newest to the oldest"},
		{name: "in no order", text: clocked("a,3,,1,9:01", "a,1,,1,9:00", "a,2,,1,9:00", "a,4,,1,9:01"), want: "a: 1+ 2+ 3+ 4+"},
		{name: "Junyi", text: junyi + string(visit), want: "u: c1[c]+ c2[c]+ c3[c]+ d1[d]+"},
		{name: "a place within each sitting", want: "a: 1+ 2+ 3+ 4+",
			text: "student,item,correct,date,position\na,2,1,2024-05-06,2\na,1,1,2024-05-06,1\na,4,1,2024-05-07,2\na,3,1,2024-05-07,1\n"},
	})
}

func TestChoiceOfOutcome(t *testing.T) {
	checkReads(t, []readCase{
		{name: "a score before True", text: "student,item,answer,score\na,1,True,0\na,2,False,1\n", want: "a: 1- 2+"},
		{name: "a score of any name before Yes", text: "student,item,response,Points Earned\na,1,Yes,0\na,2,No,1\n", want: "a: 1- 2+"},
		{name: "a score before numbered options", text: "student,item,answer,score\na,1,3,0\na,2,1,1\na,3,2,1\n", want: "a: 1- 2+ 3+"},
		{name: "two that agree", text: "student,item,points,result\na,1,0,wrong\na,2,5,right\n", want: "a: 1- 2+"},
		{name: "responses beside a test's score", text: "id,item,resp,pretest_score\na,1,0,40\na,2,1,40\n", want: "a: 1- 2+"},
		{name: "the right answer beside the chosen", text: "student,item,answer,correct_answer\na,1,True,False\na,2,false,False\na,3,B,B\n", want: "a: 1- 2+ 3+"},
		{name: "points of a maximum", text: "student,item,score,max_score\na,1,1,1\na,2,1,2\na,3,5,5\na,4,0,0\n", want: "a: 1+ 2- 3+", leftOut: map[Reason]int{"not graded": 1}},
		{name: "a threshold in points", text: "student,item,score,max_score\na,1,59,100\na,2,60,100\n", options: ReadOptions{Threshold: 60}, want: "a: 1- 2+"},
		{name: "Blackboard", want: "a: Q1- Q2+ Q3+",
			text: "Username,Question ID,Question,Answer,Possible Points,Auto Score,Manual Score\na,Q1,Why?,True,2,0,\na,Q2,How?,False,2,2,\na,Q3,Who?,Me,10,0,10\n"},
		{name: "only an answer", text: "student,item,answer\na,1,True\n", want: "a: 1+", note: "give the right ones as --key"},
	})
	checkRefusals(t, []readCase{
		{name: "two scores", text: "student,item,score,result\na,1,1,1\na,2,0,1\n", want: `"score", "result" could each be the outcome|--correct`},
		{name: "two plain names", text: "student,item,correct,outcome\na,1,1,0\n", want: "could each be the outcome"},
		{name: "a plain name and a score", text: "student,item,correct,score\na,1,True,0\na,2,False,1\n", want: "could each be the outcome"},
		{name: "far down", text: "student,item,score,result\n" + strings.Repeat("a,1,1,1\n", 1500) + "a,2,0,1\n", want: "line 1502|could each be the outcome"},
	})
}

func TestMissingAndSkipped(t *testing.T) {
	const matrix = "q1,q2,q3\n9,9,9\n1,99,0\n0,9,\n1,1,1\n"
	codes := []string{"9", "99"}
	checkReads(t, []readCase{
		{name: "codes", text: matrix, options: ReadOptions{Missing: codes}, want: "#2: q1+ q3-; #3: q1-; #4: q1+ q2+ q3+", leftOut: map[Reason]int{"blank outcome": 1, "code for no answer": 5}},
		{name: "as wrong", text: matrix, options: ReadOptions{Missing: codes, Skipped: SkippedWrong}, want: "#1: q1- q2- q3-; #2: q1+ q2- q3-; #3: q1- q2- q3-; #4: q1+ q2+ q3+", note: "counted as wrong"},
		{name: "under a threshold", text: plain + "a,1,,2\na,2,,9.0\na,3,,Omit\n", options: ReadOptions{Missing: []string{"9", "omit"}, Threshold: 2}, want: "a: 1+", leftOut: map[Reason]int{"code for no answer": 2}},
		{name: "zero", text: plain + "a,1,,0\na,2,,1\n", options: ReadOptions{Missing: []string{"0"}}, want: "a: 2+", leftOut: map[Reason]int{"code for no answer": 1}},
		{name: "in a sequence", text: "3\n4,5,6\n1,9,0\n", options: ReadOptions{Missing: codes}, want: "#1: 4+ 6-", leftOut: map[Reason]int{"code for no answer": 1}},
		{name: "pyBKT", text: "order_id,user_id,skill_name,correct\n1,a,x,-1\n2,a,x,1\n", want: "a: [x]+", leftOut: map[Reason]int{"code for no answer": 1}},
	})
	checkRefusals(t, []readCase{
		{name: "codes", text: matrix, want: "--missing 9,99", note: "--threshold"},
		{name: "a negative code", text: plain + "a,1,,1\na,2,,-9\n", want: "--missing -9", note: "--threshold"},
		{name: "points", text: plain + "a,1,,9\na,2,,10\na,3,,1\n", want: "--threshold", note: "--missing"},
		{name: "points and a code", text: plain + "a,1,,2\na,2,,99\na,3,,0\n", want: "--missing 99|--threshold"},
		{name: "a word", text: plain + "a,1,,1\na,2,,omitted\n", want: `--missing "omitted"`, note: "--threshold"},
		{name: "an item in points", text: "q1,q2,q3\n1,0,4\n0,1,3\n", want: `column "q3"`},
	})
}

func TestKeysAndItems(t *testing.T) {
	key := func(text string) ReadOptions { return ReadOptions{Key: writeFile(t, "key.csv", text)} }
	const letters, want = "id,q1,q2,q3\na,A,c,\nb,B,B,D\n", "a: q1+ q2-; b: q1- q2+ q3+"
	blank := map[Reason]int{"blank outcome": 1}
	const covariates = "id,treated,q1,q2,q3,x/1\na,1,1,0,1,0\n"
	checkReads(t, []readCase{
		{name: "a row", text: letters, options: key("q1,q2,q3\nA,B,D\n"), want: want, leftOut: blank},
		{name: "a labelled row", text: letters, options: key("id,q1,q2,q3\nKEY,A,B,D\n"), want: want, leftOut: blank},
		{name: "a table", text: letters, options: key("question,topic,answer\nq3,x,d\nq1,x,a\nq2,y,b\n"), want: want, leftOut: blank},
		{name: "pairs", text: letters, options: key("q1,A\nq2,B\nq3,D\n"), want: want, leftOut: blank},
		{name: "two items in a row", text: "q1,q2\nA,A\n", options: key("q1,q2\nA,B\n"), want: "#1: q1+ q2-"},
		{name: "two pairs", text: "q1,q2\nA,A\n", options: key("q1,A\nq2,B\n"), want: "#1: q1+ q2-"},
		{name: "an item without a key", text: letters, options: key("q1,q2\nA,B\n"), want: "a: q1+ q2-; b: q1- q2+", leftOut: map[Reason]int{"no key for the item": 2}},
		{name: "options that look like outcomes", text: "id,q1,q2,q3\na,1,True,0\n", options: key("q1,q2,q3\n2,False,0.0\n"), want: "a: q1- q2- q3+"},
		{name: "a row per answer", text: "user,item,choice\na,1,B\na,2,B\na,3,B\n", options: key("item,key\n1,B\n2,C\n"), want: "a: 1+ 2-", leftOut: map[Reason]int{"no key for the item": 1}},
		{name: "in the file", text: "id,q1,q2,q3,Raw Total\na,A,c,,1\nb,B,B,D,2\nAnswer key,A,B,D,3\n", want: want, leftOut: blank},
		{name: "in the file, with a remark", text: "q1,q2,q3,Form,Name\nA,B,D,A,KEY\nA,key,D,A,a\n", want: "a: q1+ q2- q3+"},
		{name: "None as an option, and ids as fractions", text: "user,item,choice\na,1.0,None\na,2.0,None\n", options: key("item,key\n1,None\n2,B\n"), want: "a: 1+ 2-"},
		{name: "patterns", text: covariates, options: ReadOptions{Items: []string{"q[12]", "x*"}}, want: "a: q1+ q2- x/1-"},
		{name: "beside a column called correct", text: "student,correct,q1,q2\na,1,1,0\n", options: ReadOptions{Items: []string{"q*"}}, want: "a: q1+ q2-"},
		{name: "a hint at them", text: covariates, want: "a: treated+ q1+ q2- q3+ x/1-", note: `"treated", "x/1". If they describe the students, give --items "q[0-9]*"`},
	})
	checkRefusals(t, []readCase{
		{name: "no key", text: letters, want: "--key"},
		{name: "no key, and some True", text: "id,q1,q2,q3\na,True,True,B\nb,False,True,C\n", want: "--key"},
		{name: "two keys", text: letters, options: key("item,key\nq1,A\nq1,B\n"), want: `line 3: the item "q1" has two keys`},
		{name: "two key rows", text: "id,q1,q2\nKEY,A,B\na,A,A\nKEY,B,B\n", want: "line 4: this key differs"},
		{name: "other items", text: letters, options: key("i1,i2,i3\nA,B,D\n"), want: "--key has none of the columns"},
		{name: "marked already", text: "q1,q2,q3\n" + strings.Repeat("1,0,1\n", 5), options: key("q1,q2,q3\nA,B,D\n"), want: "no answer matches the key"},
		{name: "no match", text: covariates, options: ReadOptions{Items: []string{"q*", "item*"}}, want: `--items is "item*", which matches none`},
	})
}

func TestTheFileNamesItsLearner(t *testing.T) {
	const rows = "timestamp,question_id,correct,elapsed_time\n1700000001,1,1,20\n1700000002,2,0,20\n1700000003,1,1,30\n"
	if log, _ := readTexts(t, "u1.csv", rows, "ann.csv", rows); describe(log) != "u1: 1+ 2- 1+; ann: 1+ 2- 1+" {
		t.Errorf("read %s", describe(log))
	}
	const players = "Gamer,item,correct\nann,1,1\nann,2,0\nbob,1,1\n"
	if _, _, err := Read(t.Context(), []string{writeFile(t, "u1.csv", players)}, ReadOptions{}); err == nil || !strings.Contains(err.Error(), `--student (perhaps "Gamer")`) {
		t.Errorf("with a column that may be the student, the error is %v", err)
	}
	checkReads(t, []readCase{{name: "by choice", text: players, options: columns("student", NoColumn), want: "data: 1+ 2- 1+"}})
	checkRefusals(t, []readCase{{name: "a name that is nobody's", text: rows, want: "--student none"}})
}

func TestLearnersOfAFolder(t *testing.T) {
	const own = "item,correct,room,clicks\n"
	for want, c := range map[string]struct {
		files   []string
		options ReadOptions
	}{
		"ann: 1+ 2-; bob: 1-":      {files: []string{"ann.csv", own + "1,1,x,2\n2,0,x,3\n", "bob.csv", own + "1,0,y,2\n"}},
		"ann/log: 1+; bob/log: 1-": {[]string{"ann/log.csv", own + "1,1,x,2\n", "bob/log.csv", own + "1,0,x,2\n"}, columns("student", NoColumn)},
		`(perhaps "room")`:         {files: []string{"a1.csv", own + "1,1,x,2\n1,0,y,3\n", "a2.csv", own + "1,0,y,2\n"}},
	} {
		log, _, err := Read(t.Context(), []string{writeFolder(t, c.files...)}, c.options)
		if err == nil && describe(log) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, %v; want %s", log, err, want)
		}
	}
}

func TestRefusalsNameEveryFlag(t *testing.T) {
	checkRefusals(t, []readCase{
		{name: "nothing known", text: "who,card,rating,when\na,x,3,2024-05-06\n", want: `--student|--correct|--item|--time "when"|--threshold`},
		{name: "no header", text: "ann,2024-05-06 09:00,ex1,true\nann,2024-05-06 09:01,ex2,false\n", want: `no header|--student|--correct|--item|--time "2"|3 is "ex1"`},
		{name: "several faults", text: "who,item,skill_id,kc,correct\na,1,1,x,1\nb,1,1,x,9\n", want: "--student|--skill|--missing 9"},
		{name: "a zone of several meanings", text: clocked("a,1,,1,9:00 CST"), want: "zone|--time none"},
	})
}

func TestWindowsLinesAndNotes(t *testing.T) {
	checkReads(t, []readCase{
		{name: "pyKT's first window", text: "uid,questions,responses,selectmasks\n7,\"1,2\",\"1,0\",\"-1,1\"\n7,\"1,2,3\",\"1,0,1\",\"-1,-1,1\"\n",
			want: "7: 1+ 2- 3+", leftOut: map[Reason]int{"repeated in a later window": 2}},
		{name: "pyKT's repeats", text: "uid,concepts,responses,is_repeat\n7,\"5,6,5,5\",\"1,1,0,0\",\"0,1,0,1\"\n", want: "7: [5|6]+ [5]-"},
		{name: "pyKT's tuples", text: "('u1',),2\n5,6\n1,2\n1,0\nNA\nNA\n(np.int64(2),),1\n5\n1\n0\nNA\nNA\n", want: "u1: 5[1]+ 6[2]-; 2: 5[1]-"},
		{name: "named lines", text: "user_id,seq_len;correctness_seq,concept_seq,question_seq,use_time_seq\n7\n2\n1,0\n3,3\n5,6\n30,4\n", want: "7: 5[3]+ 6[3]-"},
		{name: "five lines", text: "ann\n2\n5,6\n1,0\n1700000009,1700000001\nbob\n3\n5,6,7\n0,0,1\n1700000001,1700000002,1700000003\n", want: "ann: 6- 5+; bob: 5- 6- 7+"},
		{name: "five lines with skills", text: "2\n5,6\n3,3\n1,0\n1700000001,1700000002\n", want: "#1: 5[3]+ 6[3]-"},
		{name: "objectives", text: "student,item,ObjectiveId,correct\na,1,x,1\n", want: "a: 1[x]+"},
		{name: "joined skills", text: plain + "a,1,x,1\na,2,y,1\na,3,x;y,1\n", want: "a: 1[x]+ 2[y]+ 3[x;y]+", note: "--skill-separator ';'"},
		{name: "scaffolding", text: "order_id,user_id,problem_id,original,correct\n1,7,1,1,0\n2,7,2,0,1\n", want: "7: 1- 2+", note: "scaffolding rows"},
		{name: "actions", text: "studentId,action_num,skill,problemId,startTime,correct\n8,1,x,5,1096470301,0\n", want: "8: 5[x]-", note: "a row for each action"},
		{name: "no order", text: "QuestionId,UserId,IsCorrect\n5,1,1\n", want: "1: 5+", note: "no time or order"},
	})
}

func TestColumnsSayWhatWasTaken(t *testing.T) {
	const text = "user,question,score,answer,school\na,1,1,B,x\n"
	_, reading := readTexts(t, "a.csv", text, "b.csv", text)
	const want = ` and 1 more: student = user; item = question; correct = score; ignored: "answer", "school"`
	if lines := reading.Columns(); len(lines) != 1 || !strings.HasSuffix(lines[0], want) {
		t.Errorf("the lines are %q", lines)
	}
	names := []byte("treated")
	for i := range 500 {
		names = fmt.Append(names, ",q", i+1)
	}
	_, reading = readTexts(t, "wide.csv", string(names)+"\n1"+strings.Repeat(",0", 500))
	if line := reading.Columns()[0]; !strings.Contains(line, `501 columns: "treated", "q1" to "q500";`) {
		t.Errorf("the line is %q", line)
	}
}

func TestNamedStudentsFollowUnnamedOnes(t *testing.T) {
	log, _ := readTexts(t, "a.csv", plain+"a,p,,1\n", "patterns.csv", "p,q,freq\n1,0,40\n", "b.csv", plain+"b,p,,0\na,q,,0\n")
	if got := describe(log); len(log.Students) != 42 || !strings.HasPrefix(got, "a: p+ q-; #1: p+ q-;") || !strings.HasSuffix(got, "#40: p+ q-; b: p-") {
		t.Errorf("read %s", got)
	}
}
