package commands

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/datasets"
)

// readingFlags say how files are understood; rows is the default of --rows.
func readingFlags(rows datasets.Rows) []cli.Flag {
	const category = "Reading, where 'knowtrace inspect' shows a wrong guess"
	text := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: category}
	}
	return []cli.Flag{
		&cli.StringFlag{Name: "rows", Value: string(rows), Category: dataCategory,
			Usage: "'answers' merges copies of a row and the rows of a multi-skill answer; 'as-is' keeps them, as the papers do"},
		&cli.StringFlag{Name: "skills-file", Usage: "a `FILE` that gives items their skills, as a list or a Q-matrix", Category: dataCategory},
		&cli.Float64Flag{Name: "threshold", Usage: "the least `SCORE` that counts as right", DefaultText: "full credit", Category: dataCategory},
		&cli.StringSliceFlag{Name: "missing", Usage: "the outcome `CODES` that mean no answer, such as 9,99", Category: dataCategory},
		&cli.StringFlag{Name: "skipped", Usage: "`HOW` those and blanks count: wrong or left-out", DefaultText: "left out, unless the export marks them", Category: dataCategory},
		&cli.StringFlag{Name: "key", Usage: "a `FILE` with the right option of each item, for data that holds the options chosen", Category: dataCategory},
		&cli.StringFlag{Name: "bundle", Usage: "the `COLUMN` whose value is shared by answers given together, before any feedback, or none", Category: dataCategory},
		&cli.StringSliceFlag{Name: "known-before", Usage: "a `COLUMN` of numbers or categories known when the question is asked; may repeat; none turns an export's own off", Category: dataCategory},
		&cli.StringSliceFlag{Name: "known-after", Usage: "a `COLUMN` known only once it is answered, such as the time taken; may repeat; none turns an export's own off", Category: dataCategory},
		&cli.StringFlag{Name: "items-file", Usage: "a `FILE` of numbers, categories or embeddings for each item", Category: dataCategory},
		&cli.StringSliceFlag{Name: "keep", Usage: "copy this `COLUMN` to each output that has a row for each answer; may repeat", Category: dataCategory},

		&cli.StringSliceFlag{Name: "items", Usage: "the item columns of a matrix, as a shell `PATTERN`; may repeat", Category: category},
		text("student", "the `COLUMN` of student ids, or none if a file holds one learner"),
		text("item", "the `COLUMN` of item ids, or none"),
		text("skill", "the `COLUMN` of skills, or none"),
		text("correct", "the `COLUMN` of outcomes"),
		text("time", "the `COLUMN` of times, or none"),
		text("order", "the `COLUMN` of numbers that order each history, or none"),
		text("event", "the `COLUMN` of the id that the rows of one answer share, or none"),
		text("lines", "the `ORDER` of the lines of ids in a sequence file: item,skill or skill,item, or one of them"),
		text("skill-separator", "the `TEXT` between the skills of one cell, besides "+datasets.SkillSeparator),
		text("dates", "the `ORDER` in 01/02/2024: day-first or month-first"),
		text("time-unit", "the `UNIT` of numeric times: seconds, milliseconds, microseconds, nanoseconds, days, or order"),
		text("sheet", "the `NAME` of the sheet in a workbook"),
	}
}

func readOptionsFrom(c *cli.Context) (datasets.ReadOptions, error) {
	options := datasets.ReadOptions{
		Rows: datasets.Rows(c.String("rows")), Threshold: c.Float64("threshold"), Sheet: c.String("sheet"),
		SkillsFile: c.String("skills-file"), SkillSeparator: c.String("skill-separator"),
		Dates: datasets.DateOrder(c.String("dates")), TimeUnit: datasets.TimeUnit(c.String("time-unit")),
		Skipped: datasets.Skipped(c.String("skipped")), Key: c.String("key"), ItemsFile: c.String("items-file"),
		KnownBefore: columnsFrom(c, "known-before"), KnownAfter: columnsFrom(c, "known-after"), Keep: columnsFrom(c, "keep"),
	}
	options.Items = append(options.Items, c.StringSlice("items")...)
	for _, codes := range c.StringSlice("missing") {
		for code := range strings.SplitSeq(codes, ",") {
			options.Missing = append(options.Missing, strings.TrimSpace(code))
		}
	}
	if c.String("protocol") == paperProtocol && !c.IsSet("rows") {
		options.Rows = datasets.AsIs
	}
	for _, role := range datasets.Roles() {
		if column := c.String(string(role)); column != "" {
			if options.Columns == nil {
				options.Columns = map[datasets.Role]string{}
			}
			options.Columns[role] = column
		}
	}
	for line := range strings.FieldsFuncSeq(c.String("lines"), func(r rune) bool { return r == ',' || r == ' ' }) {
		options.Lines = append(options.Lines, datasets.Role(strings.TrimSuffix(line, "s")))
	}
	if c.IsSet("threshold") && options.Threshold == 0 {
		return options, usagef("--threshold is 0, by which every answer would be right: it must be above 0")
	}
	if err := options.Validate(); err != nil {
		return options, usageError{err}
	}
	return options, nil
}

// columnsFrom leaves out the empty name, which only turns remembered ones off.
func columnsFrom(c *cli.Context, flag string) (names []string) {
	for _, name := range c.StringSlice(flag) {
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}
