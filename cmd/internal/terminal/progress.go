package terminal

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// Progress shows one bar below the lines that it prints. Without a terminal it
// prints the lines, and the bar's state as a line after a long silence. A program gets
// each state as a Message. It is safe for concurrent use.
type Progress struct {
	out   io.Writer
	label atomic.Pointer[string]
	bars  *mpb.Progress // nil without a terminal
	bar   *mpb.Bar

	mutex              sync.Mutex
	lastLine, lastSent time.Time
}

const (
	barSteps = 1000
	silence  = 15 * time.Second
	refresh  = 100 * time.Millisecond
)

// StartProgress shows an empty bar at once, if out is a terminal from Guard. The caller must Stop it.
func StartProgress(out io.Writer, label string) *Progress {
	p := &Progress{out: out, lastLine: time.Now()}
	p.label.Store(&label)
	if terminal, is := out.(*screen); is {
		p.bars = mpb.New(mpb.WithOutput(terminal.file), mpb.WithWidth(40), mpb.WithRefreshRate(refresh))
		// A total of 0 keeps the bar from ending when it is full.
		p.bar = p.bars.AddBar(0, mpb.AppendDecorators(
			decor.Elapsed(decor.ET_STYLE_GO), decor.Any(func(decor.Statistics) string { return "  " + Escape(*p.label.Load()) })))
		p.bar.SetTotal(barSteps, false)
		p.out = &screen{file: p.bars}
	}
	Send(out, Message{Kind: Bar, Text: label})
	return p
}

// Set moves the bar to a share from 0 to 1, and relabels it.
func (p *Progress) Set(share float64, label string) {
	p.label.Store(&label)
	if p.bar != nil {
		p.bar.SetCurrent(int64(share * barSteps))
		return
	}
	p.mutex.Lock()
	if time.Since(p.lastSent) > refresh && Send(p.out, Message{Kind: Bar, Text: label, Share: share}) {
		p.lastSent, p.lastLine = time.Now(), time.Now()
	}
	quiet := time.Since(p.lastLine) > silence
	p.mutex.Unlock()
	if quiet {
		p.Println(fmt.Sprintf("%s: %.0f%%", label, 100*share))
	}
}

// Println prints a line that stays.
func (p *Progress) Println(line string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lastLine = time.Now()
	_, _ = fmt.Fprintln(p.out, line) // lost progress must not stop the work
}

// Stop removes the bar. It may be called more than once.
func (p *Progress) Stop() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.bars.Wait()
	}
}
