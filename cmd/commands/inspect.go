package commands

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/cmd/internal/terminal"
	"github.com/knowtrace/knowtrace/datasets"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "show how data is understood, what is left out, and what would inflate scores",
		UsageText: "knowtrace inspect --data export.csv\nknowtrace inspect --data train.csv --test test.csv",
		Flags: append([]cli.Flag{
			jsonFlag(),
			&cli.StringSliceFlag{Name: "valid", Usage: "a validation `FILE` to check for students of --data", Category: dataCategory},
			&cli.StringSliceFlag{Name: "test", Usage: "a test `FILE` to check for students of --data", Category: dataCategory},
		}, dataFlags()...),
		Action: inspect,
	}
}

func inspect(c *cli.Context) error {
	files, err := inputFilesFrom(c)
	if err != nil {
		return err
	}
	options, err := readOptionsFrom(c)
	if err != nil {
		return err
	}
	stop := showReading(c, &options)
	found, err := datasets.Inspect(c.Context, files.whole, options, c.StringSlice("valid"), c.StringSlice("test"))
	if stop(); err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(c, found)
	}
	for _, table := range append(fileTables(found.Alike()), countsTable(found)) {
		if err := table.Print(c.App.Writer); err != nil {
			return err
		}
	}
	var lines strings.Builder
	for _, note := range found.Notes {
		fmt.Fprintln(&lines, "Note:", note)
	}
	for _, warning := range found.Warnings {
		fmt.Fprintln(&lines, "Warning:", warning)
	}
	_, err = fmt.Fprint(c.App.Writer, lines.String())
	return err
}

// fileTables gives a table for each group of files that were understood alike.
func fileTables(groups [][]datasets.FileReading) (tables []*terminal.Table) {
	usual := []datasets.Role{datasets.StudentColumn, datasets.ItemColumn, datasets.SkillColumn, datasets.CorrectColumn, datasets.TimeColumn}
	for _, group := range groups {
		file := group[0]
		table := &terminal.Table{Title: file.Path}
		for _, other := range group[1:] {
			table.Title += "\n" + other.Path
		}
		table.Add("format", file.Format)
		table.Add("layout", file.Layout)
		for _, role := range slices.Concat(datasets.Roles(), datasets.ExtraRoles()) {
			if source, isUsed := file.Columns[role]; isUsed {
				table.Add(string(role), source)
			} else if slices.Contains(usual, role) {
				table.Add(string(role), "none")
			}
		}
		if file.Ignored != nil {
			table.Add("ignored", file.IgnoredList())
		}
		tables = append(tables, table)
	}
	return tables
}

func countsTable(found *datasets.Inspection) *terminal.Table {
	table, history := &terminal.Table{}, found.History
	addCount := func(what string, count int) { table.Add(what, strconv.Itoa(count)) }
	addCount("students", found.Students)
	addCount("items", found.Items)
	addCount("skills", found.Skills)
	addCount("answers", found.Answers)
	table.Add("right", fmt.Sprintf("%d (%.2f%%)", found.Correct, 100*float64(found.Correct)/float64(found.Answers)))
	table.Add("answers per student", fmt.Sprintf("least %d, quartiles %d, %d, %d, most %d, mean %.1f",
		history.Least, history.LowerQuartile, history.Median, history.UpperQuartile, history.Most, history.Mean))
	addSome := func(what string, count int) {
		if count > 0 && count != found.Answers {
			addCount(what, count)
		}
	}
	addSome("without an item", found.WithoutItem)
	addSome("without a skill", found.WithoutSkill)
	addSome("with several skills", found.SeveralSkills)
	if found.Bundles > 0 {
		table.Add("bundles", fmt.Sprintf("%d, with %d answers", found.Bundles, found.Bundled))
	}
	for _, side := range found.Side {
		table.Add(fmt.Sprintf("known %s: %s", side.Known, side.Name), describeSide(side))
	}
	const mostFacts = 12 // an embedding has hundreds
	for _, fact := range found.ItemFacts[:min(len(found.ItemFacts), mostFacts)] {
		table.Add("item fact: "+fact.Name, describeSide(fact))
	}
	if more := len(found.ItemFacts) - mostFacts; more > 0 {
		addCount("more item facts", more)
	}
	addCount("rows merged", found.MergedRows)
	for _, reason := range slices.Sorted(maps.Keys(found.LeftOut)) {
		addCount("left out: "+string(reason), found.LeftOut[reason])
	}
	return table
}

func describeSide(side datasets.SideSummary) string {
	text := "numbers"
	if side.Categories > 0 {
		text = fmt.Sprintf("categories: %d", side.Categories)
	}
	if side.Blank > 0 {
		text += fmt.Sprintf(", blank: %d", side.Blank)
	}
	return text
}
