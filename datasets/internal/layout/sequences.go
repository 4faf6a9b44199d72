package layout

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// sequences reads a block of lines per student: a head, one or two lines of ids, the outcomes, and perhaps the times and further lines.
type sequences struct {
	*Layout
	shape
	item, skill     int // lines of a block, or absent
	student, length int // cells of the head, or absent
}

// shape is the lines of a block, counted from 0.
type shape struct {
	size          int
	heads         int // the first lines, which together hold the student, the number of answers, or both
	outcome, time int
}

const pyKTLines = 6 // at least

// shapes are those that a file is tried for, the likelier first. The lines between the head and the outcomes hold ids.
var shapes = []shape{
	{3, 1, 2, absent}, {4, 1, 3, absent}, {4, 2, 3, absent}, {5, 1, 3, 4}, {5, 2, 3, 4}, {5, 2, 4, absent}, {6, 1, 3, 4}, {7, 1, 3, 4}, {8, 1, 3, 4},
}

// head returns the head of a block as one row.
func (s shape) head(block []grid.Row) grid.Row {
	head := block[0]
	if s.heads == 2 {
		head.Cells = slices.Concat(head.Cells[:head.Width()], block[1].Cells)
	}
	return withoutTuple(head)
}

// withoutTuple unwraps the student in (7,),3, which pyKT writes under later versions of pandas.
func withoutTuple(head grid.Row) grid.Row {
	if student, isOpen := strings.CutPrefix(head.Cell(0), "("); isOpen && head.Cell(1) == ")" {
		if _, inner, isCall := strings.Cut(student, "("); isCall { // np.int64(7)
			student = strings.TrimSuffix(inner, ")")
		}
		head.Cells = append([]string{strings.Trim(student, `'"`)}, head.Cells[2:]...)
	}
	return head
}

func isBlockHead(row grid.Row) bool {
	row = withoutTuple(row)
	return row.Width() == 1 && isNumber(row.Cell(0)) || row.Width() == 2 && (isNumber(row.Cell(0)) || isNumber(row.Cell(1)))
}

// isEmptyBlock reports a student without answers, whose other lines are blank and so never seen.
func isEmptyBlock(head, next grid.Row) bool {
	return head.Width() == 1 && head.Cell(0) == "0" && (next.Cells == nil || next.Line > head.Line+2)
}

func (l *Layout) asSequences() (bool, error) {
	head := l.file.Head
	if names := lineNames(head[0]); names != nil {
		return true, l.useNamedLines(names)
	}
	start := slices.IndexFunc(head, func(row grid.Row) bool { return isBlockHead(row) && !isWord(row.Cell(0)) })
	fitsFromTop := func(s shape) bool { return s.heads == 2 && l.blockFit(blocksOf(head, s.size), s) > 0.99 } // a name alone is no title then
	if isBlockHead(head[0]) || slices.ContainsFunc(shapes, fitsFromTop) {
		start = 0
	}
	if start == absent || start > maxTitleRows || slices.ContainsFunc(head[:start], func(row grid.Row) bool { return count(row.Cells, isFilled) > 2 }) {
		return false, nil
	}
	rows := head[start:]
	if !slices.ContainsFunc(rows, func(row grid.Row) bool { return row.Width() != 2 }) && share(column(rows, 1), l.isOutcome) == 1 {
		return false, nil // a matrix of two columns
	}
	s, best := &sequences{Layout: l}, 0.5
	for _, shape := range shapes {
		if fit := l.blockFit(blocksOf(rows, shape.size), shape); fit > best {
			s.shape, best = shape, fit
		}
	}
	if s.size == 0 {
		return false, nil
	}
	blocks := slices.DeleteFunc(blocksOf(rows, s.size), func(block []grid.Row) bool { return len(block) < s.size })
	s.chooseHead(blocks)
	l.startAt(start, start)
	return true, s.chooseLines(blocks)
}

