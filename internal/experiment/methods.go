package experiment

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/run"
)

// DescribeRows says what reading does with the rows of a multi-skill answer.
func DescribeRows(rows datasets.Rows) string {
	if rows == datasets.AsIs {
		return "Rows: kept as they are, as in the papers; an answer with several skills may be several rows."
	}
	return "Rows: those of one multi-skill answer are merged, so each answer is scored once."
}

// protocol says, a sentence or two a line, how one set was scored.
func (c Contest) protocol(j *judge) []string {
	d := j.held.data
	lines := append([]string{DescribeRows(d.inputs.Reading.Rows)}, d.describe()...)
	lines = append(lines, c.describeFitting(j)...)
	same := "Every model is scored on the same answers, first answers and unseen items among them"
	if c.Entries != nil && c.Outside != nil {
		same += "; those fitted here predict from earlier answers only"
	} else if c.Entries != nil {
		same += ", each predicted from earlier answers only"
	}
	lines = append(append(lines, same+"."), c.describeOutside()...)
	switch {
	case d.sharesTest():
		lines = append(lines, "Metrics are means over the folds' fits.")
	case j.held.folds > 1:
		lines = append(lines, "Metrics pool the held-out answers of all folds; the table gives means over the folds, and the AUC of a slice compares answers only within a fold.")
	}
	lines = append(lines, c.describeIntervals(j, fmt.Sprint(len(j.held.names), " ")))
	if c.Entries != nil && c.Seeds > 1 {
		lines = append(lines, fmt.Sprintf("Metrics are means over %d seeds; the intervals do not cover the choice of seeds.", c.Seeds))
	} else if c.Entries != nil {
		lines = append(lines, "Each model is fitted with one seed; the intervals do not cover the choice of seed.")
	}
	return append(lines, j.warnings...)
}

// describeIntervals takes the number of students with a space after it, or "".
func (c Contest) describeIntervals(j *judge, number string) string {
	students := len(j.held.names)
	if math.IsNaN(j.size().widening(1)) {
		return fmt.Sprintf("There are too few students for intervals or a verdict: that takes %d, of whom no one or two give most answers, and %d are scored.", leastStudents, students)
	}
	text := fmt.Sprintf("Intervals come from %d resamplings of the %sscored students", c.Draws, number)
	if j.scorer.units < students {
		text += fmt.Sprintf(" in %d random groups", j.scorer.units)
	}
	if text += ", the same for every model"; !j.scorer.exact {
		text += ", with the AUC of a resampling taken to first order"
	}
	if j.held.folds > 1 {
		return text + ". Those of the differences are corrected for the number of models, and allow for training answers that folds share."
	}
	return text + ". Those of the differences are corrected for the number of models."
}

// describeFitting says what the entries do with validation answers.
func (c Contest) describeFitting(j *judge) (lines []string) {
	d := j.held.data
	validates, tunes := d.valid != nil || d.sharesTest(), c.Trials > 0 && slices.ContainsFunc(c.Entries, func(e Entry) bool { return len(e.Knobs) > 0 })
	if slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Settings.Network != nil }) {
		lines = append(lines, d.describeStopping())
	}
	if validates && !tunes && slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Settings.Network == nil }) {
		lines = append(lines, "Classical models have no epoch to choose, and do not use the validation answers.")
	}
	if !tunes {
		return lines
	}
	where := "on a fifth of that fold's training data"
	if validates {
		where = "on the validation answers"
	}
	return append(lines, fmt.Sprintf("Tuning: in each fold, each model with settings to search has %d trials of CMA-ES, the first with its starting settings. "+
		"They are scored by AUC %s, never on its test answers, and the best is fitted again on all its training answers.", c.Trials, where))
}

func (c Contest) describeOutside() []string {
	if c.Outside == nil {
		return nil
	}
	return []string{fmt.Sprintf("Outside predictions (%s) are %s: nothing shows what their models were trained on or saw.",
		strings.Join(c.names()[len(c.Entries):], ", "), Unchecked)}
}

// BySet says each line of some sets once: those of all sets as they are, and the others after the names of theirs.
func (s *Study) BySet(linesOf func(set int) []string) []string {
	var lines, ofAll, ofSome []string
	owners := map[string][]string{}
	for i, set := range s.Sets {
		for _, line := range linesOf(i) {
			if owners[line] = append(owners[line], set.Name); len(owners[line]) == 1 {
				lines = append(lines, line)
			}
		}
	}
	for _, line := range lines {
		if len(owners[line]) == len(s.Sets) {
			ofAll = append(ofAll, line)
		} else {
			ofSome = append(ofSome, "For "+strings.Join(owners[line], ", ")+": "+line)
		}
	}
	return append(ofAll, ofSome...)
}

