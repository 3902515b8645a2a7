package claude

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/creack/pty"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/tty"
)

const (
	paintTimeout = 15 * time.Second
	// repaintTime is how long a screen may be half drawn.
	repaintTime = 3 * time.Second
	detach      = "\x1a"

	consoleColumns, consoleRows = 200, 50
)

// Console is the CLI on a hidden terminal: the only way to answer a live session.
type Console struct {
	child  *tty.Child
	player ansi.Player

	mu        sync.Mutex
	recording []byte
}

func newConsole(child *tty.Child) *Console {
	return &Console{child: child, player: ansi.NewPlayer(consoleColumns, consoleRows)}
}

func (c CLI) console(dir string, args ...string) (*Console, error) {
	env := c.Env.Without("TMUX", "TMUX_PANE").With("TERM=xterm-256color")
	path, err := c.Path()
	if err != nil {
		return nil, err
	}
	command := proc.Command{Path: path, Args: args, Dir: dir, Env: git.Scrub(env)}
	ch, err := tty.Start(command, &pty.Winsize{Cols: consoleColumns, Rows: consoleRows})
	if err != nil {
		return nil, err
	}
	console := newConsole(ch)
	go func() { _, _ = io.Copy(console, ch.Pty) }()
	return console, nil
}

// Write records the CLI's output.
func (c *Console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.recording) < ansi.MaxRecording {
		c.recording = append(c.recording, p...)
	}
	return len(p), nil
}

// Open attaches to a session, and waits until it shows a dialog or its input box.
func (c CLI) Open(ctx context.Context, id, dir string) (*Console, error) {
	console, err := c.console(dir, "attach", id)
	if err != nil {
		return nil, err
	}
	if !console.Shows(ctx, View.takesKeys) {
		console.Close()
		return nil, errors.New("its screen did not appear, so nothing was sent: attach to see why")
	}
	return console, nil
}

// View is the screen as it is now.
func (c *Console) View() View {
	c.mu.Lock()
	recording := c.recording
	c.mu.Unlock()
	return newView(recording, func(styled []byte) []string { return c.player.Replay(styled).Lines })
}

// Shows waits until the screen satisfies a condition.
func (c *Console) Shows(ctx context.Context, holds func(View) bool) bool {
	seen, held := -1, false
	proc.Until(ctx, paintTimeout, func() bool {
		c.mu.Lock()
		size := len(c.recording)
		c.mu.Unlock()
		if size != seen {
			seen, held = size, holds(c.View())
		}
		return held || c.child.ExitsWithin(0)
	})
	return held
}

// ShowsSoon is Shows for a screen that has appeared. The pty passes a frame on in pieces of 4 KiB, so a dialog may lack
// its choices for a moment, and a single reading never proves that something is missing.
func (c *Console) ShowsSoon(ctx context.Context, holds func(View) bool) bool {
	soon, cancel := context.WithTimeout(ctx, repaintTime)
	defer cancel()
	return c.Shows(soon, holds)
}

// Settled is the screen once it shows an input box or a dialog. In the middle of a repaint it shows neither.
func (c *Console) Settled(ctx context.Context) View {
	var view View
	c.Shows(ctx, func(v View) bool {
		view = v
		return v.takesKeys()
	})
	return view
}

// Press sends keys.
func (c *Console) Press(keys string) error {
	_, err := io.WriteString(c.child.Pty, keys)
	return err
}

// Paste puts text into the input box without sending it. No character of the text can act as a key.
func (c *Console) Paste(text string) error { return c.Press(paste(text)) }

func paste(text string) string { return "\x1b[200~" + ansi.Sanitize(text) + "\x1b[201~" }

// Close detaches.
func (c *Console) Close() {
	_ = c.Press(detach)
	c.child.ExitsWithin(500 * time.Millisecond)
	c.child.End()
}
