package grid

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// recordStream returns the next record as JSON that is yet to be checked, valid until the next call, and its number.
type recordStream func() (text string, line int, err error)

// jsonStream returns the records of text that starts with the sample, or nil if it is no JSON.
func jsonStream(text io.Reader, sample []byte, buffer int) (records recordStream, format, unit string) {
	start := bytes.TrimSpace(sample)
	lineEnd := []byte("\n")
	if !bytes.Contains(start, lineEnd) && bytes.Contains(start, []byte("\r")) {
		lineEnd = []byte("\r")
	}
	first, second, hasLines := bytes.Cut(start, lineEnd)
	rest, isList := bytes.CutPrefix(start, []byte("["))
	isComment := bytes.HasPrefix(start, []byte("#")) || bytes.HasPrefix(start, []byte("//")) || bytes.HasPrefix(start, []byte("```"))
	isIndented := hasLines && !bytes.HasSuffix(bytes.TrimSpace(first), []byte("}"))
	switch {
	case isList && startsRecord(bytes.TrimSpace(rest)), startsRecord(start) && isIndented:
		return scanRecords(text, buffer, (&objectSplitter{isList: isList}).split), "JSON", "record"
	case startsRecord(start), isComment && startsRecord(second): // to be refused as JSON
		return scanRecords(text, buffer, splitAt(lineEnd)), "JSON lines", "line"
	}
	return nil, "", ""
}

func splitAt(lineEnd []byte) bufio.SplitFunc {
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		if line, rest, isWhole := bytes.Cut(data, lineEnd); isWhole || atEOF && len(data) > 0 {
			return len(data) - len(rest), line, nil
		}
		return 0, nil, nil
	}
}

func startsRecord(text []byte) bool {
	rest, isObject := bytes.CutPrefix(text, []byte("{"))
	return isObject && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

func scanRecords(in io.Reader, buffer int, split bufio.SplitFunc) recordStream {
	scanner, line := bufio.NewScanner(in), 0
	scanner.Buffer(make([]byte, buffer), MaxLine)
	scanner.Split(split)
	return func() (string, int, error) {
		for line++; scanner.Scan(); line++ {
			if text := strings.TrimSpace(View(scanner.Bytes())); text != "" && scanner.Err() == nil {
				return text, line, nil
			}
		}
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			return "", line, errLongRecord
		}
		return "", line, cmp.Or(scanner.Err(), io.EOF)
	}
}

var (
	errLongRecord = fmt.Errorf("the record runs past the limit of %d MiB: write its parts as JSON lines, or as one list", MaxLine>>20)
	errNoObject   = errors.New("it is not a whole JSON object")
)

// objectSplitter finds the objects of a list, or objects that follow each other. Unlike json.Decoder, it lets NaN pass.
type objectSplitter struct {
	isList         bool
	opened, closed bool // the list

	// How far the present object has been searched for its end.
	at, depth int
	inString  bool
}

func (s *objectSplitter) split(data []byte, atEOF bool) (advance int, object []byte, err error) {
	for ; s.depth == 0 && advance < len(data) && (data[advance] != '{' || s.closed); advance++ {
		switch b := data[advance]; {
		case b <= ' ' || b == ',' && !s.closed:
		case b == '[' && s.isList && !s.opened:
			s.opened = true
		case b == ']' && s.opened && !s.closed:
			s.closed = true
		default:
			return 0, nil, errNoObject
		}
	}
	for object = data[advance:]; s.at < len(object); s.at++ {
		switch b := object[s.at]; {
		case b == '"':
			s.inString = !s.inString
		case s.inString && b == '\\':
			s.at++
		case !s.inString && b == '{':
			s.depth++
		case !s.inString && b == '}':
			if s.depth--; s.depth == 0 {
				object, s.at = object[:s.at+1], 0
				return advance + len(object), object, nil
			}
		}
	}
	if atEOF && s.depth > 0 {
		err = errNoObject
	} else if atEOF && s.opened != s.closed {
		err = errors.New("the file does not end with the end of its JSON list")
	}
	return advance, nil, err
}

var stringOrNaN = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`) })

// validObject checks a record, and makes null of the NaN and Infinity that Python writes.
func validObject(text string) (string, error) {
	valid := isValid(text)
	if !valid && (strings.Contains(text, "NaN") || strings.Contains(text, "Infinity")) {
		text = stringOrNaN().ReplaceAllStringFunc(text, func(match string) string {
			if match[0] != '"' {
				return "null"
			}
			return match
		})
		valid = isValid(text)
	}
	if !valid || text[0] != '{' {
		return "", errNoObject
	}
	return text, nil
}

// isValid takes the slower check of the standard library, which limits nesting, for text that could nest deeply.
func isValid(text string) bool {
	if len(text) < 1<<14 {
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}
