package optim

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/engine/model"
)

// Near a maximum, rounding leaves the objective flat or rough while the gradient still points somewhere.
func TestALineSearchThatRoundingStallsEnds(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute) // so that a hang fails
	defer cancel()
	for n := range 300 {
		s := LBFGS{Curvature: []float64{1, 1, 1}, Progress: func(model.Progress) {}, Evaluate: func(x, gradient []float64) (objective float64) {
			clear(gradient)
			for a := range 40 {
				row := [...]float64{1, math.Sin(float64(a + n)), math.Cos(float64(a * n))}
				sign := float64(a%3%2*2 - 1)
				chance := model.Logistic(sign * (row[0]*x[0] + row[1]*x[1] + row[2]*x[2]))
				objective += math.Log(chance)
				for i, value := range row {
					gradient[i] += sign * (1 - chance) * value
				}
			}
			return objective
		}}
		if _, err := s.Maximise(ctx, make([]float64, 3), model.Stopping{Iterations: 1000}); err != nil {
			t.Fatalf("problem %d: %v", n, err)
		}
	}
}
