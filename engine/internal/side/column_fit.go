package side

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

const (
	mostSampled    = 200_000 // rows that knots and means are taken from
	usualBlanks    = 0.01    // the share of blanks from which they get a number of their own
	scoreReach     = 3.0     // the largest normal score
	knotsEachSide  = 16
	mostCategories = 1 << 16
)

// limits says how many numbers a column may become.
type limits struct {
	bends     bool
	common    int // categories with a number of their own
	leastRows int // that such a category has
}

// sample returns the rows below n, or a seeded draw of so many. Evenly spaced rows could all be of one item.
func sample(n, most int) []int {
	rows, random := make([]int, min(n, most)), rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		if rows[i] = i; n > most {
			rows[i] = random.IntN(n)
		}
	}
	return rows
}

// fitColumn fits a column on some of its rows. It returns nil if they hold nothing to learn from.
func fitColumn(from *datasets.SideColumn, rows []int, l limits) *column {
	c := &column{Name: storable(from.Name), Known: from.Known}
	if from.Categories == nil {
		c.fitScores(from.Numbers, rows)
		c.Bends = l.bends && len(c.Knots) > 2
	} else {
		c.fitCommon(from, rows, l)
	}
	c.index()
	c.Means = make([]float32, c.valueWidth())
	read, blanks, sums := c.reader(from), 0, make([]float64, len(c.Means))
	numbers := make([]float32, c.width())
	if !c.isNumeric() && from.Categories == nil {
		return nil
	}
	for _, row := range rows {
		e := read(row)
		blanks += numeric.Bit(e.blank)
		clear(numbers)
		c.encode(e, numbers)
		for i, x := range numbers[c.marks():] {
			sums[i] += float64(x)
		}
	}
	if blanks == len(rows) {
		return nil
	}
	for i, sum := range sums {
		c.Means[i] = float32(sum / float64(len(rows)-blanks))
	}
	c.Blanks = float64(blanks) >= usualBlanks*float64(len(rows))
	return c
}

// valueWidth is how many numbers stand for the value itself.
func (c *column) valueWidth() int {
	if c.isNumeric() {
		return 1 + numeric.Bit(c.Bends)
	}
	return c.Common + numeric.Bit(c.Effects != nil)
}

func (c *column) index() {
	c.ids = &datasets.IDs{}
	for _, name := range c.Categories {
		c.ids.Add(name)
	}
	c.ids.AcceptSpellings()
}

// fitScores gives each knot the normal quantile of its mid-rank, so that any scale and any tail come out alike.
func (c *column) fitScores(numbers []float32, rows []int) {
	sorted := make([]float32, 0, len(rows))
	for _, row := range rows {
		if x := numbers[row]; math.Abs(float64(x)) <= math.MaxFloat32 {
			sorted = append(sorted, x)
		}
	}
	slices.Sort(sorted)
	n := float64(len(sorted))
	for k := -knotsEachSide; k <= knotsEachSide && n > 0; k++ {
		knot := sorted[int(n*distuv.UnitNormal.CDF(scoreReach*float64(k)/knotsEachSide))]
		if slices.Contains(c.Knots, knot) {
			continue
		}
		first, _ := slices.BinarySearch(sorted, knot)
		end, _ := slices.BinarySearch(sorted, math.Nextafter32(knot, float32(math.Inf(1))))
		score := distuv.UnitNormal.Quantile(float64(first+end) / (2 * n))
		c.Knots, c.Scores = append(c.Knots, knot), append(c.Scores, float32(max(-scoreReach, min(score, scoreReach))))
	}
}

func (c *column) fitCommon(from *datasets.SideColumn, rows []int, l limits) {
	counts := make([]int, from.Categories.Len())
	for _, row := range rows {
		if code := from.Codes[row]; code != datasets.None {
			counts[code]++
		}
	}
	c.addCategories(from.Categories, counts, l.leastRows, l.common)
	c.Common = len(c.Categories)
}

// addCategories adds those with a count of at least so much, the most frequent first, up to a total.
func (c *column) addCategories(names *datasets.IDs, counts []int, least, total int) {
	var codes []int32
	for code, n := range counts {
		if n >= least {
			codes = append(codes, int32(code))
		}
	}
	slices.SortFunc(codes, func(a, b int32) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(names.Name(a), names.Name(b)))
	})
	c.index()
	for _, code := range codes {
		if name := storable(names.Name(code)); len(c.Categories) < total && int(c.ids.Add(name)) == len(c.Categories) {
			c.Categories = append(c.Categories, name)
		}
	}
	c.index()
}

// effect is how much more often than usual some answers are right.
type effect struct{ surplus, answers float64 }

func (e *effect) add(correct bool, usual float64) {
	e.surplus, e.answers = e.surplus+float64(numeric.Bit(correct))-usual, e.answers+1
}

// logit is roughly on the scale of a logit, and is shrunk towards 0 by so many made-up answers.
func (e effect) logit(madeUp float64) float32 { return bounded(4 * e.surplus / (e.answers + madeUp)) }

const madeUpAnswers = 20 // of a category

func shareRight(log *datasets.Log) float64 {
	right := 0
	for _, correct := range log.Correct {
		right += numeric.Bit(correct)
	}
	return float64(right) / float64(log.Len())
}

// addEffects covers the categories beyond the common ones with one more number: how well the answers of each went.
// A category that only one student met tells nothing of others, and counts as unseen.
func (c *column) addEffects(from *datasets.SideColumn, train *datasets.Log) {
	students, last := make([]int, from.Categories.Len()), make([]int, from.Categories.Len())
	for s := range train.Students {
		for _, code := range from.Codes[train.Starts[s]:train.Starts[s+1]] {
			if code != datasets.None && last[code] <= s {
				students[code], last[code] = students[code]+1, s+1
			}
		}
	}
	if c.addCategories(from.Categories, students, 2, mostCategories); len(c.Categories) == c.Common {
		return
	}
	for _, e := range c.followEffects(from, train, make([]float32, train.Len())) {
		c.Effects = append(c.Effects, e.logit(madeUpAnswers))
	}
	c.Means = append(c.Means, 0)
}

// followEffects returns the effects in all of the training data. It gives each answer the effect among the students before
// its own in a random order, so that no outcome is in its own number (ordered target statistics, as in CatBoost).
func (c *column) followEffects(from *datasets.SideColumn, train *datasets.Log, byAnswer []float32) []effect {
	effects, read, usual := make([]effect, len(c.Categories)), c.reader(from), shareRight(train)
	for _, s := range rand.New(rand.NewPCG(2, 2)).Perm(len(train.Students)) {
		first, end := train.History(s)
		for a := first; a < end; a++ {
			if e := read(a); !e.blank && e.category != datasets.None {
				byAnswer[a] = effects[e.category].logit(madeUpAnswers)
			}
		}
		for a := first; a < end; a++ {
			if e := read(a); !e.blank && e.category != datasets.None {
				effects[e.category].add(train.Correct[a], usual)
			}
		}
	}
	return effects
}
