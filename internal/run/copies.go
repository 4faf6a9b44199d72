package run

import (
	"path/filepath"
	"slices"
)

// copiesFolder, in a run folder, may hold the files that the run read, under their own names.
const copiesFolder = "inputs"

// useCopies names the copy in dir of each file that is gone, so that a run folder can carry its skills file or key with it.
func (in *Inputs) useCopies(dir string) {
	paths := []*string{&in.Reading.SkillsFile, &in.Reading.Key, &in.Reading.ItemsFile}
	for _, input := range []*Input{&in.Train, in.Valid, in.Test, in.History} {
		for i := 0; input != nil && i < len(input.Files); i++ {
			paths = append(paths, &input.Files[i])
		}
	}
	for _, path := range paths {
		isThere := func(folder string) bool { return !isAbsent(locate(folder, *path)) }
		copied, err := filepath.Abs(filepath.Join(dir, copiesFolder, filepath.Base(*path)))
		if *path != "" && err == nil && !isAbsent(copied) && !slices.ContainsFunc(in.folders(), isThere) {
			*path = copied
		}
	}
}
