package graph

import (
	"github.com/knowtrace/knowtrace/features"
	"github.com/knowtrace/knowtrace/graph/device/cpu"
	"github.com/knowtrace/knowtrace/graph/ops"
)

// Inputs gives a network what it asks for, and fills just that from each batch.
//
// Most of a network depends on a few ids, not on the answer itself. So inputs come
// as tables of the distinct values in the batch, with each answer's row in them.
type Inputs struct {
	*ops.Graph
	Windows *ops.Windows

	sizes                       Sizes
	capacity                    Capacity
	questions, responses, items *Table
	frequent, frequentResponses *Table
	responseParts               *ResponseParts
	inTurn, asked               pass
	pass                        *pass // the one being built
	reads                       Reads
	fills                       []func(*Batch)
}

// pass is one call of Forward. A graph for bundles has two; see ops.Bundles.
type pass struct {
	of      func(*Batch) *StudentFeatures
	history *ops.Records
	side    [features.KnownAfter + 1]*ops.Tensor
}

// Table is the distinct bags of ids in a batch.
type Table struct {
	Bags *ops.Bags
	Row  *ops.Index // by answer
	*distinct
}

// distinct numbers the distinct keys of a batch's answers.
type distinct struct {
	ops.Distinct
	count      *ops.Count
	keys, rows []int32 // by answer
}

// Build adds a network to a new graph. If an outcome reaches its own prediction, compiling fails with ops.ErrLeak.
func Build(n Network, config ops.Config, capacity Capacity) (*Inputs, Outputs) {
	in := &Inputs{Graph: ops.NewGraph(config), sizes: n.Describe().sizes, capacity: capacity}
	in.Windows = in.Graph.Windows(capacity.Windows, capacity.Answers, capacity.Longest)
	in.inTurn.of, in.pass = func(b *Batch) *StudentFeatures { return &b.InTurn }, &in.inTurn
	outputs := n.Forward(in)
	if outputs.requireCausal(in.Graph); !capacity.Bundles || in.Err() != nil {
		return in, outputs
	}
	bundles := in.Ask(in.Windows)
	in.fills = append(in.fills, func(b *Batch) { bundles.Set(b.Offsets, b.From, b.To, b.Start) })
	in.asked.of, in.pass = func(b *Batch) *StudentFeatures { return &b.Asked }, &in.asked
	return in, n.Forward(in)
}

// Reads marks what a network asks its Inputs for, of that which must be fitted or encoded first.
type Reads struct {
	Group, Level, History, Practice, Side bool
}

// Traits is what follows from a network's Forward.
type Traits struct {
	Reads Reads
	IRT   bool // the outputs have an ability and a difficulty
}

// Inspect builds a network without weights, and returns its traits or the mistake that compiling it would report.
func Inspect(n Network) (Traits, error) {
	in, outputs := Build(n, ops.Config{Device: cpu.New(1), Weights: n.Describe().Unallocated()},
		Capacity{Windows: 1, Answers: 1, Longest: 1, Questions: 1, Skills: 1})
	return Traits{in.reads, outputs.isIRT()}, in.Err()
}

// Set makes a batch the input of the next run.
func (in *Inputs) Set(b *Batch) {
	in.Windows.Set(b.Offsets, b.From, b.To)
	for _, fill := range in.fills {
		fill(b)
	}
}

// distinctRows adds a table with a row for each distinct key, of which there are at most most.
func (in *Inputs) distinctRows(most int, keys func(b *Batch, into []int32) []int32) (*distinct, *ops.Index) {
	d := &distinct{count: in.Count(min(most, in.capacity.Answers))}
	row := in.Index(in.Windows.Answers, d.count)
	in.fills = append(in.fills, func(b *Batch) {
		d.keys = keys(b, d.keys[:0])
		d.rows = d.Number(d.rows, d.keys)
		d.count.Set(len(d.Keys))
		row.Set(d.rows)
	})
	return d, row
}

// addBags gives each row of t the bag that ids appends for its key.
func (in *Inputs) addBags(t *Table, entries, below int, ids func(b *Batch, key int32, into []int32) []int32) *Table {
	t.Bags = in.Bags(t.count, entries, below)
	var starts, all []int32
	in.fills = append(in.fills, func(b *Batch) {
		starts, all = append(starts[:0], 0), all[:0]
		for _, key := range t.Keys {
			all = ids(b, key, all)
			starts = append(starts, int32(len(all)))
		}
		t.Bags.Set(starts, all)
	})
	return t
}

