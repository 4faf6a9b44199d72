package engine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/knowtrace/knowtrace/internal/state"
)

// A saved state is stateMagic, a byte for its form, the start of the model's checksum, a body, and a CRC-32 of all that.
const (
	stateMagic    = "KTS"
	identityBytes = 12
	crcBytes      = 4

	familyState = 1 // the body is the family's bytes; only format 1 wrote this
	bundleState = 2 // it is the name of the open bundle, the family's bytes before that and the student's after it, each with its length
	plainState  = 3 // it is the student's bytes
)

// MarshalBinary saves the student's state, with any open bundle. Only the same model can restore it.
func (t *Tracer) MarshalBinary() ([]byte, error) {
	body, err := t.fitted.AppendBinary(nil)
	if err != nil {
		return nil, err
	}
	form := byte(plainState)
	if t.open.name != "" {
		before, err := t.open.before.AppendBinary(nil)
		if err != nil {
			return nil, err
		}
		form, body = bundleState, state.AppendBytes(state.AppendBytes(state.AppendBytes(nil, []byte(t.open.name)), before), body)
	}
	identity := t.model.identity()
	saved := append(append(append([]byte(stateMagic), form), identity[:identityBytes]...), body...)
	return binary.LittleEndian.AppendUint32(saved, crc32.ChecksumIEEE(saved)), nil
}

// UnmarshalBinary restores a saved state. After an error the tracer is as it was.
func (t *Tracer) UnmarshalBinary(saved []byte) error {
	const form, head = len(stateMagic), len(stateMagic) + 1 + identityBytes
	if len(saved) < head+crcBytes || !bytes.HasPrefix(saved, []byte(stateMagic)) || saved[form] < familyState || saved[form] > plainState {
		return errors.New("not a saved student state")
	}
	saved, crc := saved[:len(saved)-crcBytes], saved[len(saved)-crcBytes:]
	if crc32.ChecksumIEEE(saved) != binary.LittleEndian.Uint32(crc) {
		return errors.New("the student state is truncated or damaged")
	}
	if identity := t.model.identity(); !bytes.Equal(saved[form+1:head], identity[:identityBytes]) {
		return errors.New("the student state was saved by another model")
	}
	if err := t.restore(saved[form], saved[head:]); err != nil {
		return fmt.Errorf("the student state is damaged: %w", err)
	}
	return nil
}

func (t *Tracer) restore(form byte, body []byte) error {
	var open bundle
	if form == bundleState {
		r := state.NewReader(body)
		open = bundle{name: string(r.Bytes()), before: t.model.fitted.NewTracer(), restored: true}
		before := r.Bytes()
		body = r.Bytes()
		r.Require(open.name != "")
		if err := r.End(); err != nil {
			return err
		}
		if err := open.before.UnmarshalBinary(before); err != nil {
			return err
		}
	}
	unmarshal := t.fitted.UnmarshalBinary
	if form == familyState {
		unmarshal = t.fitted.migrate
	}
	err := unmarshal(body)
	if err == nil {
		t.open = open
	}
	return err
}
