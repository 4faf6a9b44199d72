package features

import (
	"cmp"
	"context"
	"slices"

	"github.com/knowtrace/knowtrace/datasets"
	"github.com/knowtrace/knowtrace/internal/numeric"
	"github.com/knowtrace/knowtrace/internal/pages"
	"github.com/knowtrace/knowtrace/internal/parallel"
	"github.com/knowtrace/knowtrace/internal/state"
)

// fewestTakers is how many students must have taken a path. The others are most of all paths and tell little, and they would spell out one student's history.
const fewestTakers = 2

// These bound the memory of a search for paths, and of its result.
const (
	searchedAnswers = 1 << 20
	mostPaths       = 1 << 18
)

// A search meets millions of keys. It deals them into piles by their first bits, so that one pile's counts fit in the cache.
const pileBits = 8

type piles [1 << pileBits][]taking

// taking is a student on a path. In a pile, those of one student lie together.
type taking struct{ key, student int32 }

// common is a path with the number of students who took it.
type common struct{ key, takers int32 }

// widened adds the paths that enough students have taken.
func (p *Paths) widened(answers datasets.Holdout, items, workers int) *Paths {
	p = cmp.Or(p, noPaths)
	known := p.List()
	found := countTakers(p.dealNew(answers, items, workers), workers)
	fewest := fewestThatFit(found, max(mostPaths-len(known), 0))
	merged := make([]Path, 0, min(len(known)+len(found), mostPaths))
	for _, path := range found {
		for len(known) > 0 && known[0].Key < path.key {
			merged, known = append(merged, known[0]), known[1:]
		}
		if path.takers >= fewest {
			merged = append(merged, Path{Key: path.key})
		}
	}
	return layOut(append(merged, known...))
}

// dealNew returns the keys that are not yet in the table, from a sample of the students. Each thread has piles of its own.
func (p *Paths) dealNew(answers datasets.Holdout, items, workers int) []piles {
	log, dealt := answers.Log, make([]piles, min(workers, mostWalkers))
	scored := answers.CountScored()
	every := 1 + scored/searchedAnswers
	parallel.Do(workers, len(dealt), func(part int) {
		w, own := newWalker(answers, items), &dealt[part]
		size := numeric.CeilDiv(scored/every*len(keys{}), len(dealt)*len(own))
		memory := pages.Make[taking](size * len(own))
		for i := range own {
			own[i] = memory[i*size : i*size : (i+1)*size]
		}
		for student := part * every; student < len(log.Students); student += len(dealt) * every {
			w.walk(student, func(_ int, k *keys) {
				for _, key := range k {
					if key != noKey && !p.has(key) {
						pile := &own[key>>(keyBits-pileBits)]
						*pile = append(*pile, taking{key, int32(student + 1)})
					}
				}
			})
		}
	})
	return dealt
}

// countTakers returns the paths of at least fewestTakers, by ascending key.
func countTakers(dealt []piles, workers int) []common {
	var byPile [len(piles{})][]common
	count := func(n int, taken *state.Map[visits]) { // by key: the last student who took it, and how many did
		var enough []int32
		taken.Reset()
		for part := range dealt {
			for _, t := range dealt[part][n] {
				if v := taken.Edit(t.key); v.student != t.student {
					if *v = (visits{t.student, v.count + 1}); v.count == fewestTakers {
						enough = append(enough, t.key)
					}
				}
			}
		}
		slices.Sort(enough)
		for _, key := range enough {
			byPile[n] = append(byPile[n], common{key, taken.Get(key).count})
		}
	}
	_ = parallel.NewPool[state.Map[visits]](workers).Run(context.Background(), len(byPile), count) // that context never ends
	return slices.Concat(byPile[:]...)
}

// fewestThatFit returns the least number of takers that no more paths reach than there is room for.
func fewestThatFit(paths []common, room int) int32 {
	if len(paths) <= room {
		return fewestTakers
	}
	takers := make([]int32, len(paths))
	for i, path := range paths {
		takers[i] = path.takers
	}
	slices.Sort(takers)
	return takers[len(takers)-1-room] + 1
}
