package server

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/segmentio/asm/base64"

	"github.com/knowtrace/knowtrace/datasets"
)

// The types in this file take a value in each of the forms in which programs send it. For all of them, null is as if the field were left out.

// readText reads a value of one of the given kinds as a cell of a file would hold it. Null is the empty text.
func readText(d *jsontext.Decoder, kinds, expected string) (string, error) {
	token, err := d.ReadToken()
	switch kind := token.Kind(); {
	case err != nil || kind == 'n':
		return "", err
	case !strings.ContainsRune(kinds, rune(kind)):
		return "", errors.New("must be " + expected)
	}
	return token.String(), nil
}

// ID is a string or a number. A number keeps all its digits.
type ID string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (id *ID) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	text, err := readText(d, `"0`, "a string or a number")
	*id = ID(text)
	return err
}

// IDs is a list of ids, or one alone. Blank ones are left out.
type IDs []string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (ids *IDs) UnmarshalJSONFrom(d *jsontext.Decoder) (err error) {
	list, isNull := make([]ID, 1), d.PeekKind() == 'n'
	if d.PeekKind() == '[' {
		err = json.UnmarshalDecode(d, &list)
	} else {
		err = list[0].UnmarshalJSONFrom(d)
	}
	if isNull {
		return err
	}
	*ids = make(IDs, 0, len(list))
	for _, id := range list {
		if id != "" {
			*ids = append(*ids, string(id))
		}
	}
	return err
}

// Candidate is an Item, or its id alone.
type Candidate Item

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Candidate) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() == '{' {
		return json.UnmarshalDecode(d, (*Item)(c))
	}
	return c.Item.UnmarshalJSONFrom(d)
}

// Correct is true or 1 for a right answer, and false or 0 for a wrong one.
type Correct struct{ given, value bool }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Correct) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch token, err := d.ReadToken(); {
	case err != nil || token.Kind() == 'n':
		return err
	case token.Kind() == 't' || token.Kind() == 'f':
		*c = Correct{true, token.Bool()}
	case token.Kind() == '0' && (token.Float() == 0 || token.Float() == 1):
		*c = Correct{true, token.Float() == 1}
	default:
		return errors.New("must be true, false, 1 or 0")
	}
	return nil
}

// Time is a clock time as a file may have it, or "now". The zero value is none.
type Time struct{ value time.Time }

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Time) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	const expected = `a clock time, such as "2027-01-31T09:00:00Z" or the seconds or milliseconds since 1970`
	// One number as small as a spreadsheet's days is more likely a step, or a duration.
	const leastDigits = 9
	isNumber := d.PeekKind() == '0'
	text, err := readText(d, `"0`, expected)
	if err != nil || text == "" {
		return err
	} else if text == "now" {
		t.value = time.Now()
		return nil
	} else if usual, err := time.Parse(time.RFC3339, text); err == nil { // at a twentieth of the cost
		t.value = usual.Round(time.Microsecond)
		return nil
	}
	seconds, err := datasets.ParseTime(text)
	if whole, _, _ := strings.Cut(text, "."); err != nil || isNumber && len(whole) < leastDigits && !strings.ContainsAny(text, "eE") {
		return errors.New("must be " + expected)
	}
	t.value = time.UnixMicro(int64(math.Round(seconds * 1e6)))
	return nil
}

// Columns is an object with a number, a category or a truth value for each side column. Null is a blank.
type Columns []datasets.Value

type cell string

func (c *cell) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	text, err := readText(d, `"0tf`, "a number, a string, true, false or null")
	*c = cell(text)
	return err
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (c *Columns) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	var cells map[string]cell
	err := json.UnmarshalDecode(d, &cells)
	for name, text := range cells {
		*c = append(*c, datasets.Value{Column: name, Text: string(text)}) // the model knows which are categories
	}
	slices.SortFunc(*c, func(a, b datasets.Value) int { return strings.Compare(a.Column, b.Column) })
	return err
}

// State is a saved student, in base64. Text that is no base64 is noted here and refused later, so that it does not fail a whole batch.
type State struct {
	saved   []byte // the next state is written over it
	garbled bool
}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (s *State) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	value, err := d.ReadValue()
	if err != nil || value.Kind() == 'n' {
		return err
	} else if value.Kind() != '"' {
		return errors.New("must be the string from an earlier reply, or null")
	}
	text := []byte(value[1 : len(value)-1])
	if bytes.IndexByte(text, '\\') >= 0 { // some encoders escape / and +
		if text, err = jsontext.AppendUnquote(nil, value); err != nil {
			return err
		}
	}
	most := base64.StdEncoding.DecodedLen(len(text))
	s.saved = slices.Grow(s.saved, most)[:most]
	n, err := base64.StdEncoding.Decode(s.saved, text)
	s.saved, s.garbled = s.saved[:n], err != nil
	return nil
}
