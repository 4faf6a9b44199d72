package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestCutCoversEveryRow(t *testing.T) {
	got := Cut([]int{0, 0, 3, 4, 20, 21, 21}, 4)
	if want := []Span{{0, 3}, {3, 4}, {4, 6}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	visits := make([]int, 6)
	if err := NewPool[int](4).Each(t.Context(), got, func(row int, _ *int) { visits[row]++ }); err != nil || slices.Min(visits) != 1 || slices.Max(visits) != 1 {
		t.Errorf("visits are %v, error %v", visits, err)
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done := 0
	if err := NewPool[int](1).Run(ctx, 10, func(int, *int) { done++; cancel() }); !errors.Is(err, context.Canceled) || done != 1 {
		t.Errorf("%d parts were done, error %v", done, err)
	}
}
