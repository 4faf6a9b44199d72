//go:build linux

package commands

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs the program with a new terminal for its standard output and error, and returns what reached it.
func onTerminal(t *testing.T, line string) string {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no terminals here:", err)
	}
	defer func() { _ = screen.Close() }()
	fd := int(screen.Fd())
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err != nil || unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0) != nil || unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 100}) != nil {
		t.Fatal("cannot set up a terminal", err)
	}
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	c := program(line)
	if c.Stdout, c.Stderr = device, device; err != nil || c.Start() != nil || device.Close() != nil {
		t.Fatal("cannot start the program", err)
	}
	shown, _ := io.ReadAll(screen) // it ends in an error when the program does
	_ = c.Wait()                   // some lines are meant to fail
	return string(shown)
}

func TestControlCodesReachFilesButNoTerminal(t *testing.T) {
	t.Chdir(t.TempDir())
	const code, spelled = "\x1b]0;title\a", `\x1b]0;title`
	text := []byte("student,item,skill,correct,note" + code + "\n")
	for a := range 60 { // a file that is mostly control codes is no text
		text = fmt.Appendf(text, "s%d%s,q%d%[2]s,k%[2]s,%[4]d,%[5]s\n", a/3, code, a%3, a*a/7%2, strings.Repeat("x", 400))
	}
	if err := os.WriteFile("a"+code, text, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		"train --model rasch --out run", "inspect", "convert", "convert --out /dev/stdout", "predict --from run", "params --from run --by student",
		"trace --from run", "recommend --from run --repeats", "network --by item --loadings /dev/stdout", "inspect --correct nowhere",
	} {
		if shown := onTerminal(t, line+" --data a"+code); strings.Contains(shown, "\x1b]") || !strings.Contains(shown, spelled) {
			t.Errorf("%s showed %q", line, shown)
		}
	}
	if piped, err := program("convert --data a" + code).Output(); err != nil || !strings.Contains(string(piped), "s0"+code) {
		t.Errorf("a pipe got %q: %v", piped, err)
	}
}
