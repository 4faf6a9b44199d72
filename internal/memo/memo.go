// Package memo lets fits of the same data share what they would each compute from it.
//
// An experiment gives the jobs of one fold contexts with the same Table. Any step of a fit whose
// result follows from a few comparable values, such as a log's pointer and a seed, wraps itself in Do.
// Shared results keep their pointers, so they can be in the keys of later steps.
package memo

import (
	"context"
	"sync"
)

// Table holds results for as long as it is referred to. The zero value is empty and ready.
type Table struct {
	results sync.Map // of func() (V, error)
}

type tableKey struct{}

// With returns a context under which Do uses the table.
func With(ctx context.Context, table *Table) context.Context {
	return context.WithValue(ctx, tableKey{}, table)
}

// Try returns the result of compute, which runs once for each key in the context's table, and every time without one.
// The key must hold all that decides the result, and be of a type of the caller's own. Nobody may change the result.
func Try[K comparable, V any](ctx context.Context, key K, compute func() (V, error)) (V, error) {
	table, shared := ctx.Value(tableKey{}).(*Table)
	if !shared {
		return compute()
	}
	result, _ := table.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}

// Do is Try for work that cannot fail.
func Do[K comparable, V any](ctx context.Context, key K, compute func() V) V {
	value, _ := Try(ctx, key, func() (V, error) { return compute(), nil })
	return value
}
