package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

// outsideModel writes a probability for every answer of a log.
func outsideModel(t *testing.T, name string, log *datasets.Log, probability []float64) Outside {
	text, path := []byte("student,step,probability\n"), filepath.Join(t.TempDir(), "p.csv")
	for s, student := range log.Students {
		for a := log.Starts[s]; a < log.Starts[s+1]; a++ {
			text = fmt.Appendf(text, "%s,%d,%v\n", student, a-log.Starts[s]+1, probability[a])
		}
	}
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
	return Outside{name, []string{path}}
}

// knowing draws predictions that know so much of each outcome.
func knowing(log *datasets.Log, seed uint64, how func(answer int) float64) (probability []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	for a, correct := range log.Correct {
		probability = append(probability, math.Round(100*(how(a)*float64(count(correct))+(1-how(a))*random.Float64()))/100)
	}
	return probability
}

func near(got metrics.Score, want float64) bool { return math.Abs(float64(got)-want) < 1e-12 }

func TestTheTableHasMeansOverFoldsAndMarks(t *testing.T) {
	log := classroom(1, 90, 12)
	data, contest := folded(log, datasets.ByStudent), Contest{Against: "middle"}
	all := map[string][]float64{}
	for i, name := range []string{"weak", "middle", "twin", "strong"} {
		all[name] = knowing(log, uint64(i), func(int) float64 { return []float64{0.05, 0.2, 0.2, 0.4}[i] })
		contest.Outside = append(contest.Outside, outsideModel(t, name, log, all[name]))
	}
	contest.Sets = []*Data{data}
	result, _ := compared(t, contest)
	folds := data.inputs.Split.Assign(log)
	for name, want := range map[string]Verdict{"weak": Worse, "middle": "", "twin": WithinNoise, "strong": Better} {
		var aucs []float64
		for fold := range int16(3) {
			own := make([]bool, len(folds))
			for a := range own {
				own[a] = folds[a] == fold
			}
			aucs = append(aucs, float64(metrics.Summarize(all[name], log.Correct, own).AUC))
		}
		row := result.Model(name).Table
		if mean, deviation := stat.MeanStdDev(aucs, nil); !near(row.AUC.Mean, mean) || !near(row.AUC.Deviation, deviation) || row.Verdict != want ||
			!near(row.Difference.AUC.Value, mean-float64(result.Model("middle").Table.AUC.Mean)) {
			t.Errorf("%s: %+v, want %v ± %v and %q", name, row, mean, deviation, want)
		}
	}
	rows := (&Study{Models: contest.names(), Sets: []*Comparison{result}}).Table(markdownStyle)
	if cells := fmt.Sprint(rows); strings.Count(cells, "**") != 2 || !strings.HasPrefix(rows[4][1], "**") || !strings.HasSuffix(rows[4][1], "↑") || !strings.HasSuffix(rows[1][1], "↓") {
		t.Errorf("the table is %v", rows)
	}
	contest.Outside = contest.Outside[1:3]
	two, _ := compared(t, contest)
	width := func(c *Comparison) metrics.Score {
		return c.Model("twin").Table.Difference.AUC.High - c.Model("twin").Table.Difference.AUC.Low
	}
	if ratio := width(result) / width(two); !(ratio > 1.2 && ratio < 1.25) { // t at 5%/3 and at 5%
		t.Errorf("with three comparisons an interval is %v times as wide as with one", ratio)
	}
}

