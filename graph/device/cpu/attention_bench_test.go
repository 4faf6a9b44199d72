package cpu

import (
	"fmt"
	"testing"

	"github.com/knowtrace/knowtrace/graph/device"
)

// BenchmarkAttention counts the products of the pairs that a query sees: two forward, and five backward, which scores them again.
func BenchmarkAttention(b *testing.B) {
	d := New(1)
	for _, shape := range [][2]int{{64, 4}, {256, 8}} {
		for _, span := range []int{50, 200, 2000} {
			for _, form := range []string{"plain", "decay", "bundles"} {
				cols, heads, count := shape[0], shape[1], max(1, 1600/span)
				perAnswer := func() device.Matrix { return randomMatrix(d, count*span, cols, 1) }
				args := device.Attention{
					Windows: equalWindows(d, count, span), Heads: heads, Span: span, Out: perAnswer(),
					Queries: device.Rows{Table: perAnswer()}, Keys: device.Rows{Table: perAnswer()}, Values: device.Rows{Table: perAnswer()},
					Bias: randomMatrix(d, heads, span+1, 1), State: d.NewMatrix(device.Fixed(device.RingRows(span)), cols),
				}
				gradients := device.AttentionGradients{
					Out: perAnswer(), Queries: perAnswer(), Keys: perAnswer(), Values: perAnswer(), Bias: randomMatrix(d, heads, span+1, 1),
				}
				switch form {
				case "decay":
					args.Decay, gradients.Decay = randomMatrix(d, 1, heads, 1), randomMatrix(d, 1, heads, 1)
				case "bundles":
					args.Places = intsOf(d, count*span, func(row int) int { return row - row%5 })
				}
				forward, bind := d.Attention(args)
				backward, name, product := bind(gradients), fmt.Sprintf("%dx%d/%d/%s/", cols, heads, span, form), count*span*(span-1)/2*cols
				forward()
				timeKernel(b, name+"forward", 2*product, forward)
				timeKernel(b, name+"backward", 5*product, backward)
			}
		}
	}
}

// BenchmarkAttentionLive times one answer, and candidates, against a full ring.
func BenchmarkAttentionLive(b *testing.B) {
	const cols, heads, span = 64, 4, 200
	d := New(1)
	for _, form := range []string{"plain", "decay"} {
		for _, candidates := range []int{0, 1, 64} {
			rows, name := max(candidates, 1), fmt.Sprintf("%s/peek%d", form, candidates)
			x := device.Rows{Table: randomMatrix(d, rows, cols, 1)}
			args := device.Attention{
				Heads: heads, Span: span, Out: randomMatrix(d, rows, cols, 1), Queries: x,
				Bias: randomMatrix(d, heads, span+1, 1), State: randomMatrix(d, device.RingRows(span), cols, 1),
			}
			d.Write(args.State, []float32{span})
			if form == "decay" {
				args.Decay = randomMatrix(d, 1, heads, 1)
			}
			if candidates == 0 {
				args.Windows, args.Keys, args.Values, name = equalWindows(d, 1, 1), x, x, form+"/observe"
				args.From, args.To = d.NewInts(1), d.NewInts(1)
			}
			forward, _ := d.Attention(args)
			timeKernel(b, name, 2*rows*span*cols, forward)
		}
	}
}
