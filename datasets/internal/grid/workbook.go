package grid

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// workbook is an xlsx file: a zip archive of XML parts. It is read here and not by excelize,
// whose row iterator drops errors, and so cuts a damaged sheet short without a word.
type workbook struct {
	input   *input
	parts   map[string]*zip.File // by name in lower case
	sheets  []sheet
	strings []string
}

type sheet struct {
	name, part string
	hidden     bool
}

// relationships links a part to others.
type relationships struct {
	Links []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

func damagedWorkbook(cause error) error {
	return errors.New("the xlsx workbook is damaged or cut short: " + cause.Error()) // not wrapped: it may be an end of file
}

func (f *File) openWorkbook(in *input, stored io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(stored, size)
	if err != nil {
		return damagedWorkbook(err)
	}
	book := &workbook{input: in, parts: map[string]*zip.File{}}
	var unpacked uint64
	for _, part := range archive.File {
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
		if unpacked += min(part.UncompressedSize64, MaxWorkbook+1); unpacked > MaxWorkbook {
			return fmt.Errorf("the workbook unpacks to more than the limit of %d GiB: save it as CSV", MaxWorkbook>>30)
		}
	}
	if book.parts["xl/workbook.xml"] == nil {
		return errors.New("it is a zip archive but no xlsx workbook: unpack it, or save it as xlsx or CSV")
	}
	if f.From1904, err = book.readIndex(); err != nil {
		return damagedWorkbook(err)
	}
	chosen, others, err := book.choose(in.Options)
	if err != nil {
		return err
	}
	rows, err := book.rows(chosen, in.Progress)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, rows.close)
	f.Format, f.Sheet, f.Others, f.unit, f.Sparse, f.rows = fmt.Sprintf("xlsx, sheet %q", chosen.name), chosen.name, others, "row", true, rows
	return nil
}

// readIndex reads the list of sheets and the texts that they share.
func (b *workbook) readIndex() (from1904 bool, err error) {
	var links relationships
	var index struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := b.read("xl/_rels/workbook.xml.rels", func(d *xml.Decoder) error { return d.Decode(&links) }); err != nil {
		return false, err
	}
	if err := b.read("xl/workbook.xml", func(d *xml.Decoder) error { return d.Decode(&index) }); err != nil {
		return false, err
	}
	partOf, shared := map[string]string{}, "xl/sharedstrings.xml"
	for _, link := range links.Links {
		part, isAbsolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if !isAbsolute {
			part = path.Join("xl", part)
		}
		if partOf[link.ID] = part; path.Base(link.Type) == "sharedStrings" {
			shared = part
		}
	}
	for _, s := range index.Sheets {
		b.sheets = append(b.sheets, sheet{s.Name, partOf[s.Link], s.State != "" && s.State != "visible"})
	}
	if b.parts[shared] != nil { // else a cell that needs one will say so
		err = b.read(shared, b.readStrings)
	}
	return index.Properties.From1904, err
}

func (b *workbook) readStrings(d *xml.Decoder) error {
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if start, is := token.(xml.StartElement); is && start.Name.Local == "si" {
			content, err := readContent(d)
			if err != nil {
				return err
			}
			b.strings = append(b.strings, unescape(content.text))
		}
	}
}

// read decodes a part, and then reads on to its end, where its checksum is tested.
func (b *workbook) read(name string, decode func(*xml.Decoder) error) error {
	part, err := b.open(name, nil)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }() // only read
	if err = decode(xml.NewDecoder(part)); err == nil {
		_, err = io.Copy(io.Discard, part)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (b *workbook) open(name string, progress func(share float64)) (io.ReadCloser, error) {
	part := b.parts[name]
	if part == nil {
		return nil, fmt.Errorf("its part %q is missing", name)
	}
	unpacked, err := part.Open()
	return struct {
		io.Reader
		io.Closer
	}{&meter{ctx: b.input.ctx, in: unpacked, size: int64(part.UncompressedSize64), progress: progress}, unpacked}, err
}

// choose returns the sheet that the options name, or else the first that is worth reading and the names of the other such.
func (b *workbook) choose(options Options) (chosen sheet, others []string, err error) {
	name := options.Sheet
	if name == "" {
		name = options.UsualSheet
	}
	if at := slices.IndexFunc(b.sheets, func(s sheet) bool { return s.name == name }); at >= 0 {
		return b.sheets[at], nil, nil
	}
	for _, s := range b.sheets {
		switch {
		case options.Sheet == "" && !b.worthReading(s):
		case options.Sheet == "" && chosen.name == "":
			chosen = s
		default:
			others = append(others, s.name)
		}
	}
	if options.Sheet != "" {
		err = fmt.Errorf("--sheet is %q, but the sheets are %q", name, others)
	} else if chosen.name == "" {
		err = errors.New("the workbook's visible sheets are empty")
	}
	return chosen, others, err
}

// worthReading reports whether a sheet is visible and not empty. A damaged one is, so that no other is read in its place.
func (b *workbook) worthReading(s sheet) bool {
	if s.hidden {
		return false
	}
	rows, err := b.rows(s, nil)
	if err == nil {
		defer rows.close()
		_, err = (&File{rows: rows}).read()
	}
	return !errors.Is(err, io.EOF)
}
