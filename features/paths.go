package features

import (
	"cmp"
	"errors"
	"slices"

	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/pages"
)

// Paths is what the training answers tell of an answer by the way that led to it. A step is harder after one step than
// after another, a second attempt differs from a first, and some items go right or wrong together. See route.go for the kinds.
//
// It is a hash table whose keys ascend: each lies in its home slot, or else in the first one after the keys below it.
type Paths struct {
	slots []Path // a free one has noKey, and the last is always free
	homes uint64
}

// Path is the evidence for one Newton step on an effect. For a link, that is the slope of one item's logit on the other's residual.
type Path struct {
	Key              int32
	Residual, Weight float32 // summed
}

// NewPaths is the inverse of List.
func NewPaths(list []Path) (*Paths, error) {
	for i, path := range list {
		if path.Key < 0 || path.Key >= noKey || i > 0 && path.Key <= list[i-1].Key || path.Weight < 0 {
			return nil, errors.New("the paths are out of order or out of range")
		}
	}
	return layOut(list), nil
}

func layOut(ascending []Path) *Paths {
	p := &Paths{homes: 2 * uint64(len(ascending))}
	const spill = 64 // room for the keys that their last homes do not hold
	p.slots = pages.Make[Path](int(p.homes) + 1 + spill)[:p.homes+1]
	for i := range p.slots {
		p.slots[i].Key = noKey
	}
	at := -1
	for _, path := range ascending {
		if at = max(at+1, p.home(path.Key)); at == len(p.slots)-1 {
			p.slots = append(p.slots, Path{Key: noKey})
		}
		p.slots[at] = path
	}
	return p
}

var noPaths = layOut(nil)

// List returns the paths by ascending key. Nil has none.
func (p *Paths) List() []Path {
	return slices.DeleteFunc(slices.Clone(cmp.Or(p, noPaths).slots), func(path Path) bool { return path.Key == noKey })
}

func (p *Paths) home(key int32) int { return int(uint64(key) * p.homes >> keyBits) }

func (p *Paths) has(key int32) bool {
	at := p.home(key)
	for p.slots[at].Key < key {
		at++
	}
	return p.slots[at].Key == key
}

// places has the slot of each of some keys. The last slot stands for all that are not there.
type places keys

func (p *Paths) find(k *keys) (result places) {
	slots := p.slots
	var found keys
	for i, key := range k { // in a loop without branches, the waits for memory overlap
		found[i] = slots[p.home(key)].Key
	}
	for i, key := range k {
		// Whether a key is there, and how far from home, cannot be guessed. So the first steps take no branch.
		at := p.home(key) + numeric.Bit(found[i] < key)
		at += numeric.Bit(slots[at].Key < key)
		at += numeric.Bit(slots[at].Key < key)
		for slots[at].Key < key {
			at++
		}
		result[i] = int32(at + (len(slots)-1-at)*numeric.Bit(slots[at].Key != key))
	}
	return result
}
