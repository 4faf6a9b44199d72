package datasets

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// writeFolder makes a folder of files, given as a path and a text in turn.
func writeFolder(t testing.TB, files ...string) string {
	folder := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(folder, file[0])
		check(t, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(file[1]), 0o666))
	}
	return folder
}

func TestFolders(t *testing.T) {
	type row struct {
		Student string `parquet:"student"`
		Item    string `parquet:"item"`
		Correct bool   `parquet:"correct"`
	}
	const own = "item,correct\n"
	for _, c := range []struct {
		name       string
		files      []string
		want, note string
		lines      int
	}{
		{name: "a file per student", want: "u1: p+ q-; u2: q+; u10: p-; v.w: p+", note: "without rows that were passed over: 2", lines: 1, files: []string{
			"u0.csv", own, "u1.csv", own + "p,1\nq,0", "u10.csv.gz", gzipped(t, own+"p,0\n"), "u2.csv", "\ufeffitem,correct\r\nq,1\r\n", "u3.csv", "", "v/v.w.csv", own + "p,1\n"}},
		{name: "partitions", want: "a: p[x/y]+ r+ q[NA]-", note: "README.md: 2", lines: 1, files: []string{
			"y=1/skill=x%2Fy/part-0.snappy.parquet", parquetOf(t, row{"a", "p", true}), "y=1/skill=x%2Fy/.part-0.snappy.parquet.crc", "crc",
			"y=2/skill=__HIVE_DEFAULT_PARTITION__/part-0", parquetOf(t, row{"a", "r", true}), "y=10/skill=NA/part-0.parquet", parquetOf(t, row{"a", "q", false}),
			"y=10/skill=NA/part-1.parquet", parquetOf[row](t), "_SUCCESS", "", "_temporary/0/part-0.parquet", "PAR1", "README.md", "hello", "z.png", "", "~$open.xlsx", "lock"}},
		{name: "the student's folder", want: "7: p+; 8: p-", lines: 1, files: []string{"student=7/part-0.csv", own + "p,1\n", "student=8/part-0.csv", own + "p,0\n"}},
		{name: "a day's folder beside a time", want: "a: q- p+", lines: 1, files: []string{
			"date=2024-01-31/a.csv", "student,item,correct,timestamp\na,p,1,2024-01-31 10:00:00\na,q,0,2024-01-31 09:00:00\n"}},
		{name: "JSON in any order", want: "ann: p[x]+; bob: NA-", lines: 1, files: []string{
			"ann.json", `[{"item":"p","skill":"x","correct":1}]`, "bob.json", `[{"correct":0,"item":"NA"}]`}},
		{name: "two headers", want: "a: p+ q- r+", lines: 2, files: []string{
			"1.csv", "student,item,correct\na,p,1\n", "2.csv", "correct;user;item\n0;a;q\n", "3.csv", "student,item,correct\na,r,1\n"}},
		{name: "sequences", want: "#1: 5+ 6-; #1: 7- 8+", lines: 1, files: []string{"form=1/a.txt", "2\n5,6\n1,0\n", "form=1/b.txt", "2\n7,8\n0,1\n"}},
		{name: "matrices", want: "#1: p+ q-; #2: p- q-; #1: p+ q+", lines: 1, files: []string{"k=1/a.csv", "p,q\n1,0\n0,0\n", "k=1/b.csv", "p,q\n1,1\n"}},
		{name: "row names", want: "a: p+ q-", lines: 1, files: []string{
			"1.txt", "student item correct\n1 a p 1\n", "2.txt", "student item correct\n1 a q 0\n"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			log, reading, err := Read(t.Context(), []string{writeFolder(t, c.files...)}, ReadOptions{})
			check(t, err)
			if describe(log) != c.want || len(reading.Files) != c.lines || !strings.Contains(strings.Join(reading.Notes(), "\n"), c.note) {
				t.Errorf("read %s, want %s, as %+v", describe(log), c.want, reading.Files)
			}
		})
	}
}

