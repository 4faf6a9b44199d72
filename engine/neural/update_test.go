package neural

import "testing"

func TestStatisticsAreRefusedOnlyIfClearlyWorse(t *testing.T) {
	for _, c := range []struct {
		child   float64
		answers int
		want    bool
	}{{0.55, 100, false}, {0.55, 10_000, true}, {0.9, 100, true}, {0.5, 10_000, false}} {
		var tosses comparison
		for a := range c.answers {
			tosses.parent, tosses.child, tosses.correct = append(tosses.parent, 0.5), append(tosses.child, c.child), append(tosses.correct, a%2 == 0)
		}
		if tosses.isClearlyWorse() != c.want {
			t.Errorf("%+v", c)
		}
	}
}
