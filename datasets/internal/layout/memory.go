package layout

import (
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Memory is what the files that are read together share, to know an answer that an earlier row had. The zero value is empty.
type Memory struct {
	// CopiedLines has, by line, those that repeat it for another sample and so are not emitted.
	CopiedLines map[int][]int

	hash    maphash.Hash
	samples map[uint64]sampled // by answer: where it came first
	started map[string]bool    // the students whose first window has been read
	events  int
}

type sampled struct {
	sample uint64
	line   int
}

// isInOtherSample reports whether another sample of a DataShop export has had a row's answer.
// Within one sample, rows that look alike are retries.
func (t *table) isInOtherSample(row grid.Row) bool {
	m := t.options.Memory
	sum := func(columns ...int) uint64 {
		m.hash.Reset()
		for _, column := range columns {
			_, _ = m.hash.WriteString(row.Cell(column)) // it never fails
			_ = m.hash.WriteByte(0)
		}
		return m.hash.Sum64()
	}
	answer, sample := sum(t.identity...), sum(t.sampleName)
	first, isKnown := m.samples[answer]
	if !isKnown {
		if m.samples == nil {
			m.samples, m.CopiedLines = map[uint64]sampled{}, map[int][]int{}
		}
		m.samples[answer] = sampled{sample, row.Line}
	}
	isCopy := isKnown && first.sample != sample
	if isCopy && t.options.NumberLines {
		m.CopiedLines[first.line] = append(m.CopiedLines[first.line], row.Line)
	}
	return isCopy
}

// startsHistory reports the first of a student's rows of lists. What it masks, no earlier window has had.
func (m *Memory) startsHistory(student string) bool {
	if m.started[student] {
		return false
	}
	if m.started == nil {
		m.started = map[string]bool{}
	}
	m.started[strings.Clone(student)] = true
	return true
}

// event returns the id of the answer before, or a new one.
func (m *Memory) event(isRepeat bool) string {
	if !isRepeat {
		m.events++
	}
	return strconv.Itoa(m.events)
}
