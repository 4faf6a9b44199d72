package grid

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// isNested reports whether a row is more than plain cells and lists of skills, and so must be read as a record.
func isNested(schema *parquet.Schema, names Names) bool {
	return slices.ContainsFunc(schema.Columns(), func(path []string) bool {
		leaf, _ := schema.Lookup(path...)
		if leaf.MaxRepetitionLevel == 0 {
			return len(path) > 1 && max(names.of(path[len(path)-1]).Strength, names.of(strings.Join(path, ".")).Strength) > Unknown
		}
		isPlainList := leaf.MaxRepetitionLevel == 1 && (len(path) == 1 || len(path) == 3 && isList(fieldNamed(schema, path[0])))
		return !isPlainList || (&shape{names: names}).hint(path[0]).Role == outcomeRole
	})
}

func fieldNamed(node parquet.Node, name string) parquet.Field {
	fields := node.Fields()
	return fields[slices.IndexFunc(fields, func(f parquet.Field) bool { return f.Name() == name })]
}

func meaningOf(node parquet.Node) format.LogicalTypeValue {
	if logical := node.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// isList reports a group that only wraps the repeated element of a list.
func isList(node parquet.Node) bool {
	_, is := meaningOf(node).(*format.ListType)
	return is && len(node.Fields()) == 1 && len(node.Fields()[0].Fields()) == 1
}

// parquetNode writes one node of a schema as JSON, from the values of its columns and their levels (Melnik et al. 2010).
type parquetNode struct {
	key        []byte // as JSON
	children   []*parquetNode
	first, end int // its columns
	// A value of at least this definition level has the node, and one of this repetition level starts another of it.
	definition, repetition int
	repeated               bool
	isWrapper, isEntry     bool // it stands for its only child; it is the key and the value of a map
	write                  valueWriter
}

func newParquetNode(node parquet.Node, first, definition, repetition int) *parquetNode {
	n := &parquetNode{first: first, end: first, repeated: node.Repeated()}
	n.definition, n.repetition = definition+numeric.Bit(!node.Required()), repetition+numeric.Bit(n.repeated)
	if node.Leaf() {
		n.end, n.write = first+1, writerFor(node)
		return n
	}
	for _, field := range node.Fields() {
		child := newParquetNode(field, n.end, n.definition, n.repetition)
		child.key, _ = json.Marshal(field.Name()) // any text has a spelling
		n.children, n.end = append(n.children, child), child.end
	}
	switch meaningOf(node).(type) {
	case *format.ListType:
		if n.isWrapper = len(n.children) == 1; isList(node) {
			n.children[0].isWrapper = true
		}
	case *format.MapType:
		if n.isWrapper = len(n.children) == 1 && len(n.children[0].children) == 2; n.isWrapper {
			n.children[0].isEntry = true
		}
	}
	return n
}

// assembly is a row on its way to JSON.
type assembly struct {
	columns     [][]parquet.Value // those not yet written
	text, value []byte
}

func (p *parquetRows) records(schema *parquet.Schema) recordStream {
	root := newParquetNode(schema, 0, -numeric.Bit(!schema.Required()), -numeric.Bit(schema.Repeated()))
	a := &assembly{columns: make([][]parquet.Value, root.end)}
	return func() (text string, line int, err error) {
		defer survive(&err)
		stored, err := p.nextStored()
		if err != nil {
			return "", p.row.Line + 1, err
		}
		for column, values := range stored.Range {
			a.columns[column] = values
		}
		a.text = a.text[:0]
		a.writeOne(root)
		return View(a.text), p.row.Line, nil
	}
}

func (a *assembly) write(n *parquetNode) {
	if a.columns[n.first][0].DefinitionLevel() < n.definition {
		for column := n.first; column < n.end; column++ {
			a.columns[column] = a.columns[column][1:]
		}
		a.text = append(a.text, "null"...)
		return
	}
	if !n.repeated {
		a.writeOne(n)
		return
	}
	brackets := [...]string{"[]", "{}"}[numeric.Bit(n.isEntry)]
	for before := brackets[0]; before != ',' || len(a.columns[n.first]) > 0 && a.columns[n.first][0].RepetitionLevel() == n.repetition; before = ',' {
		a.text = append(a.text, before)
		a.writeOne(n)
	}
	a.text = append(a.text, brackets[1])
}

func (a *assembly) writeOne(n *parquetNode) {
	switch {
	case n.write != nil:
		a.value, a.columns[n.first] = n.write(a.value[:0], a.columns[n.first][0]), a.columns[n.first][1:]
		a.text = appendQuoted(a.text, a.value)
	case n.isWrapper:
		a.write(n.children[0])
	case n.isEntry:
		a.write(n.children[0])
		a.text = append(a.text, ':')
		a.write(n.children[1])
	default:
		before := byte('{')
		for _, child := range n.children {
			a.text, before = append(append(append(a.text, before), child.key...), ':'), ','
			a.write(child)
		}
		a.text = append(a.text, '}')
	}
}

// appendQuoted writes a JSON string. Unlike json.Marshal, it leaves bytes that are no UTF-8 to be refused later.
func appendQuoted(text, value []byte) []byte {
	text = append(text, '"')
	for _, b := range value {
		switch {
		case b == '"' || b == '\\':
			text = append(text, '\\', b)
		case b < ' ':
			text = fmt.Appendf(text, `\u%04x`, b)
		default:
			text = append(text, b)
		}
	}
	return append(text, '"')
}
