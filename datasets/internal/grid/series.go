package grid

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
)

// Series opens files one after another, while small ones are loaded ahead.
type Series struct {
	// Empty counts the files without rows that were passed over, as they are among several.
	Empty int

	ctx     context.Context
	stop    context.CancelFunc
	options Options
	entries []Entry
	next    int
	ahead   chan chan [][]byte // the contents of loadedTogether files at a time; nil for one that is not loaded
	loaded  [][]byte
	held    *File // was opened to be joined to the file before it, but differs
}

const (
	loadedTogether = 32
	loaders        = 8 // more than there may be cores, since they mostly wait for the disk
	smallFile      = 1 << 17
)

// NewSeries starts on some files. Options.Progress is told of them as a whole. The caller must Close it.
func NewSeries(ctx context.Context, entries []Entry, options Options) *Series {
	s := &Series{options: options, entries: entries, ahead: make(chan chan [][]byte, loaders)}
	s.ctx, s.stop = context.WithCancel(ctx)
	go func() {
		for some := range slices.Chunk(entries, loadedTogether) {
			contents := make(chan [][]byte, 1)
			select {
			case s.ahead <- contents:
				go func() { contents <- load(some) }()
			case <-s.ctx.Done():
				return
			}
		}
	}()
	return s
}

// load reads the files that are small. Any failure is left to the later attempt to open that file.
func load(entries []Entry) [][]byte {
	contents, buffer := make([][]byte, len(entries)), make([]byte, smallFile)
	for i, entry := range entries {
		if !entry.isRegular {
			continue
		}
		if file, err := os.Open(entry.Path); err == nil {
			if n, err := io.ReadFull(file, buffer); errors.Is(err, io.ErrUnexpectedEOF) {
				contents[i] = bytes.Clone(buffer[:n])
			}
			release(file)
		}
	}
	return contents
}

// Close ends the loading.
func (s *Series) Close() {
	if s.stop(); s.held != nil {
		s.held.Close()
	}
}

// FileError is an error in one of several files.
type FileError struct {
	Path string
	Err  error
}

func (e *FileError) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *FileError) Unwrap() error { return e.Err }

// Next opens the next file, which the caller must Close, or returns io.EOF. Other errors are a *FileError.
func (s *Series) Next() (f *File, err error) {
	for {
		if f, s.held = s.held, nil; f == nil {
			if f, err = s.start(nil); err != nil {
				return nil, err
			}
		}
		err := f.readHead()
		isEmpty := errors.Is(err, errEmpty) || err == nil && len(f.Head) == 1 && isHeader(f.Head[0])
		if isEmpty && len(s.entries) > 1 {
			f.Close()
			s.Empty++
			continue
		} else if err != nil {
			f.Close()
			return nil, &FileError{f.Path, err}
		}
		return f, nil
	}
}

// start opens the next file without reading a row.
func (s *Series) start(like *File) (*File, error) {
	if s.next == len(s.entries) {
		return nil, io.EOF
	}
	at, in := s.next, &input{Options: s.options, ctx: s.ctx, like: like}
	if at%loadedTogether == 0 {
		select {
		case contents := <-s.ahead:
			s.loaded = <-contents
		case <-s.ctx.Done():
			return nil, s.ctx.Err()
		}
	}
	if content := s.loaded[at%loadedTogether]; content != nil {
		stored := bytes.NewReader(content)
		in.stream, in.stored, in.size = stored, stored, stored.Size()
	}
	if progress := s.options.Progress; progress != nil {
		in.Progress = func(share float64) { progress((float64(at) + share) / float64(len(s.entries))) }
	}
	s.next++
	f, err := start(s.entries[at].Path, in)
	if err != nil {
		return nil, &FileError{s.entries[at].Path, err}
	}
	f.entry, f.partition = at, s.entries[at].partition
	return f, nil
}
