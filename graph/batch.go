package graph

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/features"
)

// Batch is windows of answers laid end to end, longest first, without padding.
type Batch struct {
	Offsets, From, To []int32 // as in device.Windows

	Sets *datasets.SkillSets
	// By answer. The features that a network does not read may be empty.
	Set, Item, Correct []int32
	Place              []int32 // in the log
	Level, Frequent    []int32
	InTurn             StudentFeatures // as if the answers came one at a time

	// Only for a log with bundles.
	Start []int32         // the row at which the answer's bundle starts, or else its window
	Asked StudentFeatures // as of the start of the bundle

	noItems bool // see Inputs.NewBatch
}

// NewBatch returns a batch with room for the graph's largest, to which Add brings no items unless the graph reads them.
func (in *Inputs) NewBatch() Batch {
	column := func() []int32 { return make([]int32, 0, in.capacity.Answers) }
	return Batch{Set: column(), Correct: column(), Place: column(), noItems: in.items == nil}
}

// StudentFeatures is those features of a batch that depend on earlier answers.
type StudentFeatures struct {
	Group   []int32
	History []int16
}

func (f *StudentFeatures) emptied() StudentFeatures {
	return StudentFeatures{f.Group[:0], f.History[:0]}
}

func (f *StudentFeatures) add(columns features.Columns, first, end int) {
	widen(&f.Group, columns.Groups(first, end))
	f.History = append(f.History, columns.Histories(first, end)...)
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset(sets *datasets.SkillSets) {
	*b = Batch{
		Offsets: append(b.Offsets[:0], 0), From: b.From[:0], To: b.To[:0], Sets: sets,
		Set: b.Set[:0], Item: b.Item[:0], Correct: b.Correct[:0], Place: b.Place[:0], Level: b.Level[:0], Frequent: b.Frequent[:0],
		InTurn: b.InTurn.emptied(), Start: b.Start[:0], Asked: b.Asked.emptied(), noItems: b.noItems,
	}
}

// Add appends answers first to end-1 of a log as one window, which starts from one state slot and ends in another.
// If the window starts within a bundle, the rest of that bundle is predicted from the window's first state.
func (b *Batch) Add(log *datasets.Log, columns features.Columns, first, end int, from, to int32) {
	b.Set = append(b.Set, log.Set[first:end]...)
	labels, places := extend(&b.Correct, end-first), extend(&b.Place, end-first)
	for i, correct := range log.Correct[first:end] {
		labels[i], places[i] = label(correct), int32(first+i)
	}
	if !b.noItems {
		b.Item = append(b.Item, log.Item[first:end]...)
	}
	widen(&b.Level, columns.Levels(first, end))
	b.Frequent = columns.AppendFrequent(b.Frequent, log, first, end)
	b.InTurn.add(columns, first, end)
	if log.Bundled != nil {
		b.Asked.add(columns.Asked(), first, end)
		start := len(b.Start)
		for _, bundled := range log.Bundled[first:end] {
			if !bundled {
				start = len(b.Start)
			}
			b.Start = append(b.Start, int32(start))
		}
	}
	b.end(from, to)
}

// AddNext appends a window of one answer: the student's next.
func (b *Batch) AddNext(student *features.Student, q features.Question, outcome features.Outcome, from, to int32) {
	b.Set, b.Item, b.Correct = append(b.Set, b.Sets.Add(q.Skills)), append(b.Item, q.Item), append(b.Correct, label(outcome.Correct))
	b.Level, b.InTurn.Group = append(b.Level, int32(student.Level(q))), append(b.InTurn.Group, int32(student.Group()))
	b.Frequent = append(b.Frequent, student.Frequent(q))
	b.InTurn.History = student.AppendHistory(b.InTurn.History, q, outcome)
	b.end(from, to)
}

// Join makes all answers of the batch one window, which starts and ends where the first did.
func (b *Batch) Join() {
	b.Offsets, b.From, b.To = append(b.Offsets[:1], int32(len(b.Set))), b.From[:1], b.To[:1]
}

func (b *Batch) end(from, to int32) {
	b.Offsets, b.From, b.To = append(b.Offsets, int32(len(b.Set))), append(b.From, from), append(b.To, to)
}

func label(correct bool) (value int32) {
	if correct {
		value = 1
	}
	return value
}

// extend makes a column longer by n, and returns that part.
func extend(column *[]int32, n int) []int32 {
	*column = slices.Grow(*column, n)[:len(*column)+n]
	return (*column)[len(*column)-n:]
}

func widen(column *[]int32, from []uint8) {
	to := extend(column, len(from))[:len(from)]
	for i, value := range from {
		to[i] = int32(value)
	}
}

// Capacity bounds the batches of one graph.
type Capacity struct {
	Windows, Answers, Longest int
	// Questions bounds the distinct sets of skills in a batch, and Skills their total size. An empty set counts as 1.
	Questions, Skills int
	// Bundles says that the batches come from a log with bundles. Such a graph runs its network twice.
	Bundles bool
}

// For returns c with the bounds that hold for any batch of a log.
func (c Capacity) For(log *datasets.Log) Capacity {
	c.Bundles = log.Bundled != nil
	return c.ForSets(log.Sets)
}

// ForSets returns c with the bounds that hold for any batch of these sets.
func (c Capacity) ForSets(sets *datasets.SkillSets) Capacity {
	total, largest := 0, 0
	for set := range int32(sets.Len()) {
		size := max(1, len(sets.Skills(set)))
		total, largest = total+size, max(largest, size)
	}
	c.Questions = min(sets.Len(), c.Answers)
	c.Skills = min(total, c.Questions*largest)
	return c
}
