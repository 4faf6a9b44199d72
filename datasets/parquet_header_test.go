package datasets

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/knowtrace/knowtrace/datasets/tabular"
)

// parquetOfLines writes lines of cells, of which the first names the columns.
func parquetOfLines(t *testing.T, lines ...string) string {
	var columns []tabular.Column
	for name := range strings.SplitSeq(lines[0], ",") {
		columns = append(columns, tabular.Column{Name: name})
	}
	var stored bytes.Buffer
	table := tabular.NewFor(".parquet", &stored, columns...)
	for _, line := range lines[1:] {
		for text := range strings.SplitSeq(line, ",") {
			table.Text(text)
		}
		check(t, table.EndRow())
	}
	check(t, table.Close())
	return writeFile(t, "data.parquet", stored.String())
}

func TestTheColumnNamesOfParquetAreItsHeader(t *testing.T) {
	matrix := parquetOfLines(t, "0,1,student", "1,0,ann", "0,0,bob") // as pandas names the columns of an array
	skills := parquetOfLines(t, "item,add,divide", "0,1,0", "1,0,1")
	log, _, err := Read(t.Context(), []string{matrix}, ReadOptions{SkillsFile: skills})
	check(t, err)
	got := slices.Concat(log.Students, log.Items.Names(), log.Skills.Names())
	if want := []string{"ann", "bob", "0", "1", "add", "divide"}; !slices.Equal(got, want) {
		t.Errorf("the ids are %q, want %q", got, want)
	}
}
