package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

// checkpointFile is the name of the state of an unfinished run in its folder.
const checkpointFile = "checkpoint.safetensors"

const checkpointFormat modelfile.Format = "knowtrace checkpoint"

// Checkpoint implements model.Checkpoints on one file, which also says which fit it belongs to.
type Checkpoint struct {
	Path  string
	Owner json.RawMessage // the record of a run, or the recipe of a job
	// Gap is the least time between saves, and after Load. With 0 the fit saves as often as it likes.
	Gap time.Duration

	last *model.Tensors
	next time.Time
}

// Last implements model.Checkpoints.
func (c *Checkpoint) Last() *model.Tensors { return c.last }

// Due implements model.Paced.
func (c *Checkpoint) Due() bool {
	now := time.Now()
	if now.Before(c.next) {
		return false
	}
	c.next = now.Add(c.Gap)
	return true
}

// Save implements model.Checkpoints.
func (c *Checkpoint) Save(state *model.Tensors) error {
	return atomicfile.Write(c.Path, (&modelfile.File{Format: checkpointFormat, Description: c.Owner, Tensors: *state}).Encode)
}

// Load reads the file, if there is one, and returns the Owner that saved it.
func (c *Checkpoint) Load() (owner json.RawMessage, err error) {
	c.next = time.Now().Add(c.Gap)
	data, err := modelfile.Read(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := modelfile.Decode(data, checkpointFormat)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	c.last = &file.Tensors
	return file.Description, nil
}

// Remove forgets the state. If the file stays, going on from it ends in the same model.
func (c *Checkpoint) Remove() {
	c.last = nil
	_ = os.Remove(c.Path)
}

// record loads the checkpoint of a run, and returns that run's record, or nil if there is no file.
func (c *Checkpoint) record() (earlier *Record, err error) {
	owner, err := c.Load()
	if c.last == nil {
		return nil, err
	}
	earlier = &Record{}
	if err := json.Unmarshal(owner, earlier); err != nil {
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	}
	return earlier, nil
}

// HasCheckpoint reports whether the folder holds an unfinished run that Resume can go on from.
func (f *Folder) HasCheckpoint() bool {
	format, _ := modelfile.Identify(f.path(checkpointFile))
	return format == checkpointFormat
}
