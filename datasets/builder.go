package datasets

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// Answer is one event. All but Student and Correct may be left empty.
type Answer struct {
	Student string
	Item    string
	Skills  []string
	Correct bool
	Time    time.Time
	// Bundle is shared by answers that follow each other and were given before any of their outcomes was known.
	Bundle string
	// Before is known when the question is asked, After only once it is answered. Kept is for outputs alone.
	Before, After, Kept []Value
}

// Value is one entry of a side column or a kept one. A column that an answer does not name is blank there.
type Value struct {
	Column     string
	Text       string // empty for a blank
	IsCategory bool
}

// Number returns an entry of a column of numbers. NaN is a blank.
func Number(column string, x float64) Value {
	return Value{Column: column, Text: formatSide(float32(x))}
}

// Category returns an entry of a column of categories, or of a kept column. The empty text is a blank.
func Category(column, text string) Value { return Value{Column: column, Text: text, IsCategory: true} }

// Seconds returns t as a Log stores it: NaN for the zero time.
func Seconds(t time.Time) float64 {
	if t.IsZero() {
		return math.NaN()
	}
	return float64(t.UnixMicro()) / 1e6
}

// Builder makes a Log in memory. The zero value is ready to use.
type Builder struct{ rows staging }

// Add appends an answer to its student's history. Students may be interleaved.
func (b *Builder) Add(a Answer) {
	rows, item := &b.rows, None
	if a.Item != "" {
		item = rows.items.Add(a.Item)
	}
	skills := make([]int32, 0, 8)
	for _, name := range a.Skills {
		if skill := rows.skills.Add(name); !slices.Contains(skills, skill) {
			skills = append(skills, skill)
		}
	}
	row := rows.len()
	if !a.Time.IsZero() {
		rows.time.set(row, Seconds(a.Time), math.NaN())
	}
	if a.Bundle != "" {
		rows.bundle.set(row, hashID(a.Bundle), 0)
	}
	rows.side.set(row, Before, a.Before)
	rows.side.set(row, After, a.After)
	for _, value := range a.Kept {
		rows.keptNamed(value.Column).text.set(row, value.Text, "")
	}
	rows.add(rows.students.Add(a.Student), item, rows.sets.Add(skills), a.Correct)
}

// Describe gives an item its facts, whether or not it has an answer.
func (b *Builder) Describe(item string, facts ...Value) {
	b.rows.facts.columns.set(int(b.rows.facts.items.Add(item)), Before, facts)
}

func (s *stagedSides) set(row int, known Known, values []Value) {
	for _, value := range values {
		c := s.named(value.Column, known)
		c.isCategory = c.isCategory || value.IsCategory
		_ = c.set(row, strings.ToValidUTF8(value.Text, "?"), cell.Numbers{}) // it refuses only invalid text
	}
}

// Log returns the answers added. The Builder must not be used afterwards.
func (b *Builder) Log() *Log {
	d := b.rows.group()
	if d.bundle != nil {
		d.markBundles(func(a int) bool { return d.bundle[a] != 0 && d.bundle[a] == d.bundle[a-1] })
	}
	b.rows.side.settle(d.Side, d.Len())
	b.rows.facts.describe(d.Log)
	return d.Log
}
