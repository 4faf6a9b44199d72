package grid

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// Names tells what the name of a column suggests.
type Names func(name string) Hint

func (n Names) of(name string) Hint {
	if n == nil {
		return Hint{}
	}
	return n(name)
}

// Hint is what a column may be for, and how sure that is.
type Hint struct {
	Role     string // the name of its flag
	Strength Strength
}

// Strength orders hints.
type Strength int

// The strengths of hints.
const (
	Unknown Strength = iota
	Vague
	Plain
	Chosen // by the user
)

// The roles that decide how nested records become rows.
const (
	studentRole = "student"
	itemRole    = "item"
	skillRole   = "skill"
	outcomeRole = "correct"
)

// field is one place in the shape of some records, such as the score in each entry of their logs.
type field struct {
	name    string
	parent  *field
	members []*field
	byName  map[string]*field

	hasValues bool   // other than objects
	isList    bool   // of values or of objects
	isMap     bool   // an object whose keys are data, as in {"q1": 1, "q2": 0}; it counts as the list of its values
	sample    string // the first value

	spread    bool // each element gives rows of its own
	leads     bool // it holds the outcome, and so says how many rows there are
	strict    bool // it must have an element for each outcome
	column    int
	keyColumn int
}

const (
	noColumn = -1
	maxKeys  = 1 << 14
	maxDepth = 16 // of the objects whose members are columns
)

func newField(name string, parent *field) *field {
	return &field{name: name, parent: parent, column: noColumn, keyColumn: noColumn}
}

func (f *field) repeats() bool { return f.isList || f.isMap }

// level returns the innermost list that a field is in or is, or else the root.
func (f *field) level() *field {
	for f.parent != nil && !f.repeats() {
		f = f.parent
	}
	return f
}

// path returns the names from below an ancestor down to a field, joined by points.
func (f *field) path(ancestor *field) string {
	if f.parent == nil || f.parent == ancestor || f.parent.parent == nil {
		return f.name
	}
	return f.parent.path(ancestor) + "." + f.name
}

// depth counts the lists that a field is in or is.
func (f *field) depth() (lists int) {
	for ; f != nil; f = f.parent {
		if f.repeats() {
			lists++
		}
	}
	return lists
}

// shape is the fields that some records have.
type shape struct {
	names  Names
	root   *field
	fields []*field
}

// entries is the name of a map's one member, which stands for all its values.
const entries = ""

func (s *shape) member(f *field, name string) *field {
	m := f.byName[name]
	if m == nil {
		if f.byName == nil {
			f.byName = map[string]*field{}
		}
		m = newField(name, f)
		f.byName[name], f.members, s.fields = m, append(f.members, m), append(s.fields, m)
	}
	return m
}

// learn adds the fields of a value.
func (s *shape) learn(f *field, value gjson.Result, depth int) {
	switch value = unwrap(value); {
	case len(s.fields) > maxKeys || depth > maxDepth || value.Type == gjson.Null:
	case value.IsArray():
		f.isList = true
		for _, element := range value.ForEach {
			s.learn(f, element, depth+1)
		}
	case !value.IsObject():
		if f.hasValues = true; f.sample == "" {
			f.sample = value.String()
		}
	case f.parent != nil && (f.isMap || f.members == nil && !f.isList && s.isMap(f, value)):
		f.isMap = true
		for _, entry := range value.ForEach {
			s.learn(s.member(f, entries), entry, depth+1)
		}
	default:
		for key, member := range value.ForEach {
			s.learn(s.member(f, key.Str), member, depth+1)
		}
	}
}

// isMap tells an object whose keys are data. None of them is a known name, and they are numbers, or the values
// are outcomes or the weights of skills, or they are several containers that are alike.
func (s *shape) isMap(f *field, object gjson.Result) bool {
	if s.names == nil {
		return false
	}
	size, start := 0, ""
	alike, outcomes, numbered := true, true, true
	for key, value := range object.ForEach {
		if s.hint(key.Str).Strength > Unknown || s.names(f.name+"."+key.Str).Strength == Chosen {
			return false
		}
		if size++; size > maxKeys {
			break
		}
		kind, _ := cell.Outcome(value.String())
		outcomes, numbered = outcomes && kind != cell.Unreadable, numbered && isNumber(key.Str)
		own := startOf(value)
		start = cmp.Or(start, own)
		alike = alike && (own == "" || own == start)
	}
	switch role := s.hint(f.name).Role; {
	case size == 0:
		return false
	case numbered, role == outcomeRole, role == skillRole && outcomes:
		return true
	case f.parent.isMap:
		return outcomes || alike
	}
	return size > 1 && alike && strings.ContainsAny(start, "{[")
}

// startOf returns how a value starts: a bracket and in a list of objects the first key, or "" if it is empty.
func startOf(value gjson.Result) string {
	if value.IsObject() {
		return "{"
	} else if !value.IsArray() {
		return "value"
	}
	for _, element := range value.ForEach {
		for key := range element.ForEach {
			return "[" + key.Str
		}
	}
	return ""
}

// hint takes the name of a list for that of its elements.
func (s *shape) hint(name string) Hint { return s.names.of(s.best(name, singular(name))) }

// singular makes item of items, item_list and itemSeq.
func singular(name string) string {
	lower := strings.ToLower(name)
	for _, ending := range []string{"s", "list", "seq", "sequence"} {
		if len(lower) == len(name) && len(name) > len(ending) && strings.HasSuffix(lower, ending) {
			return strings.TrimRight(name[:len(name)-len(ending)], "_ -")
		}
	}
	return name
}

// best returns the first of the names with the strongest hint.
func (s *shape) best(names ...string) string {
	return slices.MaxFunc(names, func(a, b string) int { return int(s.names.of(a).Strength - s.names.of(b).Strength) })
}

// unwrap takes MongoDB's {"$oid": "..."} and {"$date": ...} for the values that they hold.
func unwrap(value gjson.Result) gjson.Result {
	if value.Type == gjson.JSON && value.Raw[0] == '{' && strings.HasPrefix(strings.TrimSpace(value.Raw[1:]), `"$`) {
		for _, inner := range value.ForEach {
			return inner
		}
	}
	return value
}
