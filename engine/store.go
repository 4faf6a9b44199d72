package engine

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/knowtrace/knowtrace/engine/internal/ledger"
	"github.com/knowtrace/knowtrace/engine/internal/mastery"
	"github.com/knowtrace/knowtrace/engine/internal/side"
	"github.com/knowtrace/knowtrace/engine/model"
	"github.com/knowtrace/knowtrace/graph/ops"
	"github.com/knowtrace/knowtrace/internal/atomicfile"
	"github.com/knowtrace/knowtrace/internal/modelfile"
)

// The names of the model in a run folder, and of the record of how it was made.
const ModelFile, RecordFile = "model.safetensors", "run.json"

const studentsTensor = "training.student_hashes"

func (m *Model) file() *modelfile.File {
	f := &modelfile.File{Format: modelfile.ModelFormat}
	f.Description, _ = json.Marshal(m.settings) // validated settings hold no NaN
	m.vocabulary.Store(&f.Tensors)
	m.storeSkillNames(&f.Tensors)
	m.side.Store(&f.Tensors)
	model.Put(&f.Tensors, studentsTensor, m.students)
	m.ledger.Store(&f.Tensors)
	m.fitted.Store(&f.Tensors)
	if m.curriculum != nil {
		m.curriculum.store(&f.Tensors)
	}
	if m.fittedMastery != nil {
		m.fittedMastery.Store(&f.Tensors)
	}
	return f
}

// identity is the checksum of the model's file.
func (m *Model) identity() [sha256.Size]byte {
	m.identify.Do(func() { m.checksum = m.file().Checksum() })
	return m.checksum
}

// Checksum identifies the model: the SHA-256 in the metadata of its file.
func (m *Model) Checksum() string { return fmt.Sprintf("%x", m.identity()) }

// Encode writes the model in the safetensors format.
func (m *Model) Encode(w io.Writer) error {
	if m.leaky {
		return errors.New("a model fitted with a deliberate leak cannot be saved")
	}
	return m.file().Encode(w)
}

// Save writes the model to path, whole or not at all.
func (m *Model) Save(path string) error { return atomicfile.Write(path, m.Encode) }

// Load reads a model file, or the one in a run folder, which must be the one that the folder's record names.
func Load(path string) (*Model, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return loadFile(path)
	}
	m, err := loadFile(filepath.Join(path, ModelFile))
	if err != nil {
		return nil, err
	}
	record, _ := atomicfile.ReadJSON[struct {
		Checksum string `json:"model_sha256"`
	}](filepath.Join(path, RecordFile))
	if record != nil { // a model needs none
		if err := CheckRecorded(path, record.Checksum, m.Checksum()); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// CheckRecorded returns an error unless the model in a run folder has the checksum that its record gives.
// The records of earlier builds give none.
func CheckRecorded(dir, recorded, checksum string) error {
	if recorded == "" || recorded == checksum {
		return nil
	}
	return fmt.Errorf("%s is not the model that %s describes: a run was killed while saving, or a file was replaced; "+
		"train again, or copy the model elsewhere to use it alone", filepath.Join(dir, ModelFile), filepath.Join(dir, RecordFile))
}

func loadFile(path string) (*Model, error) {
	data, err := modelfile.Read(path)
	if err != nil {
		return nil, err
	}
	m, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// ErrUnknownModel is wrapped by the error for a file whose model is neither built in nor registered.
var ErrUnknownModel = errors.New("unknown to this program")

// Decode is the inverse of Encode.
func Decode(data []byte) (*Model, error) {
	f, err := modelfile.Decode(data, modelfile.ModelFormat)
	if err != nil {
		return nil, err
	}
	m, err := fromFile(f)
	if errors.Is(err, ErrUnknownModel) || errors.Is(err, ops.ErrLeak) {
		return nil, err // the file is sound, and the fault is this program's
	}
	if err != nil {
		// Not wrapped: a bad setting in a file is no fault of the caller's settings.
		return nil, errors.New("the model is damaged: " + err.Error())
	}
	return m, nil
}

func fromFile(f *modelfile.File) (*Model, error) {
	var named struct{ Model string } // read alone, since an unknown model's settings may have any form
	if json.Unmarshal(f.Description, &named) == nil && named.Model != "" && !slices.Contains(Names(), named.Model) {
		return nil, fmt.Errorf("the model %q is %w: open it with the program that trained it, which registers that model or is a later knowtrace", named.Model, ErrUnknownModel)
	}
	m := &Model{}
	if err := json.Unmarshal(f.Description, &m.settings); err != nil {
		return nil, fmt.Errorf("settings: %w", err)
	}
	kind, err := checkSettings(m.settings)
	if err != nil {
		return nil, err
	}
	if m.vocabulary, err = model.LoadVocabulary(&f.Tensors); err != nil {
		return nil, err
	}
	if err := m.loadSkillNames(&f.Tensors); err != nil {
		return nil, err
	}
	if m.side = (&side.Encoder{}); kind.UsesSide() {
		if m.side, err = side.Load(&f.Tensors); err != nil {
			return nil, err
		}
	}
	m.vocabulary.Side = m.side
	if m.students, err = model.Get[uint64](&f.Tensors, studentsTensor, model.AnyLength); err != nil {
		return nil, err
	}
	if m.ledger, err = ledger.Load(&f.Tensors); err != nil {
		return nil, err
	}
	if m.fitted, err = kind.Load(m.settings, m.vocabulary.Shape(), &f.Tensors); err != nil {
		return nil, err
	}
	if m.readsMastery = needsMasteryModel(kind, m.settings); m.readsMastery {
		if m.fittedMastery, err = mastery.Load(&f.Tensors, m.vocabulary.Shape()); err != nil {
			return nil, err
		}
	}
	if m.curriculum, err = loadCurriculum(&f.Tensors, m.vocabulary.Shape()); err != nil {
		return nil, err
	}
	// From the file as it is, so that saved states outlive a change in how models are written.
	m.identify.Do(func() { m.checksum = f.Checksum() })
	return m, nil
}
