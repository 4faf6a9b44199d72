package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/internal/chart"
)

// Under weak, a right answer is less likely than a wrong one.
const weak = 0.5

func twoPlaces(x float64) string { return fmt.Sprintf("%.2f", x) }

// scope says of whom and of when the class is shown.
func (r *runReport) scope(c *class) string {
	text := "As of each student's last answer."
	if !r.at.IsZero() {
		text = "As of " + r.at.UTC().Format(time.DateTime) + " UTC."
	}
	if len(c.students) < c.of {
		text += fmt.Sprintf(" From %s of the %s; trace gives them all.", number(len(c.students)), count(c.of, "student"))
	}
	return text
}

// classGrid shows students by skills, with the weakest of both first.
func (r *runReport) classGrid(c *class) *Section {
	const mostStudents, mostSkills = 40, 20
	if len(c.students) < 2 {
		return nil
	}
	byMastery := func(a, b []standing) int { return cmp.Compare(meanOf(a, masteryOf), meanOf(b, masteryOf)) }
	noun, skills := strings.ToLower(r.skillNoun()), slices.SortedStableFunc(slices.Values(c.skills[:min(len(c.skills), mostSkills)]), byMastery)
	table, columns := &Table{Header: []string{r.skillNoun(), "Students", "Mean mastery", "Under " + twoPlaces(weak)}}, map[int32]int{}
	var numbers []string
	for column, standings := range skills {
		columns[standings[0].skill], numbers = column, append(numbers, strconv.Itoa(column+1))
		under := len(slices.DeleteFunc(slices.Clone(standings), func(k standing) bool { return k.mastery >= weak }))
		table.Rows = append(table.Rows, []string{
			numbers[column] + ". " + shortened(r.skillTitle(standings[0].skill)), number(len(standings)), twoPlaces(meanOf(standings, masteryOf)), number(under),
		})
	}
	var students [][]standing
	for _, all := range c.students {
		if shown := slices.DeleteFunc(slices.Clone(all), func(k standing) bool { _, has := columns[k.skill]; return !has }); len(shown) > 0 {
			students = append(students, shown)
		}
	}
	slices.SortStableFunc(students, byMastery)
	heat, names := &chart.Heat{Label: "Mastery"}, []string{}
	for _, standings := range spread(students, mostStudents) {
		row := slices.Repeat([]float64{math.NaN()}, len(skills))
		for _, k := range standings {
			row[columns[k.skill]] = k.mastery
		}
		heat.Rows, names = append(heat.Rows, row), append(names, standings[0].student)
	}
	caption := fmt.Sprintf("The weakest students and %ss come first, and a cell is blank where there is no answer. %s", noun, r.scope(c))
	if len(names) < len(students) {
		caption += fmt.Sprintf(" The grid has %d students, spread evenly from the weakest to the strongest.", len(names))
	}
	if len(skills) < len(c.skills) {
		caption += fmt.Sprintf(" Of %s, these are the %d that most students have met.", count(len(c.skills), noun), len(skills))
	}
	return &Section{
		ID: "class", Title: "The class", Table: table, Caption: caption,
		Reading: fmt.Sprintf("Of the %ss shown, the class is weakest in %s, with a mean mastery of %.2f.", noun, quoted(r.skillName(skills[0][0].skill)), meanOf(skills[0], masteryOf)),
		Figure: &chart.Figure{Height: 44 + 12*float64(max(len(names), 4)), Panels: []chart.Panel{
			{X: chart.Axis{Label: r.skillNoun() + ", as numbered below", Names: numbers}, Y: chart.Axis{Label: "Student", Names: names}, Heat: heat},
		}},
	}
}

