package modelfile

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
)

// Identify returns what the header of a File says of it, without reading or checking the tensors.
// It returns empty strings for anything else, and for what cannot be read.
func Identify(path string) (format Format, checksum string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer func() { _ = file.Close() }() // it was only read
	const longestHeader = 100_000_000   // by the rules of safetensors
	var length uint64
	var header struct {
		Metadata map[string]string `json:"__metadata__"`
	}
	if binary.Read(file, binary.LittleEndian, &length) != nil || length > longestHeader ||
		json.NewDecoder(io.LimitReader(file, int64(length))).Decode(&header) != nil {
		return "", ""
	}
	return Format(header.Metadata[formatKey]), header.Metadata[checksumKey]
}
