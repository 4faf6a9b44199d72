// Package terminal draws tables and progress bars, or plain lines where there is no terminal,
// and keeps the control codes in users' text from reaching one.
package terminal

import (
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/knowtrace/knowtrace/engine/metrics"
)

// Table is text in columns. It may have no title and no header.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// Print draws the table.
func (t *Table) Print(w io.Writer) error {
	if IsTerminal(w) { // before the widths are measured
		t = t.escaped()
	}
	drawn := t.drawing().Render()
	if t.Title != "" {
		drawn = t.Title + "\n" + drawn
	}
	_, err := fmt.Fprintln(w, drawn)
	return err
}

func (t *Table) escaped() *Table {
	escapeAll := func(cells []string) (escaped []string) {
		for _, cell := range cells {
			escaped = append(escaped, Escape(cell))
		}
		return escaped
	}
	safe := &Table{Title: t.Title, Header: escapeAll(t.Header)}
	for _, cells := range t.Rows {
		safe.Add(escapeAll(cells)...)
	}
	return safe
}

// Markdown returns the table under its title as a heading.
func (t *Table) Markdown() string {
	return "## " + t.Title + "\n\n" + t.drawing().RenderMarkdown() + "\n"
}

func (t *Table) drawing() table.Writer {
	drawing := table.NewWriter()
	drawing.SetStyle(table.StyleLight)
	drawing.Style().Format.Header = text.FormatDefault
	if t.Header != nil {
		drawing.AppendHeader(rowOf(t.Header))
	}
	for _, cells := range t.Rows {
		drawing.AppendRow(rowOf(cells))
	}
	return drawing
}

func rowOf(cells []string) table.Row {
	row := make(table.Row, len(cells))
	for i, cell := range cells {
		row[i] = cell
	}
	return row
}

// Score formats a metric.
func Score(s metrics.Score) string {
	if !s.Defined() {
		return "undefined"
	}
	return fmt.Sprintf("%.4f", float64(s))
}
