// Package catalog lists the public benchmark sets, finds their files and downloads them.
package catalog

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/knowtrace/knowtrace/internal/spelling"
)

// Set is a public benchmark set, already split by student.
type Set struct {
	Name     string `json:"name"`
	About    string `json:"about"`
	Students int    `json:"students"`
	Rows     int    `json:"rows"`
	Terms    string `json:"terms"`
	Citation string `json:"citation"`
	Files    []File `json:"files"`
}

// File is one file of a Set.
type File struct {
	Role   Role   `json:"role"`
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// Name returns the name that the file has in its set's folder.
func (f File) Name() string { return path.Base(f.URL) }

// Role says what a File is for.
type Role string

// The roles of files.
const (
	Train     Role = "train"
	Valid     Role = "valid"
	Test      Role = "test"
	ExtraTest Role = "extra-test" // test students beyond those that the paper counts as the set
	Side      Role = "side"       // about items or skills; holds no answers
)

// Paths is where the answers of a Set lie.
type Paths struct {
	Train, Valid, Test []string
	// Whole makes up the set as the paper counts it: what cross-validation runs on.
	Whole []string
}

// Names returns the names of the sets.
func Names() (names []string) {
	for _, set := range Sets() {
		names = append(names, set.Name)
	}
	return names
}

// Find returns the set of a name.
func Find(name string) (Set, error) {
	for _, set := range Sets() {
		if set.Name == name {
			return set, nil
		}
	}
	return Set{}, fmt.Errorf("there is no data set %q%s: the catalogue has %s", name, spelling.Hint(name, Names()), strings.Join(Names(), ", "))
}

// DefaultDir returns the folder of the sets in the user's cache.
func DefaultDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w): give --data-dir", err)
	}
	return filepath.Join(cache, "knowtrace", "datasets"), nil
}

func (s Set) path(dir string, file File) string { return filepath.Join(dir, s.Name, file.Name()) }

// Locate returns the set's files under dir/Name. If one is missing, the error says how to get it.
func (s Set) Locate(dir string) (paths Paths, err error) {
	for _, file := range s.Files {
		if file.Role == Side {
			continue
		}
		path := s.path(dir, file)
		if _, err := os.Stat(path); err != nil {
			return Paths{}, fmt.Errorf("%s is missing: get it with 'knowtrace datasets fetch --dataset %s', or give the --data-dir that holds %s/",
				path, s.Name, s.Name)
		}
		switch file.Role {
		case Train:
			paths.Train = append(paths.Train, path)
		case Valid:
			paths.Valid = append(paths.Valid, path)
		default:
			paths.Test = append(paths.Test, path)
		}
		if file.Role != ExtraTest {
			paths.Whole = append(paths.Whole, path)
		}
	}
	return paths, nil
}
