package bkt

import "github.com/knowtrace/knowtrace/engine/model"

// known is what a fit takes over from the model that it continues. That model's skills and items come first.
type known struct {
	*Model
	kept []bool // by skill
}

// knownFrom keeps every skill but the thin ones, which had no parameters of their own, that now have enough answers.
func knownFrom(job model.Job, data *sequences) known {
	if job.Start == nil {
		return known{Model: &Model{onlySkills: true}}
	}
	k := known{Model: job.Start.Model.(*Model)}
	for skill := range k.pooled() {
		k.kept = append(k.kept, k.flags[skill]&thin == 0 || len(data.of(skill)) < max(1, job.Settings.BKT.MinAnswers))
	}
	return k
}

func (k known) keeps(unit int) bool { return unit < len(k.kept) && k.kept[unit] }

// whole reports whether the pooled parameters and the spread are known too.
func (k known) whole() bool { return !k.onlySkills }

// restore sets the known units among those of the new model.
func (k known) restore(skills []float64) {
	for unit, kept := range k.kept {
		if kept {
			copy(skills[unit*width:], k.unit(unit))
		}
	}
	if k.whole() {
		copy(skills[len(skills)-width:], k.unit(k.pooled()))
	}
}
