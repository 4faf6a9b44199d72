package experiment

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/knowtrace/knowtrace/internal/atomicfile"
)

// shortHashLength is in hexadecimal digits.
const shortHashLength = 20

func shortHash(data []byte) string { return checksum(data)[:shortHashLength] }

func checksum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func checksumOf(write func(io.Writer) error) (string, error) {
	sum := sha256.New()
	err := write(sum)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// fileChecksum is empty for anything but a regular file that can be read.
func fileChecksum(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }() // it was only read
	sum, err := checksumOf(func(w io.Writer) error { _, err := io.Copy(w, file); return err })
	if err != nil {
		return ""
	}
	return sum
}

// gobChecksum begins the checksum at the end of a gob file. It covers the name, so one file cannot stand in for another.
func gobChecksum(path string) hash.Hash {
	sum := sha256.New()
	sum.Write([]byte(filepath.Base(path)))
	return sum
}

func readGob[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	sum, end := gobChecksum(path), max(0, len(data)-sha256.Size)
	if sum.Write(data[:end]); !bytes.Equal(sum.Sum(nil), data[end:]) {
		return value, fmt.Errorf("%s is damaged: its checksum does not match", path)
	}
	if err := gob.NewDecoder(bytes.NewReader(data[:end])).Decode(&value); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

func writeGob[T any](path string, value T) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		sum := gobChecksum(path)
		if err := gob.NewEncoder(io.MultiWriter(w, sum)).Encode(value); err != nil {
			return err
		}
		_, err := w.Write(sum.Sum(nil))
		return err
	})
}

var notInFileName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// fileStems turns users' names into parts of file names that differ from each other on any file system.
func fileStems(names []string) (stems []string) {
	const longest = 40
	for _, name := range names {
		stem := fmt.Sprintf("%.*s", longest, notInFileName.ReplaceAllString(name, "_"))
		for slices.ContainsFunc(stems, func(other string) bool { return strings.EqualFold(other, stem) }) {
			stem += "_"
		}
		stems = append(stems, stem)
	}
	return stems
}
