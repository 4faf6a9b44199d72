package datasets

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// interner admits new ids. A number takes its one spelling, so that 12.0 is 12. Spellings that Unicode holds
// to be the same text, such as é in one character or two, are one id, which keeps the spelling that came first.
type interner struct {
	spellings map[spelling]string
	respelled map[Role]map[string]string // see Spelling.IDs
}

type spelling struct{ kind, composed string }

func (n *interner) add(ids *IDs, kind, name string) (int32, error) {
	if id := cell.ID(name); id != name {
		n.noteRespelling(Role(kind), id, name)
		name = id
	}
	if id := ids.Find(name); id != None {
		return id, nil
	}
	if !utf8.ValidString(name) {
		return None, fmt.Errorf("the %s %s is not UTF-8 text: save the file as UTF-8", kind, cell.Quote(name))
	}
	if isASCII := utf8.RuneCountInString(name) == len(name); isASCII {
		return ids.Add(name), nil
	}
	key := spelling{kind, norm.NFC.String(name)}
	if first, known := n.spellings[key]; known {
		return ids.Find(first), nil
	}
	if n.spellings == nil {
		n.spellings = map[spelling]string{}
	}
	id := ids.Add(name)
	n.spellings[spelling{kind, strings.Clone(key.composed)}] = ids.Name(id)
	return id, nil
}

func (n *interner) noteRespelling(role Role, id, written string) {
	if n.respelled[role] == nil {
		if n.respelled == nil {
			n.respelled = map[Role]map[string]string{}
		}
		n.respelled[role] = map[string]string{}
	}
	if _, isKnown := n.respelled[role][id]; !isKnown {
		n.respelled[role][strings.Clone(id)] = strings.Clone(written)
	}
}

// addSkills appends to a list the skills that it lacks.
func (n *interner) addSkills(ids *IDs, list []int32, names []string) ([]int32, error) {
	for _, name := range names {
		skill, err := n.add(ids, "skill", name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(list, skill) {
			list = append(list, skill)
		}
		if len(list) > MaxSkillsPerAnswer {
			return nil, fmt.Errorf("there are more skills than the limit of %d for one answer", MaxSkillsPerAnswer)
		}
	}
	return list, nil
}

// find returns the number of an id in any spelling, or None.
func (n *interner) find(ids *IDs, kind, name string) int32 {
	if first, known := n.spellings[spelling{kind, norm.NFC.String(name)}]; known {
		name = first
	}
	return ids.Find(cell.ID(name))
}