// studentFiles are more files than are loaded together, with more rows than a head has.
func studentFiles() (files []string) {
	for student := range 150 {
		files = append(files, fmt.Sprintf("u%d.csv", student), "question_id,user_answer\n"+strings.Repeat("q1,a\nq2,a\n", 5))
	}
	return files
}

func TestManyFilesAreOneLineOfTheReading(t *testing.T) {
	folder := writeFolder(t, append(studentFiles(), "questions.csv", "question_id,correct_answer,tags\nq1,a,1;2\nq2,b,3\n")...)
	key := filepath.Join(folder, "questions.csv")
	paths, err := filepath.Glob(filepath.Join(folder, "u*.csv"))
	check(t, err)
	for _, paths := range [][]string{{folder}, paths} {
		var shares []float64
		log, reading, err := Read(t.Context(), paths, ReadOptions{Key: key, SkillsFile: key, Progress: func(share float64) { shares = append(shares, share) }})
		check(t, err)
		if s := Summarize(log); s.Students != 150 || s.Answers != 1500 || s.Correct != 750 || s.Skills != 3 || !slices.Contains(log.Students, "u149") {
			t.Errorf("read %+v", s)
		}
		if f := reading.Files[0]; len(reading.Files) != 1 || f.Rows != 1500 || f.Format != "CSV, 150 files" {
			t.Errorf("the reading is %+v", reading.Files)
		}
		if !slices.IsSorted(shares) || shares[0] > 0.1 || shares[len(shares)-1] != 1 {
			t.Errorf("the progress is %v", shares)
		}
	}
}

func TestErrorsInAFolderNameTheirFile(t *testing.T) {
	const own = "item,correct\n"
	var many []string
	for student := range 150 {
		many = append(many, fmt.Sprintf("u%d.csv", student), own+strings.Repeat("p,1\n", 10))
	}
	for want, files := range map[string][]string{
		`/u200.csv: line 3: the outcome "7"`:      append(slices.Clip(many), "u200.csv", own+"p,1\np,7\n"),
		`/u2.csv: line 2: the item "\xe9" is not`: {"u1.csv", own + "p,1\n", "u2.csv", own + "\xe9,1\n"},
		"/u2.csv: line 2: a quote is opened":      {"u1.csv", own + "p,1\n", "u2.csv", own + "\"p,1\n"},
		"/k=1/u2.csv: line 3: it has 1 cells":     {"k=1/u1.csv", own + "p,1\n", "k=1/u2.csv", own + "p,1\np\n"},
		"/u2.parquet: the Parquet file is damage": {"u1.csv", own + "p,1\n", "u2.parquet", "PAR1\x15"},
		"/v.csv: no answers can be made out":      {"u1.csv", own + "p,1\n", "v.csv", "a,b\nx,y\n"},
		"holds no data file":                      {"notes.md", "hello"},
		"none of its 2 files holds a row":         {"a.csv", "", "b.csv", own},
		"Delta table":                             {"_delta_log/0.json", "{}", "a.csv", own + "p,1\n"},
	} {
		folder := writeFolder(t, files...)
		if _, _, err := Read(t.Context(), []string{folder}, ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) || strings.Count(err.Error(), folder) != 1 {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}

func TestAFileOfAFolderIsReadOnce(t *testing.T) {
	folder := writeFolder(t, "a.csv", plain+"a,1,x,1\n")
	if _, _, err := Read(t.Context(), []string{folder, filepath.Join(folder, "a.csv")}, ReadOptions{}); err == nil || !strings.Contains(err.Error(), "twice") {
		t.Errorf("the error is %v", err)
	}
	if err := os.Symlink(folder, filepath.Join(folder, "loop")); err != nil {
		t.Skip(err)
	}
	if log, _, err := Read(t.Context(), []string{folder}, ReadOptions{}); err != nil || log.Len() != 1 {
		t.Errorf("a link to the folder itself gave %v, %v", log, err)
	}
}
