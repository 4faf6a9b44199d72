package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	legendRow   = vg.Length(16)
	swatchWidth = vg.Length(16)
	scaleWidth  = vg.Length(102)
)

// legend names the series and the colour scale of a figure, in centred rows.
type legend struct {
	style text.Style
	names []string // in order of colour
	rows  [][]entry
}

type entry struct {
	width vg.Length
	draw  func(c draw.Canvas, left vg.Point)
}

func newLegend(f Figure, width vg.Length) *legend {
	var listed []string
	l := &legend{names: slices.Clone(f.Order), style: lettering(9.5, ink, draw.XLeft, draw.YCenter)}
	for _, panel := range f.Panels {
		if panel.Heat != nil && l.rows == nil {
			l.add(l.scale(panel.Heat.Label), width)
		}
		for _, series := range panel.Series {
			if series.Name != "" && !slices.Contains(listed, series.Name) {
				if listed = append(listed, series.Name); !slices.Contains(l.names, series.Name) {
					l.names = append(l.names, series.Name)
				}
				l.add(l.swatch(series), width)
			}
		}
	}
	return l
}

func (l *legend) colourOf(s Series) color.NRGBA {
	switch {
	case s.Mark == Rings:
		return ink
	case s.Mark == Crosses:
		return colours[1]
	case s.Name != "":
		return colours[slices.Index(l.names, s.Name)%Colours]
	case s.Mark == Dashed:
		return guide
	}
	return colours[0]
}

func widthOf(row []entry) (width vg.Length) {
	for _, e := range row {
		width += e.width
	}
	return width
}

func (l *legend) add(e entry, width vg.Length) {
	e.width += 14 // the gap to the next
	if l.rows == nil || widthOf(l.rows[len(l.rows)-1])+e.width > width {
		l.rows = append(l.rows, nil)
	}
	l.rows[len(l.rows)-1] = append(l.rows[len(l.rows)-1], e)
}

func (l *legend) height() vg.Length {
	if l.rows == nil {
		return 0
	}
	return vg.Length(len(l.rows))*legendRow + 8
}

func (l *legend) draw(c draw.Canvas) {
	for r, row := range l.rows {
		left := vg.Point{X: c.Center().X - widthOf(row)/2 + 14, Y: margin + (vg.Length(len(l.rows)-r)-0.5)*legendRow}
		for _, e := range row {
			e.draw(c, left)
			left.X += e.width
		}
	}
}

func (l *legend) write(c draw.Canvas, left vg.Point, after vg.Length, label string) {
	c.FillText(l.style, left.Add(vg.Point{X: after, Y: 2}), label)
}

func (l *legend) swatch(s Series) entry {
	label, colour := fit(s.Name, l.style, 220), l.colourOf(s)
	return entry{swatchWidth + 4 + l.style.Width(label), func(c draw.Canvas, left vg.Point) {
		if line, has := s.Mark.line(colour); has {
			c.StrokeLine2(line, left.X, left.Y, left.X+swatchWidth, left.Y)
		}
		if s.Mark == Bars {
			c.StrokeLine2(draw.LineStyle{Color: colour, Width: 8}, left.X+4, left.Y, left.X+swatchWidth-2, left.Y)
		}
		c.DrawGlyph(s.Mark.glyph(colour), left.Add(vg.Point{X: swatchWidth / 2}))
		l.write(c, left, swatchWidth+4, label)
	}}
}

func (l *legend) scale(label string) entry {
	label = fit(label, l.style, 220)
	start := l.style.Width(label) + 20
	return entry{start + scaleWidth + 14, func(c draw.Canvas, left vg.Point) {
		l.write(c, left, 0, label)
		l.write(c, left, start-9, "0")
		all := shades()
		for i, shade := range all {
			from := left.X + start + scaleWidth*vg.Length(i)/vg.Length(len(all))
			c.StrokeLine2(draw.LineStyle{Color: shade, Width: 9}, from, left.Y, left.X+start+scaleWidth, left.Y)
		}
		l.write(c, left, start+scaleWidth+4, "1")
	}}
}
