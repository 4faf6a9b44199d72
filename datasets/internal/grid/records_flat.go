package grid

import (
	"encoding/binary"
	"math/bits"

	"github.com/tidwall/gjson"
)

// fillFlat checks and reads the usual record in one pass: known keys, text without escapes, and no objects within.
// It reports false for any other, which may yet be valid.
func (r *records) fillFlat(text string) bool {
	root, at := r.shape.root, 0
	r.joined = r.joined[:0]
	for place, before := 0, byte('{'); at < len(text) && text[at] == before; place, before = place+1, ',' {
		key, end := plainString(text, skipSpaces(text, at+1))
		m := root.knownMember(key, place)
		if at = skipSpaces(text, end); at >= len(text) || text[at] != ':' {
			return false
		}
		if at = skipSpaces(text, at+1); m == nil || m.spread || m.members != nil || m.column == noColumn || at == len(text) {
			return false
		}
		switch text[at] {
		case '"':
			var value string
			value, end = plainString(text, at)
			r.row.Cells[m.column], r.isText[m.column] = trim(value), true
		case '[':
			r.row.Cells[m.column], end = r.plainList(text, at)
			r.isText[m.column] = true
		default:
			r.row.Cells[m.column], end = plainWord(text, at)
		}
		at = skipSpaces(text, end)
	}
	return at > 0 && at == len(text)-1 && text[at] == '}'
}

// plainWord returns the number, true, false or null at a place and its end, or else the end of the text.
func plainWord(text string, at int) (value string, end int) {
	for end = at; end < len(text) && text[end]-'0' <= 9; {
		end++
	}
	digits := end - at
	for end < len(text) && text[end] != ',' && text[end] != '}' && text[end] != ']' && text[end] != ' ' {
		end++
	}
	switch value = text[at:end]; {
	case value == "null":
		return "", end
	case digits == len(value) && (digits == 1 || digits > 1 && value[0] != '0'), value == "true", value == "false":
		return value, end
	case value != "" && (digits > 0 || value[0] == '-') && value == trim(value) && gjson.Valid(value):
		return value, end
	}
	return "", len(text)
}

// plainList returns the list of plain strings and words at a place as one cell, and its end, or else the end of the text.
func (r *records) plainList(text string, at int) (joined string, end int) {
	start := len(r.joined)
	if at = skipSpaces(text, at+1); at < len(text) && text[at] == ']' {
		return "", at + 1
	}
	for at < len(text) {
		var element string
		if text[at] == '"' {
			element, end = plainString(text, at)
		} else {
			element, end = plainWord(text, at)
		}
		r.joined = append(r.joined, trim(element)...)
		if end = skipSpaces(text, end); end < len(text) && text[end] == ']' {
			return trim(View(r.joined[start:])), end + 1
		} else if end == len(text) || text[end] != ',' {
			break
		}
		r.joined, at = append(r.joined, ListSeparator...), skipSpaces(text, end+1)
	}
	return "", len(text)
}

func skipSpaces(text string, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

// plainString returns the string without escapes at a place and its end, or else the end of the text.
func plainString(text string, at int) (value string, end int) {
	if at < len(text) && text[at] == '"' {
		for end = at + 1; end+8 <= len(text); end += 8 {
			if stops := stopsIn(binary.LittleEndian.Uint64([]byte(text[end : end+8]))); stops != 0 {
				end += bits.TrailingZeros64(stops) / 8
				break
			}
		}
		for ; end < len(text) && text[end] >= ' ' && text[end] != '\\'; end++ {
			if text[end] == '"' {
				return text[at+1 : end], end + 1
			}
		}
	}
	return "", len(text)
}

// stopsIn marks the first of eight bytes that is a quote, a backslash or a control character. Later marks may be false.
func stopsIn(word uint64) uint64 {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	return (((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)) &^ word & tops
}
