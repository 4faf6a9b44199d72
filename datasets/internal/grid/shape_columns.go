package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/internal/numeric"
)

// columns decides which lists are spread over rows, gives each field its column, and returns the header.
//
// There is a row for each outcome. The lists around the outcome are spread, and those beside a list of
// outcomes are spread in step with it. Any other list stays in one cell, as the skills of an answer do.
func (s *shape) columns() (header []string) {
	outcome := cmp.Or(s.find(outcomeRole), s.find(itemRole))
	if outcome != nil {
		s.spreadTo(outcome)
	}
	var valued []*field
	for _, f := range s.fields {
		if (f.hasValues || f.members == nil) && !f.inUnspreadMap() {
			valued = append(valued, f)
		}
	}
	// Inner fields choose their names first: the time of an answer goes before that of its student.
	slices.SortStableFunc(valued, func(a, b *field) int { return b.spreadDepth() - a.spreadDepth() })
	names, taken := map[*field]string{}, map[string]bool{}
	for _, f := range valued {
		name := s.nameOf(f)
		isTotal := outcome != nil && f.spreadDepth() < outcome.spreadDepth() && s.names.of(name).Role == outcomeRole
		if taken[name] || isTotal {
			name = "record." + f.path(nil)
		}
		names[f], taken[name] = name, true
	}
	s.shorten(valued, names)
	for _, f := range s.fields {
		if name := names[f]; name != "" {
			f.column, header = len(header), append(header, name)
		} else if f.isMap && !f.spread && !f.parent.inUnspreadMap() && s.hint(f.name).Role == skillRole {
			f.keyColumn, header = len(header), append(header, f.name)
		}
	}
	return s.addKeys(header, outcome)
}

func (f *field) inUnspreadMap() bool {
	return f != nil && (f.isMap && !f.spread || f.parent.inUnspreadMap())
}

func (f *field) spreadDepth() (lists int) {
	for ; f != nil; f = f.parent {
		if f.spread {
			lists++
		}
	}
	return lists
}

// owner returns the field that gives a field its name: the map for its entries.
func (f *field) owner() *field {
	for f.name == entries && f.parent != nil && f.parent.isMap {
		f = f.parent
	}
	return f
}

// roleOf returns the strongest hint of a field's possible names.
func (s *shape) roleOf(f *field) Hint {
	own := f.owner()
	if f.parent.isMap && s.hint(own.name).Strength == Unknown {
		return Hint{outcomeRole, Vague}
	}
	if whole := s.names.of(own.path(nil)); whole.Strength >= Plain {
		return whole
	}
	return s.hint(own.name)
}

// find returns the field that most likely has a role, or nil.
func (s *shape) find(role string) *field {
	questions, items := map[*field]bool{}, map[*field]bool{} // the levels that name an item or a skill, and an item
	for _, f := range s.fields {
		if hint := s.roleOf(f); hint.Role == itemRole || hint.Role == skillRole {
			questions[f.level()], items[f.level()] = true, items[f.level()] || hint.Role == itemRole
		}
	}
	var best *field
	var most []int
	for _, f := range s.fields {
		hint := s.roleOf(f)
		// Beside one item, a vague list or map describes one answer: the options that were ticked, say.
		own := f.owner()
		if hint.Role != role || !f.hasValues || hint.Strength == Vague && own.repeats() && items[own.parent.level()] {
			continue
		}
		kind, _ := cell.Outcome(f.sample)
		// Beside an item, the outermost outcome is the answer's and an inner one an option's. Elsewhere the outermost is a total.
		isAsked, depth := questions[f.level()] || f.repeats() && !questions[f.parent.level()], f.depth()
		if isAsked {
			depth = -depth
		}
		rank := []int{numeric.Bit(hint.Strength == Chosen), numeric.Bit(kind != cell.Unreadable), numeric.Bit(isAsked), depth, int(hint.Strength)}
		if slices.Compare(rank, most) > 0 {
			best, most = f, rank
		}
	}
	return best
}

