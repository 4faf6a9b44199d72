package irt

import (
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/optim"
)

// mostRepeats is the most answers of one student to an item that wrongProducts takes.
const mostRepeats = 16

// wrongProducts sums the log chances of wrong answers to ogives that have no tables.
// Such a chance is 1 / (1 + odds), and along evenly spaced nodes the odds are a geometric series. So an item
// costs two exponentials, and logarithms are taken only when the product of the denominators nears overflow.
type wrongProducts struct {
	noted   [mostRepeats + 1][]ogive // by the number of answers
	product []float64
}

func (w *wrongProducts) note(x item, times int) { w.noted[times] = append(w.noted[times], x.ogive()) }

// addTo adds the log chances of the items noted, and forgets them.
func (w *wrongProducts) addTo(logs, abilities []float64) {
	for times, items := range w.noted {
		for len(items) > 0 {
			items = w.multiply(items, abilities)
			for q, product := range w.product {
				logs[q] -= float64(times) * numeric.Log(product)
			}
		}
		w.noted[times] = w.noted[times][:0]
	}
}

// multiply sets the product from as many items as it can hold, and returns the others.
func (w *wrongProducts) multiply(items []ogive, abilities []float64) []ogive {
	const mostLog = 700
	w.product = optim.Resize(w.product, len(abilities))
	for q := range w.product {
		w.product[q] = 1
	}
	bound, highest := 0.0, abilities[len(abilities)-1]
	for n, o := range items {
		if bound += 1 + max(0, o.logit(highest)); bound > mostLog && n > 0 {
			return items[n:]
		}
		even, ratio := o.odds(abilities)
		odd, square, product := even*ratio, ratio*ratio, w.product // two series overlap in the processor
		for ; len(product) >= 2; product = product[2:] {
			product[0], product[1], even, odd = product[0]*(1+even), product[1]*(1+odd), even*square, odd*square
		}
		if len(product) > 0 {
			product[0] *= 1 + even
		}
	}
	return nil
}
