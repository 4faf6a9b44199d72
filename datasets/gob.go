package datasets

import (
	"bytes"
	"encoding/gob"
)

// With these methods, encoding/gob writes and reads a whole Log.

// GobEncode writes the names.
func (d *IDs) GobEncode() ([]byte, error) { return encodeGob(d.names) }

// GobDecode reads what GobEncode wrote.
func (d *IDs) GobDecode(data []byte) error { return decodeGob(data, d.Add) }

// GobEncode writes the skills of each set.
func (s *SkillSets) GobEncode() ([]byte, error) {
	sets := make([][]int32, s.Len())
	for set := range sets {
		sets[set] = s.Skills(int32(set))
	}
	return encodeGob(sets)
}

// GobDecode reads what GobEncode wrote.
func (s *SkillSets) GobDecode(data []byte) error { return decodeGob(data, s.Add) }

func encodeGob[T any](list []T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(list)
	return data.Bytes(), err
}

func decodeGob[T any](data []byte, add func(T) int32) error {
	var list []T
	err := gob.NewDecoder(bytes.NewReader(data)).Decode(&list)
	for _, element := range list {
		add(element)
	}
	return err
}