// lineNames reads a first line that names a block's lines, as "user_id,seq_len;question_seq,correctness_seq" does. Else it returns nil.
func lineNames(row grid.Row) (names []string) {
	for name := range strings.FieldsFuncSeq(strings.Join(row.Cells, ","), func(r rune) bool { return r == ',' || r == ';' }) {
		names = append(names, key(name))
	}
	if len(names) < 4 || !plainNames[Student].has(names[0]) || names[1] != "seqlen" || !strings.Contains(strings.Join(row.Cells, ""), ";") {
		return nil
	}
	return names
}

func (l *Layout) useNamedLines(names []string) error {
	line := func(keys words) int { return slices.IndexFunc(names, keys.has) }
	s := &sequences{Layout: l, shape: shape{len(names), 2, line("correctnessseq correctseq"), line("timeseq")}, student: 0, length: 1}
	roles := map[Role]int{Item: line("questionseq"), Skill: line("conceptseq")}
	if s.outcome == absent || roles[Item] == absent && roles[Skill] == absent {
		return l.file.At(l.file.Head[0].Line, errors.New("it names a student's lines, but not correctness_seq and one of question_seq and concept_seq"))
	}
	l.Name, l.TimeIsMoment, l.Sources[Student] = "named lines per student", true, "line 1"
	l.startAt(1, 0)
	s.use(roles, cell.SplitNumbers)
	return nil
}

func blocksOf(rows []grid.Row, size int) (blocks [][]grid.Row) {
	for len(rows) > 0 {
		if len(rows) > 1 && isEmptyBlock(rows[0], rows[1]) {
			rows = rows[1:]
			continue
		}
		n := min(size, len(rows))
		blocks, rows = append(blocks, rows[:n]), rows[n:]
	}
	return blocks
}

// blockFit scores from 0 to 1 how well the first blocks look like blocks. A damaged file still has a
// best size, under which reading it finds the place of the damage.
func (l *Layout) blockFit(blocks [][]grid.Row, s shape) float64 {
	var passed, all float64
	weight := 1.0
	for _, block := range blocks[:min(len(blocks), 12)] {
		tests := []bool{isBlockHead(block[0]), false, false, false}
		if len(block) == s.size {
			outcomes := block[s.outcome]
			if s.heads == 2 {
				if tests[0] = block[0].Width() == 1 && block[1].Width() == 1 && equals(block[1].Cell(0), float64(outcomes.Width())); !tests[0] && all == 0 {
					return 0
				}
			}
			if s.size == 5 && s.time != absent && all == 0 && block[s.time].Width() != outcomes.Width() {
				return 0
			}
			tests[1] = share(outcomes.Cells[:outcomes.Width()], l.isOutcome) >= 0.5
			tests[2] = share(outcomes.Cells[:outcomes.Width()], l.isOutcome) == 1
			tests[3] = !slices.ContainsFunc(block[s.heads:], func(row grid.Row) bool { return row.Width() != outcomes.Width() && !isUnused(row) })
		} else if !l.file.Whole() {
			break
		}
		for _, ok := range tests {
			if all += weight; ok {
				passed += weight
			}
		}
		weight *= 0.7 // after a missing line, no block fits
	}
	return passed / max(all, 1) * (1 - float64(s.size)/1000) // of equals, the smaller
}

// isUnused reports a line that pyKT fills with NA for want of data.
func isUnused(row grid.Row) bool { return row.Width() == 1 && row.Cells[0] == "NA" }