// help lists the weak skills in which students are furthest behind the others.
func (r *runReport) help(c *class) *Section {
	const mostRows, rowsPerStudent = 20, 2
	if len(c.students) < 2 {
		return nil
	}
	leastAnswers, noun := 3, strings.ToLower(r.skillNoun())
	if !r.model.Vocabulary().HasSkills {
		leastAnswers = 1 // an item is seldom asked twice
	}
	var needs []standing
	medians := map[int32]float64{}
	for _, standings := range c.skills {
		medians[standings[0].skill] = medianOf(standings, masteryOf)
		needs = append(needs, slices.DeleteFunc(slices.Clone(standings), func(k standing) bool { return k.mastery >= weak || k.answers < leastAnswers })...)
	}
	slices.SortStableFunc(needs, func(a, b standing) int { return cmp.Compare(a.mastery-medians[a.skill], b.mastery-medians[b.skill]) })
	table, counts := &Table{Header: []string{"Student", r.skillNoun(), "Mastery", "Class median", "Answers"}}, map[string]int{}
	for _, k := range needs {
		if counts[k.student]++; counts[k.student] <= rowsPerStudent && len(table.Rows) < mostRows {
			table.Rows = append(table.Rows, []string{shortened(k.student), shortened(r.skillName(k.skill)), twoPlaces(k.mastery), twoPlaces(medians[k.skill]), number(k.answers)})
		}
	}
	section := &Section{
		ID: "help", Title: "Who needs help", Caption: r.scope(c),
		Reading: fmt.Sprintf("Mastery is under %.2f in some %s, after at least %s in it, for %s of %s.", weak, noun, count(leastAnswers, "answer"), number(len(counts)), count(len(c.students), "student")),
	}
	if table.Rows != nil {
		section.Table = table
		section.Caption = fmt.Sprintf("Those furthest below the class come first, with at most %d %ss for a student. %s", rowsPerStudent, noun, section.Caption)
	}
	return section
}

// fading lists the skills that stand to lose most. It returns nil if this mastery does not fade.
func (r *runReport) fading(c *class) *Section {
	const mostRows, enoughStudents = 10, 5
	practised, later := func(k standing) float64 { return k.practised }, func(k standing) float64 { return k.later }
	skills := slices.DeleteFunc(slices.Clone(c.skills), func(standings []standing) bool {
		return len(standings) < min(enoughStudents, len(c.skills[0])) || !(meanOf(standings, later) < meanOf(standings, masteryOf))
	})
	if len(skills) == 0 {
		return nil
	}
	change := func(k standing) float64 { return k.later - k.practised }
	slices.SortStableFunc(skills, func(a, b []standing) int { return cmp.Compare(meanOf(a, change), meanOf(b, change)) })
	inLater := fmt.Sprintf("%d days on", laterDays)
	table := &Table{Header: []string{r.skillNoun(), "Students", "Days since practice", "When last practised", "Mastery", inLater}}
	for _, standings := range skills[:min(len(skills), mostRows)] {
		table.Rows = append(table.Rows, []string{
			shortened(r.skillName(standings[0].skill)), number(len(standings)), fmt.Sprintf("%.0f", medianOf(standings, func(k standing) float64 { return k.idleDays })),
			twoPlaces(meanOf(standings, practised)), twoPlaces(meanOf(standings, masteryOf)), twoPlaces(meanOf(standings, later)),
		})
	}
	reading := fmt.Sprintf("%s %s fades most: from %.2f when it was last practised to %.2f after %d more days without practice.",
		r.skillNoun(), quoted(r.skillName(skills[0][0].skill)), meanOf(skills[0], practised), meanOf(skills[0], later), laterDays)
	if meanOf(skills[0], change) > -0.01 {
		reading = fmt.Sprintf("No %s loses as much as 0.01 of its mastery in %d more days without practice.", strings.ToLower(r.skillNoun()), laterDays)
	}
	return &Section{
		ID: "fading", Title: "What is fading", Reading: reading, Table: table,
		Caption: "Mean mastery, and the median days, of the students who have met each. Answers in the others since then count too. " + r.scope(c),
	}
}
