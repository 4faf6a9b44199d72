package grid

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const sampleBytes = 1 << 16

// Open opens a file of any format, told by its content. A workbook is opened at the named sheet, or else the first.
func Open(ctx context.Context, path, sheet string) (*File, error) {
	f := &File{unit: "line", Stem: stem(path)}
	err := f.open(ctx, path, sheet)
	if err == nil {
		err = f.readHead()
	}
	if err != nil {
		f.Close()
		// The caller names the file.
		if failed, is := errors.AsType[*fs.PathError](err); is && failed.Path == path {
			err = failed.Err
		}
		return nil, err
	}
	return f, nil
}

// stem returns a file's name without its folder and the extensions of data files, so that ann.lee.csv.gz is ann.lee.
func stem(path string) string {
	if path == Stdin {
		return ""
	}
	name := filepath.Base(path)
	for {
		extension := filepath.Ext(name)
		if extension == name || !slices.Contains(extensions, strings.ToLower(extension)) {
			return name
		}
		name = strings.TrimSuffix(name, extension)
	}
}

var extensions = strings.Fields(".csv .tsv .tab .txt .dat .json .jsonl .jsonlines .ndjson .parquet .pq .xlsx .xlsm .gz .zst .zstd .snappy")

func (f *File) open(ctx context.Context, path, sheet string) (err error) {
	file := os.Stdin
	if path != Stdin {
		if file, err = os.Open(path); err != nil {
			return err
		}
		f.closers = append(f.closers, func() { _ = file.Close() }) // only read
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("it is a folder: name the files in it")
	}
	packed := &meter{ctx: ctx, in: file}
	if !info.Mode().IsRegular() {
		packed.in = f.interruptible(ctx, file)
	}
	in, packing, err := f.unpack(ctx, packed)
	if err != nil {
		return err
	}
	switch {
	case startsWith(in, "PAR1\x15") && packing == "" && info.Mode().IsRegular():
		err = f.openParquet(ctx, file, info.Size())
	case startsWith(in, "PAR1\x15"):
		err = f.spoolParquet(ctx, in)
	case startsWith(in, "PK\x03\x04"):
		err = f.openWorkbook(ctx, in, sheet)
	case startsWith(in, "\xd0\xcf\x11\xe0"):
		err = errors.New("it is an xls workbook, or one with a password: save it as xlsx or CSV")
	default:
		err = f.openText(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	}
	f.Format += packing
	return err
}

// interruptible keeps a pipe or terminal that has nothing to give from outlasting the context.
func (f *File) interruptible(ctx context.Context, in io.Reader) io.Reader {
	reader, writer := io.Pipe()
	go func() {
		_, err := io.Copy(writer, in)
		writer.CloseWithError(err)
	}()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	f.closers = append(f.closers, func() { stop(); reader.CloseWithError(nil) })
	return reader
}

func startsWith(in *bufio.Reader, magic string) bool {
	start, _ := in.Peek(len(magic)) // the next read fails again
	return string(start) == magic
}

func (f *File) unpack(ctx context.Context, packed *meter) (in *bufio.Reader, packing string, err error) {
	in = bufio.NewReaderSize(packed, sampleBytes)
	unpacked := &meter{ctx: ctx, packed: packed}
	switch {
	case startsWith(in, "\x1f\x8b"):
		packing = ", gzip"
		unpacked.in, err = gzip.NewReader(in)
	case startsWith(in, "\x28\xb5\x2f\xfd"):
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(in, zstd.WithDecoderConcurrency(1)); err == nil {
			packing, unpacked.in, f.closers = ", zstd", decoder, append(f.closers, decoder.Close)
		}
	default:
		return in, "", nil
	}
	if err != nil {
		return nil, "", damagedPacking(err)
	}
	return bufio.NewReaderSize(unpacked, sampleBytes), packing, nil
}

// damagedPacking does not wrap its cause, which may be an end of file that is no proper end.
func damagedPacking(cause error) error {
	return errors.New("the compressed data is damaged or cut short: " + cause.Error())
}

// meter counts bytes and stops at an interrupt. Over a decompressor, it refuses a bomb. Its errors stick.
type meter struct {
	ctx    context.Context
	in     io.Reader
	packed *meter // what the decompressor reads, or nil
	count  int64
	err    error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.in.Read(p)
	m.count += int64(n)
	switch {
	case m.ctx.Err() != nil:
		m.err = m.ctx.Err()
	case m.packed == nil:
	case m.err != nil && !errors.Is(m.err, io.EOF):
		m.err = damagedPacking(m.err)
	case m.count > max(FreeUnpacking, MaxExpansion*m.packed.count):
		m.err = fmt.Errorf("it unpacks to over %d MiB and %d times its size, past the limit: if that is right, unpack it first",
			FreeUnpacking>>20, MaxExpansion)
	}
	return n, m.err
}

func (f *File) openText(text io.Reader) error {
	in := bufio.NewReaderSize(text, sampleBytes)
	sample, err := in.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if isBinary(sample) {
		return errors.New("it is not a format that can be read: CSV, TSV or JSON lines in UTF-8 (also gzip or zstd), Parquet or xlsx")
	}
	_, second, _ := bytes.Cut(sample, []byte("\n"))
	isComment := bytes.HasPrefix(sample, []byte("#")) || bytes.HasPrefix(sample, []byte("//")) || bytes.HasPrefix(sample, []byte("```"))
	if start := bytes.TrimSpace(sample); startsRecord(start) || isComment && startsRecord(second) { // to be refused as JSON
		return f.openJSON(jsonLines(in), "JSON lines")
	} else if rest, isList := bytes.CutPrefix(start, []byte("[")); isList && startsRecord(bytes.TrimSpace(rest)) {
		f.unit = "record"
		return f.openJSON(jsonList(in), "JSON")
	}
	delimiter := chooseDelimiter(string(sample))
	f.Format, f.Delimiter, f.rows = delimiter.format, delimiter.mark, newDelimited(in, delimiter.mark)
	return nil
}

func isBinary(sample []byte) bool {
	controls := 0
	for _, b := range sample {
		if b < '\t' {
			controls++
		}
	}
	return controls > 4+len(sample)/50
}
