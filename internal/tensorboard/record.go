package tensorboard

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/bits"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/knowtrace/knowtrace/engine/metrics"
)

// The numbers of the fields in TensorFlow's event.proto and summary.proto.
const (
	eventWallTime, eventStep, eventFileVersion, eventSummary = 1, 2, 3, 5
	summaryValue                                             = 1
	valueTag, valueSimple                                    = 1, 2
)

// scalar is one point of one of TensorBoard's charts.
type scalar struct {
	tag   string
	value metrics.Score
}

// versionEvent starts a file.
func versionEvent() []byte {
	return appendField(startEvent(0), eventFileVersion, []byte("brain.Event:2"))
}

// scalarEvent leaves undefined values out.
func scalarEvent(step int, scalars []scalar) []byte {
	var summary []byte
	for _, s := range scalars {
		if s.value.Defined() {
			value := protowire.AppendTag(appendField(nil, valueTag, []byte(s.tag)), valueSimple, protowire.Fixed32Type)
			summary = appendField(summary, summaryValue, protowire.AppendFixed32(value, math.Float32bits(float32(s.value))))
		}
	}
	return appendField(startEvent(step), eventSummary, summary)
}

func startEvent(step int) []byte {
	event := protowire.AppendTag(nil, eventWallTime, protowire.Fixed64Type)
	event = protowire.AppendFixed64(event, math.Float64bits(float64(time.Now().UnixMicro())/1e6))
	return protowire.AppendVarint(protowire.AppendTag(event, eventStep, protowire.VarintType), uint64(step))
}

func appendField(message []byte, field protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, field, protowire.BytesType), content)
}

// frame makes a TFRecord of an event: its length and its bytes, each followed by a masked CRC-32C.
func frame(event []byte) (record []byte) {
	const maskOffset = 0xa282ead8
	for _, part := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(event))), event} {
		crc := crc32.Checksum(part, crc32.MakeTable(crc32.Castagnoli))
		record = binary.LittleEndian.AppendUint32(append(record, part...), bits.RotateLeft32(crc, -15)+maskOffset)
	}
	return record
}
