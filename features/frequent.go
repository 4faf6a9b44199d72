package features

import (
	"cmp"
	"errors"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
)

// Frequent numbers the items with so many answers that a network can learn an embedding for each. With fewer it
// would learn the answers by heart, so all other items, and unseen ones, share number 0. Nil has no item.
type Frequent struct {
	Items   []int32 // ascending: Items[i] has the number i+1
	numbers []int32 // by item, up to the last of them
}

// mostFrequent bounds the memory of the embeddings.
const mostFrequent = 30_000

// FindFrequent returns the items of a log that have at least that many answers, or nil if there is none.
func FindFrequent(log *datasets.Log, items, least int) *Frequent {
	answers := make([]int, items+1)
	for _, item := range log.Item {
		answers[item+1]++ // datasets.None comes first
	}
	var chosen []int32
	for item := range int32(items) {
		if answers[item+1] >= least {
			chosen = append(chosen, item)
		}
	}
	slices.SortStableFunc(chosen, func(a, b int32) int { return cmp.Compare(answers[b+1], answers[a+1]) })
	f, _ := NewFrequent(slices.Sorted(slices.Values(chosen[:min(len(chosen), mostFrequent)])), items) // which are in order and in range
	return f
}

// NewFrequent is the inverse of reading Items, for a model with that many items.
func NewFrequent(chosen []int32, items int) (*Frequent, error) {
	if len(chosen) == 0 {
		return nil, nil
	}
	f := &Frequent{Items: chosen}
	for i, item := range chosen {
		if int(item) < len(f.numbers) || int(item) >= items {
			return nil, errors.New("the frequent items are out of order or out of range")
		}
		f.numbers = append(append(f.numbers, make([]int32, int(item)-len(f.numbers))...), int32(i+1))
	}
	return f, nil
}

// Len returns how many there are.
func (f *Frequent) Len() int {
	if f == nil {
		return 0
	}
	return len(f.Items)
}

// Number returns that of an item, which may be datasets.None.
func (f *Frequent) Number(item int32) int32 {
	if f == nil || uint(item) >= uint(len(f.numbers)) {
		return 0
	}
	return f.numbers[item]
}
