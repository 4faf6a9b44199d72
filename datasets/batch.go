package datasets

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// batch carries answers from the goroutine that parses to the one that numbers ids. It has its own copy of their text.
type batch struct {
	text    []byte
	answers []batchAnswer

	extras    []byte
	extraEnds []int32   // for each extra of each answer
	lasting   []float32 // for each answer, if it has extras

	_ [64]byte // so that the batches of two goroutines share no cache line
}

type batchAnswer struct {
	ends        [3]int32 // in text: of the student, the item (or a row of marks) and the skills
	ifDayFirst  int32
	time, order float64
	event       uint64
	line        int
	position    int32
	correct     bool
}

const (
	batchAnswers = 1 << 11
	batchBytes   = 1 << 20
)

// relay runs read on this goroutine and take on another. An error of take comes first: it is about an earlier row.
func relay(ctx context.Context, read func(layout.Emit) error, take func(*batch) error) error {
	const batches = 8
	full, free := make(chan *batch, batches), make(chan *batch, batches)
	for range batches - 1 {
		free <- &batch{}
	}
	taking, ctx := errgroup.WithContext(ctx)
	taking.Go(func() error {
		for b := range full {
			if err := take(b); err != nil {
				return err
			}
			*b = batch{text: b.text[:0], answers: b.answers[:0], extras: b.extras[:0], extraEnds: b.extraEnds[:0], lasting: b.lasting[:0]}
			free <- b
		}
		return nil
	})
	b := &batch{}
	err := read(func(a *layout.Answer) error {
		if b.add(a); !b.isFull() {
			return nil
		}
		select {
		case next := <-free:
			full <- b
			b = next
			return ctx.Err()
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	full <- b
	close(full)
	return cmp.Or(taking.Wait(), err)
}

func (b *batch) isFull() bool {
	return len(b.answers) == batchAnswers || len(b.text)+len(b.extras) > batchBytes
}

func (b *batch) add(a *layout.Answer) {
	b.answers = slices.Grow(b.answers, 1)[:len(b.answers)+1]
	added := &b.answers[len(b.answers)-1]
	text := b.text
	text = append(text, a.Student...)
	added.ends[0] = int32(len(text))
	text = append(appendJoined(text, a.Item, layout.ItemSeparator), a.Marks...)
	added.ends[1] = int32(len(text))
	b.text = appendJoined(text, a.Skills, SkillSeparator)
	added.ends[2] = int32(len(b.text))
	added.ifDayFirst, added.time, added.order, added.event = a.IfDayFirst, a.Time, a.Order, 0
	added.line, added.position, added.correct = a.Line, int32(a.Position), a.Correct
	if a.Event != "" {
		added.event = hashID(a.Event)
	}
	if a.Extras != nil {
		b.lasting = append(b.lasting, a.Lasting)
	}
	for _, text := range a.Extras {
		b.extras = append(b.extras, text...)
		b.extraEnds = append(b.extraEnds, int32(len(b.extras)))
	}
}

func (b *batch) extra(i int) string {
	start := int32(0)
	if i > 0 {
		start = b.extraEnds[i-1]
	}
	return grid.View(b.extras[start:b.extraEnds[i]])
}

// hashID stands for an id of which only equality matters, and only within one history. It is never 0.
func hashID(id string) uint64 { return maphash.String(hashSeed, id) | 1 }

func appendJoined(text []byte, parts []string, separator string) []byte {
	for i, part := range parts {
		if i > 0 {
			text = append(text, separator...)
		}
		text = append(text, part...)
	}
	return text
}

// idColumn is one kind of id of a batch: the text of each, and its number if it is already known.
type idColumn struct {
	names [batchAnswers]string
	ids   [batchAnswers]int32
}

// lookUp fills columns for the students, the items and the skills.
func (b *batch) lookUp(columns *[3]idColumn, known [3]*IDs, keys *[batchAnswers]uint64) {
	text, start := grid.View(b.text), int32(0)
	var used [3]int32
	for i := range b.answers {
		for kind, end := range &b.answers[i].ends {
			columns[kind].names[i], start, used[kind] = text[start:end], end, used[kind]|(end-start)
		}
	}
	for kind := range columns {
		names, ids := columns[kind].names[:len(b.answers)], columns[kind].ids[:len(b.answers)]
		if used[kind] != 0 {
			known[kind].findAll(names, keys[:], ids)
			continue
		}
		empty := known[kind].Find("") // the file has no such column
		for i := range ids {
			ids[i] = empty
		}
	}
}
