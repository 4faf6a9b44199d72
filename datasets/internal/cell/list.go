package cell

import (
	"slices"
	"strings"
)

// Splitter cuts a cell into a list.
type Splitter func(text string) []string

// ListSeparator joins the elements of a list into one cell. Whatever stands between two of them is text, NA too.
const ListSeparator = "~~"

// SplitAt returns a Splitter that cuts at a separator. A missing element becomes empty.
func SplitAt(separator string) Splitter {
	return func(text string) []string {
		parts := strings.Split(text, separator)
		if len(parts) > 1 && separator != ListSeparator {
			for i, part := range parts {
				if NoValue(strings.TrimSpace(part)) {
					parts[i] = ""
				}
			}
		}
		return parts
	}
}

// SplitNumbers cuts numbers joined by any usual mark, as in 1_13, and drops missing ones. Other text stays whole.
func SplitNumbers(text string) []string {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("_,; ", r) })
	if len(parts) > 1 {
		parts = slices.DeleteFunc(parts, NoValue)
	}
	if slices.ContainsFunc(parts, func(part string) bool { return !allDigits(strings.Replace(part, ".", "", 1)) }) {
		return []string{text}
	}
	return parts
}

// SplitBrackets cuts a list as JSON and Python write it: [1, 2] or ['a', 'b']. Other text stays whole.
func SplitBrackets(text string) []string {
	if list, ok := Brackets(text); ok {
		return list
	}
	return []string{text}
}

// Brackets reads a list of numbers or quoted text in square brackets. A missing element becomes empty.
func Brackets(text string) (list []string, ok bool) {
	if len(text) < 2 || text[0] != '[' || text[len(text)-1] != ']' {
		return nil, false
	}
	const between = ", \n\r" // numpy breaks the lines of a long array
	for rest := strings.TrimSpace(text[1 : len(text)-1]); rest != ""; rest = strings.TrimLeft(rest, between) {
		// numpy 2 writes np.int64(1), np.str_('a') and np.True_.
		isCall := false
		if strings.HasPrefix(rest, "np.") {
			if open := strings.IndexAny(rest, "("+between); open > 0 && rest[open] == '(' {
				rest, isCall = rest[open+1:], true
			}
		}
		var element string
		if element, rest, ok = cutElement(rest); ok && isCall {
			rest, ok = strings.CutPrefix(rest, ")")
		}
		if !ok || rest != "" && !strings.Contains(between, rest[:1]) {
			return nil, false
		}
		list = append(list, element)
	}
	return list, true
}

// cutElement takes quoted text, a number, a truth value or a missing value off the start of a list.
func cutElement(text string) (element, rest string, ok bool) {
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		return strings.Cut(text[1:], text[:1])
	}
	end := strings.IndexAny(text, ", \n\r)")
	if end < 0 {
		end = len(text)
	}
	switch element, rest = text[:end], text[end:]; element {
	case "True", "true", "np.True_":
		return "true", rest, true
	case "False", "false", "np.False_":
		return "false", rest, true
	}
	if NoValue(element) {
		return "", rest, true
	}
	_, ok = Number(element)
	return strings.TrimSuffix(element, "."), rest, ok // an array of floats is [1. 2.]
}

// Then returns a Splitter that cuts with s and then with next, and drops spaces and empty parts.
func (s Splitter) Then(next Splitter) Splitter {
	return func(text string) (list []string) {
		for _, part := range s(text) {
			for _, element := range next(strings.TrimSpace(part)) {
				list = append(list, strings.TrimSpace(element))
			}
		}
		return slices.DeleteFunc(list, func(element string) bool { return element == "" })
	}
}

// Whole is the Splitter that does not cut.
func Whole(text string) []string { return []string{text} }
