package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/knowtrace/knowtrace/datasets"
)

func TestTheClassShowsWhoNeedsHelpAndWhatFades(t *testing.T) {
	const struggler, easiest, hardest = markup + "7", markup + "0", markup + "3"
	clock := time.Unix(1_700_000_000, 0)
	log := class(30, 60, func(a *datasets.Answer) {
		if clock = clock.Add(5 * time.Hour); a.Student == struggler {
			a.Correct = a.Skills[0] != easiest
		}
		a.Time = clock
	})
	log.SkillNames = map[string]string{easiest: "Adding", hardest: "Dividing"}
	page, _ := open(t, "dkt", log)

	grid := section(page, "class")
	if heat := grid.Figure.Panels[0].Heat; len(heat.Rows) != 30 || len(heat.Rows[0]) != 4 || grid.Table.Rows[0][0] != "1. Dividing" || !strings.Contains(grid.Reading, "Dividing") {
		t.Errorf("the class is %q, with %v", grid.Reading, grid.Table.Rows)
	}
	if rows := section(page, "help").Table.Rows; !slices.ContainsFunc(rows[:3], func(row []string) bool { return row[0] == struggler && row[1] == "Adding" }) {
		t.Errorf("help goes to %v", rows)
	}
	for _, row := range section(page, "fading").Table.Rows {
		if row[1] != "30" || row[5] >= row[4] {
			t.Errorf("what fades is %v", row)
		}
	}
	if panels := section(page, "mastery").Figure.Panels; len(panels) != 2 || slices.Equal(panels[0].Heat.Rows[0], panels[1].Heat.Rows[0]) {
		t.Errorf("the student has %d heat maps, want one of mastery and one of chance", len(panels))
	}
	if page, _ := open(t, "dkt", class(30, 20, nil)); section(page, "fading") != nil {
		t.Error("something fades without clock times")
	}
}
