package grid

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"strings"

	"github.com/knowtrace/knowtrace/datasets/tabular"
)

// delimited splits CSV and its kin without allocating. Unlike encoding/csv it takes any line end, and
// the bare quotes of DataShop's exports, without letting an open quote swallow rows in silence.
type delimited struct {
	in        io.Reader
	delimiter byte
	endsCell  [256]bool
	buffer    []byte
	text      string // the part of the buffer that is not yet split
	ended     bool   // no text follows it
	line      int    // lines before it
	width     int    // of the row before
	tabs      int    // in the line being split, or -1 if not yet counted
	row       Row
}

const firstBuffer = 1 << 18

var (
	errMore     = errors.New("the row goes on past the buffer")
	errLongLine = fmt.Errorf("the line, or a quote that it opens, runs past the limit of %d MiB", MaxLine>>20)
	errOpen     = errors.New("a quote is opened and not closed")
)

func newDelimited(in io.Reader, delimiter byte) *delimited {
	d := &delimited{in: in, delimiter: delimiter}
	d.endsCell[delimiter], d.endsCell['\n'], d.endsCell['\r'] = true, true, true
	return d
}

func (d *delimited) next() (*Row, error) {
	for {
		if d.text == "" && d.ended {
			return nil, io.EOF
		}
		d.row.Line, d.row.literal = d.line+1, d.row.literal[:0]
		if d.delimiter != ' ' && d.splitPlain() {
			return &d.row, nil
		}
		err := d.split()
		if err == nil {
			return &d.row, nil
		}
		if errors.Is(err, errMore) {
			err = d.fill()
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", d.row.Line, err)
		}
	}
}

// fill doubles a buffer that one row has filled, so that splitting that row again stays linear.
func (d *delimited) fill() error {
	if len(d.text) >= MaxLine {
		return errLongLine
	}
	if len(d.text) == len(d.buffer) {
		d.buffer = make([]byte, cmp.Or(2*len(d.buffer), firstBuffer))
	}
	kept := copy(d.buffer, d.text)
	n, err := io.ReadFull(d.in, d.buffer[kept:])
	d.text = View(d.buffer[:kept+n])
	if d.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); d.ended {
		return nil
	}
	return err
}

// split takes one row off the text.
func (d *delimited) split() error {
	text, cells, at, breaks := d.text, d.row.Cells[:0], 0, 1
	d.tabs = -1
	for {
		start := at
		for at < len(text) && !d.endsCell[text[at]] {
			at++
		}
		cell := trim(text[start:at])
		if cell != "" && cell[0] == '"' {
			quoted, end, err := d.unquote(start + strings.IndexByte(text[start:], '"'))
			if err != nil {
				return err
			} else if end > 0 {
				cell, at, breaks = quoted, end, breaks+strings.Count(quoted, "\n")
				d.row.keepAsText(len(cells), trim(cell))
			}
		}
		if cell != "" || d.delimiter != ' ' {
			cells = append(cells, tidy(cell))
		}
		if len(cells) > MaxCells {
			return fmt.Errorf("the line has more cells than the limit of %d", MaxCells)
		}
		if at == len(text) || text[at] != d.delimiter {
			break
		}
		at++
	}
	d.row.Cells = cells
	if at+1 >= len(text) && !d.ended { // even after \r, for \n may follow
		return errMore
	}
	d.endRow(at, breaks)
	return nil
}

// splitPlain is split for the usual row: no quotes, and well inside the buffer. It looks at eight bytes at a time.
func (d *delimited) splitPlain() bool {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	text, cells, start, delimiters := d.text, d.row.Cells[:0], 0, ones*uint64(d.delimiter)
	for at := 0; at+9 <= len(text) && len(cells) < MaxCells-8; at += 8 {
		word := binary.LittleEndian.Uint64([]byte(text[at : at+8]))
		// A top bit for each byte that is the delimiter, or up to the quote in ASCII, as line ends are.
		others := word ^ delimiters
		for marks := ^((others&lows + lows | others) & (word&lows + ones*(0x7f-'"') | word)) &^ lows; marks != 0; marks &= marks - 1 {
			end := at + bits.TrailingZeros64(marks)/8
			mark := text[end]
			if !d.endsCell[mark] {
				if mark == '"' {
					return false
				}
				continue
			}
			if cells, start = append(cells, tidy(text[start:end])), end+1; mark != d.delimiter {
				d.row.Cells = cells
				d.endRow(end, 1)
				return true
			}
		}
	}
	return false
}