func (s *shape) spreadTo(outcome *field) {
	list := outcome.owner()
	if list.isList && s.hint(list.name).Role == outcomeRole && s.names.of(list.name).Strength == Unknown && list.parent.byName["uid"] != nil {
		return // pyKT's lists, whose layout spreads them and knows their padding
	}
	for f := outcome; f != nil; f = f.parent {
		f.spread, f.leads = f.repeats(), true
	}
	for _, sibling := range list.parent.members {
		role := s.hint(sibling.name)
		if sibling != list && (list.isList && sibling.isList || list.isMap && sibling.isMap) {
			sibling.spread, sibling.strict = true, role.Strength >= Plain
		}
	}
}

// nameOf names a column by its path within the innermost list that is spread.
func (s *shape) nameOf(f *field) string {
	if own := f.owner(); own.spread && f.parent.isMap && s.hint(own.name).Strength == Unknown {
		return "response"
	} else if own.spread {
		return s.best(own.name, singular(own.name), own.path(nil))
	}
	list := f.parent
	for list.parent != nil && !list.spread && !list.parent.isMap {
		list = list.parent
	}
	name := f.path(list)
	switch {
	case list == f.parent && list.parent != nil && (name == "id" || name == "name"): // the id in a list of students is the student
		return s.best(name, singular(list.owner().name)+"."+name, f.path(nil))
	case f.parent.isList && !f.parent.spread && f == f.parent.identifier(): // a list of objects stands for that of their ids
		return s.best(f.parent.path(list), name, f.path(nil))
	}
	return s.best(name, f.path(nil))
}

// identifier returns the member that tells the objects of a list apart, or nil.
func (f *field) identifier() *field {
	for _, ending := range []string{"id", "code", "name", "title", "label", ""} {
		for _, m := range f.members {
			name := strings.ToLower(m.name)
			if m.hasValues && (ending != "" && strings.HasSuffix(name, ending) || len(f.members) == 1 || name == singular(strings.ToLower(f.name))) {
				return m
			}
		}
	}
	return nil
}

// checkSkills refuses a list of skills whose objects have no member that is known to name them.
func (s *shape) checkSkills(header []string) error {
	if slices.ContainsFunc(header, func(name string) bool { return s.names.of(name).Role == skillRole }) {
		return nil
	}
	for _, f := range s.fields {
		if f.isList && f.members != nil && !f.spread && s.hint(f.name) == (Hint{skillRole, Plain}) {
			return fmt.Errorf("the entries of %s have no id or name: say what names a skill, as in --skill %s, or give '--skill none'",
				cell.Quote(f.name), cell.Quote(f.members[0].path(nil)))
		}
	}
	return nil
}

// shorten calls result.correct just correct if no other column has that role, and drops skill.name where there is a skill.id.
func (s *shape) shorten(fields []*field, names map[*field]string) {
	strongest := map[string]Strength{}
	for _, f := range fields {
		hint := s.names.of(names[f])
		strongest[hint.Role] = max(strongest[hint.Role], hint.Strength)
	}
	for _, f := range fields {
		whole, own := s.names.of(names[f]), s.names.of(f.name)
		id := f.parent.byName["id"]
		switch {
		case !strings.Contains(names[f], ".") || strings.HasPrefix(names[f], "record."):
		case whole.Strength == Unknown && own.Strength > strongest[own.Role] && (own.Strength > Vague || own.Role == outcomeRole):
			names[f], strongest[own.Role] = f.name, own.Strength
		case whole.Strength == Plain && id != nil && id != f && s.names.of(names[id]).Role == whole.Role:
			delete(names, f)
		}
	}
}

// addKeys makes columns of the keys of the maps around the outcome. The innermost are items and the next students, unless a field is.
func (s *shape) addKeys(header []string, outcome *field) []string {
	has := func(role string) bool {
		return slices.ContainsFunc(header, func(name string) bool { return s.names.of(name).Role == role && s.names.of(name).Strength >= Plain })
	}
	innermost := true
	for f := outcome; f != nil; f = f.parent {
		if f.isMap && f.spread {
			name := "key"
			if innermost && !has(itemRole) {
				name = itemRole
			} else if !innermost && !has(studentRole) {
				name = studentRole
			}
			f.keyColumn, header = len(header), append(header, name)
		}
		innermost = innermost && !f.spread
	}
	return header
}
