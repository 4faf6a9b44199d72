//go:build unix

package commands

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/internal/run"
)

// Coin flips, each in two rows without an item: only the second row can be predicted.
func TestTrainGivesScoresWithoutRepeatsFirst(t *testing.T) {
	t.Chdir(t.TempDir())
	random, text := rand.New(rand.NewPCG(2, 2)), []byte("student,skill,correct,remark\n")
	for a := range 300 * 15 {
		text = fmt.Appendf(text, "s%d,a%d,%d,\ns%[1]d,b%[2]d,%[3]d,\n", a/15, random.IntN(3), random.IntN(2))
	}
	if err := os.WriteFile("a.csv", text, 0o666); err != nil {
		t.Fatal(err)
	}
	const train = "knowtrace train --data a.csv --model dkt --hidden 8 --epochs 6 --rate 0.03 --folds 3 --out "
	_, output := shell(train + "run")
	record, err := run.ReadRecord("run")
	if err != nil || record.Valid == nil || record.Test.Repeats == nil {
		t.Fatalf("%v\n%s", err, output)
	}
	valid, test := record.Valid, record.Test
	if math.Abs(float64(valid.AUC)-0.5) > 0.1 || math.Abs(float64(test.AUC)-0.5) > 0.05 || valid.Repeats.With.AUC < 0.7 {
		t.Errorf("the AUCs are %v and %v, and %v with repeats", valid.AUC, test.AUC, valid.Repeats.With.AUC)
	}
	if epoch := record.Epochs[record.BestEpoch-1].ValidAUC; math.Abs(float64(epoch-valid.Repeats.With.AUC)) > 1e-3 {
		t.Errorf("the epoch was validated on other answers or weights: %v, and now %v", epoch, valid.Repeats.With.AUC)
	}
	want := fmt.Sprintf(`(?s)correct = .*ignored: "remark".*repeats inflate.*epoch 1:.*valid AUC %.4f without repeats.*%.4f.*without repeats.*with repeats`, valid.AUC, test.AUC)
	if !regexp.MustCompile(want).MatchString(output) {
		t.Errorf("want %s in:\n%s", want, output)
	}
	for _, line := range []string{"knowtrace report --from run --out -", "mv a.csv gone.csv; knowtrace report --from run --out -; mv gone.csv a.csv"} {
		if _, page := shell(line); !strings.Contains(page, fmt.Sprintf("<dt>AUC</dt><dd>%.4f", test.AUC)) || !strings.Contains(page, "Repeats inflate scores") {
			t.Errorf("%s does not lead with %.4f", line, test.AUC)
		}
	}
	mustRun(t, train+"as-is --rows as-is")
	if record, err = run.ReadRecord("as-is"); err != nil || record.Test.AUC != record.Test.Repeats.With.AUC {
		t.Errorf("rows kept as they are lost their score: %v", err)
	}
}
