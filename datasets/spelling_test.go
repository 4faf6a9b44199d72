package datasets

import (
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func parquetOf[Row any](t testing.TB, rows ...Row) string {
	var out strings.Builder
	check(t, parquet.Write(&out, rows))
	return out.String()
}

func TestMissingValuesAreNoIDs(t *testing.T) {
	var cases []readCase
	for missing := range strings.FieldsSeq(`NA <NA> NaN nan None NULL null \N . N/A #N/A #NV #REF! #DIV/0! #NAME? #WERT! #¡VALOR! Err:502`) {
		cases = append(cases, readCase{
			name: missing, text: strings.ReplaceAll(plain+"a,1,@,1\n@,2,x,1\na,@,x,0\na,3,x,@\n", "@", missing),
			want: "a: 1+ [x]-", leftOut: map[Reason]int{"no student": 1, "blank outcome": 1},
		})
	}
	type row struct {
		Student string  `parquet:"student"`
		Item    string  `parquet:"item"`
		Skill   *string `parquet:"skill"`
		Correct bool    `parquet:"correct"`
	}
	checkReads(t, append(cases, []readCase{
		{name: "quoted", text: plain + `"NA","None","null",1` + "\n" + `"NA",NA,"NA",0`, want: "NA: None[null]+ [NA]-"},
		{name: "names", text: plain + "Nan,#1,Na,1\nNull,#2!,-,0\n", want: "Nan: #1[Na]+; Null: #2![-]-"},
		{name: "JSON", text: `{"student":"NA","item":"None","skill":null,"correct":1}` + "\n" + `{"student":"NA","item":NaN,"skill":["NA",null],"correct":0}`, want: "NA: None+ [NA]-"},
		{name: "NaN in a JSON list", text: `[{"student":"a","item":1,"skill":NaN,"correct":1,"rate":-Infinity}]`, want: "a: 1+"},
		{name: "Parquet", text: parquetOf(t, row{"NA", "None", nil, true}), want: "NA: None+"},
		{name: "in a list", text: plain + "a,1,\"[1, None, nan, 'NA']\",1\n", want: "a: 1[1|NA]+"},
		{name: "among tags", text: "student,item,tags,correct\na,1,3;NA,1\n", want: "a: 1[3]+"},
		{name: "between separators", text: plain + "a,1,x;NA,1\n", options: ReadOptions{SkillSeparator: ";"}, want: "a: 1[x]+"},
		{name: "a skills file", text: plain + "a,1,,1\na,2,,0\n", options: ReadOptions{SkillsFile: writeFile(t, "skills.csv", "item,skill\n1,NA\n2,\"NA\"\n")}, want: "a: 1+ 2[NA]-"},
		{name: "no event", text: "student,item,correct,event_id\na,1,1,NA\na,1,0,NA\n", want: "a: 1+ 1-"},
		{name: "a matrix", text: "student,NA,b,c\nann,1,#REF!,NA\nNA,1,1,0\nbob,0,1,0\n", want: "ann: NA+; bob: NA- b+ c-",
			leftOut: map[Reason]int{"no student": 1, "blank outcome": 2}},
		{name: "sequences", text: "0,7\n5,6,8\n1,NULL,NA\n1,0,1\n", want: "7: 5[1]+ 6- 8+"},
	}...))
}

func TestIDsThatLookMissingSurviveWriting(t *testing.T) {
	want := build([]Answer{{Student: "NA", Item: "None", Skills: []string{"null"}}, {Student: "NA", Item: "#N/A", Skills: []string{"NA", "x"}, Correct: true}})
	for _, name := range []string{"a.csv", "a.parquet"} {
		if got := readText(t, written(t, want, name)); describe(got) != describe(want) {
			t.Errorf("%s: read %s", name, describe(got))
		}
	}
}

func TestANumberHasOneSpelling(t *testing.T) {
	type row struct {
		Student int32   `parquet:"student,decimal(2:9)"`
		Item    int64   `parquet:"item,decimal(10:18)"`
		Skill   float32 `parquet:"skill"`
		Correct int32   `parquet:"correct,decimal(3:9)"`
	}
	checkReads(t, []readCase{
		{name: "floats", text: plain + "3,12,1,1\n3.0,12.00,1.0,0\n3,1.2e1,1e+05,0\n3,1.2E+01,-2.0,1\n", options: ReadOptions{Rows: AsIs},
			want: "3: 12[1]+ 12[1]- 12[100000]- 12[-2]+"},
		{name: "17 digits", text: plain + "a,1.1000000000000001,0.30000000000000004,1\n", want: "a: 1.1[0.3]+"},
		{name: "ids that differ", text: plain + "007,1.1,3e2,1\n7,1.10,300,1\n7.000,1700000000.000001,1e-3,1\n",
			want: "007: 1.1[3e2]+; 7: 1.10[300]+; 7.000: 1700000000.000001[1e-3]+"},
		{name: "lists", text: plain + "a,1,\"[1.0, 2.0, 1]\",1\na,2,[3. 4.],1\n", want: "a: 1[1|2]+ 2[3|4]+"},
		{name: "tags", text: "student,item,tags,correct\na,1,1.0;2.0,1\n", want: "a: 1[1|2]+"},
		{name: "numpy 2", text: plain + "a,1,\"[np.int64(1), np.float64(2.0), np.float64(nan)]\",1\na,2,\"[np.str_('a (b)')]\",0\n", want: "a: 1[1|2]+ 2[a (b)]-"},
		{name: "Parquet", text: parquetOf(t, row{700, 11_000_000_000, 1.1, 1000}), want: "7: 1.1[1.1]+"},
		{name: "a skills file", text: plain + "a,1.0,,1\na,2,,0\n", options: ReadOptions{SkillsFile: writeFile(t, "skills.csv", "item,skill\n1,5\n2.0,5.0\n")},
			want: "a: 1[5]+ 2[5]-"},
	})
	log, _, err := Read(t.Context(), []string{writeFile(t, "a.csv", plain+"1,10,12,1\n"), writeFile(t, "b.csv", plain+"1.0,11.0,12.0,0\n")}, ReadOptions{})
	if err != nil || describe(log) != "1: 10[12]+ 11[12]-" {
		t.Errorf("two files gave %v, %v", log, err)
	}
}

func TestRowNamesWithoutAHeading(t *testing.T) {
	checkReads(t, []readCase{
		{name: "quoted", text: "\"student\" \"item\" \"correct\"\n\"4\" \"a b\" \"p\" 1\n\"9\" \"a b\" \"q\" 0\n", want: "a b: p+ q-"},
		{name: "bare", text: "student\titem\tcorrect\n1\ta\tp\t1\n2\ta\tq\t0\n", want: "a: p+ q-"},
		{name: "a matrix", text: "\"p\" \"q\"\n\"ann\" 1 0\n\"bob\" 0 0\n", want: "ann: p+ q-; bob: p- q-"},
		{name: "only a delimiter at the end", text: "\"student\",\"item\",\"correct\"\n1,p,1,\n2,q,0,\n", want: "1: p+; 2: q-"},
	})
}
