package experiment

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/memo"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// Outside is a model of another program, known only by its predictions.
type Outside struct {
	Name  string
	Files []string // together they have a row for each scored answer; SetMark and FoldMark may stand in their paths
}

// In the path of an Outside, these stand for the name of each data set and fold.
const (
	SetMark  = "{set}"
	FoldMark = "{fold}"
)

// Origin says where the predictions of an Outside came from.
type Origin struct {
	Files    []string `json:"files"`
	JoinedBy []string `json:"joined_by"`
	SHA256   string   `json:"sha256"`      // of the probabilities, in the order of PredictionsFile
	Spare    int      `json:"spare_rows"`  // of answers that are not scored, and of rows that reading merged or left out
	Leaks    string   `json:"leak_checks"` // always Unchecked
}

// Unchecked marks an outside model: nothing shows what it saw before it predicted.
const Unchecked = "unchecked for leaks"

// readOutside returns the models in the order given.
func (h *heldAnswers) readOutside(ctx context.Context, models []Outside, threads int) ([]*judged, error) {
	all, failures := make([]*judged, len(models)), make([]error, len(models))
	ctx = memo.With(ctx, &memo.Table{}) // for the indexes
	parallel.Do(threads, len(models), func(i int) {
		r := &outsideReader{held: h, name: models[i].Name, columns: map[int][]float64{}}
		if all[i], failures[i] = r.read(ctx, models[i].Files); failures[i] != nil {
			failures[i] = fmt.Errorf("the predictions of %s: %w", models[i].Name, failures[i])
		}
	})
	return all, cmp.Or(ctx.Err(), cmp.Or(failures...))
}

// outsideReader puts the rows of one model's files in their places.
type outsideReader struct {
	held    *heldAnswers
	name    string
	origin  Origin
	columns map[int][]float64 // by fold, or allFolds; NaN where no row has come yet

	unknown, copied, repeated, impossible, contrary, missing fault
	byStep                                                   bool
}

// fault counts the rows that have one thing wrong.
type fault struct {
	rows  int
	first string
}

func (f *fault) add(describe func() string) {
	if f.rows++; f.rows == 1 {
		f.first = describe()
	}
}

func (r *outsideReader) read(ctx context.Context, patterns []string) (*judged, error) {
	d := r.held.data
	for _, pattern := range patterns {
		for fold := range d.splits() {
			path := strings.NewReplacer(SetMark, d.Name, FoldMark, d.foldStem(fold)).Replace(pattern)
			if !strings.Contains(pattern, FoldMark) {
				fold = allFolds
			}
			if err := r.readFile(ctx, path, fold); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if r.origin.Files = append(r.origin.Files, path); fold == allFolds {
				break
			}
		}
	}
	m := &judged{Contender: Contender{Name: r.name, Outside: &r.origin, Fits: []Outcome{}}}
	if m.columns = r.complete(); m.columns == nil {
		return nil, errors.New("some rows name a fold and others none: give one probability for each test answer, or one from each fold")
	}
	sum := sha256.New()
	for _, c := range m.columns {
		var encoded []byte
		for piece := range slices.Chunk(c.probability, 1<<12) {
			encoded, _ = binary.Append(encoded[:0], binary.LittleEndian, piece) // they have a fixed size
			sum.Write(encoded)
		}
	}
	r.origin.SHA256, r.origin.Leaks = hex.EncodeToString(sum.Sum(nil)), Unchecked
	return m, r.faults()
}

func (r *outsideReader) column(fold int) []float64 {
	if r.columns[fold] == nil {
		r.columns[fold] = slices.Repeat([]float64{math.NaN()}, len(r.held.place))
	}
	return r.columns[fold]
}

func (r *outsideReader) readFile(ctx context.Context, path string, fold int) error {
	h := r.held
	table, err := datasets.ScanTable(ctx, path, "probability", r.name)
	if err != nil {
		return err
	}
	defer table.Close()
	key, err := h.keyOf(ctx, table)
	if err != nil {
		return err
	}
	r.origin.JoinedBy, r.byStep = key.names, key.byStep
	f := &outsideFile{outsideReader: r, path: path, table: table, key: key, value: table.Column(r.name), outcome: -1, foldColumn: -1, fold: fold, scoredAs: h.scoredAs(ctx)}
	if f.value < 0 || slices.Contains(key.columns, f.value) {
		if f.value = table.Column("probability"); f.value < 0 {
			return errors.New("it has no column called probability")
		}
	}
	if key.byStep { // which is easily counted in another way
		f.outcome = table.Column("correct")
	}
	if !h.data.sharesTest() {
		f.fold = allFolds
	} else if fold == allFolds {
		f.foldColumn = table.Column("fold")
	}
	return table.EachBlock(slices.DeleteFunc(append([]int{f.value, f.outcome, f.foldColumn}, key.columns...), func(column int) bool { return column < 0 }), f.take)
}

// outsideFile is an outsideReader in one file.
type outsideFile struct {
	*outsideReader
	path                       string
	table                      *datasets.TableScanner
	key                        rowKey
	value, outcome, foldColumn int // the last two may be -1
	fold                       int // of all rows, without a foldColumn
	scoredAs                   []int32

	answers       []int32
	probabilities []float64
}

