package grid

import (
	"strings"

	"github.com/tidwall/gjson"
)

// fillFlat checks and reads the usual record in one pass: known keys, text without escapes, and no objects within.
// It reports false for any other, which may yet be valid.
func (r *records) fillFlat(text string) bool {
	root, at := r.shape.root, 0
	for place, before := 0, byte('{'); at < len(text) && text[at] == before; place, before = place+1, ',' {
		key, end := plainString(text, skipSpaces(text, at+1))
		if at = skipSpaces(text, end); at >= len(text) || text[at] != ':' {
			return false
		}
		m := root.knownMember(key, place)
		if at = skipSpaces(text, at+1); m == nil || m.spread || m.members != nil || m.column == noColumn || at == len(text) {
			return false
		}
		switch text[at] {
		case '"':
			var value string
			value, end = plainString(text, at)
			r.row.Cells[m.column], r.isText[m.column] = trim(value), true
		case '[':
			if end = at + strings.IndexByte(text[at:], ']') + 1; !isValid(text[at:end]) {
				return false
			}
			r.setList(m.column, gjson.Parse(text[at:end]), false)
		default:
			for end = at; end < len(text) && text[end] != ',' && text[end] != '}' && text[end] != ' '; {
				end++
			}
			value := text[at:end]
			if isDigit := len(value) == 1 && value[0]-'0' <= 9; !isDigit && (text[at] == '{' || !gjson.Valid(value) || value != trim(value)) {
				return false
			} else if value == "null" {
				value = ""
			}
			r.row.Cells[m.column] = value
		}
		at = skipSpaces(text, end)
	}
	return at > 0 && at == len(text)-1 && text[at] == '}'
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
		for end = at + 1; end < len(text) && text[end] >= ' ' && text[end] != '\\'; end++ {
			if text[end] == '"' {
				return text[at+1 : end], end + 1
			}
		}
	}
	return "", len(text)
}
