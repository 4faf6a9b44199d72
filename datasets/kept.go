package datasets

import (
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/layout"
	"github.com/knowtrace/knowtrace/datasets/tabular"
)

// KeptColumn is a column of the input that only outputs may read.
type KeptColumn struct {
	Name string
	Text []string // by answer
}

// WithoutKept returns the same log without its kept columns and Origins.
func (l *Log) WithoutKept() *Log {
	stripped := *l
	stripped.Kept, stripped.Origins = nil, nil
	return &stripped
}

// KeptText returns the cells of a kept column, or nil if there is none of that name.
func (l *Log) KeptText(name string) []string {
	for _, kept := range l.Kept {
		if kept.Name == name {
			return kept.Text
		}
	}
	return nil
}

// Keeping returns the same log with only the named ones of its kept columns.
func (l *Log) Keeping(names ...string) *Log {
	stripped := l.view()
	stripped.Kept = slices.DeleteFunc(stripped.Kept, func(kept KeptColumn) bool { return !slices.Contains(names, kept.Name) })
	return stripped
}

// AppendKept appends the kept columns to those of a table, after line and merged if the log has Origins.
// A name that the table has already gets kept_ before it.
func (l *Log) AppendKept(columns []tabular.Column) []tabular.Column {
	if l.Origins != nil {
		columns = append(columns, tabular.Column{Name: "line", Type: tabular.Int}, tabular.Column{Name: "merged", Type: tabular.Int})
	}
	for _, kept := range l.Kept {
		columns = appendKept(columns, kept.Name)
	}
	return columns
}

func appendKept(columns []tabular.Column, name string) []tabular.Column {
	for slices.ContainsFunc(columns, func(c tabular.Column) bool { return strings.EqualFold(c.Name, name) }) {
		name = layout.Prefix[layout.Kept] + name
	}
	return append(columns, tabular.Column{Name: name})
}

// WriteKept writes an answer's cells in the columns of AppendKept.
func (l *Log) WriteKept(table tabular.Writer, answer int) { l.firstRow(answer).WriteKept(table) }
