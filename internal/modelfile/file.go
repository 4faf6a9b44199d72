// Package modelfile reads and writes the files of models and checkpoints.
package modelfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/device"
)

// FormatVersion is the version of the files that this program writes. It reads all up to this one.
const FormatVersion = 2

// Format tells the kinds of file apart.
type Format string

// ModelFormat marks a model file.
const ModelFormat Format = "knowtrace model"

// File is a safetensors file: tensors, and a description in JSON among its metadata.
type File struct {
	Format      Format
	Description []byte
	Tensors     model.Tensors
}

// The keys of the metadata.
const formatKey, versionKey, descriptionKey, checksumKey = "format", "format_version", "settings", "sha256"

// Checksum is the SHA-256 of the description and the tensors. It identifies a model.
func (f *File) Checksum() [sha256.Size]byte {
	hash := sha256.New()
	hash.Write(f.Description)
	for _, name := range slices.Sorted(maps.Keys(f.Tensors.ByName)) {
		hash.Write([]byte(name))
		hash.Write(f.Tensors.ByName[name].Data)
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

// Encode writes the file. The same content gives the same bytes.
func (f *File) Encode(w io.Writer) error {
	checksum, views := f.Checksum(), map[string]view{}
	for name, tensor := range f.Tensors.ByName {
		views[name] = view{tensor}
	}
	return safetensors.SerializeToWriter(views, map[string]string{
		formatKey:      string(f.Format),
		versionKey:     strconv.Itoa(FormatVersion),
		descriptionKey: string(f.Description),
		checksumKey:    hex.EncodeToString(checksum[:]),
	}, w)
}

// view implements safetensors.View.
type view struct{ tensor model.Tensor }

func (v view) DType() safetensors.DType { return v.tensor.Type }
func (v view) Shape() []uint64          { return v.tensor.Shape }
func (v view) Data() []byte             { return v.tensor.Data }
func (v view) DataLen() uint64          { return uint64(len(v.tensor.Data)) }

const lengthBytes = 8 // before the header

func startsLikeSafetensors(data []byte) bool {
	return len(data) > lengthBytes && data[lengthBytes] == '{'
}

// Read returns the bytes for Decode. Of another kind of file, which may be huge, it reads only the start.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(file, lengthBytes+1)); err != nil || !startsLikeSafetensors(data.Bytes()) {
		return data.Bytes(), err
	}
	if info, err := file.Stat(); err == nil {
		if info.Size() > int64(device.HostMemory()) {
			return nil, fmt.Errorf("%s is larger than this machine's memory", path)
		}
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = data.ReadFrom(file)
	return data.Bytes(), err
}

// Decode parses and checks a file of the given format. The result points into data.
// If only the checksum is wrong, it returns the file with the error.
func Decode(data []byte, format Format) (*File, error) {
	if !startsLikeSafetensors(data) {
		return nil, fmt.Errorf("not a %s: it is not in the safetensors format", format)
	}
	headerBytes, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		if binary.LittleEndian.Uint64(data) > uint64(len(data)-lengthBytes) {
			err = errors.New("it ends within its header")
		}
		return nil, fmt.Errorf("the file is truncated or damaged (%d bytes): %w", len(data), err)
	}
	metadata := header.Metadata()
	if metadata[formatKey] != string(format) {
		return nil, fmt.Errorf("a safetensors file, but not a %s", format)
	}
	if version, err := strconv.Atoi(metadata[versionKey]); err != nil || version < 1 || version > FormatVersion {
		return nil, fmt.Errorf("the format version is %q and this program reads up to %d: upgrade knowtrace", metadata[versionKey], FormatVersion)
	}
	f := &File{Format: format, Description: []byte(metadata[descriptionKey]), Tensors: model.Tensors{ByName: map[string]model.Tensor{}}}
	body := data[lengthBytes+headerBytes:]
	for name, info := range header.Tensors() {
		f.Tensors.ByName[name] = model.Tensor{Type: info.DType, Shape: info.Shape, Data: body[info.DataOffsets[0]:info.DataOffsets[1]]}
	}
	if checksum := f.Checksum(); hex.EncodeToString(checksum[:]) != metadata[checksumKey] {
		return f, errors.New("the file is damaged: its content does not match its checksum")
	}
	return f, nil
}
