package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// Policy says what to do with a folder that is not empty.
type Policy int

const (
	// Fresh refuses it.
	Fresh Policy = iota
	// Overwrite replaces the run in it, once the new one has finished.
	Overwrite
	// Resume goes on with the run in it, if there is one.
	Resume
	// Share accepts it, and lets in other processes that share it, such as the shards of an experiment.
	Share
)

// ErrNotEmpty is wrapped by the error for a folder that Fresh refuses.
var ErrNotEmpty = errors.New("is not empty")

const lockFile = ".lock"

// Folder is a folder that no other run may write to.
type Folder struct {
	Dir string
	// Note, if set, hears what a user should know while Train runs.
	Note func(line string)

	lock   *flock.Flock
	policy Policy
	made   []string // the lock and the folders that Claim made, from the inside out
}

// Claim makes dir if need be, and locks it until Release. It changes nothing that was there.
func Claim(dir string, policy Policy) (*Folder, error) {
	f := &Folder{Dir: dir, policy: policy, lock: flock.New(filepath.Join(dir, lockFile))}
	for path := f.lock.Path(); isAbsent(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		f.made = append(f.made, path)
	}
	if err := f.acquire(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err == nil && policy == Fresh && HasFiles(entries) {
		err = fmt.Errorf("%s %w", dir, ErrNotEmpty)
	}
	if err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// RemoveLeftovers removes the half-written files of killed runs. Call it once the folder is known to be the caller's.
func (f *Folder) RemoveLeftovers() {
	if f.policy == Share { // the others may be writing them
		return
	}
	for _, path := range atomicfile.Partials(f.Dir) {
		_ = os.Remove(path) // one that stays does no harm
	}
}

// HasFiles reports whether a folder's entries are more than the lock of a claim.
func HasFiles(entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != lockFile })
}

func (f *Folder) acquire() error {
	try := f.lock.TryLock
	if f.policy == Share {
		try = f.lock.TryRLock
	}
	locked, err := false, os.MkdirAll(f.Dir, 0o777)
	if err == nil {
		locked, err = try()
	}
	if failed, is := errors.AsType[*fs.PathError](err); is && (failed.Op == "mkdir" || failed.Op == "open") {
		return fmt.Errorf("cannot write to %s: %w", f.Dir, failed.Err)
	} else if err != nil {
		return nil //nolint:nilerr // some clusters' file systems have no locks
	}
	// A run that has just ended may have removed the file that is now locked, and a third one made a new one.
	held, _ := f.lock.Stat()
	named, _ := os.Stat(f.lock.Path())
	if !locked || f.policy != Share && !os.SameFile(held, named) {
		_ = f.lock.Unlock()
		return fmt.Errorf("%s is in use by another run", f.Dir)
	}
	return nil
}

// Release unlocks the folder, and removes what Claim made, unless that now holds files.
func (f *Folder) Release() {
	// Leftovers do no harm, so errors are of no interest.
	if len(f.made) > 0 && f.policy != Share { // others may still hold the file
		_ = os.Remove(f.made[0])
	}
	_ = f.lock.Unlock()
	for _, dir := range f.made[min(1, len(f.made)):] {
		_ = os.Remove(dir)
	}
}
