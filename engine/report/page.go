// Package report shows a run, a comparison or a reproduction as one HTML page.
//
// The page has no script and loads nothing. Its charts show summaries and
// bounded samples, so its size does not grow with the data.
package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"strings"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/chart"
)

// Page is a report, ready to be written.
type Page struct {
	Title    string
	Summary  string   // what was fitted, and to what
	Notes    []string // what the reader must know before trusting the rest
	Headline []Fact
	Sections []Section
	Details  []Fact // how it was made
}

// Fact is a named value.
type Fact struct{ Name, Value string }

// Section is a chart, a table or both.
type Section struct {
	ID, Title string
	Reading   string // what it shows, in one sentence
	Table     *Table
	Figure    *chart.Figure
	Caption   string // how it was made
}

// Table is a header and rows. The first column names the row, and the others hold numbers.
type Table struct {
	Header []string
	Rows   [][]string
}

// halfWidth is the width of a figure that shares a row of the page with another.
const halfWidth = 325

// Half reports whether the section takes half the width of the page.
func (s Section) Half() bool { return s.Figure != nil && s.Figure.Width == halfWidth }

// SVG returns the section's figure.
func (s Section) SVG() (template.HTML, error) {
	var svg strings.Builder
	err := s.Figure.WriteSVG(&svg) // which escapes all text
	return template.HTML(svg.String()), err
}

// add leaves out the nil sections: those that the model or the data gives nothing for.
func (p *Page) add(sections ...*Section) {
	for _, s := range sections {
		if s != nil {
			p.Sections = append(p.Sections, *s)
		}
	}
}

// addPair adds two sections of half width. One that has no partner takes the whole row.
func (p *Page) addPair(left, right *Section) {
	if lone := cmp.Or(left, right); lone != nil && (left == nil || right == nil) {
		lone.Figure.Width = 0
	}
	p.add(left, right)
}

//go:embed page.html
var layout string

// WriteHTML writes the page, with the seal by which a later run knows it from a page of the user's.
func (p *Page) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Parse(layout)
	if err != nil {
		return err
	}
	return atomicfile.Seal(func(w io.Writer) error { return page.Execute(w, p) })(w)
}
