package atomicfile

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
)

const sealStart, sealEnd = "<!-- written by knowtrace; SHA-256 of the rest: ", " -->\n"

// Seal adds a comment with its own checksum to the HTML or SVG that write produces, before the last tag.
// The file is then its own record: CheckSeal tells it from a file that someone else wrote or has edited.
func Seal(write func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		var buffer bytes.Buffer
		if err := write(&buffer); err != nil {
			return err
		}
		text := buffer.Bytes()
		last := max(0, bytes.LastIndex(text, []byte("</")))
		_, err := fmt.Fprintf(w, "%s%s%x%s%s", text[:last], sealStart, sha256.Sum256(text), sealEnd, text[last:])
		return err
	}
}

// CheckSeal reports whether text has a seal, and whether it is still as Seal wrote it.
func CheckSeal(text []byte) (sealed, intact bool) {
	before, rest, sealed := bytes.Cut(text, []byte(sealStart))
	checksum, after, _ := bytes.Cut(rest, []byte(sealEnd))
	return sealed, string(checksum) == fmt.Sprintf("%x", sha256.Sum256(slices.Concat(before, after)))
}
