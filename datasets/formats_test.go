package datasets

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func readText(t testing.TB, text string) *Log {
	t.Helper()
	log, _, err := Read(t.Context(), []string{writeFile(t, "data", text)}, ReadOptions{})
	check(t, err)
	return log
}

func gzipped(t testing.TB, text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	check(t, err, w.Close())
	return packed.String()
}

func zstdPacked(t testing.TB, text string) string {
	w, err := zstd.NewWriter(nil)
	check(t, err)
	return string(w.EncodeAll([]byte(text), nil))
}

var noon = time.Date(2024, 1, 31, 12, 0, 0, 0, time.UTC)

func workbook(t testing.TB, from1904 bool) string {
	book := excelize.NewFile()
	_, err := book.NewSheet("Answers")
	check(t, err, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for i, row := range [][]any{{"Report"}, {"student", "item", "correct", "time", "skill"}, {"007", 12, true, noon.Add(time.Second), "x~~y"}, {"007", 11, 0, noon}} {
		check(t, book.SetSheetRow("Answers", fmt.Sprint("A", 2*i+1), &row))
	}
	saved, err := book.WriteToBuffer()
	check(t, err)
	return saved.String()
}

func parquetFile(t testing.TB) string {
	type row struct {
		Student string    `parquet:"student"`
		Item    *float64  `parquet:"item"`
		Skills  []string  `parquet:"skills,list"`
		Correct bool      `parquet:"correct"`
		Time    time.Time `parquet:"time,timestamp(millisecond)"`
	}
	var out strings.Builder
	check(t, parquet.Write(&out, []row{{"007", new(12.0), []string{"x", "y"}, true, noon.Add(time.Second)}, {"007", new(11.0), nil, false, noon}}))
	return out.String()
}

func TestEveryFormatGivesTheSameLog(t *testing.T) {
	const text = "student,item,skill,correct,time\n007,12,x~~y,1,2024-01-31 12:00:01\n007,11,,0,2024-01-31 12:00\n"
	const first, second = `{"student":"007","item":11,"correct":false,"time":1706702400}`,
		`{"time":1706702401,"skill":["x","y"],"student":"\u003007","item":12,"correct":true,"more":{"a":[1]}}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	check(t, err)
	want := readText(t, text)
	if describe(want) != "007: 11- 12[x|y]+" || want.Time[0] != Seconds(noon) {
		t.Fatalf("read %s at %v", describe(want), want.Time)
	}
	for name, file := range map[string]string{
		"gzip": gzipped(t, text), "zstd": zstdPacked(t, text), "UTF-16": utf16, "xlsx": workbook(t, false), "xlsx from 1904": workbook(t, true),
		"Parquet": parquetFile(t), "Parquet in gzip": gzipped(t, parquetFile(t)),
		"JSON lines": first + "\r\n\n" + second, "JSON": "[\n" + first + ",\n" + second + "]\n",
	} {
		if got := readText(t, file); got.Hash() != want.Hash() {
			t.Errorf("%s: read %s at %v", name, describe(got), got.Time)
		}
	}
}

// randomAnswers have awkward ids and distinct times.
func randomAnswers(random *rand.Rand, count int) (answers []Answer) {
	letters := []rune(`ab07é字,;"'=-@|[]\`)
	id := func(kinds int) string {
		own := rand.New(rand.NewPCG(uint64(random.IntN(kinds)), 0))
		text := make([]rune, 1+own.IntN(12))
		for i := range text {
			text[i] = letters[own.IntN(len(letters))]
		}
		return string(text) + []string{"", " z", "\nz", "\tz"}[own.IntN(4)]
	}
	for i := range count {
		a := Answer{Student: id(20), Item: id(500), Correct: random.IntN(2) == 0, Time: noon.Add(time.Duration(i) * 1500 * time.Millisecond)}
		for range random.IntN(3) {
			a.Skills = append(a.Skills, id(30))
		}
		answers = append(answers, a)
	}
	return answers
}

func build(answers []Answer) *Log {
	var b Builder
	for _, a := range answers {
		b.Add(a)
	}
	return b.Log()
}

func written(t testing.TB, log *Log, name string) string {
	var out bytes.Buffer
	check(t, log.Write(t.Context(), name, &out))
	return out.String()
}

func TestAnyLogSurvivesWritingAndReadingInAnyRowOrder(t *testing.T) {
	histories := func(log *Log) []string { return slices.Sorted(strings.SplitSeq(describe(log), "; ")) }
	for seed, count := range []int{2, 3, 10, 50, 200, 3000} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		answers := randomAnswers(random, count)
		want := build(answers)
		random.Shuffle(count, func(i, j int) { answers[i], answers[j] = answers[j], answers[i] })
		for _, name := range []string{"a.csv", "a.parquet"} {
			if got := readText(t, written(t, want, name)); describe(got) != describe(want) || !slices.Equal(got.Time, want.Time) {
				t.Errorf("%d answers changed on the way through %s", count, name)
			}
			if got := readText(t, written(t, build(answers), name)); !slices.Equal(histories(got), histories(want)) {
				t.Errorf("%d shuffled answers changed on the way through %s", count, name)
			}
		}
	}
}

