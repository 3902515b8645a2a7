package testbed

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is a program on a real pty, seen through an emulator that answers its queries.
type Terminal struct {
	Started time.Time // when the program was started

	bed     *Bed
	cmd     *exec.Cmd
	pty     *os.File
	exited  chan struct{}
	drained chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
	titles   titleGuard
	changed  chan struct{} // closed and replaced whenever output arrives
}

// Terminal starts a program from the bed's PATH on a new pty. It is ended when the test ends.
func (b *Bed) Terminal(dir string, cols, rows int, argv ...string) *Terminal {
	b.t.Helper()
	cmd := b.command(context.Background(), dir, argv)
	emulator := vt.NewEmulator(cols, rows)
	started := time.Now()
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	b.must(err)
	t := &Terminal{
		bed: b, cmd: cmd, pty: file, emulator: emulator, Started: started,
		exited: make(chan struct{}), drained: make(chan struct{}), changed: make(chan struct{}),
	}
	go t.answer()
	go t.read()
	go func() {
		_ = cmd.Wait()
		close(t.exited)
	}()
	b.t.Cleanup(func() {
		t.end()
		file.Close()
		// Closing the emulator itself would race with its reader.
		if replies, ok := t.emulator.InputPipe().(io.Closer); ok {
			_ = replies.Close()
		}
	})
	return t
}

// exitGrace is how long a program may take to exit on SIGTERM.
const exitGrace = 3 * time.Second

// end sends SIGTERM before SIGKILL, because a program writes its coverage counters only when it exits by itself.
func (t *Terminal) end() {
	select {
	case <-t.exited:
		return
	default:
	}
	_ = syscall.Kill(-t.PID(), syscall.SIGTERM)
	select {
	case <-t.exited:
	case <-time.After(exitGrace):
	}
	_ = syscall.Kill(-t.PID(), syscall.SIGKILL) // also ends what is left of its group
	<-t.exited
}

// answer keeps reading when the program has gone, since the emulator blocks on a reply that nobody takes.
func (t *Terminal) answer() {
	buffer := make([]byte, 1024)
	for n, err := t.emulator.Read(buffer); err == nil; n, err = t.emulator.Read(buffer) {
		_, _ = t.pty.Write(buffer[:n])
	}
}

func (t *Terminal) read() {
	defer close(t.drained)
	buffer := make([]byte, 64<<10)
	for n, err := t.pty.Read(buffer); err == nil; n, err = t.pty.Read(buffer) {
		t.mu.Lock()
		t.raw = append(t.raw, buffer[:n]...)
		_, _ = t.emulator.Write(t.titles.filter(buffer[:n]))
		close(t.changed)
		t.changed = make(chan struct{})
		t.mu.Unlock()
	}
}

// titleGuard keeps bytes above ASCII out of OSC strings: the emulator takes the 0x9C within "✳" for their end.
type titleGuard struct {
	previous byte
	inside   bool
}

func (g *titleGuard) filter(data []byte) []byte {
	for i, c := range data {
		switch {
		case g.previous == ansi.ESC && c == ']':
			g.inside = true
		case c == ansi.ESC || c == ansi.BEL:
			g.inside = false
		case g.inside && c > ansi.DEL:
			data[i] = '?'
		}
		g.previous = c
	}
	return data
}

// Send types keys.
func (t *Terminal) Send(keys string) {
	t.bed.t.Helper()
	_, err := t.pty.WriteString(keys)
	t.bed.must(err)
}

// Screen is the text on the screen, without styles.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String()
}

// Raw is every byte that the program has written.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.raw)
}

// Wait returns as soon as the screen holds all the texts at once.
func (t *Terminal) Wait(texts ...string) {
	t.bed.t.Helper()
	t.WaitFunc(fmt.Sprintf("the screen shows %q", texts), func(screen string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// WaitGone returns as soon as the screen lacks the text.
func (t *Terminal) WaitGone(text string) {
	t.bed.t.Helper()
	lacks := func(screen string) bool { return !strings.Contains(screen, text) }
	t.WaitFunc(fmt.Sprintf("the screen lacks %q", text), lacks)
}

// WaitFunc tests the screen after each piece of output, and fails the test if the condition never holds.
func (t *Terminal) WaitFunc(what string, holds func(screen string) bool) {
	t.bed.t.Helper()
	deadline := time.After(patience)
	for failure := ""; ; {
		t.mu.Lock()
		screen, changed := t.emulator.String(), t.changed
		t.mu.Unlock()
		if holds(screen) {
			return
		}
		if failure != "" {
			t.bed.t.Fatalf("%s before %s:\n%s", failure, what, screen)
		}
		select {
		case <-changed:
		case <-t.drained:
			failure = "the program ended"
		case <-deadline:
			failure = patience.String() + " passed"
		}
	}
}

// Resize changes the window's size and tells the program.
func (t *Terminal) Resize(cols, rows int) {
	t.bed.t.Helper()
	t.mu.Lock()
	t.emulator.Resize(cols, rows)
	t.mu.Unlock()
	t.bed.must(pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}))
}

// PID is the program's process id.
func (t *Terminal) PID() int { return t.cmd.Process.Pid }

// Exit waits for the program and its last output, and returns its exit code: -1 if a signal ended it.
func (t *Terminal) Exit() int {
	t.bed.t.Helper()
	select {
	case <-t.exited:
	case <-time.After(patience):
		t.bed.t.Fatalf("the program did not exit:\n%s", t.Screen())
	}
	select {
	case <-t.drained:
	case <-time.After(time.Second): // a child that it left behind holds the pty open
	}
	return t.cmd.ProcessState.ExitCode()
}
