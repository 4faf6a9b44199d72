package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// place is a series' share of each category, so that bars and points do not cover each other.
type place struct{ shift, width float64 }

func (p Panel) placeOf(series int) place {
	shares := func(s Series) bool { return s.Mark == Bars || s.Mark == Points && (p.sideways() || p.X.Names != nil) }
	if !shares(p.Series[series]) {
		return place{}
	}
	var before, all float64
	for i, s := range p.Series {
		if i == series {
			before = all
		}
		if shares(s) && (i == series || p.meet(s, p.Series[series])) {
			all++
		}
	}
	const filled = 0.72
	return place{shift: filled * ((before+0.5)/all - 0.5), width: filled / all}
}

// meet reports whether two series have a category in common.
func (p Panel) meet(a, b Series) bool {
	first, second := a.X, b.X
	if p.sideways() {
		first, second = a.Y, b.Y
	}
	return slices.ContainsFunc(first, func(at float64) bool { return slices.Contains(second, at) })
}

// marks draws a series. It calls the axis of categories "across", and that of values "along".
type marks struct {
	Series
	panel  *Panel
	colour color.NRGBA
	place  place
}

// locator turns data into a point of the canvas, if the axes can show it.
type locator func(across, along float64) (vg.Point, bool)

// Plot implements plot.Plotter.
func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	across, along, base := m.X, m.Y, max(0, p.Y.Min)
	if m.panel.sideways() {
		across, along, base = m.Y, m.X, max(0, p.X.Min)
	}
	toX, toY := p.Transforms(&c)
	locate := func(x, y float64) (vg.Point, bool) {
		if x += m.place.shift; m.panel.sideways() {
			x, y = y, x
		}
		if !m.panel.X.shows(x) || !m.panel.Y.shows(y) {
			return vg.Point{}, false
		}
		return vg.Point{X: toX(x), Y: toY(y)}, true
	}
	if m.Mark == Bars {
		for i, at := range across {
			half := m.place.width * 0.47
			corners := path(locate, []float64{at - half, at - half, at + half, at + half}, []float64{base, along[i], along[i], base})
			c.FillPolygon(m.colour, c.ClipPolygonXY(corners))
		}
	}
	if m.Low != nil {
		m.drawIntervals(c, locate, across)
	}
	points := path(locate, across, along)
	if line, has := m.Mark.line(m.colour); has {
		c.StrokeLines(line, c.ClipLinesXY(points)...)
	}
	for _, point := range points {
		c.DrawGlyph(m.Mark.glyph(m.colour), point)
	}
}

func path(locate locator, across, along []float64) (points []vg.Point) {
	for i, at := range across {
		if point, shown := locate(at, along[i]); shown {
			points = append(points, point)
		}
	}
	return points
}

func (m marks) drawIntervals(c draw.Canvas, locate locator, across []float64) {
	if m.Mark == Line {
		back := path(locate, across, m.High)
		slices.Reverse(back)
		c.FillPolygon(faded(m.colour, 40), c.ClipPolygonXY(append(path(locate, across, m.Low), back...)))
		return
	}
	whisker := draw.LineStyle{Color: m.colour, Width: 1.1}
	if m.Mark == Bars {
		whisker.Color = ink
	}
	for i, at := range across {
		c.StrokeLines(whisker, c.ClipLinesXY(path(locate, []float64{at, at}, []float64{m.Low[i], m.High[i]}))...)
	}
}

func (m Mark) line(colour color.NRGBA) (style draw.LineStyle, has bool) {
	if m == Dashed {
		return draw.LineStyle{Color: colour, Width: 1, Dashes: []vg.Length{4, 3}}, true
	}
	return draw.LineStyle{Color: colour, Width: 1.5}, m == Line || m == LinePoints
}

// glyph has no Shape for a mark without points.
func (m Mark) glyph(colour color.NRGBA) draw.GlyphStyle {
	switch m {
	case Points, LinePoints:
		return draw.GlyphStyle{Color: colour, Radius: 2.6, Shape: draw.CircleGlyph{}}
	case Cloud:
		return draw.GlyphStyle{Color: faded(colour, 110), Radius: 1.9, Shape: draw.CircleGlyph{}}
	case Rings:
		return draw.GlyphStyle{Color: colour, Radius: 2.7, Shape: outline{}}
	case Crosses:
		return draw.GlyphStyle{Color: colour, Radius: 2.3, Shape: outline{cross: true}}
	}
	return draw.GlyphStyle{}
}

// outline is a ring or a cross with white in or around it, so that it shows on any shade.
type outline struct{ cross bool }

// DrawGlyph implements draw.GlyphDrawer.
func (o outline) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var shape vg.Path
	if r := style.Radius; o.cross {
		for _, rise := range []vg.Length{r, -r} {
			shape.Move(at.Sub(vg.Point{X: r, Y: rise}))
			shape.Line(at.Add(vg.Point{X: r, Y: rise}))
		}
		c.SetLineStyle(draw.LineStyle{Color: paper, Width: 2.3})
		c.Stroke(shape)
	} else {
		shape.Move(at.Add(vg.Point{X: r}))
		shape.Arc(at, r, 0, 2*math.Pi)
		c.SetColor(paper)
		c.Fill(shape)
	}
	c.SetLineStyle(draw.LineStyle{Color: style.Color, Width: 1.3})
	c.Stroke(shape)
}
