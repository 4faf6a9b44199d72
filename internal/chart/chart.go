// Package chart draws figures as SVG, all in one style, on gonum/plot.
//
// A figure is plain data. Any text is safe, and so is any number: a point that is
// not finite, or does not fit a logarithmic axis, is left out.
package chart

import (
	"bytes"
	"cmp"
	"io"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Figure is panels in a grid, over one legend. Series of one name share a colour and a legend entry.
type Figure struct {
	Title   string
	Panels  []Panel
	Columns int      // by default up to three
	Width   float64  // of the figure, in points; by default 680
	Height  float64  // of a row of panels; by default 230
	Order   []string // names of series that take the first colours, so that several figures agree
	SharedY bool     // the panels of a row have one Y axis, so only the first names it
}

// Panel is one pair of axes.
type Panel struct {
	Title  string
	X, Y   Axis
	Heat   *Heat // drawn under the series
	Series []Series
}

// Axis fits its data, unless Min and Max differ.
type Axis struct {
	Label    string
	Min, Max float64
	Log      bool
	Whole    bool // ticks only at whole numbers
	// Names makes an axis of categories, at 0, 1, 2 and so on. On Y they run from
	// the top down, and bars and intervals then lie along X.
	Names []string
}

// Mark is how a series is drawn.
type Mark int

// The marks.
const (
	Line       Mark = iota // its interval is a band
	Points                 // its intervals are whiskers
	LinePoints             // likewise
	Bars                   // likewise; from zero, beside the panel's other bars
	Cloud                  // many small, translucent points
	Dashed                 // a line to compare with; grey if it has no name
	Rings                  // black outlines, which show on a heat map too
	Crosses                // likewise, in red
)

// Series is points drawn alike. X and Y have one length, and so have Low and High unless they are nil.
type Series struct {
	Name      string
	Mark      Mark
	X, Y      []float64
	Low, High []float64 // the ends of each point's interval
}

// Heat is a grid of shares from 0 to 1. Row r lies at Y = r, and column c at X = First + c.
type Heat struct {
	Label string // of the colour scale
	Rows  [][]float64
	First float64
}

// Steps returns first, first+1 and so on: the X of n categories, epochs or answers.
func Steps(first, n int) []float64 {
	steps := make([]float64, n)
	for i := range steps {
		steps[i] = float64(first + i)
	}
	return steps
}

// WriteSVG writes one svg element, which serves as a file or inside a page.
func (f Figure) WriteSVG(w io.Writer) error {
	columns := max(1, cmp.Or(f.Columns, min(len(f.Panels), 3)))
	rows := max(1, (len(f.Panels)+columns-1)/columns)
	width := vg.Length(cmp.Or(f.Width, 680))
	key := newLegend(f, width-2*margin)
	tiles := draw.Tiles{
		Rows: rows, Cols: columns, PadX: 16, PadY: 14,
		PadLeft: margin, PadRight: margin, PadTop: margin, PadBottom: margin + key.height(),
	}
	if f.Title != "" {
		tiles.PadTop += 24
	}
	height := vg.Length(rows)*vg.Length(cmp.Or(f.Height, 230)) + tiles.PadTop + tiles.PadBottom

	svg := vgsvg.New(width, height)
	page := draw.New(svg)
	page.SetColor(paper)
	page.Fill(page.Path())
	if f.Title != "" {
		title := lettering(13, ink, draw.XCenter, draw.YTop)
		page.FillText(title, vg.Point{X: width / 2, Y: height - margin}, fit(f.Title, title, width))
	}
	f.drawPanels(page, tiles, key)
	key.draw(page)
	return writeElement(w, svg)
}

func (f Figure) drawPanels(page draw.Canvas, tiles draw.Tiles, key *legend) {
	width, columns := page.Size().X, tiles.Cols
	plots := make([][]*plot.Plot, tiles.Rows)
	for r := range plots {
		plots[r] = make([]*plot.Plot, columns)
	}
	nameRoom := width * 0.3
	if !f.SharedY {
		nameRoom /= vg.Length(columns)
	}
	for i, panel := range f.Panels {
		p := panel.plot(key, width/vg.Length(columns), nameRoom)
		if f.SharedY && i%columns > 0 {
			p.Y.Label.Text, p.Y.Tick.Marker = "", unlabelled(p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max))
		}
		plots[i/columns][i%columns] = p
	}
	places := plot.Align(plots, tiles, page)
	for i, panel := range f.Panels {
		p, place := plots[i/columns][i%columns], places[i/columns][i%columns]
		p.Draw(place)
		if data := p.DataCanvas(place); panel.Title != "" {
			// The library would centre it over the axis's names as well.
			style := p.Title.TextStyle
			page.FillText(style, vg.Point{X: data.Center().X, Y: data.Max.Y + 18}, fit(panel.Title, style, data.Size().X+2*margin))
		}
	}
}

// writeElement drops the XML prologue with its comment, and names fonts of the same widths for systems without Liberation.
func writeElement(w io.Writer, svg *vgsvg.Canvas) error {
	var document bytes.Buffer
	if _, err := svg.WriteTo(&document); err != nil {
		return err
	}
	_, element, _ := bytes.Cut(document.Bytes(), []byte("-->\n"))
	_, err := w.Write(bytes.ReplaceAll(element,
		[]byte(`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`),
		[]byte(`style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)))
	return err
}

func (p Panel) plot(key *legend, width, nameRoom vg.Length) *plot.Plot {
	out := plot.New()
	out.BackgroundColor = nil
	out.Title.TextStyle, out.Title.Padding = lettering(10.5, ink, draw.XCenter, draw.YTop), 8
	if p.Title != "" {
		out.Title.Text = " " // keeps room for it
	}
	xs, ys := p.extents()
	p.X.apply(&out.X, xs, width, (width-50)/vg.Length(max(1, len(p.X.Names))))
	p.Y.apply(&out.Y, ys, 250, nameRoom)
	if p.sideways() {
		out.Y.Scale = plot.InvertedScale{Normalizer: out.Y.Scale}
	}

	if p.Heat != nil {
		out.Add(cells{p.Heat})
	} else {
		grid := plotter.NewGrid()
		grid.Vertical, grid.Horizontal = gridLine, gridLine
		if p.X.Names != nil {
			grid.Vertical.Color = nil
		}
		out.Add(grid)
	}
	for i, series := range p.Series {
		out.Add(marks{Series: series, panel: &p, colour: key.colourOf(series), place: p.placeOf(i)})
	}
	return out
}
