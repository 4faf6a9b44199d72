package experiment

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// manifest is the record of the result files at the top of a folder.
type manifest struct {
	ID     string            `json:"id"` // shortHash of the first file
	Files  []string          `json:"files"`
	SHA256 map[string]string `json:"sha256,omitempty"` // by file; earlier builds wrote none
}

var manifestID = regexp.MustCompile(`^[0-9a-f]{20}$`)

// manifest returns nil if the folder has none, or another file under its name.
func (f folder) manifest() *manifest {
	m, err := atomicfile.ReadJSON[manifest](f.path(manifestFile))
	if err != nil || !manifestID.MatchString(m.ID) || len(m.Files) == 0 ||
		slices.ContainsFunc(m.Files, func(name string) bool { return name != filepath.Base(name) }) {
		return nil
	}
	return m
}

// lists may be called on nil.
func (m *manifest) lists(name string) bool { return m != nil && slices.Contains(m.Files, name) }

// vouchesFor reports whether a file of the folder is as an experiment wrote it. It may be called on nil.
func (m *manifest) vouchesFor(f folder, name string) bool {
	if !m.lists(name) {
		return false
	}
	switch sum := fileChecksum(f.path(name)); {
	case sum == "":
		return false
	case m.SHA256 != nil:
		return sum == m.SHA256[name]
	default:
		return name != m.Files[0] || sum[:shortHashLength] == m.ID
	}
}

// CheckResult returns an error if a result file in dir is no longer as the experiment there wrote it.
func CheckResult(dir, name string) error {
	f := folder(dir)
	if m := f.manifest(); m.lists(name) && atomicfile.Exists(f.path(name)) && !m.vouchesFor(f, name) {
		return fmt.Errorf("%s was edited or damaged: its checksum is not that in %s. Move it away and run the experiment again", f.path(name), manifestFile)
	}
	return nil
}

func loadResult[T any](dir, name string) (*T, error) {
	if err := CheckResult(dir, name); err != nil {
		return nil, err
	}
	return atomicfile.ReadJSON[T](filepath.Join(dir, name))
}
