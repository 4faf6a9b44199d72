package grid

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

const sampleBytes = 1 << 16

// Options says how to open a file. The zero value opens most.
type Options struct {
	Sheet      string // of a workbook; without it, the first that is visible and not empty
	UsualSheet string // takes the place of that first one in a workbook that has it
	// Names tells where the answers lie in nested records. Without it, a record is a row.
	Names Names
	// Progress is told now and then what share of the file has been read.
	Progress func(share float64)
}

// input is the bytes of a file that is being opened.
type input struct {
	Options
	ctx    context.Context
	stream io.Reader
	stored io.ReaderAt // the same bytes, or nil for a pipe
	size   int64       // of stored
	like   *File       // a file that probably has the same header, or nil
}

// Open opens a file of any format, told by its content. A workbook is opened at the named sheet, or else the first.
func Open(ctx context.Context, path, sheet string) (*File, error) {
	f, err := start(path, &input{Options: Options{Sheet: sheet}, ctx: ctx})
	if err != nil {
		return nil, err
	}
	if err := f.readHead(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// start opens a file, unless in has its bytes already, and reads no row yet. Its errors do not name the file.
func start(path string, in *input) (f *File, err error) {
	f = &File{Path: path, Stem: stem(path), unit: "line", partition: noPartition}
	if in.stream == nil {
		err = f.connect(path, in)
	}
	if err == nil {
		err = f.decode(in)
	}
	if err == nil {
		return f, nil
	}
	f.Close()
	if failed, is := errors.AsType[*fs.PathError](err); is && failed.Path == path {
		err = failed.Err
	}
	return nil, cmp.Or(in.ctx.Err(), err)
}

func (f *File) connect(path string, in *input) error {
	info, err := os.Stdin.Stat()
	open := func() (*os.File, error) { return os.Stdin, nil }
	if path != Stdin {
		info, err = os.Stat(path)
		open = func() (*os.File, error) { return os.Open(path) }
	}
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder: name a file")
	case !info.Mode().IsRegular():
		in.stream = f.interruptible(in.ctx, open)
		return nil
	}
	file, err := open()
	if err == nil {
		in.stream, in.stored, in.size, f.closers = file, file, info.Size(), append(f.closers, func() { release(file) })
	}
	return err
}

func release(file *os.File) {
	if file != os.Stdin {
		_ = file.Close() // only read
	}
}

// interruptible keeps a pipe or terminal from outlasting the context, whether it has no writer yet or nothing to give.
func (f *File) interruptible(ctx context.Context, open func() (*os.File, error)) io.Reader {
	reader, writer := io.Pipe()
	go func() {
		file, err := open()
		if err == nil {
			_, err = io.Copy(writer, file)
			release(file)
		}
		writer.CloseWithError(err)
	}()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	f.closers = append(f.closers, func() { stop(); reader.CloseWithError(nil) })
	return reader
}

func (f *File) decode(in *input) error {
	packed, buffer := &meter{ctx: in.ctx, in: in.stream, size: in.size}, sampleBytes
	if in.size > 0 {
		buffer = int(min(in.size+1, sampleBytes)) // a folder may hold a million small files
	}
	plain, packing, err := f.unpack(packed, buffer)
	if err != nil {
		return err
	}
	if packing != "" {
		in.stored = nil
	}
	switch {
	case startsWith(plain, "PAR1\x15"):
		err = f.openStored(in, plain, f.openParquet)
	case startsWith(plain, "PK\x03\x04"):
		err = f.openStored(in, plain, f.openWorkbook)
	case startsWith(plain, "\xd0\xcf\x11\xe0"):
		err = errors.New("it is an xls workbook, or one with a password: save it as xlsx or CSV")
	default:
		packed.progress = in.Progress
		err = f.openText(in, plain)
	}
	f.Format += packing
	return err
}

// openStored opens a format that is read from its end, for which a stream is first copied to a temporary file.
func (f *File) openStored(in *input, plain io.Reader, open func(*input, io.ReaderAt, int64) error) error {
	if in.stored != nil {
		return open(in, in.stored, in.size)
	}
	spool, err := os.CreateTemp("", "knowtrace-*")
	if err != nil {
		return err
	}
	f.closers = append(f.closers, func() { _, _ = spool.Close(), os.Remove(spool.Name()) }) // nothing in it is needed
	size, err := io.Copy(spool, plain)
	if err != nil {
		return err
	}
	return open(in, spool, size)
}

func startsWith(in *bufio.Reader, magic string) bool {
	start, _ := in.Peek(len(magic)) // the next read fails again
	return string(start) == magic
}

func (f *File) unpack(packed *meter, buffer int) (in *bufio.Reader, packing string, err error) {
	in = bufio.NewReaderSize(packed, buffer)
	unpacked := &meter{ctx: packed.ctx, packed: packed}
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
	ctx         context.Context
	in          io.Reader
	packed      *meter // what the decompressor reads, or nil
	progress    func(share float64)
	count, size int64 // a size of 0 is unknown
	err         error
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.in.Read(p)
	if m.count += int64(n); m.progress != nil {
		m.progress(float64(min(m.count, m.size)) / float64(max(m.size, 1)))
	}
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

func (f *File) openText(in *input, text *bufio.Reader) error {
	if startsWith(text, "\xef\xbb") || startsWith(text, "\xff\xfe") || startsWith(text, "\xfe\xff") { // else it would only copy
		text = bufio.NewReaderSize(transform.NewReader(text, unicode.BOMOverride(transform.Nop)), min(2*text.Size(), sampleBytes))
	}
	sample, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if isBinary(sample) {
		return errors.New("it is not a format that can be read: CSV, TSV or JSON lines in UTF-8 (also gzip or zstd), Parquet or xlsx")
	}
	buffer := firstBuffer
	if isAll := err != nil; isAll {
		buffer = len(sample) + 1
	}
	if records, format, unit := jsonStream(text, sample, buffer); records != nil {
		f.Format, f.unit = format, unit
		return f.openRecords(records, in.Names)
	}
	firstLine, _, _ := strings.Cut(View(sample), "\n")
	if in.like != nil && in.like.firstLine == firstLine && in.like.delimiter.mark != 0 {
		f.firstLine, f.delimiter = in.like.firstLine, in.like.delimiter
	} else {
		f.firstLine, f.delimiter = strings.Clone(firstLine), chooseDelimiter(View(sample))
	}
	rows := newDelimited(text, f.delimiter.mark)
	rows.buffer = make([]byte, buffer)
	f.Format, f.Delimiter, f.rows = f.delimiter.format, f.delimiter.mark, rows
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