func TestLogsLargerThanAChunk(t *testing.T) {
	const students, each = 3, chunkSize/2 + 1
	var text strings.Builder
	text.WriteString("student,item,correct,order\n")
	for step := each - 1; step >= 0; step-- {
		for s := range students {
			fmt.Fprintf(&text, "%d,a long name %d,%d,%d\n", s, step, (s+step)%2, step)
		}
	}
	log := readText(t, text.String())
	if log.Len() != students*each || log.Items.Len() != each {
		t.Fatalf("read %d answers to %d items", log.Len(), log.Items.Len())
	}
	for a := range log.Len() {
		if name := fmt.Sprint("a long name ", a%each); log.Items.Name(log.Item[a]) != name || log.Items.Find(name) != log.Item[a] || numeric.Bit(log.Correct[a]) != (a/each+a%each)%2 {
			t.Fatalf("answer %d is to %q, %v", a, log.Items.Name(log.Item[a]), log.Correct[a])
		}
	}
}

func TestLimits(t *testing.T) {
	skills := func(count int, format string) (text string) {
		for skill := range count {
			text += fmt.Sprintf(format, skill)
		}
		return text
	}
	megabyte := func(of string) string { return zstdPacked(t, strings.Repeat(of, 1<<20/len(of))) }
	wide := zstdPacked(t, "student,item,correct,text\n")
	for want, text := range map[string]string{
		"line 2: there are more skills than the limit":     plain + "a,1," + skills(MaxSkillsPerAnswer+1, "%d~~") + ",1\n",
		`student "a" has more skills than the limit`:       plain + skills(MaxSkillsPerAnswer+1, "a,1,%d,1\n"),
		"line 2: the line, or a quote that it opens, runs": wide + strings.Repeat(megabyte("x"), grid.MaxLine>>20+1),
		"times its size, past the limit":                   wide + strings.Repeat(megabyte("a,1,1,"+strings.Repeat("x", 1<<12)+"\n"), grid.FreeUnpacking>>20+9),
		`the key "skill" appears only far into the file`: strings.Repeat(`{"student":1,"item":1,"correct":1,"text":"`+strings.Repeat("x", 1<<16)+"\"}\n", 70) +
			`{"student":1,"item":1,"correct":1,"skill":"x"}`,
	} {
		if _, _, err := Read(t.Context(), []string{writeFile(t, "data", text)}, ReadOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
	if log := readText(t, plain+"a,1,"+skills(MaxSkillsPerAnswer, "%d~~")+",1\n"); len(log.SkillsOf(0)) != MaxSkillsPerAnswer {
		t.Errorf("read %d skills", len(log.SkillsOf(0)))
	}
}

func TestAnInterruptEndsTheWaitForInput(t *testing.T) {
	silent, writer, err := os.Pipe()
	check(t, err)
	stdin := os.Stdin
	os.Stdin = silent
	t.Cleanup(func() { os.Stdin = stdin; check(t, writer.Close(), silent.Close()) })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Read(ctx, []string{Stdin}, ReadOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}

// FuzzRead checks that any bytes give either one line of error or a sound log.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"student,item,skill,correct,time,order_id\na,1,x~~y,1,1/13/2024 1:00 PM,3\n", "2\n5,6\n1,0\n", "0,7\n5,6\n1,1\n1,0\n", "u,2\n5,6\n1_2,2\n1,0\n1,2\nNA\n",
		"id;a;b;freq\nx;1;0,5;2\n", "2\ts\tp\tx~y\n", "uid,concepts,responses\n1,\"1,2\",\"1,-1\"\n", "a,b,Q. 1 /1.00\nx,y,-\nx,y,1\n",
		`{"subject_id":"a","responses":{"q":1}}`, `[{"student":1,"skill":[1,2],"correct":true}]`, "item,x,y\n1,0,1\n", parquetFile(f),
	} {
		f.Add(seed)
	}
	answers, path := writeFile(f, "answers.csv", plain+"a,1,,1\n"), writeFile(f, "data", "")
	f.Fuzz(func(t *testing.T, text string) {
		check(t, os.WriteFile(path, []byte(text), 0o666))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // a frequency may ask for millions
		defer cancel()
		for file, options := range map[string]ReadOptions{path: {}, answers: {SkillsFile: path}} {
			log, _, err := Read(ctx, []string{file}, options)
			if err != nil {
				if strings.Contains(err.Error(), "\n") {
					t.Errorf("the error has several lines: %q", err)
				}
			} else if s := Summarize(log); s.History.Least == 0 || log.Starts[s.Students] != s.Answers || slices.Contains(log.Students, "") {
				t.Errorf("the log is unsound: %+v", log)
			}
		}
	})
}
