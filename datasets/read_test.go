package datasets

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

var fileLabel = regexp.MustCompile(`^.*@[0-9a-f]{8}:`)

// describe writes a log as "student: item[skills]+ item[skills]- ...; student: ...", with #2 for a student without an id.
func describe(log *Log) string {
	var students []string
	for s, name := range log.Students {
		words := []string{fileLabel.ReplaceAllString(name, "#") + ":"}
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			skills := ""
			if log.Set[a] != NoSkills {
				skills = "[" + strings.ReplaceAll(log.Skills.Join(log.SkillsOf(a)), SkillSeparator, "|") + "]"
			}
			words = append(words, log.Items.Name(log.Item[a])+skills+[]string{"-", "+"}[numeric.Bit(log.Correct[a])])
		}
		students = append(students, strings.Join(words, " "))
	}
	return strings.Join(students, "; ")
}

type readCase struct {
	name, text string
	options    ReadOptions
	want       string
	leftOut    map[Reason]int
	note       string
}

func checkReads(t *testing.T, cases []readCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			log, reading, err := Read(t.Context(), []string{writeFile(t, "data.csv", c.text)}, c.options)
			if err != nil {
				t.Fatal(err)
			}
			if got := describe(log); got != c.want {
				t.Errorf("read\n%s, want\n%s", got, c.want)
			}
			if !maps.Equal(reading.LeftOut, c.leftOut) {
				t.Errorf("left out %v, want %v", reading.LeftOut, c.leftOut)
			}
			if notes := strings.Join(reading.Notes(), "\n"); !strings.Contains(notes, c.note) {
				t.Errorf("the notes are %q, want %q in them", notes, c.note)
			}
		})
	}
}

func columns(pairs ...string) ReadOptions {
	options := ReadOptions{Columns: map[Role]string{}}
	for pair := range slices.Chunk(pairs, 2) {
		options.Columns[Role(pair[0])] = pair[1]
	}
	return options
}

const plain = "student,item,skill,correct\n"

func TestMeaningOfRows(t *testing.T) {
	checkReads(t, []readCase{
		{name: "interleaved students", text: plain + "a,1,x,1\nb,1,x,0\na,2,x~~y,0\n", want: "a: 1[x]+ 2[x|y]-; b: 1[x]-"},
		{name: "no skill or no item", text: plain + "a,1,,1\na,,x,0\na,,,1\n", want: "a: 1+ [x]- +"},
		{name: "opaque ids", text: plain + `007,"a,""b""","NA",1` + "\n7,'=1+1,[Rule: x; y],0\n", want: `007: a,"b"[NA]+; 7: =1+1[[Rule: x; y]]-`},
		{name: "two spellings of an accent", text: plain + "Zoe\u0308,1,,1\nZo\u00eb,2,,0\n", want: "Zoe\u0308: 1+ 2-"},
		{name: "words for outcomes", text: plain + "a,1,,TRUE\na,2,,Incorrect\na,3,,hint\na,4,,Yes\na,5,,1.0\na,6,,no\n", want: "a: 1+ 2- 3- 4+ 5+ 6-"},
		{name: "partial credit", text: plain + "a,1,,0.5\na,2,,1\n", want: "a: 1- 2+", note: "counted as wrong (--threshold changes that): 1"},
		{name: "threshold", text: plain + "a,1,,0.5\na,2,,0.4\n", options: ReadOptions{Threshold: 0.5}, want: "a: 1+ 2-"},
		{name: "threshold in points", text: plain + "a,1,,1\na,2,,70\n", options: ReadOptions{Threshold: 60}, want: "a: 1- 2+"},
		{name: "left out", text: plain + "a,1,,\na,2,,STUDY\n,3,,1\na,4,,1\n" + plain + "Total,,,1\n", want: "a: 4+",
			leftOut: map[Reason]int{"blank outcome": 1, "study trial": 1, "no student": 1, "repeated header": 1, "summary row": 1}},
		{name: "a skill called Mean", text: plain + "1,,Mean,1\n", want: "1: [Mean]+"},
		{name: "skill separator", text: plain + "a,1,x; y,1\n", options: ReadOptions{SkillSeparator: ";"}, want: "a: 1[x|y]+"},
		{name: "skills in brackets", text: plain + "a,1,\"['x', 'y,z']\",1\na,2,[],1\n", want: "a: 1[x|y,z]+ 2+"},
	})
}

