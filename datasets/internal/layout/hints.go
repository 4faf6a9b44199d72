package layout

import (
	"slices"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// Names returns what the names of columns suggest, by which nested records are made into rows.
// The first of the chosen columns are those of the flags.
func Names(chosen ...map[Role]string) grid.Names {
	hints := map[string]grid.Hint{}
	add := func(key string, role Role, strength grid.Strength) {
		if hints[key].Strength < strength && key != "" {
			hints[key] = grid.Hint{Role: string(role), Strength: strength}
		}
	}
	for _, role := range Roles() {
		if role == Skill && len(chosen) > 0 && chosen[0][role] != "" {
			continue // no other list needs to be understood as skills
		}
		for _, key := range plainNames[role].all() {
			add(key, role, grid.Plain)
		}
		for _, key := range vagueNames[role].all() {
			add(key, role, grid.Vague)
		}
	}
	for _, columns := range chosen {
		for _, role := range Roles() {
			if name := columns[role]; name != NoColumn && role != Bundle { // that may be a column with another role
				add(key(name), role, grid.Chosen)
			}
		}
	}
	return func(name string) grid.Hint { return hints[key(name)] }
}

// Column returns the first values of the column of a name, and whether the file has one.
func Column(file *grid.File, name string) (values []string, found bool) {
	for at, h := range headers(file) {
		if column := h.named(name); column != absent && (at == 0 || !slices.ContainsFunc(h.names, isNumber)) {
			return h.values(column), true
		}
	}
	return nil, false
}
