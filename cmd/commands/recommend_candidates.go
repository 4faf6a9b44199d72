package commands

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// readCandidates returns the ids in the file of --candidates, and the file as a log if it is a table with a column of items.
func readCandidates(c *cli.Context) (items []string, table *datasets.Log, err error) {
	path := c.String("candidates")
	if atomicfile.IsFile(path) { // a pipe could not be read again
		options, err := recalledOptions(c)
		if err != nil {
			return nil, nil, err
		}
		options = options.Without(func(flag string) bool { return flag == "keep" || flag == "skills-file" })
		options.Columns = maps.Collect(maps.All(options.Columns))
		options.Columns[datasets.StudentColumn], options.Columns[datasets.TimeColumn] = datasets.NoColumn, datasets.NoColumn
		if listed, _, err := datasets.ReadQuestions(c.Context, path, options); err == nil {
			for _, item := range listed.Item {
				if item != datasets.None {
					items = append(items, listed.Items.Name(item))
				}
			}
			if items != nil {
				return items, listed.Log, nil
			}
		}
	}
	text, err := atomicfile.ReadSmall(path)
	if err != nil {
		return nil, nil, err
	}
	if items = strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }); len(items) == 0 {
		return nil, nil, fmt.Errorf("%s names no item", path)
	}
	return items, nil, nil
}

// describeNewItems returns those of the items that training never saw. Each has the skills and facts of the first
// log that gives it any, and failing that the skills of the skills file. A log may be nil.
func describeNewItems(c *cli.Context, v *model.Vocabulary, items []string, logs ...*datasets.Log) ([]engine.Question, error) {
	var names datasets.IDs
	for _, item := range items {
		if v.Items.Find(item) == datasets.None {
			names.Add(item)
		}
	}
	if names.Len() == 0 {
		return nil, nil
	}
	options, err := recalledOptions(c)
	if err != nil {
		return nil, err
	}
	if earlier := options.Earlier; earlier != nil && options.SkillsFile == "" && atomicfile.IsFile(earlier.SkillsFile) {
		options.SkillsFile, options.SkillSeparator = earlier.SkillsFile, cmp.Or(options.SkillSeparator, earlier.SkillSeparator)
	}
	var listed map[string][]string
	if options.SkillsFile != "" {
		if listed, err = datasets.SkillsOfItems(c.Context, names.Names(), options); err != nil {
			return nil, err
		}
	}
	questions, blank := make([]engine.Question, names.Len()), 0
	names.AcceptSpellings()
	for _, log := range logs {
		if log != nil {
			describeFrom(log, &names, questions)
		}
	}
	for i, name := range names.Names() {
		q := &questions[i]
		if q.Item = name; q.Skills == nil {
			q.Skills = listed[name]
		}
		if known, _ := v.Question(name, q.Skills); len(known.Skills) == 0 {
			blank++
		}
	}
	notef(c, "note: candidates that training never saw, such as %q, are scored from their skills: %d", names.Name(0), names.Len())
	if blank > 0 {
		notef(c, "note: %d of those have no skill that the model knows, and come last; --skills-file, or a column of skills in --candidates, gives them some", blank)
	}
	return questions, nil
}

// describeFrom gives the questions, which are numbered as the names are, the skills and facts that they still lack.
func describeFrom(log *datasets.Log, names *datasets.IDs, questions []engine.Question) {
	places := make([]int32, log.Items.Len())
	for item, name := range log.Items.Names() {
		if places[item] = names.Find(name); places[item] == datasets.None {
			continue
		}
		if q := &questions[places[item]]; q.Before == nil {
			for _, fact := range log.ItemFacts {
				if !fact.IsBlank(item) {
					q.Before = append(q.Before, datasets.Value{Column: fact.Name, Text: fact.Category(item), IsCategory: fact.Categories != nil})
				}
			}
		}
	}
	isOpen := make([]bool, len(questions))
	for i, q := range questions {
		isOpen[i] = q.Skills == nil
	}
	for a, item := range log.Item {
		if item == datasets.None || places[item] == datasets.None || !isOpen[places[item]] {
			continue
		}
		q := &questions[places[item]]
		for _, skill := range log.SkillsOf(a) {
			if name := log.Skills.Name(skill); !slices.Contains(q.Skills, name) {
				q.Skills = append(q.Skills, name)
			}
		}
	}
}