func (f *outsideFile) take(rows *datasets.Block) {
	f.answers, f.probabilities = slices.Grow(f.answers[:0], rows.Len())[:rows.Len()], f.probabilities[:0]
	f.key.find(rows, f.answers)
	for _, text := range rows.Cells[f.value] {
		f.probabilities = append(f.probabilities, datasets.ParseNumber(text))
	}
	add := func(to *fault, row int) {
		to.add(func() string {
			return f.path + ", " + f.table.At(rows, row, fmt.Errorf("%s, probability %q", f.key.describe(rows, row), rows.Cells[f.value][row])).Error()
		})
	}
	var column []float64
	if f.foldColumn < 0 {
		column = f.column(f.fold)
	}
	for row, a := range f.answers {
		if a < 0 {
			add(&f.unknown, row)
			continue
		}
		if f.outcome >= 0 {
			if text := rows.Cells[f.outcome][row]; (text == "0" || text == "1") && (text == "1") != f.held.log.Correct[a] {
				add(&f.contrary, row)
			}
		}
		if f.scoredAs != nil {
			if a = f.scoredAs[a]; a < 0 {
				f.origin.Spare++
				continue
			}
		}
		if f.foldColumn >= 0 { // pyKT's test file has one too, which names no fold and so means allFolds
			column = f.column(slices.Index(f.held.data.inputs.Split.Given.Names, datasets.SpellID(rows.Cells[f.foldColumn][row])))
		}
		switch p, known := f.probabilities[row], column[a]; {
		case math.IsNaN(known) && !isNoProbability(p):
			column[a] = p
		case math.IsNaN(known):
			add(&f.impossible, row)
			column[a] = math.Inf(1) // it is not missing as well
		case known == p && !f.key.byStep:
			add(&f.copied, row)
		default:
			add(&f.repeated, row)
		}
	}
}

// complete returns the columns that the rows call for, and counts what they lack. It is nil if they call for both kinds.
func (r *outsideReader) complete() (columns []column) {
	h := r.held
	if _, isWhole := r.columns[allFolds]; isWhole && len(r.columns) > 1 {
		return nil
	} else if isWhole || len(r.columns) == 0 {
		columns = []column{{r.name, allFolds, r.column(allFolds)}}
	}
	for fold := 0; len(r.columns[allFolds]) == 0 && fold < h.data.splits(); fold++ {
		columns = append(columns, column{h.columnName(r.name, fold), fold, r.column(fold)})
	}
	for _, c := range columns {
		for a, p := range c.probability {
			if math.IsNaN(p) {
				r.missing.add(func() string { return r.describeAnswer(a, c.fold) })
			}
		}
	}
	return columns
}

func (r *outsideReader) describeAnswer(answer, fold int) string {
	h := r.held
	parts := []string{fmt.Sprintf("student %q, step %d", h.log.Students[h.studentOf(answer)], h.step(answer))}
	for _, name := range r.origin.JoinedBy {
		if cells := h.log.KeptText(name); cells != nil && !r.byStep {
			parts = append(parts, fmt.Sprintf("%s %q", name, cells[h.place[answer]]))
		}
	}
	if fold != allFolds {
		parts = append(parts, "from fold "+h.data.foldName(fold))
	}
	return strings.Join(parts, ", ")
}

// faults lists all that is wrong. A file that is joined by kept columns may have a row for every row of the data,
// and so for as many that are no answer of their own as reading merged or left out.
func (r *outsideReader) faults() error {
	input := r.held.data.scoredInput()
	dropped := input.MergedRows + input.LeftOutRows
	if spare := r.unknown.rows + r.copied.rows; !r.byStep && spare <= dropped {
		r.origin.Spare, r.unknown, r.copied = r.origin.Spare+spare, fault{}, fault{}
	}
	r.repeated = fault{r.repeated.rows + r.copied.rows, cmp.Or(r.repeated.first, r.copied.first)}
	var lines []string
	for _, kind := range []struct {
		fault
		what string
	}{
		{r.missing, "scored answers that are missing"},
		{r.repeated, "rows that are repeated"},
		{r.impossible, "rows with an impossible probability, not from 0 to 1"},
		{r.unknown, "rows that name no held-out answer"},
		{r.contrary, "rows whose column correct is not that answer's outcome"},
	} {
		if kind.rows > 0 {
			lines = append(lines, fmt.Sprintf("%s: %d; the first is %s", kind.what, kind.rows, kind.first))
		}
	}
	switch misplaced := r.unknown.rows+r.contrary.rows > 0; {
	case lines == nil:
		return nil
	case dropped > 0 && (misplaced || !r.byStep && r.repeated.rows > 0):
		lines = append(lines, fmt.Sprintf("reading merged %d rows of the data and left %d out, and a step counts only answers: "+
			"--keep a column that differs in every row, and put it in the file", input.MergedRows, input.LeftOutRows))
	case r.byStep && misplaced:
		lines = append(lines, "a step counts a student's answers from 1, in the order of time; --write-folds shows them")
	}
	return errors.New(strings.Join(lines, "\n  "))
}
