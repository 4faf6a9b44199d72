package experiment

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// Claim keeps other runs out of the folder until the result is released. Shards share it with each other.
// It refuses a folder, and leaves it as it was, if results of these names would replace a file that no experiment wrote.
func (r *Runner) Claim(ctx context.Context, results ...string) (*run.Folder, error) {
	f, policy := folder(r.Dir), run.Resume
	if r.Shard.Count > 0 {
		policy = run.Share
	}
	if atomicfile.Exists(f.resultsLock()) { // a shard may be publishing
		release, err := lock(ctx, f.resultsLock())
		defer release()
		if err != nil {
			return nil, err
		}
	}
	if err := f.checkOwn(results); err != nil {
		return nil, err
	}
	if err := f.accept(r.Overwrite); err != nil {
		return nil, err
	}
	claimed, err := run.Claim(r.Dir, policy)
	if err == nil {
		claimed.RemoveLeftovers()
	}
	return claimed, err
}

// checkOwn returns an error if one of the names is that of a file that no experiment wrote, or that has changed since.
func (f folder) checkOwn(names []string) error {
	// The manifest is written before the files and read after them, so it is never the older.
	there := slices.DeleteFunc(append(slices.Clone(names), manifestFile), func(name string) bool { return !atomicfile.Exists(f.path(name)) })
	m := f.manifest()
	for _, name := range there {
		switch {
		case name == manifestFile && m != nil, m.vouchesFor(f, name):
		case m.lists(name):
			return fmt.Errorf("%s would be replaced, and it has changed since an experiment wrote it: move it away, or choose another folder", f.path(name))
		default:
			return fmt.Errorf("%s would be replaced, and nothing shows that an experiment wrote it: move it away, or choose another folder", f.path(name))
		}
	}
	return nil
}

// workingName matches what an experiment keeps in jobsDir and slurmDir.
var workingName = regexp.MustCompile(`^([0-9a-f]{20}(\.json|\.gob|\.lock|\.checkpoint)?|[0-9a-f]{64}(\.log)?\.gob|results\.lock|` + arrayPrefix + `[A-Z2-7]{8})$`)

// accept refuses a folder that holds other things and no experiment, unless told to overwrite.
func (f folder) accept(overwrite bool) error {
	entries, _ := os.ReadDir(string(f)) // making the folder reports what is wrong
	others := slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return atomicfile.IsPartial(e.Name()) || e.IsDir() && (e.Name() == jobsDir || e.Name() == slurmDir) && f.holdsOnlyWork(e.Name())
	})
	if run.HasFiles(others) && !overwrite && f.manifest() == nil && !f.holdsAJob() {
		return fmt.Errorf("%s holds no experiment and %w", f, run.ErrNotEmpty)
	}
	return nil
}

func (f folder) holdsOnlyWork(dir string) bool {
	entries, _ := os.ReadDir(f.path(dir))
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !workingName.MatchString(e.Name()) && !atomicfile.IsPartial(e.Name()) })
}

// holdsAJob knows an experiment that has not finished, and so has no manifest.
func (f folder) holdsAJob() bool {
	type stamp struct {
		Job struct {
			Program string `json:"program"`
		} `json:"job"`
	}
	entries, _ := os.ReadDir(f.path(jobsDir))
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		if !e.Type().IsRegular() || !workingName.MatchString(e.Name()) {
			return false
		}
		s, err := atomicfile.ReadJSON[stamp](f.path(jobsDir, e.Name()))
		return err == nil && len(s.Job.Program) == shortHashLength
	})
}
