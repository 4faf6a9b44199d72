package experiment

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/knowtrace/knowtrace/datasets/tabular"
	"github.com/knowtrace/knowtrace/internal/parallel"
)

// answerColumns come first in PredictionsFile.
var answerColumns = []string{"student", "step", "item", "skill", "correct", "fold", "unseen", RepeatColumn}

// writePredictions formats blocks of rows side by side, since the digits of many models take longer than their scores.
func (h *heldAnswers) writePredictions(ctx context.Context, w io.Writer, models []column, kept []string, threads int) error {
	const blockRows = 1 << 14
	columns := columnsNamed(answerColumns[:len(answerColumns)-count(!h.leavesRepeatsOut())]...)
	for _, m := range models {
		columns = append(columns, tabular.Column{Name: m.name})
	}
	log := h.log.Keeping(kept...)
	columns = log.AppendKept(columns)
	skills, folds := make([]string, log.Sets.Len()), make([]string, h.folds)
	for set := range skills {
		skills[set] = log.Skills.Join(log.Sets.Skills(int32(set)))
	}
	for fold := range folds {
		if folds[fold] = h.data.foldName(fold); h.data.sharesTest() {
			folds[fold] = "" // every fold scores them
		}
	}
	// A buffer takes everything, so the tables have no errors.
	format := func(text *bytes.Buffer, first int) {
		text.Reset()
		table := tabular.NewCSV(text, columns...)
		if _ = table.Close(); first > 0 {
			text.Reset() // of the header
		}
		for i := first; i < min(first+blockRows, len(h.place)); i++ {
			a := int(h.place[i])
			table.Text(log.Students[h.studentOf(i)])
			table.Int(h.step(i))
			table.Text(log.Items.Name(log.Item[a]))
			table.Text(skills[log.Set[a]])
			table.Int(count(h.correct[i]))
			table.Copy(folds[h.fold[i]])
			table.Int(count(h.unseen[i]))
			if h.leavesRepeatsOut() {
				table.Int(count(!h.counted[i]))
			}
			for _, m := range models {
				table.Float(m.probability[i])
			}
			log.WriteKept(table, a)
			_ = table.EndRow()
		}
		_ = table.Close()
	}
	// One thread writes the blocks of a round while the others format those of the next.
	ready, next := make([]bytes.Buffer, 4*threads), make([]bytes.Buffer, 4*threads)
	var err error
	for first := 0; first < len(h.place)+len(next)*blockRows && err == nil; first += len(next) * blockRows {
		parallel.Do(threads, 1+len(next), func(part int) {
			if part > 0 {
				format(&next[part-1], first+(part-1)*blockRows)
			}
			for i := 0; part == 0 && i < len(ready) && err == nil; i++ {
				_, err = ready[i].WriteTo(w)
			}
		})
		ready, next, err = next, ready, cmp.Or(err, ctx.Err())
	}
	return err
}
