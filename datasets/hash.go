package datasets

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
)

// Hash is the SHA-256 of all that a model can read in the log, whatever file it came from. Kept columns are no part of it.
func (l *Log) Hash() string {
	sum := sha256.New()
	for _, names := range [][]string{l.Students, l.Items.Names(), l.Skills.Names()} {
		hashNames(sum, names)
	}
	var shape []int32
	for set := range int32(l.Sets.Len()) {
		shape = append(append(shape, l.Sets.Skills(set)...), None)
	}
	for s := range l.Students {
		shape = append(shape, int32(l.Starts[s+1]-l.Starts[s]))
	}
	columnOf(&shape).hash(sum)
	for _, c := range l.WithoutKept().columns() {
		c.hash(sum)
	}
	for _, side := range l.Side {
		side.hashMeaning(sum)
	}
	for _, fact := range l.ItemFacts {
		fact.hashMeaning(sum)
		for _, c := range fact.columns() {
			c.hash(sum)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// hashMeaning adds all of a column but its entries.
func (c SideColumn) hashMeaning(sum hash.Hash) {
	hashNames(sum, []string{c.Name, string(c.Known)})
	if c.Categories != nil {
		hashNames(sum, c.Categories.Names())
	}
}

func hashNames(sum hash.Hash, names []string) {
	text := binary.AppendUvarint(nil, uint64(len(names)))
	for _, name := range names {
		text = append(binary.AppendUvarint(text, uint64(len(name))), name...)
	}
	sum.Write(text)
}
