package features

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// traces counts the wrong and the right answers on an item or skill, each as far as it has not faded since.
// Memory fades by a power of its age (Anderson and Schooler 1991), which a sum of exponentials comes near in a fixed space.
type traces [len(fadings)][2]float32

var fadings = [...]struct {
	answers float64 // over which a trace falls to 1/e
	first   float32
}{{10, 2}, {100, 0.8}, {1000, 0.4}}

// kept has the share of each trace that is left after some answers: by their number modulo keptRows, and by the quotient.
var kept = func() (table [2][keptRows][len(fadings)]float32) {
	for n := range keptRows {
		for i, f := range fadings {
			table[0][n][i], table[1][n][i] = float32(math.Exp(-float64(n)/f.answers)), float32(math.Exp(-float64(n*keptRows)/f.answers))
		}
	}
	return table
}()

const keptRows = 128

// after returns the traces after that many answers.
func (t *traces) after(answers int32) (left traces) {
	const least = 1e-6 // products that go on toward 0 become denormal, and slow
	n := min(uint32(answers), keptRows*keptRows-1)
	for i := range t {
		if share := float64(kept[0][n%keptRows][i]) * float64(kept[1][n/keptRows][i]); share > least {
			left[i] = [2]float32{t[i][0] * float32(share), t[i][1] * float32(share)}
		}
	}
	return left
}

// add adds an answer that comes that many after the last.
func (t *traces) add(correct bool, answers int32) {
	*t = t.after(answers)
	for i, f := range fadings {
		t[i][numeric.Bit(correct)] += f.first
	}
}

// describe adds a share of the features wrong and wrong+1, for a question that comes that many answers after the last.
func (t *traces) describe(x *values, wrong Feature, share float32, answers int32) {
	left := t.after(answers)
	for outcome := range 2 {
		x.add(wrong+Feature(outcome), share, float32(numeric.Log(float64(1+left[0][outcome]+left[1][outcome]+left[2][outcome]))))
	}
}

func (t *traces) sound() bool {
	for _, pair := range t {
		if !finite(pair[:]...) || min(pair[0], pair[1]) < 0 {
			return false
		}
	}
	return true
}
