package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// mostListed is how many columns a message names.
const mostListed = 12

// list quotes the names of some columns, or of all for nil.
func (h header) list(columns []int) string {
	names := h.names
	if columns != nil {
		names = nil
		for _, column := range columns {
			names = append(names, h.names[column])
		}
	} else {
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	}
	return List(names)
}

// List quotes the first of some names, and counts the rest.
func List(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, cell.Quote(name))
	}
	return shortList(quoted)
}

func shortList(parts []string) string {
	if rest := len(parts) - mostListed; rest > 0 {
		parts = append(parts[:mostListed:mostListed], fmt.Sprintf("and %d more", rest))
	}
	return strings.Join(parts, ", ")
}

// listRuns is List, but shortens a run like q1 to q40 to its ends if there are too many names, so that the odd ones show.
func listRuns(names []string) string {
	if len(names) <= mostListed {
		return List(names)
	}
	var runs []string
	for len(names) > 0 {
		run, end := cell.Quote(names[0]), 1
		for end < len(names) && stem(names[end]) == stem(names[0]) {
			end++
		}
		if end > 1 {
			run += " to " + cell.Quote(names[end-1])
		}
		runs, names = append(runs, run), names[end:]
	}
	return shortList(runs)
}
