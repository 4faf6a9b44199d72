package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/engine/model"
)

// checkSide says which models go without the side columns that others read. It refuses named ones that no model would read.
func (r *Runner) checkSide(jobs []job) error {
	var able, unable []string
	var columns []datasets.SideColumn
	for _, j := range jobs {
		names := &unable
		if kind, _ := engine.KindNamed(j.Settings.Model); kind.UsesSide() {
			names = &able
		}
		if !slices.Contains(*names, j.Settings.Model) {
			*names = append(*names, j.Settings.Model)
		}
		if columns == nil {
			columns = slices.Concat(j.data.train.Side, j.data.train.ItemFacts)
		}
	}
	if len(columns) == 0 || unable == nil {
		return nil
	}
	if able != nil {
		r.notef("note: side columns and item facts are read by %s, but not by %s", strings.Join(able, ", "), strings.Join(unable, ", "))
		return nil
	}
	named := slices.IndexFunc(columns, func(c datasets.SideColumn) bool { return !c.Default })
	if named < 0 {
		return nil
	}
	flag := "known-" + string(columns[named].Known)
	if named >= len(jobs[0].data.train.Side) {
		flag = "items-file"
	}
	return &model.SettingError{Name: flag, Problem: fmt.Sprintf("gives %q, but %s cannot use side columns or item facts", columns[named].Name, strings.Join(unable, " and "))}
}
