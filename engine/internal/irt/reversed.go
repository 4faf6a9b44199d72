package irt

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// falseAlarms bounds the chance that any item of a log is called reversed, even if none has to do with ability.
const falseAlarms = 0.01

// findReversed marks the items that students get right the less often, the better they do on the others: the sign of a wrong key.
//
// Slopes cannot show that, because they are held positive, and the prior lifts them off their limit. So this is the
// item-rest correlation of classical test theory, with a one-sided test at Bonferroni's level. Its variance is
// summed over students, whose repeated attempts are not independent. It costs two passes over the answers.
func (b *bank) findReversed(log *datasets.Log, counts []tally) {
	type sums struct{ answers, rests, products, squares float64 }
	byItem := make([]sums, b.count())
	b.eachRestScore(log, counts, func(i int32, answers, _, rest float64) {
		byItem[i].answers += answers
		byItem[i].rests += answers * rest
	})
	b.eachRestScore(log, counts, func(i int32, _, surplus, rest float64) {
		product := surplus * (rest - byItem[i].rests/byItem[i].answers)
		byItem[i].products += product
		byItem[i].squares += product * product
	})
	critical := distuv.UnitNormal.Quantile(falseAlarms / float64(b.count()))
	const rounding = 1e-9
	for i, s := range byItem {
		if s.products < critical*math.Sqrt(s.squares)-rounding {
			b.reversed = append(b.reversed, int32(i))
		}
	}
}

// eachRestScore calls do for each item of each student, with the student's answers to it, how many more of them
// are right than is usual, and the same surplus for each answer to the other items, weighted by their slopes.
func (b *bank) eachRestScore(log *datasets.Log, counts []tally, do func(item int32, answers, surplus, rest float64)) {
	const shrinkage = 3 // made-up answers, so that a student with few counts as nearly average
	type state struct{ usual, slope, answers, surplus float64 }
	items := make([]state, b.count())
	for i, t := range counts {
		items[i].usual = t.right / max(t.all, 1)
		if loadings := b.item(b.values, i).loadings(); len(loadings) > 0 {
			items[i].slope = loadings[0]
		}
	}
	for student := range log.Students {
		first, end := log.History(student)
		var score float64
		for a := first; a < end; a++ {
			item := &items[log.Item[a]]
			surplus := float64(numeric.Bit(log.Correct[a])) - item.usual
			item.answers, item.surplus, score = item.answers+1, item.surplus+surplus, score+item.slope*surplus
		}
		for _, i := range log.Item[first:end] {
			if item := &items[i]; item.answers > 0 {
				do(i, item.answers, item.surplus, (score-item.slope*item.surplus)/(float64(end-first)-item.answers+shrinkage))
				item.answers, item.surplus = 0, 0
			}
		}
	}
}

func (b *bank) reversedNote(items *datasets.IDs) string {
	const named = 10
	var names []string
	for _, i := range b.reversed[:min(named, len(b.reversed))] {
		names = append(names, fmt.Sprintf("%q", items.Name(i)))
	}
	if more := len(b.reversed) - named; more > 0 {
		names = append(names, fmt.Sprint("and ", more, " more"))
	}
	return fmt.Sprintf(`check the key of %s: stronger students answer wrongly more often than weaker ones; params flags such items as "reversed"`, strings.Join(names, ", "))
}
