package claude

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/muesli/cancelreader"
	"golang.org/x/term"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

const (
	// agentView is written when an attach turns into `claude agents`, before that draws.
	agentView = "\x1b]0;claude agents\a"

	enterAltScreen, leaveAltScreen = "\x1b[?1049h", "\x1b[?1049l"
	// resetModes cancels a cut-off sequence, then turns off synchronised output, the mouse, focus, paste and theme
	// reports and both keyboard protocols, and restores wrapping, colours and the cursor.
	resetModes = "\x18\x1b[?2026l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1016l\x1b[?1004l" +
		"\x1b[?2004l\x1b[?2031l\x1b[=0;1u\x1b[>4;0m\x1b[?7h\x1b[0m\x1b[?25h"
)

// Attach joins the terminal to a session until the user leaves it, by any key that would. The terminal is restored
// however the CLI ends.
func (b *Backend) Attach(ctx context.Context, s *agent.Session, in *os.File, out io.Writer) error {
	size, err := pty.GetsizeFull(in)
	if err != nil {
		return fmt.Errorf("attach needs a terminal: run it in one, or use `handoff-tui logs %s`", s.ID)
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
	ch, err := b.spawn(b.folder(s), b.Env, size, "attach", s.ID)
	if err != nil {
		return err
	}

	typed, shown := make(chan struct{}), make(chan struct{})
	var seen passthrough
	go func() {
		defer close(typed)
		_, _ = io.Copy(ch.pty, keys)
	}()
	go func() {
		defer close(shown)
		seen.copy(out, ch.pty)
	}()
	go func() { // on macOS a child cannot exit until all that it wrote to its terminal has been read
		<-shown
		_, _ = io.Copy(io.Discard, ch.pty)
	}()
	for attached := true; attached; {
		select {
		case <-resized:
			_ = pty.InheritSize(in, ch.pty)
		case <-shown:
			attached = false
		case <-ctx.Done():
			attached = false
		case <-ch.exited:
			attached = false
			select { // its last words
			case <-shown:
			case <-time.After(time.Second):
			}
		}
	}
	keys.Cancel()
	ch.end()
	<-typed
	<-shown
	_, _ = io.WriteString(out, resetModes)
	if seen.altScreen {
		_, _ = io.WriteString(out, leaveAltScreen)
	}
	if code := ch.cmd.ProcessState.ExitCode(); code > 0 && !seen.left && ctx.Err() == nil {
		return fmt.Errorf("claude attach failed: %s", strings.TrimSpace(ansi.Line(string(seen.tail))))
	}
	return nil
}

// passthrough is what went by on the way to the terminal.
type passthrough struct {
	altScreen bool
	left      bool // for the agent view
	tail      []byte
}

func (p *passthrough) copy(to io.Writer, from io.Reader) {
	const keep = 256
	chunk := make([]byte, 32<<10)
	for !p.left {
		n, err := from.Read(chunk)
		old := len(p.tail)
		p.tail = append(p.tail, chunk[:n]...)
		if i := bytes.Index(p.tail, []byte(agentView)); i >= 0 {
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
