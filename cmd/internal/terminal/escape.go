package terminal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Escape spells out the control codes in text, by which an id could rewrite the screen or set the clipboard.
// It keeps line breaks and tabs. Valid JSON stays valid, with the same value.
func Escape(text string) string { return string(appendEscaped(nil, []byte(text))) }

func appendEscaped(escaped, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		switch {
		case r == utf8.RuneError && size == 1, r < ' ' && r != '\n' && r != '\t':
			escaped = fmt.Appendf(escaped, `\x%02x`, text[0])
		case r > '~' && (unicode.IsControl(r) || reordersText(r)):
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		default:
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return escaped
}

// reordersText reports the embeddings, overrides and isolates, which can turn the rest of a line around.
func reordersText(r rune) bool {
	return '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Guard returns a writer to the file that escapes what it is given if the file is a terminal.
func Guard(file *os.File) io.Writer {
	if !term.IsTerminal(int(file.Fd())) {
		return file
	}
	return &screen{file: file}
}

// GuardFile returns write, made to escape its text if path names a terminal, as /dev/stdout may.
func GuardFile(path string, write func(io.Writer) error) func(io.Writer) error {
	if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return write
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return write // writing will tell what is wrong
	}
	defer func() { _ = file.Close() }() // nothing was written
	if !IsTerminal(Guard(file)) {
		return write
	}
	return func(w io.Writer) error { return write(&screen{file: w}) }
}

// IsTerminal reports whether w is a terminal that Guard has wrapped.
func IsTerminal(w io.Writer) bool {
	_, is := w.(*screen)
	return is
}

// screen escapes what is written to a terminal.
type screen struct {
	file  io.Writer
	mutex sync.Mutex
	held  []byte // the start of a character that the next write completes
}

func (s *screen) Write(p []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.held = append(s.held, p...)
	whole := len(s.held)
	for i := whole - 1; i >= max(0, len(s.held)-utf8.UTFMax); i-- {
		if utf8.RuneStart(s.held[i]) {
			if !utf8.FullRune(s.held[i:]) {
				whole = i
			}
			break
		}
	}
	_, err := s.file.Write(appendEscaped(nil, s.held[:whole]))
	s.held = append(s.held[:0], s.held[whole:]...)
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
