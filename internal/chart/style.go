package chart

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Colours is the number of named series that a figure tells apart.
const Colours = 10

const margin = vg.Length(8)

var (
	paper = color.NRGBA{255, 255, 255, 255}
	ink   = color.NRGBA{28, 34, 44, 255}
	muted = color.NRGBA{84, 92, 106, 255}
	guide = color.NRGBA{140, 147, 158, 255}

	gridLine = draw.LineStyle{Color: color.NRGBA{232, 235, 239, 255}, Width: 0.6}

	// The first six are Okabe and Ito's, which readers with any colour vision tell apart.
	colours = [Colours]color.NRGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {230, 159, 0, 255}, {204, 121, 167, 255},
		{86, 180, 233, 255}, {93, 58, 155, 255}, {120, 94, 60, 255}, {60, 60, 60, 255}, {153, 170, 51, 255},
	}
)

func faded(c color.NRGBA, alpha uint8) color.NRGBA {
	c.A = alpha
	return c
}

func lettering(size vg.Length, c color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: c, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
	}
}

// fit makes any text one line that XML allows, no wider than width.
func fit(label string, style text.Style, width vg.Length) string {
	const longest = 200
	letters := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, label))
	if len(letters) <= longest && style.Width(string(letters)) <= width {
		return string(letters)
	}
	// The middle goes, as ids often differ only at their end.
	for keep := min(len(letters), longest); ; keep-- {
		short := string(letters[:keep-keep/3]) + "…" + string(letters[len(letters)-keep/3:])
		if keep == 0 || style.Width(short) <= width {
			return short
		}
	}
}
