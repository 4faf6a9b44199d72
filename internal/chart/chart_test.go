package chart_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/internal/chart"
)

// drawn parses a figure as XML, and returns its elements' names and its texts.
func drawn(t *testing.T, f chart.Figure) (elements, texts []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := f.WriteSVG(&svg); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(svg.String(), "NaN") || strings.Contains(svg.String(), "Inf") {
		t.Fatalf("a coordinate is not finite in %+v", f)
	}
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements, texts
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			elements = append(elements, token.Name.Local)
		case xml.CharData:
			texts = append(texts, string(token))
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const name = "</text><script>\x00\xff&"
	axis := chart.Axis{Label: name, Names: []string{name}}
	elements, texts := drawn(t, chart.Figure{Title: name, Panels: []chart.Panel{{
		Title: name, X: axis, Y: axis, Heat: &chart.Heat{Label: name, Rows: [][]float64{{0.5}}},
		Series: []chart.Series{{Name: name}},
	}}})
	if slices.Contains(elements, "script") {
		t.Error("a name became an element")
	}
	if shown := strings.Count(strings.Join(texts, ""), "</text><script> \ufffd&"); shown != 8 {
		t.Errorf("the name shows %d times, want 8", shown)
	}
}

func TestTicksAreRound(t *testing.T) {
	_, texts := drawn(t, chart.Figure{Panels: []chart.Panel{{
		X:      chart.Axis{Log: true},
		Series: []chart.Series{{X: []float64{3, 30}, Y: []float64{-0.21, 0.31}}},
	}}})
	if got, want := strings.Join(strings.Fields(strings.Join(texts, " ")), " "), "2 5 10 20 -0.2 -0.1 0.0 0.1 0.2 0.3"; got != want {
		t.Errorf("the ticks are %s, want %s", got, want)
	}
}

func TestAnyNumbersDraw(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	odd := []float64{0, 0, 1, -1, 0.5, 1e-300, 1e300, 1e17, math.NaN(), math.Inf(1), math.Inf(-1)}
	numbers := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = odd[random.IntN(len(odd))]
		}
		return values
	}
	axis := func() chart.Axis {
		return chart.Axis{Log: random.IntN(3) == 0, Whole: random.IntN(3) == 0, Min: numbers(1)[0], Max: numbers(1)[0]}
	}
	for range 300 {
		n := random.IntN(4)
		series := chart.Series{Mark: chart.Mark(random.IntN(8)), X: numbers(n), Y: numbers(n), Low: numbers(n), High: numbers(n)}
		if elements, _ := drawn(t, chart.Figure{Panels: []chart.Panel{{X: axis(), Y: axis(), Series: []chart.Series{series}}}}); elements[0] != "svg" {
			t.Fatalf("the first element is %s", elements[0])
		}
	}
}