// tidy takes off a cell its spaces, and the guard that knowtrace puts before a formula.
func tidy(cell string) string {
	if cell == "" || cell[0]-'(' <= '~'-'(' && cell[len(cell)-1]-'!' <= '~'-'!' {
		return cell
	}
	return tidyEdges(cell)
}

// tidyEdges stands apart so that tidy is small enough to be inlined.
//
//go:noinline
func tidyEdges(cell string) string { return tabular.Unguard(strings.TrimSpace(cell)) }

// endRow passes over the line end at a place.
func (d *delimited) endRow(at, lines int) {
	if strings.HasPrefix(d.text[at:], "\r\n") {
		at++
	}
	d.text, d.line, d.width = d.text[min(at+1, len(d.text)):], d.line+lines, len(d.row.Cells)
}

// unquote reads the cell whose quote opens at a place. An end of 0 means that the quote is plain text.
func (d *delimited) unquote(open int) (cell string, end int, err error) {
	text := d.text
	if d.delimiter == '\t' && d.isBare(open) {
		return "", 0, nil
	}
	closing, doubled := closingQuote(text, open)
	end = closing + 1
	for end < len(text) && text[end] == ' ' && d.delimiter != ' ' {
		end++
	}
	if end >= len(text) && !d.ended {
		return "", 0, errMore
	}
	cell = text[open+1 : closing]
	closed := closing < len(text) && (end == len(text) || d.endsCell[text[end]])
	switch {
	case closed && doubled:
		return strings.ReplaceAll(cell, `""`, `"`), end, nil
	case closed:
		return cell, end, nil
	case closing == len(text) || strings.ContainsAny(cell, "\r\n"):
		return "", 0, errOpen
	}
	return "", 0, nil
}

// closingQuote returns the place of the quote that matches the one at open, or the end of the text.
func closingQuote(text string, open int) (at int, doubled bool) {
	for at = open + 1; ; at, doubled = at+2, true {
		offset := strings.IndexByte(text[at:], '"')
		if offset < 0 {
			return len(text), doubled
		}
		if at += offset; !strings.HasPrefix(text[at:], `""`) {
			return at, doubled
		}
	}
}

// isBare reports whether a quote that its own cell does not close stands in a line that,
// quotes aside, is as wide as the one before. Many programs write tabs without quoting anything.
func (d *delimited) isBare(open int) bool {
	stop := strings.IndexAny(d.text[open:], "\t\r\n")
	if stop < 0 {
		return false
	}
	if closing, _ := closingQuote(d.text[:open+stop], open); closing < open+stop {
		return false
	}
	if d.tabs < 0 {
		line, _, _ := strings.Cut(d.text, "\n")
		line, _, _ = strings.Cut(line, "\r")
		d.tabs = strings.Count(line, "\t")
	}
	return d.tabs+1 == d.width
}

type delimiter struct {
	mark   byte
	format string
}

// chooseDelimiter returns the delimiter that splits the most lines of a sample into equally many cells.
// The comma loses a tie, since it also stands in decimals and names. The space is a last resort.
func chooseDelimiter(sample string) delimiter {
	comma := delimiter{',', "CSV"}
	best, most := comma, 0
	for _, candidate := range []delimiter{{'\t', "TSV"}, {';', "CSV with semicolons"}, {'|', "CSV with bars"}, comma} {
		if alike := linesAlike(sample, candidate.mark); alike > most {
			best, most = candidate, alike
		}
	}
	if most == 0 && linesAlike(sample, ' ') > 0 {
		return delimiter{' ', "text with spaces"}
	}
	return best
}

func linesAlike(sample string, mark byte) (alike int) {
	d, byWidth := newDelimited(nil, mark), map[int]int{}
	d.text, d.ended = sample, true
	for range 200 {
		row, err := d.next()
		if err != nil {
			break
		}
		if width := len(row.Cells); width > 1 {
			byWidth[width]++
			alike = max(alike, byWidth[width])
		}
	}
	return alike
}
