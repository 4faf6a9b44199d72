// Package atomicfile reads and writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Write replaces the file at path with what write produces. After an error or a
// crash the old file is as it was. A link is followed; a pipe or device is written directly.
func Write(path string, write func(io.Writer) error) error { return WriteAll(File{path, write}) }

// File is a path and what to write there.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// WriteAll is Write for files that belong together: none is replaced until all have been written.
// They take their names in the order given.
func WriteAll(files ...File) error { return Replace(func() error { return nil }, files...) }

// Replace is WriteAll with a last step to take between writing the new files and replacing the old ones.
func Replace(step func() error, files ...File) error {
	for i, file := range files {
		for _, other := range files[:i] {
			if Same(file.Path, other.Path) {
				return fmt.Errorf("cannot write both %s and %s: they are one file", other.Path, file.Path)
			}
		}
	}
	partials, targets := make([]string, len(files)), make([]string, len(files))
	defer func() {
		for _, partial := range partials {
			_ = os.Remove(partial) // gone already, unless there was an error
		}
	}()
	for i, file := range files {
		var err error
		if partials[i], targets[i], err = stage(file); err != nil {
			return explain(file.Path, partials[i], err)
		}
	}
	if err := step(); err != nil {
		return err
	}
	for i, partial := range partials {
		if partial == "" {
			continue
		}
		if err := os.Rename(partial, targets[i]); err != nil {
			return fmt.Errorf("cannot write %s: %w", files[i].Path, errors.Unwrap(err))
		}
	}
	return nil
}

// explain names the target in place of the temporary file, which would only confuse.
func explain(path, partial string, err error) error {
	if failed, is := errors.AsType[*fs.PathError](err); is && (failed.Path == partial || failed.Path == path) {
		return fmt.Errorf("cannot write %s: %w", path, failed.Err)
	}
	return err
}

// stage writes the file under a temporary name, unless it is written directly.
func stage(file File) (partial, target string, err error) {
	if file.Path == "" {
		return "", "", errors.New("cannot write a file with an empty name")
	}
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(file.Path); err == nil {
		if IsStream(file.Path) { // the shell has opened it, perhaps to append
			return "", "", fill(file.Path, os.O_WRONLY|os.O_APPEND, 0, file.Write)
		} else if !old.Mode().IsRegular() {
			return "", "", fill(file.Path, os.O_WRONLY, 0, file.Write)
		}
		mode = old.Mode().Perm()
	}
	target = Target(file.Path)
	partial = partialName(target)
	return partial, target, fill(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, file.Write)
}

func fill(path string, flag int, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, flag, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && flag&os.O_CREATE != 0 {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}
