package server

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/segmentio/asm/base64"

	"github.com/knowtrace/knowtrace/internal/spelling"
)

// codec reads requests and writes replies, for one call at a time. Most of a call's bytes are its state,
// over which encoding/json would take longer than the model does, so this is the next version of that package.
type codec struct {
	in, out                                  bytes.Buffer
	room, spare                              []byte // for the first state of a call; spare is nil once that has it
	options                                  json.Options
	answers, questions, candidates, students int // in this call
}

func newCodec(limits Limits) *codec {
	const roomBytes = 32 << 10
	c := &codec{room: make([]byte, 0, roomBytes)}
	c.options = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.JoinUnmarshalers(
		counted[Answer](&c.answers, limits.Answers, "answers"),
		counted[Question](&c.questions, limits.Answers, "questions"),
		counted[Candidate](&c.candidates, limits.Answers, "candidates"),
		counted[Request](&c.students, limits.Students, "students"),
		json.UnmarshalFromFunc(func(_ *jsontext.Decoder, s *State) error {
			s.saved, c.spare = c.spare, nil
			return json.SkipFunc
		}),
	)))
	return c
}

// counted refuses a list as soon as it is too long: a few bytes of JSON make a far larger value.
func counted[T any](count *int, most int, what string) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(*jsontext.Decoder, *T) error {
		if *count++; *count > most {
			return tooLarge.because("a call may have at most %d %s: split it into several", most, what)
		}
		return json.SkipFunc
	})
}

func decode[T any](c *codec, body []byte, into *T) *Problem {
	c.answers, c.questions, c.candidates, c.students, c.spare = 0, 0, 0, 0, c.room
	err := json.Unmarshal(body, into, c.options)
	if err == nil {
		return nil
	}
	if problem, is := errors.AsType[*Problem](err); is {
		return problem
	}
	if syntax, is := errors.AsType[*jsontext.SyntacticError](err); is {
		return badJSON.because("the request is not valid JSON: %v, at byte %d", syntax.Err, syntax.ByteOffset)
	}
	wrong, is := errors.AsType[*json.SemanticError](err)
	if !is {
		return badJSON.because("the request is not valid JSON: %v", err)
	}
	place := placeOf(wrong.JSONPointer)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return invalid.because("%s is an unknown field%s", place, spelling.Hint(shortened(wrong.JSONPointer.LastToken()), fieldsOf(wrong.GoType)))
	case wrong.Err != nil && strings.HasPrefix(wrong.Err.Error(), "must be"):
		return invalid.because("%s %v", place, wrong.Err)
	}
	return invalid.because("%s must be %s", place, describe(wrong.GoType))
}

// placeOf spells /answers/3/time as answers[3].time.
func placeOf(pointer jsontext.Pointer) string {
	var place strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			place.WriteString("[" + token + "]")
		} else {
			place.WriteString("." + shortened(token))
		}
	}
	if place.Len() == 0 {
		return "the request"
	}
	return strings.TrimPrefix(place.String(), ".")
}

func shortened(name string) string {
	const most = 60
	if len(name) > most {
		return strings.ToValidUTF8(name[:most], "") + "…"
	}
	return name
}

func fieldsOf(t reflect.Type) (names []string) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func describe(t reflect.Type) string {
	if t == nil {
		return "something else"
	}
	switch t.Kind() {
	case reflect.Bool:
		return "true or false"
	case reflect.Int:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.String:
		return "a string"
	case reflect.Slice:
		return "a list"
	}
	return "an object"
}

// A model's ids may be any bytes, and two that are not UTF-8 may be written alike.
var encodeOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// encode returns a line of JSON, which is valid until the next call.
func encode[T any](c *codec, value *T) []byte {
	if reply, is := any(value).(*Reply); is && reply.State != nil {
		return encodeWithState(c, *reply)
	}
	c.out.Reset()
	if err := json.MarshalWrite(&c.out, value, encodeOptions); err != nil {
		panic(err) // every number was checked to be finite
	}
	c.out.WriteByte('\n')
	return c.out.Bytes()
}

// encodeWithState writes the last field itself, since vector instructions make base64 many times as fast.
func encodeWithState(c *codec, reply Reply) []byte {
	const end = "}\n"
	state, size := reply.State, base64.StdEncoding.EncodedLen(len(reply.State))
	reply.State = nil
	c.out.Truncate(len(encode(c, &reply)) - len(end))
	c.out.WriteString(`,"state":"`)
	c.out.Grow(size)
	text := c.out.AvailableBuffer()[:size]
	base64.StdEncoding.Encode(text, state)
	c.out.Write(text)
	c.out.WriteString(`"` + end)
	return c.out.Bytes()
}
