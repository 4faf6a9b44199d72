package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"reflect"

	"github.com/knowtrace/knowtrace/engine"
)

// ServeLines answers each line of in, a Request or a Batch, with a line on out, until in ends. No limit applies.
// A refusal is a Reply with only an Error.
func ServeLines(ctx context.Context, m *engine.Model, in io.Reader, out io.Writer) error {
	s, c, lines := newService(m, noLimits), newCodec(noLimits), bufio.NewReaderSize(in, 1<<16)
	for {
		line, err := lines.ReadBytes('\n')
		if len(bytes.TrimSpace(line)) > 0 {
			if _, err := out.Write(s.answerLine(ctx, c, line)); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *service) answerLine(ctx context.Context, c *codec, line []byte) []byte {
	var call struct {
		Request
		Batch
	}
	problem := decode(c, line, &call)
	switch {
	case problem != nil:
	case call.Students == nil:
		var reply *Reply
		if reply, problem = s.one(ctx, &call.Request, &tally{}); problem == nil {
			return encode(c, reply)
		}
	case reflect.ValueOf(call.Request).IsZero():
		var reply *BatchReply
		if reply, problem = s.many(ctx, &call.Batch, &tally{}); problem == nil {
			return encode(c, reply)
		}
	default:
		problem = invalid.because("a batch has no field but students")
	}
	return encode(c, &Reply{Error: problem})
}
