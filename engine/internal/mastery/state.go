package mastery

import (
	"math"

	"github.com/knowtrace/knowtrace/internal/state"
)

type savedStanding struct {
	Level, Ability, Coupling, Cooling, Fading float64
	Practice                                  practice
}

func (p practice) sound() bool {
	return p.Answers >= 0 && p.Answers < math.MaxInt32/2 && math.Abs(p.Recent) <= 1 && p.Time < math.Inf(1)
}

func (k savedStanding) sound() bool {
	return math.Abs(k.Level) < 1e6 && soundAbility(k.Ability) && min(k.Coupling, k.Cooling, k.Fading) >= 0 && max(k.Coupling, k.Cooling, k.Fading) <= 1 && k.Practice.sound()
}

func (r residuals) sound() bool { return math.Abs(r.Sum) <= r.Count && r.Count < math.MaxInt32 }

func soundAbility(ability float64) bool { return math.Abs(ability) <= largestAbility+1e-9 }

// Append encodes the student's state.
func (s *Student) Append(saved []byte) []byte {
	skills := make(map[int32]savedStanding, len(s.skills))
	for skill, k := range s.skills {
		skills[skill] = savedStanding{k.level.x, k.ability.x, k.coupling.x, k.cooling.x, k.fading.x, k.practice}
	}
	saved = state.Append(state.Append(saved, s.ability.x), s.record)
	return state.AppendMap(state.Append(saved, s.practice), skills)
}

// ReadStudent is the inverse of Append. The result is of no use if the reader then has an error.
func (m *Model) ReadStudent(r *state.Reader) *Student {
	s, skills := m.NewStudent(), map[int32]savedStanding{}
	state.Read(r, &s.ability.x)
	state.Read(r, &s.record)
	state.Read(r, &s.practice)
	r.Require(soundAbility(s.ability.x) && s.All.sound() && s.Returns.sound() && s.sound())
	state.ReadMap(r, skills, 0, int32(len(m.easiness.skills)), savedStanding.sound)
	for skill, k := range skills {
		s.skills[skill] = standing{constant(k.Level), constant(k.Ability), constant(k.Coupling), constant(k.Cooling), constant(k.Fading), k.Practice}
	}
	return s
}

// StudentWith returns a student whose answers are not known, with this mastery of each skill.
func (m *Model) StudentWith(mastery []float64) *Student {
	const assumedAnswers = 5 // in each skill, so that the next answer does not count as the first
	s := m.NewStudent()
	s.Answers = 10 * assumedAnswers
	for skill, p := range mastery {
		k := s.standing(int32(skill))
		k.level, k.Answers = constant(logit(p)), assumedAnswers
		s.skills[int32(skill)] = k
	}
	return s
}
