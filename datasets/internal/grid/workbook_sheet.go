package grid

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/knowtrace/knowtrace/datasets/internal/cell"
)

// sheetRows gives cells as they are stored, not as they are shown: a date is a serial number of days.
type sheetRows struct {
	book       *workbook
	part       io.Closer
	decoder    *xml.Decoder
	begun      bool // the part has held an element
	row        Row
	uncomputed bool // a formula was saved without its value
}

const sheetColumns = 1 << 14

func (b *workbook) rows(s sheet, progress func(share float64)) (*sheetRows, error) {
	part, err := b.open(s.part, progress)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	return &sheetRows{book: b, part: part, decoder: xml.NewDecoder(part)}, nil
}

func (s *sheetRows) close() { _ = s.part.Close() } // only read

// next ends only at the end of the part, where an open element or a wrong checksum is an error.
func (s *sheetRows) next() (*Row, error) {
	for {
		token, err := s.decoder.Token()
		if errors.Is(err, io.EOF) && s.begun {
			return nil, io.EOF
		}
		switch element := token.(type) {
		case xml.StartElement:
			if s.begun = true; element.Name.Local == "row" {
				err = s.startRow(attribute(element, "r"))
			} else if element.Name.Local == "c" {
				err = s.readCell(attribute(element, "r"), attribute(element, "t"))
			}
		case xml.EndElement:
			if element.Name.Local == "row" {
				return &s.row, nil
			}
		}
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", max(s.row.Line, 1), damagedWorkbook(err))
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *sheetRows) startRow(number string) (err error) {
	if s.row = (Row{Cells: s.row.Cells[:0], Line: s.row.Line + 1}); number != "" {
		s.row.Line, err = strconv.Atoi(number)
	}
	return err
}

// readCell reads the cell at a place like B7, or without one the next of its row.
func (s *sheetRows) readCell(place, kind string) error {
	column := len(s.row.Cells)
	if place != "" {
		column = columnOf(place)
	}
	if column < 0 || column >= sheetColumns {
		return fmt.Errorf("%s is not the place of a cell", cell.Quote(place))
	}
	content, err := readContent(s.decoder)
	if err != nil {
		return err
	}
	text := trim(content.text)
	switch {
	case text == "":
		if content.isFormula && kind != "str" { // which is how an empty text is stored
			s.uncomputed = true
		}
		if place != "" { // a row may end in thousands of cells that only have a colour
			return nil
		}
	case kind == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(s.book.strings) {
			return fmt.Errorf("the text of cell %s is missing", place)
		}
		text = s.book.strings[index]
	case kind == "e":
		text = "#N/A" // whatever the error is called
	case kind == "" || kind == "n":
		text = cell.Rounded(text)
	default:
		text = unescape(text)
	}
	for len(s.row.Cells) <= column {
		s.row.Cells = append(s.row.Cells, "")
	}
	s.row.Cells[column] = text
	return nil
}

// columnOf returns the column of a place, from 0, or a negative number.
func columnOf(place string) (column int) {
	for i := 0; i < len(place) && column <= sheetColumns; i++ {
		letter := place[i] | ('a' - 'A')
		if letter < 'a' || letter > 'z' {
			break
		}
		column = column*26 + int(letter-'a') + 1
	}
	return column - 1
}

// content is what a cell or a shared text holds.
type content struct {
	text      string
	isFormula bool
}

// readContent reads to the end of the element that has just started. It joins runs of rich text, and leaves out their pronunciation.
func readContent(d *xml.Decoder) (c content, err error) {
	var text strings.Builder
	for depth, isText := 1, false; depth > 0 && err == nil; {
		var token xml.Token
		token, err = d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if isText, c.isFormula = name == "v" || name == "t", c.isFormula || name == "f"; name == "rPh" {
				err = d.Skip()
			} else {
				depth++
			}
		case xml.EndElement:
			depth, isText = depth-1, false
		case xml.CharData:
			if isText {
				text.Write(token)
			}
		}
	}
	c.text = text.String()
	return c, err
}

var escaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`) })

// unescape restores the characters that XML cannot hold, which a workbook writes as _x000D_, and trims the text.
func unescape(text string) string {
	if strings.Contains(text, "_x") {
		text = escaped().ReplaceAllStringFunc(text, func(code string) string {
			r, _ := strconv.ParseUint(code[2:6], 16, 16) // the pattern has checked it
			return string(rune(r))
		})
	}
	return trim(text)
}
