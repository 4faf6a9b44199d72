package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// Repeats is the scored rows that repeat an earlier answer, or look as if they did.
// A model has seen their outcome already, so they inflate its scores.
type Repeats struct {
	Rows  int
	Cause string
	// Mergeable counts those of the Rows that reading merges unless it keeps rows AsIs.
	Mergeable int
	// Copies counts the others that look like a whole row over again, and not like one more skill of an answer.
	Copies int
	// AsIs says that the rows were kept on purpose, to be scored as the papers score them.
	AsIs bool
	// Others marks, by answer, the scored answers that are no repeats. It is nil without Rows.
	Others []bool
}

// Repeats finds the repeats among the scored answers.
//
// Where reading cannot tell a repeat from a retry, outcomes can: the rows of one answer agree.
// Rows are sorted into kinds by their ids, times and places alone. A row is a repeat if the
// other rows of its kind nearly always agree with an earlier row, whether or not it does itself.
func (h Holdout) Repeats() Repeats {
	suspects, r := findSuspects(cmp.Or(h.Whole, h.Log), h.AsIs), Repeats{AsIs: h.AsIs}
	if suspects == nil {
		return r
	}
	r.Others = slices.Clone(h.Scored)
	if h.Scored == nil {
		r.Others = slices.Repeat([]bool{true}, h.Log.Len())
	}
	var rows [relations]int
	for e := range echoes(h.Log, h.AsIs) {
		if r.Others[e.row] && suspects.repeats(e) {
			r.Others[e.row] = false
			r.Rows++
			rows[e.relation]++
		}
	}
	if r.Rows == 0 {
		return Repeats{AsIs: h.AsIs}
	}
	r.Mergeable = rows[newSkill] + rows[sameInstant]
	r.Copies = rows[nextCopy] + rows[laterCopy] + rows[delayedCopy] + rows[rerun]
	var causes []string
	for relation, count := range rows {
		if count > 0 {
			causes = append(causes, fmt.Sprintf("%d rows (%.1f%%) %s", count,
				100*float64(count)/float64(r.Rows+countTrue(r.Others)), suspects.cause(relation)))
		}
	}
	r.Cause = strings.Join(causes, "; ")
	return r
}

// Retries counts the rows that have the item and skills of the row before and no later time, and those
// of them that have its outcome too. A few copies among many retries cannot be told from them.
func Retries(log *Log) (rows, agreeing int) {
	if log.hasOneKindOfID() { // it may be that of a skill
		return 0, 0
	}
	for e := range echoes(log, false) {
		if e.relation == nextCopy {
			rows, agreeing = rows+1, agreeing+numeric.Bit(e.right != 1)
		}
	}
	return rows, agreeing
}

// agreement counts the echoes in which none, one and both of the two rows are right.
type agreement [3]int32

func (a agreement) rows() float64 { return float64(a[0] + a[1] + a[2]) }

// surplus is by how many disagreements the rows stay under those that Cohen's kappa allows.
func (a agreement) surplus(kappa float64) float64 {
	right := (float64(a[2]) + float64(a[1])/2) / max(a.rows(), 1)
	byChance := 2 * right * (1 - right) * a.rows()
	return (1-kappa)*byChance - float64(a[1])
}

// Retries and neighbouring questions have a kappa of 0.2 to 0.5 in the public sets, and two nearly equal
// test items can reach 0.8. So it takes more than that to suspect a relation, and less to find all of its kinds.
const (
	suspectKappa     = 0.9
	suspectItemKappa = 0.75 // for a row that has the item, skills and time of an earlier one
	repeatKappa      = 0.6
	leastSurplus     = 2    // of a relation: 40 agreeing coin flips at suspectKappa
	leastKindSurplus = 0.5  // of a kind that counts towards it
	leastShare       = 0.01 // of the rows, where ids make many kinds: a few of those agree by chance
)

