package datasets

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
	"github.com/knowtrace/knowtrace/datasets/internal/layout"
)

// Reason says in a few words why a row or cell is no answer.
type Reason = layout.Reason

// Reading says how files were understood.
type Reading struct {
	Files   []FileReading  `json:"files"`
	LeftOut map[Reason]int `json:"left_out"`

	MergedRows    int `json:"merged_rows"`
	Copies        int `json:"copies"` // the merged rows that add no skill to their answer
	Clashes       int `json:"merged_rows_with_another_outcome"`
	PartialCredit int `json:"partial_credit"`
	Skipped       int `json:"skipped_counted_wrong"`
	WithoutTime   int `json:"without_time"` // in files that have times
	// Returning counts the students of each file who were in a file before it.
	Returning int `json:"students_in_several_files"`
	// Untagged counts the items that the skills file gives no row.
	Untagged int `json:"items_not_in_skills_file"`
	// Undescribed counts the items that the items file gives no row.
	Undescribed int `json:"items_not_in_items_file,omitempty"`
	// Enclosed counts the answers that joined a bundle because they lie between two of its answers.
	Enclosed int `json:"answers_enclosed_by_a_bundle,omitempty"`
	// Unfinished counts the steps that ended after the next answer, and whose columns known after are blank for that.
	Unfinished int `json:"steps_that_outlast_the_next_answer,omitempty"`
	// Remarks are about all files together.
	Remarks []string `json:"remarks,omitempty"`

	Spelling Spelling `json:"-"`

	threshold float64
}

// Spelling leads from the ids of an output back to the cells of the input.
type Spelling struct {
	// Columns has the name of each column of the first file that fills a role by itself.
	Columns map[Role]string `json:"columns,omitempty"`
	// SkillsFileColumn is the column of the skills file that holds the skills.
	SkillsFileColumn string `json:"skills_file_column,omitempty"`
	// IDs has, by role, the numbers that were written in another way than outputs write them: 12.0 for 12.
	IDs map[Role]map[string]string `json:"respelled,omitempty"`
}

// FileReading says how one file was understood.
type FileReading struct {
	Path    string          `json:"path"`
	Format  string          `json:"format"`
	Layout  string          `json:"layout"`
	Columns map[Role]string `json:"columns"` // where each role was taken from
	Ignored []string        `json:"ignored_columns,omitempty"`
	Rows    int             `json:"rows"` // that hold an answer, before merging
	Remarks []string        `json:"remarks,omitempty"`
}

func (r *Reading) add(path string, file *grid.File, l *layout.Layout, rows, returning int) {
	f := FileReading{Path: path, Format: file.Format, Layout: l.Name, Columns: l.Sources, Ignored: l.Ignored, Rows: rows, Remarks: l.Remarks}
	if len(file.Others) > 0 {
		f.Remarks = append(f.Remarks, fmt.Sprintf("the sheets %q were not read; --sheet chooses one", file.Others))
	}
	r.Files = append(r.Files, f)
	for reason, count := range l.LeftOut {
		r.LeftOut[reason] += count
	}
	r.PartialCredit += l.PartialCredit
	r.Skipped += l.Skipped
	r.MergedRows += l.Copies
	r.Copies += l.Copies
	r.Returning += returning
}

// Alike returns the files in groups that were understood in the same way.
func (r *Reading) Alike() (groups [][]FileReading) {
	for _, file := range r.Files {
		at := slices.IndexFunc(groups, func(group []FileReading) bool {
			first := group[0]
			return file.Format == first.Format && file.Layout == first.Layout && maps.Equal(file.Columns, first.Columns) && slices.Equal(file.Ignored, first.Ignored)
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], file)
	}
	return groups
}

// IgnoredList names the first of the columns without a role, and counts the rest.
func (f FileReading) IgnoredList() string { return layout.List(f.Ignored) }

// Columns says which column was taken for each role and which were ignored: a line for each file, or for files that are alike.
func (r *Reading) Columns() (lines []string) {
	for _, group := range r.Alike() {
		file, name := group[0], andMore(group[0].Path, len(group))
		var parts []string
		for _, role := range slices.Concat(Roles(), ExtraRoles()) {
			if source, isUsed := file.Columns[role]; isUsed {
				parts = append(parts, fmt.Sprintf("%s = %s", role, source))
			}
		}
		if file.Ignored != nil {
			parts = append(parts, "ignored: "+file.IgnoredList())
		}
		lines = append(lines, name+": "+strings.Join(parts, "; "))
	}
	return lines
}

// andMore names some files by the first.
func andMore(first string, files int) string {
	if files == 1 {
		return first
	}
	return fmt.Sprintf("%s and %d more", first, files-1)
}

// Notes returns what a user should know of the reading, a line each.
func (r *Reading) Notes() (notes []string) {
	var remarks []string
	paths := map[string][]string{}
	for _, file := range r.Files {
		for _, remark := range file.Remarks {
			if paths[remark] == nil {
				remarks = append(remarks, remark)
			}
			paths[remark] = append(paths[remark], file.Path)
		}
	}
	for _, remark := range remarks {
		notes = append(notes, andMore(paths[remark][0], len(paths[remark]))+": "+remark)
	}
	notes = append(notes, r.Remarks...)
	if len(r.LeftOut) > 0 {
		notes = append(notes, "left out: "+listCounts(r.LeftOut))
	}
	partial := "partial credit, counted as wrong (--threshold changes that)"
	if r.threshold > 0 {
		partial = fmt.Sprintf("scores other than 0 and 1, counted as right from %v up", r.threshold)
	}
	for _, note := range []struct {
		count int
		what  string
	}{
		{r.Copies, "copies of a row, merged into one answer with it (--rows as-is keeps them)"},
		{r.MergedRows - r.Copies, "rows merged into the answer that they repeat (--rows as-is keeps them)"},
		{r.Clashes, "merged rows whose outcome differs from that of the answer's first row, which stands"},
		{r.PartialCredit, partial},
		{r.Skipped, "skipped questions, counted as wrong (--skipped left-out changes that)"},
		{r.WithoutTime, "rows without a time, each kept behind its student's row before it"},
		{r.Returning, "students who are in several files, each with one history"},
		{r.Untagged, "items that the skills file does not list, left without a skill"},
		{r.Undescribed, "items that the items file does not list, left blank"},
		{r.Unfinished, "steps that went on past the next answer, whose hints, errors and duration were not yet known, and are left blank"},
		{r.Enclosed, "answers that lie between two of one bundle, and so join it (if a value stands for several sittings, give each its own)"},
	} {
		if note.count > 0 {
			notes = append(notes, fmt.Sprintf("%s: %d", note.what, note.count))
		}
	}
	return notes
}

func listCounts(counts map[Reason]int) string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d (%s)", counts[reason], reason))
	}
	return strings.Join(parts, ", ")
}

func leftOutClause(counts map[Reason]int) string {
	if len(counts) == 0 {
		return ""
	}
	return "; left out: " + listCounts(counts)
}