func TestSlicesEqualTheMetricsOfTheirAnswers(t *testing.T) {
	log := classroom(1, 83, 12)
	school := make([]string, log.Len())
	for a := range school {
		if school[a] = []string{"north", "south"}[a/45%2]; a >= 80*45 {
			school[a] = ""
		}
	}
	log.Kept = []datasets.KeptColumn{{Name: "school", Text: school}}
	probability := knowing(log, 1, func(a int) float64 { return map[string]float64{"north": 0.35, "south": 0.1}[school[a]] })
	data := NewData(Source{Log: log}, Source{}, Source{Log: log}, datasets.Plan{})
	result, _ := compared(t, Contest{Sets: []*Data{data}, Outside: []Outside{outsideModel(t, "mine", log, probability)}, Slices: []string{"school"}})
	m := result.Models[0]
	check := func(got Slice, students int, is func(a int) bool) {
		marks, sum := make([]bool, log.Len()), 0.0
		for a := range marks {
			marks[a], sum = is(a), sum+probability[a]*float64(count(is(a)))
		}
		want := metrics.Summarize(probability, log.Correct, marks)
		if got.Answers != want.Answers || got.Students != students || got.Small != (students < 10) || !near(got.AUC.Value, float64(want.AUC)) ||
			!near(got.CalibrationError.Value, float64(want.CalibrationError)) || !near(got.Predicted, sum/float64(want.Answers)) {
			t.Errorf("%+v, want %+v", got, want)
		}
	}
	for i, value := range []string{"", "north", "south"} {
		check(m.SlicesBy("school")[i], []int{3, 40, 40}[i], func(a int) bool { return school[a] == value })
	}
	check(m.SlicesBy(PositionColumn)[2], 83, func(a int) bool { return a%45 >= 5 && a%45 < 10 })
	// The small group has the lowest AUC of all, and is left out.
	values := m.SlicesBy("school")
	if gap := m.GapInAUC("school"); gap.Highest != "north" || gap.Lowest != "south" || gap.Verdict != Clearly || !near(gap.Value, float64(values[1].AUC.Value-values[2].AUC.Value)) {
		t.Errorf("the gap is %+v", gap)
	}
}

// A fit that knows only the share right in its training data is lowest on the easiest fold.
func TestPoolingFoldsDoesNotLowerASlice(t *testing.T) {
	log := classroom(1, 30, 12)
	data := folded(log, datasets.ByStudent)
	var probability []float64
	for _, fold := range data.inputs.Split.Assign(log) {
		train := must(data.split(int(fold)))(t).Train
		probability = append(probability, float64(count(train.Correct...))/float64(train.Len()))
	}
	result, _ := compared(t, Contest{Sets: []*Data{data}, Outside: []Outside{outsideModel(t, "mean", log, probability)}, Slices: []string{"skill"}})
	m := result.Models[0]
	if !(m.AUC.Value < 0.49) || m.Table.AUC.Mean != 0.5 || slices.ContainsFunc(m.Slices, func(s Slice) bool { return s.Answers > 0 && s.AUC.Value != 0.5 }) {
		t.Errorf("pooled %v, in the table %v, in slices %+v", m.AUC.Value, m.Table.AUC.Mean, m.Slices)
	}
}

// One model predicts all folds here, so the pooled AUC of a group is the right one.
func TestSmallSlicesAreNotLoweredByTheirFolds(t *testing.T) {
	const schools, students, answers = 60, 12, 45
	log := classroom(1, schools*students, 12)
	school, probability := make([]string, log.Len()), make([]float64, log.Len())
	for a := range school {
		school[a], probability[a] = fmt.Sprint(a/answers/students), float64(count(log.Correct[a-a%answers:a]...)+1)/float64(a%answers+2)
	}
	log.Kept = []datasets.KeptColumn{{Name: "school", Text: school}}
	result, _ := compared(t, Contest{Sets: []*Data{folded(log, datasets.ByStudent)}, Outside: []Outside{outsideModel(t, "mine", log, probability)}, Slices: []string{"school"}})
	bias := 0.0
	for i, slice := range result.Models[0].SlicesBy("school") {
		const n = students * answers
		bias += float64(slice.AUC.Value-metrics.AUC(probability[i*n:][:n], log.Correct[i*n:][:n])) / schools
	}
	if math.Abs(bias) > 0.012 {
		t.Errorf("the schools' AUCs are off by %v on average", bias)
	}
}