// appendSkillRows appends the rows of a set's skills, in a table with perSkill rows for each.
func appendSkillRows(rows []int32, b *Batch, set, perSkill, which int32) []int32 {
	skills := b.Sets.Skills(set)
	if len(skills) == 0 {
		return append(rows, which)
	}
	for _, skill := range skills {
		rows = append(rows, (skill+1)*perSkill+which)
	}
	return rows
}

// Questions is the distinct sets of skills, for a SkillTable.
func (in *Inputs) Questions() *Table {
	if in.questions == nil {
		t := &Table{}
		t.distinct, t.Row = in.distinctRows(in.capacity.Questions, func(b *Batch, keys []int32) []int32 { return append(keys, b.Set...) })
		in.questions = in.addBags(t, in.capacity.Skills, in.sizes.Skills+1, func(b *Batch, set int32, rows []int32) []int32 {
			return appendSkillRows(rows, b, set, 1, 0)
		})
	}
	return in.questions
}

// Items is the distinct items, for an ItemTable.
func (in *Inputs) Items() *Table {
	if in.items == nil {
		in.items = in.singleRows(in.sizes.Items+1, func(b *Batch, rows []int32) []int32 {
			for _, item := range b.Item {
				rows = append(rows, item+1) // datasets.None has row 0
			}
			return rows
		})
	}
	return in.items
}

// singleRows adds a table of the distinct rows that the answers pick, one each, in a parameter that has count of them.
func (in *Inputs) singleRows(count int, pick func(b *Batch, rows []int32) []int32) *Table {
	t := &Table{}
	t.distinct, t.Row = in.distinctRows(count, pick)
	return in.addBags(t, min(count, in.capacity.Answers), count, func(_ *Batch, row int32, rows []int32) []int32 { return append(rows, row) })
}

// pairs numbers the distinct pairs of a question and a value below n. The key is question*n + value.
func (in *Inputs) pairs(n int32, values func(*Batch) []int32) (*distinct, *ops.Index) {
	questions := in.Questions()
	return in.distinctRows(int(n)*in.capacity.Questions, func(b *Batch, keys []int32) []int32 {
		keys = append(keys, values(b)...)
		for a, row := range questions.rows[:len(keys)] {
			keys[a] += row * n
		}
		return keys
	})
}

// splitPairs returns the row of Questions and the value of each of the pairs.
func (in *Inputs) splitPairs(pairs *distinct, n int32) (question, value *ops.Index) {
	question, value = in.Index(pairs.count, in.Questions().count), in.OneHot(pairs.count, int(n))
	question.MostPicks = int(n)
	var questions, values []int32
	in.fills = append(in.fills, func(*Batch) {
		questions, values = questions[:0], values[:0]
		for _, key := range pairs.Keys {
			questions, values = append(questions, key/n), append(values, key%n)
		}
		question.Set(questions)
		value.Set(values)
	})
	return question, value
}

// Responses is the distinct pairs of skills and outcome, for a ResponseTable. It must be delayed before it reaches an output.
func (in *Inputs) Responses() *Table {
	if in.responses == nil {
		t := &Table{}
		t.distinct, t.Row = in.pairs(2, func(b *Batch) []int32 { return b.Correct })
		t.count.MarkOutcome("Responses")
		in.responses = in.addBags(t, 2*in.capacity.Skills, 2*(in.sizes.Skills+1), func(b *Batch, key int32, rows []int32) []int32 {
			return appendSkillRows(rows, b, in.questions.Keys[key/2], 2, key%2)
		})
	}
	return in.responses
}

// ResponseParts gives each row of Responses its row of Questions, and 0 for wrong or 1 for right.
type ResponseParts struct {
	Question, Outcome *ops.Index
}

// ResponseParts lets a network make a table by response from one by question.
func (in *Inputs) ResponseParts() ResponseParts {
	if in.responseParts == nil {
		question, outcome := in.splitPairs(in.Responses().distinct, 2)
		in.responseParts = &ResponseParts{question, outcome}
	}
	return *in.responseParts
}

// Outcomes picks row 0 of a parameter for a wrong answer and row 1 for a right one.
// It must be delayed before it reaches an output.
func (in *Inputs) Outcomes() *ops.Index {
	outcomes := in.OneHot(in.Windows.Answers, 2)
	outcomes.MarkOutcome("Outcomes")
	in.fills = append(in.fills, func(b *Batch) { outcomes.Set(b.Correct) })
	return outcomes
}
