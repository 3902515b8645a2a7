package tty

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"handoff-tui/ansi"
	"handoff-tui/internal/proc"
)

const (
	enterAltScreen, leaveAltScreen = "\x1b[?1049h", "\x1b[?1049l"
	// resetModes cancels a cut-off sequence, then turns off synchronised output, the mouse, focus, paste and theme
	// reports and both keyboard protocols, and restores wrapping, colours and the cursor.
	resetModes = "\x18\x1b[?2026l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1016l\x1b[?1004l" +
		"\x1b[?2004l\x1b[?2031l\x1b[=0;1u\x1b[>4;0m\x1b[?7h\x1b[0m\x1b[?25h"
)

// Attachment is the command that shows a session, and what ends it besides its own exit.
type Attachment struct {
	Command       proc.Command
	Session       string // its id
	LeaveAtOutput string // if set, the command is ended once it writes this
	LeaveAtCtrlZ  bool   // the key ends the command, and does not reach it
}

// Attach joins the terminal to a session until the user leaves it.
func Attach(ctx context.Context, a Attachment, in *os.File, out io.Writer) error {
	size, err := pty.GetsizeFull(in)
	if err != nil {
		return fmt.Errorf("attach needs a terminal: run it in one, or use `handoff-tui logs %s`", a.Session)
	}
	keys, err := cancelreader.NewReader(in)
	if err != nil {
		return err
	}
	defer func() { _ = keys.Close() }()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	cooked, err := term.MakeRaw(int(in.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(in.Fd()), cooked) }()
	ch, err := Start(a.Command, size)
	if err != nil {
		return err
	}

	typed, shown := make(chan struct{}), make(chan struct{})
	seen := passthrough{leaveAt: []byte(a.LeaveAtOutput)}
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	go func() {
		defer close(typed)
		if !a.LeaveAtCtrlZ {
			_, _ = io.Copy(ch.Pty, keys)
		} else if copyUntilCtrlZ(ch.Pty, keys) {
			leave()
		}
	}()
	go func() {
		defer close(shown)
		seen.copy(out, ch.Pty)
	}()
	go func() { // on macOS a child cannot exit until all that it wrote to its terminal has been read
		<-shown
		_, _ = io.Copy(io.Discard, ch.Pty)
	}()
	ch.await(ctx, in, resized, shown)
	keys.Cancel()
	ch.End()
	<-typed
	<-shown
	_, _ = io.WriteString(out, resetModes)
	if seen.altScreen {
		_, _ = io.WriteString(out, leaveAltScreen)
	}
	if code := ch.cmd.ProcessState.ExitCode(); code > 0 && !seen.left && ctx.Err() == nil {
		return fmt.Errorf("%s %s failed: %s", filepath.Base(a.Command.Path), a.Command.Args[0],
			strings.TrimSpace(ansi.Line(string(seen.tail))))
	}
	return nil
}

// await passes the terminal's size on, until the child has ended or all its output has been shown.
func (c *Child) await(ctx context.Context, terminal *os.File, resized <-chan os.Signal, shown <-chan struct{}) {
	for {
		select {
		case <-resized:
			_ = pty.InheritSize(terminal, c.Pty)
			continue
		case <-shown:
		case <-ctx.Done():
		case <-c.exited:
			select { // its last words
			case <-shown:
			case <-time.After(time.Second):
			}
		}
		return
	}
}

// copyUntilCtrlZ reports whether it has stopped at that key.
func copyUntilCtrlZ(to io.Writer, keys io.Reader) bool {
	// The key comes as a byte, in kitty's protocol (also with a lock key on), or in xterm's modifyOtherKeys.
	ctrlZ := regexp.MustCompile(`\x1a|\x1b\[122(:\d*)*;(5|69|133|197)(:1)?u|\x1b\[27;5;122~`)
	chunk := make([]byte, 32<<10)
	for {
		n, err := keys.Read(chunk)
		if at := ctrlZ.FindIndex(chunk[:n]); at != nil {
			_, _ = to.Write(chunk[:at[0]])
			return true
		}
		if _, failed := to.Write(chunk[:n]); err != nil || failed != nil {
			return false
		}
	}
}

// passthrough is what went by on the way to the terminal.
type passthrough struct {
	leaveAt   []byte
	altScreen bool
	left      bool // leaveAt has been written
	tail      []byte
}

func (p *passthrough) copy(to io.Writer, from io.Reader) {
	const keep = 256
	chunk := make([]byte, 32<<10)
	for !p.left {
		n, err := from.Read(chunk)
		old := len(p.tail)
		p.tail = append(p.tail, chunk[:n]...)
		if i := bytes.Index(p.tail, p.leaveAt); i >= 0 && len(p.leaveAt) > 0 {
			p.left, p.tail = true, p.tail[:max(i, old)]
		}
		on := bytes.LastIndex(p.tail, []byte(enterAltScreen))
		off := bytes.LastIndex(p.tail, []byte(leaveAltScreen))
		if on != off {
			p.altScreen = on > off
		}
		_, _ = to.Write(p.tail[old:])
		p.tail = append(p.tail[:0], p.tail[max(len(p.tail)-keep, 0):]...)
		if err != nil {
			return
		}
	}
}
