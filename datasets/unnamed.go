package datasets

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/knowtrace/knowtrace/internal/numeric"
)

// unnamed is the students of a file that gives them no ids. They are named label:position, but only
// once the rows are grouped, and never indexed: with few items, names outweigh the answers.
type unnamed struct {
	label     string
	first     int // the number of the first
	positions chunked[int32]
}

// studentAt numbers a student without an id.
func (in *intake) studentAt(a *batchAnswer, item, skills string) int32 {
	positions := &in.unnamed.positions
	if positions.length == 0 || *positions.at(positions.length - 1) != a.position {
		positions.add(a.position)
		in.summed = binary.AppendUvarint(in.summed, uint64(a.position))
	}
	in.summed = append(append(append(append(in.summed, item...), 2), skills...), byte(numeric.Bit(a.correct)))
	return int32(in.unnamed.first + positions.length - 1)
}

// label tells files apart by name and content, so it does not depend on where the file lies or is read from.
func (in *intake) label(path string) string {
	return fmt.Sprintf("%s@%08x", strings.ToValidUTF8(filepath.Base(displayName(path)), "?"), in.checksum)
}

// addUnnamed keeps the students' numbers from being given to those of a later file.
func (s *staging) addUnnamed(u unnamed) {
	s.unnamed = append(s.unnamed, u)
	s.students.names = slices.Grow(s.students.names, u.positions.length)[:u.first+u.positions.length]
}

// name writes the names into the list of all students. They share one block of memory.
func (u unnamed) name(students []string) {
	var text strings.Builder
	longest := len(u.label) + len(":") + len(strconv.Itoa(int(*u.positions.at(u.positions.length - 1))))
	text.Grow(longest * u.positions.length)
	name := append(make([]byte, 0, longest), u.label+":"...)
	for i := range u.positions.length {
		start := text.Len()
		text.Write(strconv.AppendInt(name, int64(*u.positions.at(i)), 10))
		students[u.first+i] = text.String()[start:]
	}
}
