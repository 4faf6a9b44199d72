package datasets

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// option is one of the ReadOptions that a run stores.
type option struct {
	flag  string
	value reflect.Value
}

// stored finds the options by their JSON names, so that a new one is remembered without a word here. Columns go by their roles.
func (o *ReadOptions) stored() (options []option) {
	for field, value := range reflect.ValueOf(o).Elem().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.IsExported() && name != "-" && name != "columns" {
			options = append(options, option{strings.ReplaceAll(name, "_", "-"), value})
		}
	}
	return options
}

// String spells an option as it is typed.
func (o option) String() string {
	if o.value.Kind() != reflect.Slice {
		return spellFlag(o.flag, fmt.Sprint(o.value))
	}
	var elements []string
	for _, element := range o.value.Seq2() {
		elements = append(elements, fmt.Sprint(element))
	}
	if slices.Contains(ExtraRoles(), Role(o.flag)) {
		for i, element := range elements {
			elements[i] = spellFlag(o.flag, element)
		}
		return strings.Join(elements, " ")
	}
	return spellFlag(o.flag, strings.Join(elements, ","))
}

func spellFlag(flag, value string) string {
	if strings.ContainsFunc(value, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`*?;|()[]"'`, r) }) {
		value = fmt.Sprintf("%q", value)
	}
	return "--" + flag + " " + value
}

// Flags returns the options that are set, as they are typed.
func (o ReadOptions) Flags() (flags []string) {
	for _, role := range Roles() {
		if column := o.Columns[role]; column != "" {
			flags = append(flags, spellFlag(string(role), column))
		}
	}
	for _, option := range o.stored() {
		if !option.value.IsZero() {
			flags = append(flags, option.String())
		}
	}
	return flags
}

// Without returns the options but for those whose flags pass a test.
func (o ReadOptions) Without(isFlag func(name string) bool) ReadOptions {
	o.Columns = maps.Clone(o.Columns)
	maps.DeleteFunc(o.Columns, func(role Role, _ string) bool { return isFlag(string(role)) })
	for _, option := range o.stored() {
		if isFlag(option.flag) {
			option.value.SetZero()
		}
	}
	return o
}

// files returns the options that name files.
func (o *ReadOptions) files() []*string { return []*string{&o.SkillsFile, &o.Key, &o.ItemsFile} }

// Files returns the paths of the files that the options name.
func (o ReadOptions) Files() (paths []string) {
	for _, path := range o.files() {
		if *path != "" {
			paths = append(paths, *path)
		}
	}
	return paths
}

// From returns the options for use outside the folder in which they were given. A file that is not there keeps its path.
func (o ReadOptions) From(folder string) ReadOptions {
	for _, path := range o.files() {
		if there := filepath.Join(folder, *path); *path != "" && !filepath.IsAbs(*path) && atomicfile.IsFile(there) {
			*path = there
		}
	}
	return o
}

func (o ReadOptions) earlier() ReadOptions {
	if o.Earlier == nil {
		return ReadOptions{}
	}
	return *o.Earlier
}

// WithEarlier returns the options that a run remembers: those given, and the Earlier ones for the rest.
func (o ReadOptions) WithEarlier() ReadOptions {
	earlier := o.earlier()
	for i, option := range o.stored() {
		if option.value.IsZero() {
			option.value.Set(earlier.stored()[i].value)
		}
	}
	if len(earlier.Columns) > 0 {
		given := o.Columns
		o.Columns = maps.Clone(earlier.Columns)
		maps.Copy(o.Columns, given)
	}
	o.Earlier = nil
	return o
}

func (o ReadOptions) validateAsEarlier() error {
	if err := o.Validate(); err != nil {
		return fmt.Errorf("how the training data was read: %w", err)
	}
	return nil
}

// adopt takes from the options of one file those that bear on all files together.
func (r *reader) adopt(options ReadOptions) {
	if len(r.reading.Files) == 0 {
		r.options = options
	}
	r.options.SkillsFile = cmp.Or(r.options.SkillsFile, options.SkillsFile)
	r.options.ItemsFile = cmp.Or(r.options.ItemsFile, options.ItemsFile)
	r.reading.threshold = cmp.Or(r.reading.threshold, options.Threshold)
}

