package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// The roles that any number of columns may have. Their text is the name of their flag too.
const (
	KnownBefore Role = "known-before"
	KnownAfter  Role = "known-after"
	ItemFact    Role = "items-file"
	Kept        Role = "keep"
)

// ExtraRoles returns the roles that any number of columns may have.
func ExtraRoles() []Role { return []Role{KnownBefore, KnownAfter, ItemFact, Kept} }

// Prefix starts the name of a column that says its own role, as convert writes it.
var Prefix = map[Role]string{KnownBefore: "known_before:", KnownAfter: "known_after:", ItemFact: "item_fact:", Kept: "kept_"}

// Extra is a column whose text is passed on as it is: that of the bundle, or one with an extra role.
type Extra struct {
	Name    string
	Role    Role
	Default bool // the options do not name it
	Numeric bool // by the export's own account
	column  int
}

// durationLine is the name of the line of pyKT's text that holds the time taken.
const durationLine = "duration"

// HasExtra reports whether a file has a column that the options could name for an extra role.
func HasExtra(file *grid.File, role Role, name string) bool {
	for _, h := range headers(file) {
		if h.extraNamed(role, name) != absent {
			return true
		}
	}
	if isBlockHead(file.Head[0]) {
		return key(name) == durationLine
	}
	return numberedHeader(file.Head).named(name) != absent
}

func (h header) extraNamed(role Role, name string) int {
	if column := slices.Index(h.names, Prefix[role]+name); column != absent {
		return column
	}
	if column := h.named(name); column != absent {
		return column
	}
	return slices.IndexFunc(h.names, func(own string) bool {
		_, bare := roleOfName(own)
		return bare != "" && key(bare) == key(name)
	})
}

// roleOfName splits the name of a column that says its own role. Kept columns are kept only on request.
func roleOfName(name string) (role Role, bare string) {
	for _, role := range []Role{KnownBefore, KnownAfter, ItemFact} {
		if bare, found := strings.CutPrefix(name, Prefix[role]); found && bare != "" {
			return role, bare
		}
	}
	return "", ""
}

// isNamedAs reports whether the options give a column one of some extra roles.
func (l *Layout) isNamedAs(h header, column int, roles ...Role) bool {
	for _, role := range roles {
		if slices.ContainsFunc(l.options.Extras[role], func(name string) bool { return name != NoColumn && h.extraNamed(role, name) == column }) {
			return true
		}
	}
	return false
}

// useExtras takes the columns that the options name, those that say their own role, and those that are usual in an export. It returns them.
func (l *Layout) useExtras(h header, usual map[Role][]string) (columns []int, err error) {
	if err := l.useBundle(h); err != nil {
		return nil, err
	}
	for _, role := range ExtraRoles() {
		for _, name := range l.options.Extras[role] {
			if name == NoColumn {
				continue
			}
			extra := Extra{Name: name, Role: role, column: h.extraNamed(role, name)}
			if extra.column == absent {
				return nil, fmt.Errorf("--%s is %s, but the columns are %s", role, cell.Quote(name), h.list(nil))
			}
			if at := slices.IndexFunc(usual[role], func(other string) bool { return key(other) == key(name) }); at != absent {
				extra.Name = usual[role][at]
			} else if _, bare := roleOfName(name); bare != "" && role != Kept {
				extra.Name = bare
			}
			if other := l.addExtra(extra); other != "" && other != role {
				return nil, fmt.Errorf("%s is given to both --%s and --%s: choose one", cell.Quote(name), other, role)
			}
		}
	}
	for column, name := range h.names {
		if role, bare := roleOfName(name); role != "" {
			l.addExtra(Extra{Name: bare, Role: role, Default: true, column: column})
		}
	}
	for _, role := range ExtraRoles() {
		for _, name := range usual[role] {
			if column := h.named(name); column != absent {
				l.addExtra(Extra{Name: name, Role: role, Default: true, Numeric: true, column: column})
			}
		}
	}
	l.describeExtras()
	for _, extra := range l.Extras {
		columns = append(columns, extra.column)
	}
	return columns, nil
}

func (l *Layout) useBundle(h header) error {
	column, isChosen, err := h.chosen(Bundle, l.options)
	if !isChosen {
		if column = h.first(plainNames[Bundle]); column == absent && IsPlainHeader(h.names[:slices.Index(h.names, string(Bundle))+1], nil) {
			column = slices.Index(h.names, string(Bundle))
		}
	}
	if column != absent {
		l.Extras, l.Sources[Bundle] = append(l.Extras, Extra{Name: h.names[column], Role: Bundle, column: column}), h.names[column]
	}
	return err
}

// addExtra adds a column, unless it is turned off or is there already. In that case it returns the role that it has.
func (l *Layout) addExtra(extra Extra) (taken Role) {
	for _, other := range l.Extras {
		if other.column == extra.column && other.Role != Bundle && (other.Role == Kept) == (extra.Role == Kept) {
			return other.Role
		}
	}
	if !extra.Default || !slices.Contains(l.options.Extras[extra.Role], NoColumn) {
		l.Extras = append(l.Extras, extra)
	}
	return ""
}

func (l *Layout) describeExtras() {
	names := map[Role][]string{}
	for _, extra := range l.Extras {
		names[extra.Role] = append(names[extra.Role], extra.Name)
	}
	for _, role := range ExtraRoles() {
		if names[role] != nil {
			l.Sources[role] = shortList(names[role])
		}
	}
}

// checkExtras refuses names that the layout had no use for.
func (l *Layout) checkExtras() error {
	for _, role := range ExtraRoles() {
		for _, name := range l.options.Extras[role] {
			if name != NoColumn && l.Sources[role] == "" {
				return fmt.Errorf("--%s is %s, but the file (%s) has no such column", role, cell.Quote(name), l.Name)
			}
		}
	}
	return nil
}

func (l *Layout) readExtras(a *Answer, row *grid.Row) {
	a.Extras = a.Extras[:0]
	for _, extra := range l.Extras {
		text := cellAt(row, extra.column)
		if extra.Role == Kept && extra.column < len(row.Cells) {
			text = row.Cells[extra.column] // NA too
		}
		a.Extras = append(a.Extras, text)
	}
}

// IsPlainHeader reports the header of a table as convert writes it, with some kept columns.
func IsPlainHeader(names, kept []string) bool {
	return len(names) >= 4 && strings.Join(names[:4], ",") == "student,item,skill,correct" && !slices.ContainsFunc(names[4:], func(name string) bool {
		role, _ := roleOfName(name)
		return role == "" && !words("time skill_name tie_order bundle").has(name) && !strings.HasPrefix(name, Prefix[Kept]) && !slices.Contains(kept, name)
	})
}

// RoleOf returns the role that a column of some name could be taken for, or "".
func RoleOf(name string) Role {
	if name == string(Bundle) {
		return Bundle
	}
	role, _ := roleOfName(name)
	return cmp.Or(role, Role(Names()(name).Role))
}

// NamesIDs reports a name like school_id or classId, whose numbers are categories.
func NamesIDs(name string) bool {
	start, found := strings.CutSuffix(strings.ToLower(name), "id")
	return found && (start == "" || strings.ContainsAny(start[len(start)-1:], "_ .-") || name != strings.ToUpper(name) && name[len(name)-2] == 'I')
}
