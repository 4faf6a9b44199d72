package atomicfile

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
)

// ReadSmall reads a file of settings or results whole. One too large to be that is an error, so it cannot fill the memory.
func ReadSmall(path string) ([]byte, error) {
	const most = 128 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(file, most+1))
	if len(data) > most {
		return nil, fmt.Errorf("%s is past the limit of %d MiB: it may be the wrong file", path, most>>20)
	}
	return data, err
}

// ReadJSON reads a file that was written with JSON.
func ReadJSON[T any](path string) (*T, error) {
	text, err := ReadSmall(path)
	if err != nil {
		return nil, err
	}
	var value T
	if err := json.Unmarshal(text, &value); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &value, nil
}

// JSON returns the function that writes a value as indented JSON.
func JSON[T any](value T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}
