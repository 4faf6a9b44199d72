package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

// checkpointFile is the name of the state of an unfinished run in its folder.
const checkpointFile = "checkpoint.safetensors"

const checkpointFormat modelfile.Format = "knowtrace checkpoint"

// checkpoints implements model.Checkpoints on one file, which also holds the record of the run so far.
type checkpoints struct {
	path   string
	record *Record
	last   *model.Tensors
}

func (c *checkpoints) Last() *model.Tensors { return c.last }

func (c *checkpoints) Save(state *model.Tensors) error {
	description, err := json.Marshal(c.record)
	if err != nil {
		return err
	}
	return atomicfile.Write(c.path, (&modelfile.File{Format: checkpointFormat, Description: description, Tensors: *state}).Encode)
}

// load reads the checkpoint, if there is one, and returns the record of the run that saved it.
func (c *checkpoints) load() (*Record, error) {
	data, err := modelfile.Read(c.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var earlier Record
	file, err := modelfile.Decode(data, checkpointFormat)
	if err == nil {
		c.last, err = &file.Tensors, json.Unmarshal(file.Description, &earlier)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.path, err)
	}
	return &earlier, nil
}

// HasCheckpoint reports whether the folder holds an unfinished run that Resume can go on from.
func (f *Folder) HasCheckpoint() bool {
	format, _ := modelfile.Identify(f.path(checkpointFile))
	return format == checkpointFormat
}
