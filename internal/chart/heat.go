package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// shades runs from pale to dark with even steps in brightness, so it also reads in grey.
func shades() []color.Color {
	scale, _ := moreland.NewLuminance([]color.Color{ // these rise in brightness, as it demands
		color.NRGBA{16, 48, 110, 255}, color.NRGBA{34, 120, 176, 255}, color.NRGBA{110, 196, 190, 255}, color.NRGBA{252, 250, 222, 255},
	})
	scale.SetMax(1)
	all := scale.Palette(51).Colors()
	slices.Reverse(all)
	return all
}

func (h *Heat) columns() (columns int) {
	for _, row := range h.Rows {
		columns = max(columns, len(row))
	}
	return columns
}

// cells draws a Heat.
type cells struct{ *Heat }

// Plot implements plot.Plotter.
func (h cells) Plot(c draw.Canvas, p *plot.Plot) {
	// Each cell reaches under the later ones, or a viewer would show hairlines between them.
	const overlap = 1.03
	scale := shades()
	toX, toY := p.Transforms(&c)
	for r, row := range h.Rows {
		for column, share := range row {
			if math.IsNaN(share) {
				continue
			}
			x, y := h.First+float64(column)-0.5, float64(r)-0.5
			left, right, near, far := toX(x), toX(x+overlap)+0.3, toY(y), toY(y+overlap)
			corners := []vg.Point{{X: left, Y: near}, {X: right, Y: near}, {X: right, Y: far}, {X: left, Y: far}}
			c.FillPolygon(scale[int(min(max(share, 0), 1)*float64(len(scale)-1)+0.5)], c.ClipPolygonXY(corners))
		}
	}
}