// chooseHead tells which cell of a head is the number of answers, and which is the student.
func (s *sequences) chooseHead(blocks [][]grid.Row) {
	var isLength [2]int
	pairs := 0
	for _, block := range blocks {
		for i := range isLength {
			if equals(s.head(block).Cell(i), float64(block[s.outcome].Width())) {
				isLength[i]++
			}
		}
		pairs += s.head(block).Width() - 1
	}
	switch most := len(blocks) / 2; {
	case pairs <= most && len(blocks) > 2 && 3*isLength[0] < len(blocks): // a running number
		s.student, s.length = absent, absent
	case pairs <= most:
		s.student, s.length = absent, 0
	case s.size >= pyKTLines || s.heads == 2 || isLength[1] > max(most, isLength[0]):
		s.student, s.length = 0, 1
	case isLength[0] > max(most, 2):
		s.student, s.length = 1, 0
	default:
		s.student, s.length = 1, absent
	}
	s.Anonymous = s.student == absent
	s.Sources[Student] = fmt.Sprintf("cell %d of line 1", s.student+1)
	if s.Anonymous {
		s.Sources[Student] = byPosition
	} else if s.heads == 2 {
		s.Sources[Student] = "line 1"
	}
}

const byPosition = "none: named by file and position"

func (s *sequences) chooseLines(blocks [][]grid.Row) error {
	ids := func(line int) iter.Seq[string] {
		return func(yield func(string) bool) {
			for _, block := range blocks {
				for _, id := range block[line].Cells[:block[line].Width()] {
					if !isUnused(block[line]) && !yield(id) {
						return
					}
				}
			}
		}
	}
	lines, splitter := []Role{Item, Skill}, cell.Splitter(cell.SplitNumbers)
	if s.size >= pyKTLines {
		s.Name, splitter, s.TimeIsMoment = "pyKT text", cell.SplitAt("_"), true
	} else {
		s.Name = []string{"three", "four", "five"}[s.size-3] + " lines per student"
	}
	switch hasOne := s.outcome == s.heads+1; {
	case hasOne && s.size == 3 && !s.Anonymous: // by custom, such files hold skills if they name their students
		lines = []Role{Skill}
	case hasOne:
		lines = []Role{Item}
	case s.size < pyKTLines && hasMoreValues(ids(s.heads+1), ids(s.heads)):
		lines = []Role{Skill, Item}
	}
	if chosen := s.options.Lines; chosen != nil && len(chosen) != len(lines) {
		return fmt.Errorf("--lines names %d lines of ids, but the file (%s) has %d", len(chosen), s.Name, len(lines))
	} else if chosen != nil {
		lines = chosen
	}
	roles := map[Role]int{Item: absent, Skill: absent}
	for i, role := range lines {
		roles[role] = s.heads + i
	}
	s.use(roles, splitter)
	if s.size < pyKTLines {
		return nil
	}
	// The line of durations is a column like any other.
	names, usual := make([]string, pyKTLines), map[Role][]string{}
	if names[pyKTLines-1] = durationLine; distinctUpTo(ids(pyKTLines-1), 1) > 0 {
		usual[KnownAfter] = []string{durationLine}
	}
	_, err := s.useExtras(newHeader(grid.Row{Cells: names}, nil), usual)
	return err
}

// hasMoreValues reports whether a has more distinct values than b. It counts neither much further than the other goes.
func hasMoreValues(a, b iter.Seq[string]) bool {
	for most := 256; ; most *= 16 {
		if inA, inB := distinctUpTo(a, most), distinctUpTo(b, most); min(inA, inB) < most {
			return inA > inB
		}
	}
}

func distinctUpTo(values iter.Seq[string], most int) int {
	seen := map[string]bool{}
	for value := range values {
		if seen[value] = true; len(seen) == most {
			break
		}
	}
	return len(seen)
}

// use takes the lines of items and skills, unless the options want none.
func (s *sequences) use(lines map[Role]int, splitter cell.Splitter) {
	lines[Correct], lines[Time] = s.outcome, s.time
	for role, line := range lines {
		if role != Correct && s.options.Columns[role] == NoColumn {
			lines[role] = absent
		} else if line != absent {
			s.Sources[role] = fmt.Sprint("line ", line+1)
		}
	}
	if s.item, s.skill = lines[Item], lines[Skill]; lines[Time] != absent {
		s.useTimes("")
	}
	s.useSplitter(splitter)
	s.Layout.read = s.read
}
