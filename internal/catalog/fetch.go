package catalog

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// Fetcher downloads sets. The zero value uses the pinned addresses, and reports nothing.
type Fetcher struct {
	// Mirror is an address under which the files lie as NAME/FILE, to use instead.
	Mirror string
	// Progress hears how far the set is, from 0 to 1, and which file is on its way.
	Progress func(share float64, file string)
	// Note hears of retries and finished files.
	Note func(line string)

	Pause    time.Duration // before the first retry, doubled for each further one; 0 for a second
	Patience time.Duration // with a silent server; 0 for 30 seconds
}

// Fetch downloads the files of a set that dir/Name lacks. Each is checked against its SHA-256
// before it gets its name. A file there that has other bytes is kept as FILE.old.
func (f Fetcher) Fetch(ctx context.Context, set Set, dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, set.Name), 0o777); err != nil {
		return err
	}
	for i, file := range set.Files {
		path := set.path(dir, file)
		if file.isAt(path) {
			f.note("%s is already there", path)
			continue
		}
		from, err := f.address(set, file)
		if err != nil {
			return fmt.Errorf("the mirror cannot be used: %w", err)
		}
		d := download{Fetcher: f, file: file, from: from, progress: func(share float64) {
			if f.Progress != nil {
				f.Progress((float64(i)+share)/float64(len(set.Files)), file.Name())
			}
		}}
		data, err := d.run(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("cannot download %s: %w\n%s", file.Name(), err, f.byHand(set, dir))
		}
		if err := f.store(path, data); err != nil {
			return err
		}
	}
	return nil
}

func (f Fetcher) note(format string, args ...any) {
	if f.Note != nil {
		f.Note(fmt.Sprintf(format, args...))
	}
}

func (f File) matches(data []byte) bool { return fmt.Sprintf("%x", sha256.Sum256(data)) == f.SHA256 }

func (f File) isAt(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && f.matches(data)
}

func (f Fetcher) byHand(set Set, dir string) string {
	lines := []string{"To do without the network, put these files in " + filepath.Join(dir, set.Name) + ":"}
	for _, file := range set.Files {
		if !file.isAt(set.path(dir, file)) {
			lines = append(lines, "  "+file.Name()+" from "+file.URL)
		}
	}
	return strings.Join(lines, "\n")
}

// keepAside renames a file at path to FILE.old, or to FILE.old.2 and so on if that is taken.
func (f Fetcher) keepAside(path string) error {
	kept := path + ".old"
	for n := 2; atomicfile.Exists(kept); n++ {
		kept = fmt.Sprint(path, ".old.", n)
	}
	err := os.Rename(path, kept)
	if err == nil {
		f.note("%s had other bytes, and is kept as %s", path, kept)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (f Fetcher) store(path string, data []byte) error {
	if err := f.keepAside(path); err != nil {
		return err
	}
	err := atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(data); return err })
	if err == nil {
		f.note("%s: %d bytes, SHA-256 checked", path, len(data))
	}
	return err
}