// recollection works out which of the options of a run apply to a later file.
type recollection struct {
	ctx            context.Context
	file           *grid.File
	earlier        ReadOptions
	options        ReadOptions // so far
	taken, dropped []string
}

const readAsTrained = "read as the training data was, with "

// IsReminder reports a note that only tells which Earlier options were used, and so warns of nothing.
func IsReminder(note string) bool { return strings.Contains(note, ": "+readAsTrained) }

// resolve returns the options for one file: those given, and of the Earlier ones those that apply to it. The remarks say which did.
func (o ReadOptions) resolve(ctx context.Context, file *grid.File) (options ReadOptions, remarks []string, err error) {
	if o.Earlier == nil {
		return o, nil, nil
	}
	c := &recollection{ctx: ctx, file: file, earlier: *o.Earlier, options: o}
	if c.earlier.Rows == Merged {
		c.earlier.Rows = ""
	}
	c.forgetAbsentExtras()
	// All are taken first, since a file may be unreadable without any one of them.
	var recalled []option
	for i, earlier := range c.earlier.stored() {
		if own := c.options.stored()[i]; own.value.IsZero() && !earlier.value.IsZero() {
			own.value.Set(earlier.value)
			recalled = append(recalled, own)
		}
	}
	if err := c.checkKey(o.Key); err != nil {
		return o, nil, err
	}
	c.recallColumns()
	for _, option := range recalled {
		if option.value.IsZero() {
			continue
		}
		if reason := c.reasonAgainst(option.flag); reason != "" {
			c.dropped = append(c.dropped, fmt.Sprintf("%s (%s)", option, reason))
			option.value.SetZero()
		} else {
			c.taken = append(c.taken, option.String())
		}
	}
	if c.taken != nil {
		remarks = append(remarks, readAsTrained+strings.Join(c.taken, " "))
	}
	if c.dropped != nil {
		remarks = append(remarks, "unlike the training data, read without "+strings.Join(c.dropped, ", "))
	}
	return c.options, remarks, nil
}

// forgetAbsentExtras drops the remembered side and kept columns that the file lacks, or that a flag gives the other role.
func (c *recollection) forgetAbsentExtras() {
	for _, role := range ExtraRoles() {
		names := c.earlier.extras()[role]
		if names == nil || *c.options.extras()[role] != nil {
			continue
		}
		var present []string
		for _, name := range *names {
			switch {
			case name != NoColumn && role != layout.Kept && slices.Contains(slices.Concat(c.options.KnownBefore, c.options.KnownAfter), name):
				c.dropped = append(c.dropped, spellFlag(string(role), name)+" (a flag gives that column another role)")
			case name == NoColumn || layout.HasExtra(c.file, role, name):
				present = append(present, name)
			default:
				c.dropped = append(c.dropped, spellFlag(string(role), name)+" (there is no such column)")
			}
		}
		*names = present
	}
}

// try reads the head of the file with the options so far, but for some.
func (c *recollection) try(without ...string) trial {
	return try(c.ctx, c.file, nil, c.options.Without(func(flag string) bool { return slices.Contains(without, flag) }))
}

// isGraded reports whether the file says itself which answers are right, in another column than training took.
func (c *recollection) isGraded() bool {
	if c.isPlain() {
		return true
	}
	_, hasColumn := layout.Column(c.file, c.earlier.Columns[CorrectColumn])
	plain := c.try("key", "threshold", "missing")
	return !hasColumn && plain.err == nil && layout.Names()(plain.Columns[CorrectColumn]) == grid.Hint{Role: string(CorrectColumn), Strength: grid.Plain}
}

// isPlain reports a table as convert writes it, in which the options of its source have had their effect.
func (c *recollection) isPlain() bool {
	return layout.IsPlainHeader(c.file.Head[0].Cells, c.options.Keep) &&
		!slices.ContainsFunc(c.file.Head[1:], func(row grid.Row) bool { return row.Cell(3) != "0" && row.Cell(3) != "1" })
}

// checkKey drops a remembered key where the file needs none, and refuses to go on without one that it needs.
func (c *recollection) checkKey(given string) error {
	switch key := c.options.Key; {
	case key == given:
	case c.isGraded():
		c.options.Key, c.dropped = "", append(c.dropped, spellFlag("key", key)+" (the file has its outcomes)")
	case !atomicfile.IsFile(key):
		return fmt.Errorf("the training data was graded with the key %s, which is gone: give it as --key, or --key '' if this file has its outcomes", key)
	}
	return nil
}