// methods returns a paragraph for a paper.
func (c Contest) methods(study *Study, judges []*judge) string {
	program, _ := programHash() // the jobs have reported a failure
	sentences := []string{fmt.Sprintf("Models were compared with knowtrace %s (the executable's SHA-256 begins %s).", study.Version, program)}
	for _, set := range study.Sets {
		sentences = append(sentences, describeSet(set))
	}
	reading := c.Sets[0].inputs.Reading
	sentences = append(sentences, "Each hash is that of the answers as they were read.", DescribeRows(reading.Rows))
	if flags := reading.Without(func(flag string) bool { return flag == "rows" || flag == "keep" }).Flags(); flags != nil {
		sentences = append(sentences, "The files were read with "+strings.Join(flags, " ")+".")
	}
	sentences = append(sentences, study.BySet(func(set int) []string {
		j := judges[set]
		lines := slices.Concat(j.held.data.describe(), c.describeFitting(j), []string{c.describeIntervals(j, "")})
		for _, warning := range j.warnings {
			lines = append(lines, examples.ReplaceAllString(strings.TrimPrefix(warning, "WARNING: "), "."))
		}
		for _, failed := range study.Sets[set].Failed {
			lines = append(lines, failed.Name+" failed, and has no score.")
		}
		return lines
	})...)
	sentences = append(sentences, fmt.Sprintf("The resampling has seed %d.", c.Seed))
	return strings.Join(slices.Concat(sentences, c.describeEntries(), c.describeOutside()), " ")
}

// examples matches the end of a warning from where it names students, whose ids have no place in a paper.
var examples = regexp.MustCompile(`, (as ".*" has under ".*"|such as "[^"]*"(, though only with earlier answers)?)\.$`)

func describeSet(set *Comparison) string {
	describe := func(role string, in *run.Input) (text string) {
		if in == nil {
			return ""
		}
		return fmt.Sprintf("%s %d answers of %d students (%d rows merged, %d left out; SHA-256 %s)", role, in.Answers, in.Students, in.MergedRows, in.LeftOutRows, in.SHA256)
	}
	return fmt.Sprintf("The data set %s%s%s%s. Every model is scored on the same %d answers, of %d students.", set.Name,
		describe(" has", &set.Data.Train), describe(", for validation", set.Data.Valid), describe(", and for the test", set.Data.Test), set.Answers, set.Students)
}

// describeEntries gives each one's seeds, and the settings that are not its model's defaults.
func (c Contest) describeEntries() []string {
	if c.Entries == nil {
		return nil
	}
	var models []string
	for _, entry := range c.Entries {
		facts := []string{fmt.Sprint("seed ", entry.Settings.Seed)}
		if c.Seeds > 1 {
			facts[0] = fmt.Sprintf("seeds %d to %d", entry.Settings.Seed, entry.Settings.Seed+uint64(c.Seeds)-1)
		}
		kind, _ := engine.KindNamed(entry.Settings.Model) // an unknown one has failed, and has no settings
		var searched []string
		for _, setting := range kind.Settings() {
			if c.Trials > 0 && slices.ContainsFunc(entry.Knobs, func(k Knob) bool { return k.Name == setting.Name }) {
				searched = append(searched, setting.Name)
			} else if value := setting.Get(entry.Settings); value != setting.Get(kind.DefaultSettings()) {
				facts = append(facts, setting.Name+" "+value)
			}
		}
		if searched != nil {
			facts = append(facts, "tuned: "+strings.Join(searched, ", "))
		} else if c.Trials > 0 {
			facts = append(facts, "nothing to tune")
		}
		if columns := c.sideColumns(); kind.UsesSide() && columns != nil {
			facts = append(facts, "may read the columns "+strings.Join(columns, ", "))
		}
		models = append(models, fmt.Sprintf("%s (%s)", entry.Name, strings.Join(facts, "; ")))
	}
	return []string{"Settings are the defaults of that version, except as given: " + strings.Join(models, ", ") + "."}
}

func (c Contest) sideColumns() (names []string) {
	for _, d := range c.Sets {
		for _, column := range d.train.Side {
			if !slices.Contains(names, column.Name) {
				names = append(names, column.Name)
			}
		}
	}
	return names
}
