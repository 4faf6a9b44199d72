package experiment

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/engine/metrics"
)

// Slice is a model's score on one kind of answer, or on those with one value of a column.
// Its AUC compares only answers of the same fold.
type Slice struct {
	Column   string `json:"column,omitempty"` // empty for a kind of answer
	Name     string `json:"name"`
	Answers  int    `json:"answers"`
	Students int    `json:"students"`
	Small    bool   `json:"small"` // too small to judge by, and left out of the Gaps
	Estimates
	Predicted metrics.Score `json:"predicted"` // the mean probability
	Observed  metrics.Score `json:"observed"`  // the share of right answers
}

// A slice is small with fewer answers or students than these.
const (
	SmallAnswers  = 100
	SmallStudents = 10
)

// Label is the name, with a mark if the slice is small.
func (s Slice) Label() string {
	if s.Small {
		return s.Name + " (small)"
	}
	return s.Name
}

// SlicesBy returns the slices of one column, or with "" the kinds of answers.
func (m Contender) SlicesBy(column string) []Slice {
	return slices.DeleteFunc(slices.Clone(m.Slices), func(s Slice) bool { return s.Column != column })
}

// SlicedColumns lists the columns that there are slices of.
func (m Contender) SlicedColumns() (columns []string) {
	for _, s := range m.Slices {
		if s.Column != "" && !slices.Contains(columns, s.Column) {
			columns = append(columns, s.Column)
		}
	}
	return columns
}

// GapInAUC returns nil unless two values of the column are large enough to compare.
func (m Contender) GapInAUC(column string) *Gap {
	if i := slices.IndexFunc(m.Gaps, func(g Gap) bool { return g.Column == column && g.Metric == metricNames[auc] }); i >= 0 {
		return &m.Gaps[i]
	}
	return nil
}

// Largest returns, in order, the places of up to so many slices with the most answers.
func Largest(all []Slice, most int) []int {
	places := make([]int, len(all))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(all[b].Answers, all[a].Answers) })
	return slices.Sorted(slices.Values(places[:min(most, len(all))]))
}

// Gap is the largest difference in one metric between two values of a column. Its interval holds for all pairs of values at once.
type Gap struct {
	Column  string `json:"column"`
	Metric  string `json:"metric"`
	Highest string `json:"highest"`
	Lowest  string `json:"lowest"`
	Estimate
	Verdict Verdict `json:"verdict"`
}

// PositionColumn is the Column of the slices by an answer's place in its history.
const PositionColumn = "position in the history"

// IsOwnSlice reports a name that slices by the ids that were read, and needs no column of a file.
func IsOwnSlice(name string) bool { return name == "student" || name == "item" || name == "skill" }

// mostValues bounds the time and memory of slicing.
const mostValues = 2000

// slicing is the grouping of some Slices.
type slicing struct {
	column string
	names  []string // by group
	of     func(answer int) int
}

// slicings returns the kinds of answers, the positions, and the values of some columns.
func (h *heldAnswers) slicings(columns []string) ([]slicing, error) {
	kind := func(name string, is func(answer int) bool) slicing {
		return slicing{"", []string{name}, func(a int) int { return count(is(a)) - 1 }}
	}
	all := []slicing{
		kind("first answers", func(a int) bool { return h.step(a) == 1 }),
		kind("first contact with a skill", func(a int) bool { return h.newSkill[a] }),
		kind("unseen items", func(a int) bool { return h.unseen[a] }),
		h.byPosition(),
	}
	for _, column := range columns {
		values, err := h.byColumn(column)
		if err != nil {
			return nil, err
		}
		all = append(all, values)
	}
	return all, nil
}

func (h *heldAnswers) byPosition() slicing {
	lasts, names := []int{1, 5, 10, 20, 50, 100, 200, 500}, []string{"1"}
	for i, last := range lasts[1:] {
		names = append(names, fmt.Sprintf("%d to %d", lasts[i]+1, last)) // a spreadsheet would take 2-5 for a date
	}
	names = append(names, "over "+strconv.Itoa(slices.Max(lasts)))
	return slicing{PositionColumn, names, func(a int) int { return sort.SearchInts(lasts, h.step(a)) }}
}

