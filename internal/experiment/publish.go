package experiment

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/run"
)

// File is one file of an experiment's results.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// Publish writes results at the top of the folder; the first file identifies them. Other results
// that lie there are moved to a subfolder, never replaced, and a file of the user's is an error.
func (r *Runner) Publish(ctx context.Context, files ...File) error {
	f := folder(r.Dir)
	release, err := lock(ctx, f.resultsLock())
	defer release()
	if err != nil {
		return err
	}
	next := &manifest{SHA256: map[string]string{}}
	var staged []atomicfile.File
	for _, file := range files {
		next.Files = append(next.Files, file.Name)
		staged = append(staged, atomicfile.File{Path: f.path(file.Name), Write: func(w io.Writer) (err error) {
			next.SHA256[file.Name], err = checksumOf(func(sum io.Writer) error { return file.Write(io.MultiWriter(w, sum)) })
			return err
		}})
	}
	if err := f.checkOwn(next.Files); err != nil {
		return err
	}
	// The manifest is written last, as it holds the checksums, and named first, so that no result is ever without it.
	return atomicfile.Replace(func() error {
		next.ID = next.SHA256[files[0].Name][:shortHashLength]
		return atomicfile.Replace(func() error { return r.keepEarlier(next) }, atomicfile.File{Path: f.path(manifestFile), Write: atomicfile.JSON(next)})
	}, staged...)
}

// keepEarlier moves the results at the top of the folder aside, with their report, unless they are the next ones.
func (r *Runner) keepEarlier(next *manifest) error {
	f := folder(r.Dir)
	old := f.manifest()
	if old == nil || maps.Equal(old.SHA256, next.SHA256) {
		return nil
	}
	names := slices.DeleteFunc(slices.Clone(old.Files), func(name string) bool { return !old.vouchesFor(f, name) })
	if run.IsOwnReport(f.path(run.ReportFile)) && !atomicfile.Exists(f.path(run.RecordFile)) { // beside a run, it shows that
		names = append(names, run.ReportFile)
	}
	names = append(names, manifestFile)
	kept := folder(f.path(earlierDir, old.ID))
	wouldReplace := func(name string) bool {
		return atomicfile.Exists(kept.path(name)) && fileChecksum(kept.path(name)) != fileChecksum(f.path(name))
	}
	for n := 2; slices.ContainsFunc(names, wouldReplace); n++ {
		kept = folder(f.path(earlierDir, fmt.Sprint(old.ID, "-", n)))
	}
	if err := os.MkdirAll(string(kept), 0o777); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(f.path(name), kept.path(name)); err != nil {
			return err
		}
	}
	r.notef("note: %s held the results of other settings, data or another build; they are now in %s", f, kept)
	return nil
}
