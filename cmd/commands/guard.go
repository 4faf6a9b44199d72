package commands

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// guardFiles refuses a command, before it starts, that would lose a file or write one under a misleading name.
func guardFiles(c *cli.Context) error {
	outputs := outputsOf(c)
	inputs := inputsOf(c, outputs)
	for i, out := range outputs {
		for _, in := range inputs {
			if err := out.checkAgainst(in); err != nil {
				return err
			}
		}
		for _, other := range outputs[:i] {
			if atomicfile.Same(out.path, other.path) {
				return usagef("%s and %s are one file, %s: give each a name of its own", other.source, out.source, other.path)
			}
		}
		if err := out.format.checkName(out.source, out.path); err != nil {
			return err
		}
		if out.isOwn != nil && atomicfile.IsFile(out.path) && !out.isOwn(out.path) {
			return fmt.Errorf("%s would be replaced, and nothing shows that it is as this command wrote it: move it away, or give another --out", out.path)
		}
	}
	return nil
}

func (out output) checkAgainst(in input) error {
	if atomicfile.Same(out.path, in.path) && atomicfile.IsFile(in.path) {
		return usagef("%s would replace %s: name another file", out.source, in.name)
	}
	isLogFile := out.format == anyFormat && filepath.Ext(out.path) != ".csv" // as in: train --data . > train.log
	if !in.isData || !isFolder(in.path) || isLogFile {
		return nil
	}
	switch inside := isInside(out.path, in.path); {
	case atomicfile.IsFile(out.path) && !run.IsOwnReport(out.path) && (inside || linksTo(in.path, out.path)):
		return usagef("%s would replace %s, a file of %s: name a file outside that folder", out.source, out.path, in.name)
	case inside && out.format.isReadAsData():
		return usagef("%s would add %s to %s, and it would then be read as answers: name a place outside that folder", out.source, out.path, in.name)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isInside reports whether writing to path writes in the folder, or somewhere under it.
func isInside(path, folder string) bool {
	outer, err := os.Stat(folder)
	if err != nil {
		return false
	}
	for path = atomicfile.Target(path); ; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil {
			if os.SameFile(info, outer) {
				return true
			}
			path = atomicfile.Target(path) // now it can be resolved, if its folder was missing before
		}
		if path == filepath.Dir(path) {
			return false
		}
	}
}

// linksTo reports whether a link under the folder leads to the file, or to a folder that holds it.
func linksTo(folder, file string) (found bool) {
	root := atomicfile.Target(folder)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error { // the reader reports what cannot be listed
		if err == nil && entry.Type()&fs.ModeSymlink != 0 && (atomicfile.Same(path, file) || isInside(file, path)) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}
