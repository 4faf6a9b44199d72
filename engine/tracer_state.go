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

	hasAttachment = 0x80 // added to the form: the attachment, with its length, comes before the body
)

// ErrOtherModel refuses a sound state that another model saved. The remedy is to observe the student's history again.
var ErrOtherModel = errors.New("the student state was saved by another model")

// MarshalBinary saves the student's state, with any open bundle. Only the same model can restore it.
func (t *Tracer) MarshalBinary() ([]byte, error) { return t.AppendState(nil, nil) }

// AppendState appends what MarshalBinary returns, with any bytes of the caller's own under the same checksum.
func (t *Tracer) AppendState(saved, attachment []byte) (_ []byte, err error) {
	if t.open.failed != nil {
		return nil, fmt.Errorf("a tracer cannot restore its own state: %w", t.open.failed)
	}
	start, form, identity := len(saved), byte(plainState), t.model.identity()
	if t.open.name != "" {
		form = bundleState
	}
	saved = append(append(append(saved, stateMagic...), form), identity[:identityBytes]...)
	if len(attachment) > 0 {
		saved[start+len(stateMagic)] |= hasAttachment
		saved = state.AppendBytes(saved, attachment)
	}
	if form == bundleState {
		saved, err = state.AppendCounted(state.AppendBytes(saved, []byte(t.open.name)), t.open.before, t.fitted)
	} else {
		saved, err = t.fitted.AppendBinary(saved)
	}
	if err != nil {
		return nil, err
	}
	return binary.LittleEndian.AppendUint32(saved, crc32.ChecksumIEEE(saved[start:])), nil
}

// UnmarshalBinary restores a saved state, and drops any attachment. After an error the tracer is as it was.
func (t *Tracer) UnmarshalBinary(saved []byte) error {
	_, err := t.RestoreState(saved)
	return err
}

// RestoreState is the inverse of AppendState. The attachment points into saved.
func (t *Tracer) RestoreState(saved []byte) (attachment []byte, err error) {
	const formAt, head = len(stateMagic), len(stateMagic) + 1 + identityBytes
	var form byte
	if len(saved) >= head+crcBytes && bytes.HasPrefix(saved, []byte(stateMagic)) {
		form = saved[formAt] &^ hasAttachment
	}
	if form < familyState || form > plainState {
		return nil, errors.New("not a saved student state")
	}
	saved, crc := saved[:len(saved)-crcBytes], saved[len(saved)-crcBytes:]
	if crc32.ChecksumIEEE(saved) != binary.LittleEndian.Uint32(crc) {
		return nil, errors.New("the student state is truncated or damaged")
	}
	if identity := t.model.identity(); !bytes.Equal(saved[formAt+1:head], identity[:identityBytes]) {
		return nil, ErrOtherModel
	}
	r := state.NewReader(saved[head:])
	if saved[formAt]&hasAttachment != 0 {
		attachment = r.Bytes()
	}
	body := r.Rest()
	if err = r.End(); err == nil {
		err = t.restore(form, body)
	}
	if err != nil {
		return nil, fmt.Errorf("the student state is damaged: %w", err)
	}
	return attachment, nil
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
