package datasets

import (
	"encoding/binary"
	"io"
	"slices"
)

// column is a slice with an entry for each answer, of any type. A nil one stays nil.
type column interface {
	// cut narrows the column to some rows, without a copy.
	cut(first, end int)
	// gather replaces the column by a copy of some rows.
	gather(rows []int32)
	move(to, from int)
	// permuter returns a function that puts some rows in place of those from start on. Each goroutine needs its own.
	permuter() func(start int, rows []int32)
	hash(sum io.Writer)
}

type values[T any] []T

func columnOf[T any](slice *[]T) column { return (*values[T])(slice) }

func (c *values[T]) cut(first, end int) {
	if *c != nil {
		*c = (*c)[first:end]
	}
}

func (c *values[T]) gather(rows []int32) {
	if *c != nil {
		*c = appendRows(make([]T, 0, len(rows)), *c, rows)
	}
}

func appendRows[T any](to, from []T, rows []int32) []T {
	for _, row := range rows {
		to = append(to, from[row])
	}
	return to
}

func (c *values[T]) move(to, from int) {
	if *c != nil {
		(*c)[to] = (*c)[from]
	}
}

func (c *values[T]) permuter() func(int, []int32) {
	var scratch []T
	return func(start int, rows []int32) {
		if *c != nil {
			scratch = appendRows(scratch[:0], *c, rows)
			copy((*c)[start:], scratch)
		}
	}
}

func (c *values[T]) hash(sum io.Writer) {
	var encoded []byte
	for piece := range slices.Chunk([]T(*c), 1<<12) {
		encoded, _ = binary.Append(encoded[:0], binary.LittleEndian, piece) // only text has no fixed size, and is never hashed
		_, _ = sum.Write(encoded)                                           // a hash takes all
	}
}
