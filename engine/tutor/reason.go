package tutor

import (
	"fmt"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
)

const (
	weakBelow = 0.8  // of mastery
	leastFade = 0.05 // that a reason tells of
)

// reason says why a candidate was chosen, for the student that was last ranked.
func (r *ranker) reason(s subject, c choice) string {
	var parts []string
	p, item := r.predictions[c.index], r.pool.items[c.index]
	switch skills := len(r.asked[c.index].Skills); {
	case r.rules.Policy == Tutor && c.focus != datasets.None:
		parts = append(parts, r.skillReason(s, c.focus))
	case r.rules.Policy == Information:
		parts = append(parts, fmt.Sprintf("information %.3f about an ability of %.2f", c.score, p.Ability))
	case r.rules.Policy == Gain && c.score == 0:
		parts = append(parts, "the model expects no gain in mastery")
	case r.rules.Policy == Gain && skills > 1:
		parts = append(parts, fmt.Sprintf("mastery is expected to change by %+.3g in all, over %d skills", c.score, skills))
	case r.rules.Policy == Gain:
		parts = append(parts, fmt.Sprintf("mastery is expected to change by %+.3g", c.score))
	}
	switch {
	case c.drawbacks&undescribed != 0:
		parts = append(parts, "a new item, with no skill that the model knows")
	case r.pool.isNew(item):
		parts = append(parts, "a new item, scored from its skills")
	case c.drawbacks&littleKnown != 0:
		parts = append(parts, "its difficulty is little known")
	case c.answers > 0 && r.pool.vocabulary.HasItems && r.lesson.curriculum.Estimated:
		parts = append(parts, "its difficulty is known")
	case c.answers > 0 && r.pool.vocabulary.HasItems:
		parts = append(parts, fmt.Sprintf("its difficulty is known from %d answers", c.answers))
	}
	chance := fmt.Sprintf("%.0f%% chance of a right answer", 100*p.Probability)
	if c.score == 0 || r.rules.Policy == Tutor { // so the target had a say
		chance += fmt.Sprintf(", for a target of %.4g%%", 100*r.rules.Target)
	}
	if parts = append(parts, chance); c.drawbacks&repeat != 0 {
		parts = append(parts, "a repeat, as no new item is left")
	}
	return strings.Join(parts, "; ")
}

func (r *ranker) skillReason(s subject, skill int32) string {
	k, name := r.lesson.skills[skill], r.skillName(skill)
	switch {
	case k.next && r.lesson.curriculum.Estimated:
		return fmt.Sprintf("next skill: %s, by the order of the training data", name)
	case k.next && k.after == datasets.None:
		return fmt.Sprintf("next skill: %s, which students usually start with", name)
	case k.next:
		return fmt.Sprintf("next skill: %s, which students usually meet after %s", name, r.skillName(k.after))
	case !k.met:
		return fmt.Sprintf("skill not yet met: %s, as no other item is left", name)
	}
	last := s.course.skills.Get(skill)
	if earlier, days := last.Mastery, (s.at-last.Time)/day; days >= 1 && earlier-k.mastery >= leastFade {
		return fmt.Sprintf("fading skill: %s, mastery %.2f, down from %.2f in %.1f days", name, k.mastery, earlier, days)
	} else if k.mastery < weakBelow {
		return fmt.Sprintf("weak skill: %s, mastery %.2f", name, k.mastery)
	}
	return fmt.Sprintf("review of a skill: %s, mastery %.2f", name, k.mastery)
}

func (r *ranker) skillName(skill int32) string {
	if names := r.model.SkillNames(); names != nil && names[skill] != "" {
		return names[skill]
	}
	return r.pool.vocabulary.Skills.Name(skill)
}