// suspects is what a log shows about its repeats.
type suspects struct {
	log       *Log
	kinds     []*kindTally               // in the order of their first rows
	byID      [relations][2][]*kindTally // an index of kinds, by odd and first
	byPair    map[echoKind]*kindTally    // the same for twinIDs
	suspected [relations]bool
	example   [relations]kindTally // the kind with the most rows
}

type kindTally struct {
	echoKind
	agreement
}

// tally finds or adds a kind. Most are found without a map, which would take most of the time.
func (s *suspects) tally(kind echoKind) *kindTally {
	if kind.relation == twinIDs {
		t := s.byPair[kind]
		if t == nil {
			t = s.add(kind)
			s.byPair[kind] = t
		}
		return t
	}
	index := &s.byID[kind.relation][kind.odd]
	for len(*index) <= int(kind.first) {
		*index = append(*index, nil)
	}
	if (*index)[kind.first] == nil {
		(*index)[kind.first] = s.add(kind)
	}
	return (*index)[kind.first]
}

func (s *suspects) add(kind echoKind) *kindTally {
	s.kinds = append(s.kinds, &kindTally{echoKind: kind})
	return s.kinds[len(s.kinds)-1]
}

// findSuspects returns nil for a log without repeats.
func findSuspects(log *Log, asIs bool) *suspects {
	s := &suspects{log: log, byPair: map[echoKind]*kindTally{}}
	for e := range echoes(log, asIs) {
		s.tally(e.echoKind).agreement[e.right]++
	}
	var surplus, rows [relations]float64
	for _, kind := range s.kinds {
		relation, kappa := kind.relation, suspectKappa
		if !log.hasOneKindOfID() && (relation == nextCopy || relation == laterCopy || relation == sameItem) {
			kappa = suspectItemKappa
		}
		if kind.certain() {
			s.suspected[relation] = true
		} else if more := kind.surplus(kappa); more >= leastKindSurplus {
			surplus[relation], rows[relation] = surplus[relation]+more, rows[relation]+kind.rows()
			if kind.rows() > s.example[relation].rows() {
				s.example[relation] = *kind
			}
		}
	}
	for relation := range relations {
		rare := (relation == sameID || relation == twinIDs) && rows[relation] < leastShare*float64(log.Len())
		s.suspected[relation] = s.suspected[relation] || surplus[relation] >= leastSurplus && !rare
	}
	if !slices.Contains(s.suspected[:], true) {
		return nil
	}
	return s
}

// repeats judges an echo by the others of its kind, so that its own outcome has no say.
func (s *suspects) repeats(e echo) bool {
	if !s.suspected[e.relation] || e.certain() {
		return s.suspected[e.relation]
	}
	others := s.tally(e.echoKind).agreement
	others[e.right]--
	return others.surplus(repeatKappa) >= 1
}

func (s *suspects) cause(relation int) string {
	const agree, merge = ", and nearly always its outcome", ": --rows answers merges them"
	first, second := s.log.idName(s.example[relation].first), s.log.idName(s.example[relation].second)
	switch relation {
	case newSkill:
		return "repeat the answer before them under another skill" + merge
	case sameInstant:
		return "are copies, with the student, item and clock time of an earlier row" + merge
	case nextCopy, laterCopy:
		return "look like copies: they have the ids of an earlier row" + agree + ", but no exact time tells copies from retries"
	case delayedCopy:
		return "look like copies logged late: they have the ids of the row before" + agree + ", but another time"
	case rerun:
		return "look like copies of a whole history or day: they have the ids of its rows, in order, and nearly always their outcomes"
	case sameID:
		return fmt.Sprintf("look like copies: they have the id of the row before, such as %q%s. Without item ids they cannot be merged", first, agree)
	case sameItem:
		return "look like repeated rows of multi-skill answers: they have the item of the row before" + agree + ", but their order or event ids differ"
	case sameTime:
		return "look like repeated rows of multi-skill answers: they have the time of the row before" + agree + ". Without item ids they cannot be merged"
	default:
		return fmt.Sprintf("look like repeated rows of multi-skill answers: pairs of skills, such as %q and %q, nearly always share an outcome. "+
			"Without item ids they cannot be merged", first, second)
	}
}