func TestMerging(t *testing.T) {
	const rows = plain + "a,1,x,1\na,1,y,1\na,1,x,0\na,1,y,0\nb,1,z,1\n"
	checkReads(t, []readCase{
		{name: "rows of one answer, then a retry", text: rows, want: "a: 1[x|y]+ 1[x|y]-; b: 1[z]+", note: "keeps them): 2"},
		{name: "as is", text: rows, options: ReadOptions{Rows: AsIs}, want: "a: 1[x]+ 1[y]+ 1[x]- 1[y]-; b: 1[z]+"},
		{name: "identical rows are repeats", text: plain + "a,1,x,1\na,1,x,1\na,2,,1\na,2,,1\n", want: "a: 1[x]+ 1[x]+ 2+ 2+"},
		{name: "no item", text: plain + "a,,x,1\na,,y,1\n", want: "a: [x]+ [y]+"},
		{name: "blind to the outcome", text: plain + "a,1,x,1\na,1,y,0\n", want: "a: 1[x|y]+", note: "outcome differs"},
		{name: "another time", text: "student,item,skill,correct,time\na,1,x,1,1\na,1,y,1,2\n", want: "a: 1[x]+ 1[y]+"},
		{name: "an order id, sorted by skill", text: "order_id,user_id,problem_id,skill_id,correct\n10,a,1,7,1\n10,a,1,7,1\n9,a,2,7,0\n10,a,1,8,1\n11,a,1,9,0\n",
			want: "a: 2[7]- 1[7|8]+ 1[9]-"},
		{name: "an event id", text: "student,skill,correct,event_id\na,x,1,e1\na,x,0,e2\nb,x,1,e1\na,y,1,e1\n", want: "a: [x|y]+ [x]-; b: [x]+"},
	})
}

