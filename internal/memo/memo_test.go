package memo

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
)

func TestWorkIsDoneOnceForAKeyInATable(t *testing.T) {
	type square int
	type double int
	var calls atomic.Int32
	use := func(ctx context.Context) {
		var users sync.WaitGroup
		for range 4 {
			users.Go(func() {
				nine := Do(ctx, square(3), func() int { calls.Add(1); return 9 })
				six := Do(ctx, double(3), func() int { calls.Add(1); return 6 })
				if nine != 9 || six != 6 {
					t.Errorf("got %d and %d", nine, six)
				}
			})
		}
		users.Wait()
	}
	for _, c := range []struct {
		ctx  context.Context
		want int32
	}{{With(t.Context(), &Table{}), 2}, {With(t.Context(), &Table{}), 2}, {t.Context(), 8}} {
		if use(c.ctx); calls.Swap(0) != c.want {
			t.Errorf("the work was not done %d times", c.want)
		}
	}
}
