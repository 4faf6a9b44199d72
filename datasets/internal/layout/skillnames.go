package layout

import (
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/internal/grid"
)

// SkillName is a cell of skills, and the cell of their names in the first row that has both.
type SkillName struct{ IDs, Names string }

// nameColumn returns the column that names the ids of another, as skill_name does those of skill_id or skill.
func (h header) nameColumn(ids int) int {
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(h.keys[ids], "s"), "id"), "code")
	return slices.IndexFunc(h.keys, func(key string) bool {
		return stem != "" && (key == stem+"name" || key == stem+"names" || key == stem+"title")
	})
}

// withoutNames drops the columns that only name the ids of another among them.
func (h header) withoutNames(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool {
		return slices.ContainsFunc(columns, func(ids int) bool { return h.nameColumn(ids) == column })
	})
}

func (t *table) readSkillName(ids string, row *grid.Row) {
	if t.namedSkills[ids] {
		return
	}
	if names := cellAt(row, t.skillName); names != "" {
		ids = strings.Clone(ids)
		t.namedSkills[ids], t.SkillNames = true, append(t.SkillNames, SkillName{ids, strings.Clone(names)})
	}
}
