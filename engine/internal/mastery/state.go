package mastery

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/state"
)

type savedStanding struct {
	Level, Ability, Form, Coupling, Cooling, Fading float64
	Practice                                        practice
}

func (p *practice) sound() bool {
	return p.Answers >= 0 && p.Step >= 0 && p.Answers < math.MaxInt32/2 && math.Abs(p.Recent) <= 1 && p.Time < math.Inf(1)
}

func (k savedStanding) sound() bool {
	return soundLogits(k.Level, k.Form) && soundAbility(k.Ability) &&
		min(k.Coupling, k.Cooling, k.Fading) >= 0 && max(k.Coupling, k.Cooling, k.Fading) <= 1 && k.Practice.sound()
}

func (t topicStanding) sound() bool {
	return t.offset.node == 0 && soundLogits(t.offset.x, 0) && t.answers >= 0 && t.answers < math.MaxInt32
}

func (r residuals) sound() bool { return math.Abs(r.Sum) <= r.Count && r.Count < math.MaxInt32 }

func soundLogits(a, b float64) bool { return math.Abs(a)+math.Abs(b) < 1e6 }

func soundAbility(ability float64) bool { return math.Abs(ability) <= largestAbility+1e-9 }

// Append encodes the student's state.
func (s *Student) Append(saved []byte) []byte {
	skills := s.restored
	for skill, k := range s.skills {
		skills.Set(skill, savedStanding{k.level.x, k.ability.x, k.form.x, k.coupling.x, k.cooling.x, k.fading.x, k.practice})
	}
	saved = state.Append(state.Append(saved, [3]float64{s.ability.x, s.form.x, s.offset.x}), s.record)
	return s.byTopic.Append(skills.Append(state.Append(saved, s.practice)))
}

// ReadStudent is the inverse of Append. The result is of no use if the reader then has an error.
func (m *Model) ReadStudent(r *state.Reader) *Student {
	s := m.NewStudent()
	for _, v := range []*value{&s.ability, &s.form, &s.offset} {
		state.Read(r, &v.x)
	}
	state.Read(r, &s.record)
	state.Read(r, &s.practice)
	r.Require(soundAbility(s.ability.x) && soundLogits(s.form.x, s.offset.x) && s.Openings >= 0 && s.All.sound() && s.Returns.sound() && s.sound())
	s.restored.Read(r, 0, int32(len(m.easiness.skills)), func(k savedStanding) bool { return k.sound() && k.Practice.Step <= s.Answers })
	s.byTopic.Read(r, 0, int32(len(s.topics)), topicStanding.sound)
	return s
}

func (k *standing) restore(saved savedStanding) {
	k.level, k.ability, k.form, k.practice = constant(saved.Level), constant(saved.Ability), constant(saved.Form), saved.Practice
	k.coupling, k.cooling, k.fading = constant(saved.Coupling), constant(saved.Cooling), constant(saved.Fading)
}

// StudentWith returns a student whose answers are not known, with this mastery of each skill.
func (m *Model) StudentWith(mastery []float64) *Student {
	const assumedAnswers = 5 // in each skill, so that the next answer does not count as the first
	s := m.NewStudent()
	s.Answers = 10 * assumedAnswers
	for skill, p := range mastery {
		k := s.unchanged(int32(skill))
		k.level, k.Answers = constant(logit(p)), assumedAnswers
		s.skills[int32(skill)] = &k
	}
	return s
}
