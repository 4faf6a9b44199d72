package irt

import "math"

// wrongProduct adds the log chances of wrong answers to logs, for items without tables or asymptotes, in one dimension.
// Such a chance is 1 / (1 + odds), and along evenly spaced nodes the odds are a geometric series. So an item
// costs two exponentials, and logarithms are taken only when the product of the denominators nears overflow.
type wrongProduct struct {
	logs, product []float64
	bound         float64 // on the logarithm of the product; 0 while it has no factor
}

func (w *wrongProduct) add(x item, abilities []float64) {
	const mostLog = 700
	size := 1 + max(0, x.intercept()+max(x[0]*abilities[0], x[0]*abilities[len(abilities)-1]))
	if w.bound+size > mostLog {
		w.flush()
	}
	if w.bound == 0 {
		for q := range w.product {
			w.product[q] = 1
		}
	}
	w.bound += size
	even, ratio := math.Exp(x[0]*abilities[0]+x.intercept()), math.Exp(x[0]*(abilities[1]-abilities[0]))
	odd, square, product := even*ratio, ratio*ratio, w.product // two series overlap in the processor
	for ; len(product) >= 2; product = product[2:] {
		product[0], product[1], even, odd = product[0]*(1+even), product[1]*(1+odd), even*square, odd*square
	}
	if len(product) > 0 {
		product[0] *= 1 + even
	}
}

func (w *wrongProduct) flush() {
	if w.bound > 0 {
		for q, product := range w.product {
			w.logs[q] -= math.Log(product)
		}
	}
	w.bound = 0
}