func (h *heldAnswers) byColumn(column string) (slicing, error) {
	log, cells := h.log, h.log.KeptText(column)
	text := func(a int) string { return datasets.SpellID(cells[h.place[a]]) }
	switch {
	case column == "student":
		text = func(a int) string { return log.Students[h.studentOf(a)] }
	case column == "item":
		text = func(a int) string { return log.Items.Name(log.Item[h.place[a]]) }
	case column == "skill":
		text = func(a int) string { return log.Skills.Join(log.SkillsOf(int(h.place[a]))) }
	case cells == nil:
		return slicing{}, fmt.Errorf("there is no column %q to slice by", column)
	}
	var values datasets.IDs
	value := make([]uint16, len(h.place))
	for a := range value {
		if value[a] = uint16(values.Add(cmp.Or(text(a), "(blank)"))); values.Len() > mostValues {
			return slicing{}, fmt.Errorf("the column %q has more than %d values, too many to slice by: put them into bands or groups first", column, mostValues)
		}
	}
	names, group := slices.SortedFunc(slices.Values(values.Names()), datasets.CompareValues), make([]int, values.Len())
	for i, name := range names {
		group[values.Find(name)] = i
	}
	return slicing{column, names, func(a int) int { return group[value[a]] }}, nil
}

func (s groupSize) isSmall() bool { return s.answers < SmallAnswers || s.students < SmallStudents }

// slices leaves out the values without answers. A kind of answer always has its Slice.
func (s slicing) slices(sizes []groupSize, drawn []replicates) (all []Slice) {
	for group, size := range sizes {
		if size.answers > 0 || s.column == "" {
			observed := float64(size.right) / float64(size.answers)
			all = append(all, Slice{
				s.column, s.names[group], size.answers, size.students, size.isSmall(), drawn[group].estimates(size.widening(1)),
				metrics.Score(observed + drawn[group][0][overestimate]), metrics.Score(observed),
			})
		}
	}
	return all
}

func (s slicing) gaps(sizes []groupSize, drawn []replicates) (gaps []Gap) {
	for _, metric := range []int{auc, accuracy, logLoss, calibrationError, overestimate} {
		var groups []int
		for group, size := range sizes {
			if !size.isSmall() && !math.IsNaN(drawn[group][0][metric]) {
				groups = append(groups, group)
			}
		}
		if len(groups) < 2 {
			continue
		}
		slices.SortStableFunc(groups, func(a, b int) int { return cmp.Compare(drawn[a][0][metric], drawn[b][0][metric]) })
		low, high, pairs := groups[0], groups[len(groups)-1], allPairs(len(groups))
		gap := drawn[high].plus(-1, drawn[low]).estimate(metric, max(sizes[low].widening(pairs), sizes[high].widening(pairs)))
		verdict := verdictOf(Estimate{High: -gap.Low})
		gaps = append(gaps, Gap{s.column, metricNames[metric], s.names[high], s.names[low], gap, verdict})
	}
	return gaps
}

var metricNames = [metricCount]string{"auc", "accuracy", "log_loss", "rmse", "calibration_error", "overestimate"}

// inOrder lists the estimates as metricNames does.
func (e Estimates) inOrder() []Estimate {
	return []Estimate{e.AUC, e.Accuracy, e.LogLoss, e.RMSE, e.CalibrationError}
}

func columnsNamed(names ...string) (columns []tabular.Column) {
	for _, name := range names {
		columns = append(columns, tabular.Column{Name: name})
	}
	return columns
}

func writeEstimate(table tabular.Writer, e Estimate) {
	table.Float(float64(e.Value))
	table.Float(float64(e.Low))
	table.Float(float64(e.High))
}

func (s *Study) writeSlices(w io.Writer) error {
	columns := columnsNamed("dataset", "model", "column", "value", "answers", "students", "small", "predicted", "observed")
	for _, metric := range metricNames[:overestimate] {
		columns = append(columns, columnsNamed(metric, metric+"_low", metric+"_high")...)
	}
	table := tabular.NewCSV(w, columns...)
	for _, set := range s.Sets {
		for _, m := range set.Models {
			for _, slice := range m.Slices {
				table.Text(set.Name)
				table.Text(m.Name)
				table.Text(slice.Column)
				table.Copy(slice.Name)
				table.Int(slice.Answers)
				table.Int(slice.Students)
				table.Int(count(slice.Small))
				table.Float(float64(slice.Predicted))
				table.Float(float64(slice.Observed))
				for _, e := range slice.inOrder() {
					writeEstimate(table, e)
				}
				if err := table.EndRow(); err != nil {
					return err
				}
			}
		}
	}
	return table.Close()
}
