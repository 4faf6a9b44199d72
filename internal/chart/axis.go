package chart

import (
	"math"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// extent is the range of the values along an axis.
type extent struct {
	low, high float64
	filled    bool // to its ends, so it needs no margin
}

func (a Axis) shows(v float64) bool { return math.Abs(v) < 1e100 && (!a.Log || v > 1e-100) }

func (e *extent) cover(a Axis, values ...float64) {
	for _, v := range values {
		if a.shows(v) {
			e.low, e.high = min(e.low, v), max(e.high, v)
		}
	}
}

func (p Panel) sideways() bool { return p.Y.Names != nil }

func (p Panel) extents() (x, y extent) {
	x = extent{math.Inf(1), math.Inf(-1), p.Heat != nil}
	y = x
	if h := p.Heat; h != nil {
		x.cover(p.X, h.First-0.5, h.First+float64(h.columns())-0.5)
		y.cover(p.Y, -0.5, float64(len(h.Rows))-0.5)
	}
	along, alongAxis := &y, p.Y
	if p.sideways() {
		along, alongAxis = &x, p.X
	}
	for _, s := range p.Series {
		x.cover(p.X, s.X...)
		y.cover(p.Y, s.Y...)
		along.cover(alongAxis, s.Low...)
		along.cover(alongAxis, s.High...)
		if s.Mark == Bars {
			along.cover(alongAxis, 0)
		}
	}
	return x, y
}

func (a Axis) limits(data extent) (low, high float64) {
	switch {
	case len(a.Names) > 0:
		return -0.5, float64(len(a.Names)) - 0.5
	case a.Max-a.Min > 1e-50 && a.shows(a.Min) && a.shows(a.Max):
		return a.Min, a.Max
	case data.low > data.high:
		return 0.1, 1
	case a.Log:
		return data.low / 1.5, data.high * 1.5
	case data.filled && data.low < data.high:
		return data.low, data.high
	}
	pad := (data.high - data.low) * 0.04
	if pad <= 1e-9*max(math.Abs(data.high), 1e-9) {
		pad = max(math.Abs(data.high)*0.1, 0.1)
	}
	if data.low == 0 {
		return 0, data.high + pad
	}
	return data.low - pad, data.high + pad
}

// apply styles an axis of about the given length, whose names may take nameRoom each.
func (a Axis) apply(out *plot.Axis, data extent, length, nameRoom vg.Length) {
	out.Min, out.Max = a.limits(data)
	out.Padding, out.LineStyle = 0, draw.LineStyle{Color: guide, Width: 0.6}
	out.Label.TextStyle, out.Label.Padding = lettering(10, ink, draw.XCenter, draw.YBottom), 4
	out.Label.Text = fit(a.Label, out.Label.TextStyle, max(length, 200))
	out.Tick.LineStyle, out.Tick.Length = out.LineStyle, 3
	out.Tick.Label = lettering(9, muted, out.Tick.Label.XAlign, out.Tick.Label.YAlign)
	switch {
	case len(a.Names) > 0:
		var ticks plot.ConstantTicks
		for i, name := range a.Names {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: fit(name, out.Tick.Label, nameRoom)})
		}
		out.Tick.Marker = ticks
	case a.Log:
		out.Scale, out.Tick.Marker = plot.LogScale{}, logTicks(out.Min, out.Max)
	default:
		out.Tick.Marker = roundTicks(out.Min, out.Max, min(max(int(length/35), 3), 10), a.Whole)
	}
}

// roundTicks lie 1, 2 or 5 times a power of ten apart. The library's own are often only two or three.
func roundTicks(low, high float64, most int, whole bool) (ticks plot.ConstantTicks) {
	power := math.Floor(math.Log10((high - low) / float64(most)))
	var step float64
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * math.Pow(10, power); (high-low)/step <= float64(most) {
			break
		}
	}
	if whole {
		step = max(step, 1)
	}
	decimals := max(0, int(-math.Floor(math.Log10(step)+1e-9)))
	for n := math.Ceil(low/step - 1e-9); n*step <= high+step*1e-9 && len(ticks) <= most; n++ {
		value := n*step + 0 // no negative zero
		ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: strconv.FormatFloat(value, 'f', decimals, 64)})
	}
	return ticks
}

// unlabelled keeps the ticks and their grid lines, which the library drops where a label is empty.
func unlabelled(ticks []plot.Tick) (blank plot.ConstantTicks) {
	for _, tick := range ticks {
		blank = append(blank, plot.Tick{Value: tick.Value, Label: " "})
	}
	return blank
}

// logTicks lie at the powers of ten, and at 2 and 5 times those if the range is short.
func logTicks(low, high float64) (ticks plot.ConstantTicks) {
	factors := []string{"1"}
	if high/low < 300 {
		factors = append(factors, "2", "5")
	}
	for power := int(math.Floor(math.Log10(low))); math.Pow10(power) <= high; power++ {
		for _, factor := range factors {
			if value, _ := strconv.ParseFloat(factor+"e"+strconv.Itoa(power), 64); value >= low && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 6, 64)})
			}
		}
	}
	return ticks
}