func (c *recollection) recallColumns() {
	given := c.options.Columns
	c.options.Columns = map[Role]string{}
	maps.Copy(c.options.Columns, given)
	// Numbers stand for columns only in a table that has no header.
	_, isNumbered := cell.Number(c.earlier.Columns[CorrectColumn])
	isNumbered = isNumbered && !c.try().isTable
	for _, role := range Roles() {
		name := c.earlier.Columns[role]
		if name == "" || given[role] != "" {
			continue
		}
		values, found := layout.Column(c.file, name)
		reason := ""
		switch {
		case name == NoColumn:
			if role == StudentColumn && c.namesStudents() {
				reason = "the file names its students"
			}
		case role != BundleColumn && slices.ContainsFunc(Roles(), func(other Role) bool { return other != BundleColumn && given[other] == name }):
			reason = "a flag gives that column another role"
		case isNumbered:
		case !found:
			reason = "there is no such column"
		case values == nil && c.isPlain():
			reason = "that column is empty"
		}
		if reason == "" {
			c.options.Columns[role], c.taken = name, append(c.taken, spellFlag(string(role), name))
		} else {
			c.dropped = append(c.dropped, fmt.Sprintf("%s (%s)", spellFlag(string(role), name), reason))
		}
	}
}

func (c *recollection) namesStudents() bool {
	names := layout.Names()
	return slices.ContainsFunc(c.file.Head[0].Cells, func(name string) bool {
		return names(name) == grid.Hint{Role: string(StudentColumn), Strength: grid.Plain}
	})
}

// lost reports whether training chose a column for a role, and this file is read with another.
func (c *recollection) lost(role Role) bool {
	return c.earlier.Columns[role] != "" && c.earlier.Columns[role] != c.options.Columns[role]
}

// manyAnswers are enough to tell that a file without a single right one has scores of another kind.
const manyAnswers = 20

// reasonAgainst says why a remembered option does not apply to the file. An option without a rule applies to all.
func (c *recollection) reasonAgainst(flag string) string {
	switch flag {
	case "threshold":
		if c.options.Threshold <= 1 {
			break
		}
		with, without := c.try(), c.try(flag)
		sameColumn := c.earlier.Columns[CorrectColumn] != "" && !c.lost(CorrectColumn) && !c.isPlain()
		if without.err == nil && !with.anyRight() && !sameColumn && (c.isGraded() || c.lost(CorrectColumn) || without.Rows >= manyAnswers) {
			return "no outcome is above 1"
		}
	case "missing":
		if c.isPlain() && (slices.Contains(c.options.Missing, "0") || slices.Contains(c.options.Missing, "1")) {
			return "the outcomes are 0 and 1"
		}
	case "time-unit":
		if c.lost(TimeColumn) {
			return "it is that of another column"
		}
	case "lines", "items", "dates":
		if with := c.try(); flag != "dates" && (with.isTable || c.isPlain()) || with.err != nil && c.try(flag).err == nil {
			return "it does not fit the file"
		}
	case "sheet":
		if c.file.Sheet != c.options.Sheet {
			return "there is no such sheet"
		}
	case "items-file":
		if !atomicfile.IsFile(c.options.ItemsFile) {
			return "it is gone"
		}
	case "skills-file":
		return c.reasonAgainstSkills()
	}
	return ""
}

func (c *recollection) reasonAgainstSkills() string {
	if skill := c.options.Columns[SkillColumn]; skill != "" && skill != c.earlier.Columns[SkillColumn] {
		return "--skill is given"
	}
	read, reason := c.try(), "it is gone"
	if read.err == nil && read.Columns[ItemColumn] == "" {
		return "the file names no items"
	}
	hasOwn := read.Columns[SkillColumn] != ""
	if atomicfile.IsFile(c.options.SkillsFile) {
		if read.err != nil {
			return ""
		}
		if _, err := read.reader.finish(c.ctx); err == nil {
			return ""
		}
		reason = "it does not fit the items"
	}
	if hasOwn && c.isPlain() {
		return reason
	} else if hasOwn { // which are not the skills that the model knows
		c.options.Columns[SkillColumn] = NoColumn
	}
	return reason + ", so items keep the skills that they had in training"
}
