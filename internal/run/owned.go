package run

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/engine"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

func (f *Folder) path(name string) string { return filepath.Join(f.Dir, name) }

// stamp is the part of a Record that shows whose file it is, whatever has become of the rest.
type stamp struct {
	Model       string `json:"model"`
	ModelSHA256 string `json:"model_sha256"`
	Data        struct {
		Train struct {
			SHA256 string `json:"sha256"`
		} `json:"train"`
	} `json:"data"`
}

// readStamp returns nil unless the file is a Record.
func readStamp(path string) *stamp {
	if s, err := atomicfile.ReadJSON[stamp](path); err == nil && s.Model != "" && s.Data.Train.SHA256 != "" {
		return s
	}
	return nil
}

// CheckOwnFiles returns an error if Train would replace a file that no run in this folder wrote.
func (f *Folder) CheckOwnFiles() error {
	// A run that goes on from its checkpoint may turn out to have written the model; Train looks again at the end.
	if format, checksum := modelfile.Identify(f.path(engine.ModelFile)); f.policy == Resume && f.HasCheckpoint() && format == modelfile.ModelFormat {
		return f.checkOwnFiles(checksum)
	}
	return f.checkOwnFiles("")
}

// checkOwnFiles also accepts a model with the checksum of the one that is to replace it.
func (f *Folder) checkOwnFiles(coming string) error {
	record := readStamp(f.path(RecordFile))
	format, checksum := modelfile.Identify(f.path(engine.ModelFile))
	// The records of earlier builds hold no checksum.
	recorded := record != nil && (record.ModelSHA256 == checksum || record.ModelSHA256 == "")
	for _, file := range []struct {
		name string
		own  bool
	}{
		{RecordFile, record != nil},
		{engine.ModelFile, format == modelfile.ModelFormat && (recorded || checksum == coming || f.killedWhileSaving())},
		{checkpointFile, f.HasCheckpoint()},
	} {
		if !file.own && !isAbsent(f.path(file.name)) {
			return fmt.Errorf("%s would be replaced, and nothing shows that a run in that folder wrote it: move it away, or choose another folder", f.path(file.name))
		}
	}
	return nil
}

// killedWhileSaving reports whether the model has its name and its record is still under a temporary one.
func (f *Folder) killedWhileSaving() bool {
	_, checksum := modelfile.Identify(f.path(engine.ModelFile))
	return slices.ContainsFunc(atomicfile.Partials(f.Dir), func(path string) bool {
		if !strings.HasPrefix(filepath.Base(path), RecordFile) {
			return false
		}
		staged := readStamp(path)
		return staged != nil && checksum != "" && staged.ModelSHA256 == checksum
	})
}

// Files returns the paths of a run's own files, whether or not they are there.
func Files(dir string) []string {
	return []string{filepath.Join(dir, engine.ModelFile), filepath.Join(dir, RecordFile), filepath.Join(dir, checkpointFile)}
}