func TestOrder(t *testing.T) {
	timed := func(times ...string) string {
		text := []byte("student,item,correct,event_time\n")
		for i, at := range times {
			text = fmt.Appendf(text, "a,%d,1,\"%s\"\n", i+1, at)
		}
		return string(text)
	}
	checkReads(t, []readCase{
		{name: "numbers, with ties in file order", text: timed("10", "9", "10", "9"), want: "a: 2+ 4+ 1+ 3+"},
		{name: "thousands", text: timed("1,000", "999"), want: "a: 2+ 1+"},
		{name: "past 53 bits", text: timed("1700000000000000002", "1700000000000000001"), want: "a: 2+ 1+"},
		{name: "zones", text: timed("2024-01-01T10:00:00Z", "2024-01-01T11:00:00+02:00"), want: "a: 2+ 1+"},
		{name: "day first, settled last", text: timed("01/02/2024", "02/01/2024", "13/01/2024"), want: "a: 2+ 3+ 1+"},
		{name: "month first, settled last", text: timed("01/02/2024", "02/01/2024", "01/13/2024"), want: "a: 1+ 3+ 2+"},
		{name: "day first by choice", text: timed("01/02/2024", "02/01/2024"), options: ReadOptions{Dates: "day-first"}, want: "a: 2+ 1+"},
		{name: "unsettled, to no effect", text: timed("1/3/2024", "1/2/2024"), want: "a: 2+ 1+", note: "day or the month first"},
		{name: "a missing time", text: timed("5", "", "1"), want: "a: 3+ 1+ 2+", note: "without a time"},
		{name: "date and time apart", text: "student,item,correct,Date,Time\na,1,1,2024-01-01,1:00 PM\na,2,1,2024-01-01,9:00 AM\n", want: "a: 2+ 1+"},
		{name: "the order breaks ties", text: "student,item,correct,event_time,order\na,1,1,2,1\na,2,1,1,3\na,3,1,1,2\n", want: "a: 3+ 2+ 1+"},
		{name: "a running step", text: "student,step,item,correct\na,2,q,1\nb,2,q,1\na,1,p,1\n", want: "a: p+ q+; b: q+"},
		{name: "steps within problems", text: "student,problem,step,correct\na,p,1,1\na,p,2,0\na,q,1,1\n", want: "a: p+ p- q+"},
		{name: "thousands points", text: "student;item;correct;event_time\na;1;1;1.000\na;2;1;999\n", want: "a: 2+ 1+"},
		{name: "semicolons and decimal points", text: "student;item;correct;time\na;1;1;1.125\na;2;1;9.5\n", want: "a: 1+ 2+"},
		{name: "a chosen order goes first", text: "student,item,correct,time,n\na,1,1,2,1\na,2,1,1,3\n", options: columns("order", "n"), want: "a: 1+ 2+"},
		{name: "no time by choice", text: timed("2", "1"), options: columns("time", NoColumn), want: "a: 1+ 2+"},
	})
	at := float64(time.Date(2024, 1, 31, 12, 0, 0, 0, time.UTC).Unix())
	for _, c := range []struct {
		times []string
		want  []float64
	}{
		{[]string{"1706702400", "1706702401.5"}, []float64{at, at + 1.5}},
		{[]string{"1706702400000", "1706702401500"}, []float64{at, at + 1.5}},
		{[]string{"45322.5", "45323"}, []float64{at, at + 43200}},
		{[]string{"31 Jan 2024 12:00", "", "1.2.2024"}, []float64{at, math.NaN(), at + 43200}},
		{[]string{"1", "2"}, nil},
		{[]string{"20240131", "20240201"}, nil},
		{[]string{"2024-01-31", "2024-01-31"}, nil},
		{[]string{"1/2/2024", "1/3/2024"}, nil},
	} {
		log, _, err := Read(t.Context(), []string{writeFile(t, "data.csv", timed(c.times...))}, ReadOptions{})
		if err != nil || fmt.Sprint(log.Time) != fmt.Sprint(c.want) {
			t.Errorf("%q gave %v, %v; want the clock times %v", c.times, log, err, c.want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const want = "a: 1[x]+ 2[y]-"
	checkReads(t, []readCase{
		{name: "semicolons and decimal commas", text: "student;item;skill;correct\na;1;x;1,0\na;2;y;0,0\n", want: want},
		{name: "mark, CRLF and empty rows", text: "\ufeffstudent,item,skill,correct\r\n\r\na,1,x,1\r\n,,,\r\n  \r\na,2,y,0", want: want},
		{name: "old line ends", text: "student\titem\tskill\tcorrect\ra\t1\tx\t1\ra\t2\ty\t0\r", want: want},
		{name: "title", text: "Export, May\nStudent,all\n\n" + plain + "a,1,x,1\na,2,y,0\n", want: want, note: "passed over: 2"},
		{name: "spaces and case", text: " User ID , Question ,\"KC\", Is_Correct,\na , 1, \"x\" ,1,\na,2,y,0,\n", want: want},
		{name: "Latin-1 in an unused column", text: "student,item,skill,correct,text\na,1,x,1,caf\xe9\na,2,y,0,\"two\nlines\"\n", want: want},
		{name: "bare quotes between tabs", text: "student\titem\ttext\tskill\tcorrect\na\t1\t\"5\tx\t1\na\t2\t6\"\ty\t0\n", want: want},
		{name: "chosen columns", text: "who,what,about,ok\na,1,x,1\na,2,y,0\n", options: columns("student", "who", "item", "What", "skill", "about", "correct", "ok"), want: want},
		{name: "numbered columns", text: "a,1,x,1\na,2,y,0\n", options: columns("student", "1", "item", "2", "skill", "3", "correct", "4"), want: want},
		{name: "vague names", text: "id,student,task,topic,answer,score\n1,a,1,x,B,1\n2,a,2,y,C,0\n", want: want},
	})
}

func TestSeveralFiles(t *testing.T) {
	const sequences = "2\n5,6\n1,0\n"
	first, second := writeFile(t, "part.csv", sequences), writeFile(t, "part.csv", "2\n5,6\n1,1\n")
	log, _, err := Read(t.Context(), []string{first, second}, ReadOptions{})
	if err != nil || len(log.Students) != 2 || log.Students[0] == log.Students[1] {
		t.Fatalf("two files of one name gave %v, %v", log, err)
	}
	t.Chdir(filepath.Dir(second))
	if alone, _, err := Read(t.Context(), []string{"part.csv"}, ReadOptions{}); err != nil || alone.Students[0] != log.Students[1] {
		t.Errorf("read alone from its folder, %s became %v, %v", log.Students[1], alone, err)
	}
	for _, again := range []string{first, writeFile(t, "part.csv", sequences)} {
		if _, _, err := Read(t.Context(), []string{first, again}, ReadOptions{}); err == nil {
			t.Error("the same answers were read twice")
		}
	}
	late, early := writeFile(t, "a.csv", "student,item,correct,date\na,2,1,2024-02-01\n"), writeFile(t, "b.csv", "user\titem\tcorrect\ttime\na\t1\t0\t1700000000\n")
	log, reading, err := Read(t.Context(), []string{late, early}, ReadOptions{})
	if err != nil || describe(log) != "a: 1- 2+" || reading.Returning != 1 {
		t.Errorf("one student in two files gave %v, %+v, %v", log, reading, err)
	}
}

func TestBadInputNamesFilePlaceAndCause(t *testing.T) {
	for _, c := range []readCase{
		{text: "", want: "the file is empty"},
		{text: plain, want: "holds no answers"},
		{text: plain + "a,1,x,\n", want: "holds no answers; left out: 1 (blank outcome)"},
		{text: plain + "a,1,x,1\na,1,x,2\n", want: `line 3: the outcome "2" is not 0 or 1`},
		{text: plain + "a,1,x,maybe\n", want: `line 2: the outcome "maybe"`},
		{text: plain + "a,1,x,-1\n", want: `line 2: the outcome "-1"`},
		{text: plain + "a,1,x,1\na,1,x\n", want: "line 3: it has 3 cells, but the table has 4 columns"},
		{text: plain + "a,1,x,0,5\n", want: "line 2: it has 5 cells"},
		{text: plain + "a,\"1,x,1\nb,2,x,1\n", want: "line 2: a quote is opened and not closed"},
		{text: plain + "a,\"1,x,1\nb,\"2\",x,1\n", want: "line 2: a quote is opened and not closed"},
		{text: plain + "a,1,x,1\nRen\xe9,1,x,1\n", want: `line 3: the student "Ren\xe9" is not UTF-8`},
		{text: "student,user_id,item,correct\n1,1,1,1\n", want: `"student", "user_id" could each be the student: choose one with --student`},
		{text: "student,item,skill_id,kc,correct\n1,1,1,a,1\n", want: "--skill"},
		{text: "who,item,correct\n1,1,1\n", want: "name it with --student"},
		{text: "student,item,ok\n1,1,1\n", want: "name it with --correct"},
		{text: "student,correct\n1,1\n", want: "--item or --skill"},
		{text: "who,what,ok,hinted\na,q1,1,0\na,q2,0,1\n", want: "no answers can be made out"},
		{text: plain + "a,1,x,1\n", options: columns("time", "when"), want: `--time is "when", but the columns are "student"`},
		{text: "student,item,correct,time\na,1,1,soon\n", want: `line 2: "soon" is not a time`},
		{text: "student,item,correct,time\na,1,1,5\na,1,1,2024-01-01\n", want: "line 3: the time \"2024-01-01\" is a date"},
		{text: "student,item,correct,time\na,1,1,1/2/2024\na,2,1,2/1/2024\n", want: "depends on it: give --dates"},
		{text: "student,item,correct,time\na,1,1,13/2/2024\na,2,1,2/13/2024\n", want: `line 3: the date "2/13/2024" is month-first, but "13/2/2024" is day-first`},
		{text: "3\n1,2,3\n1,0\n", want: "line 2: it has 3 entries, but line 3 has 2 outcomes"},
		{text: "2\n1,2\n1,0\n3\n1,2,3\n1,2,0\n", want: `line 6: answer 2: the outcome "2"`},
		{text: "3\n1,2,3\n1,2,0\n", want: `line 3: answer 2: the outcome "2"`},
		{text: "4\n1,2,3\n1,0,1\n", want: `line 1: it counts "4" answers`},
		{text: "2\n4,5\n1,0\n2\n4,5\n", want: "line 4: the file ends after 2 of this student's 3 lines"},
		{text: "0,71\n5,6,7\n2,2,3\n1,0,1\n1,72\n5,6,7\n2,2\n1,0,1\n", want: "line 7: it has 2 entries"},
		{text: "2\n4,5\n1,0\n", options: columns("skill", "kc"), want: `--skill is "kc"`},
		{text: "q1,q2,q3\n1,0,1\n1,7,0\n0,0,1\n", want: `line 3: column "q2": the outcome "7"`},
		{text: "1,0,1\n1,0\n0,0,1\n", want: "line 2: it has 2 cells"},
		{text: "q1,q2,freq\n1,0,1e12\n", want: "more answers than the limit"},
		{text: "uid,concepts,responses\n1,\"1,2\",\"1\"\n", want: "line 2: concepts has 2 entries, but responses has 1"},
		{text: `{"student":1,"item":1,"correct":1}` + "\n" + `{"student":1,"it`, want: "line 2: it is not a whole JSON object"},
		{text: "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b\x4c", want: "damaged or cut short"},
		{text: "PAR1\x15 and no more", want: "Parquet file is damaged"},
		{text: "PK\x03\x04 and no more", want: "xlsx"},
		{text: strings.Repeat("\x00\x01", 50), want: "not a format that can be read"},
	} {
		path := writeFile(t, "data.csv", c.text)
		_, _, err := Read(t.Context(), []string{path}, c.options)
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: the error is %v, want %q in one line", c.text, err, c.want)
		}
	}
}
