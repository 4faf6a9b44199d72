package terminal

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/knowtrace/knowtrace/datasets"
)

// Kind is what a Message is for.
type Kind string

// The kinds of messages.
const (
	Log   Kind = "log"      // what is being done
	Note  Kind = "note"     // what the user should know about the result
	Bar   Kind = "progress" // the Share of the work that is done
	Read  Kind = "read"     // how the ids of some Files were spelled
	Error Kind = "error"    // why the program ends
)

// Message is a line of standard error, for a program to read.
type Message struct {
	Kind  Kind     `json:"kind"`
	Text  string   `json:"text,omitempty"`
	Share float64  `json:"share,omitempty"`
	Files []string `json:"files,omitempty"`
	datasets.Spelling
}

type messages struct{ file io.Writer }

// NewMessages returns a writer that makes a line of JSON of each write: a Note if it starts with "note: ", else a Log.
func NewMessages(file io.Writer) io.Writer { return messages{file} }

func (m messages) Write(line []byte) (int, error) {
	message := Message{Kind: Log, Text: strings.TrimSuffix(string(line), "\n")}
	if note, isNote := strings.CutPrefix(message.Text, "note: "); isNote {
		message = Message{Kind: Note, Text: note}
	}
	Send(m, message)
	return len(line), nil
}

// Send writes a message if out is from NewMessages, and reports whether it is.
func Send(out io.Writer, message Message) bool {
	m, is := out.(messages)
	if is {
		_ = json.NewEncoder(m.file).Encode(message) // in one write; a lost message must not stop the work
	}
	return is
}

// ShowsBars reports whether a Progress on out is more than an occasional line.
func ShowsBars(out io.Writer) bool {
	_, isProgram := out.(messages)
	return isProgram || IsTerminal(out)
}
