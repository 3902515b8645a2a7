package standin

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"handoff-tui/internal/proc"
)

// console is the terminal of `attach` or of the agent view, in raw mode.
type console struct {
	saved   *term.State
	keys    chan []byte // closed when the terminal goes away
	signals chan os.Signal
}

func openConsole() (*console, error) {
	saved, err := term.MakeRaw(0)
	if err != nil {
		return nil, err
	}
	c := &console{saved, make(chan []byte), make(chan os.Signal, 4)}
	signal.Notify(c.signals, syscall.SIGWINCH, syscall.SIGTERM)
	fmt.Print(privateModes("h"))
	go func() {
		defer close(c.keys)
		buffer := make([]byte, 4096)
		for n, err := os.Stdin.Read(buffer); err == nil; n, err = os.Stdin.Read(buffer) {
			c.keys <- slices.Clone(buffer[:n])
		}
	}()
	return c, nil
}

func privateModes(set string) (sequences string) {
	for _, mode := range []int{1049, 1000, 1002, 1003, 1004, 1006, 2004, 2031} {
		sequences += fmt.Sprintf("\x1b[?%d%s", mode, set)
	}
	return sequences
}

func (c *console) close() {
	fmt.Print(privateModes("l"))
	_ = term.Restore(0, c.saved)
}

// exitOnSignal restores the terminal and exits, as the real CLI does on SIGTERM.
func (c *console) exitOnSignal() {
	c.close()
	os.Exit(128 + int(syscall.SIGTERM))
}

func consoleSize() input {
	cols, rows, err := term.GetSize(1)
	if err != nil || cols == 0 || rows == 0 {
		return input{Cols: 80, Rows: 24}
	}
	return input{Cols: cols, Rows: rows}
}

func (h home) attach(id string) error {
	if !term.IsTerminal(0) {
		return nil
	}
	hold, err := h.holdDaemon()
	if err != nil {
		return err
	}
	defer hold.Close()
	if err := h.tell(request{Op: opStart, ID: id, Env: os.Environ()}); err != nil {
		return err
	}
	var worker *link
	connected := func() bool {
		worker, err = dial(h.runtime(id + ".sock"))
		return err == nil
	}
	if !proc.Until(context.Background(), answerWithin, connected) {
		return err
	}
	defer worker.Close()
	c, err := openConsole()
	if err != nil {
		return err
	}
	if c.showSession(id, worker) {
		worker.Close()
		return h.showAgents(c)
	}
	return nil
}

// showSession passes keys to a worker and paints its frames, and reports whether the user asked for the agent view.
// Otherwise it closes the console.
func (c *console) showSession(id string, worker *link) bool {
	frames := make(chan frame, 64)
	go func() {
		defer close(frames)
		for f := (frame{}); worker.receive(&f) == nil; f = (frame{}) {
			frames <- f
		}
	}()
	// A send fails only when the worker has gone, which the end of its frames reports.
	_ = worker.send(consoleSize())
	for {
		select {
		case keys, open := <-c.keys:
			keys, _, detach := bytes.Cut(keys, []byte(keyCtrlZ))
			_ = worker.send(input{Keys: keys})
			if detach || !open {
				c.close()
				return false
			}
		case s := <-c.signals:
			if s == syscall.SIGTERM {
				c.exitOnSignal()
			}
			_ = worker.send(consoleSize())
		case f, open := <-frames:
			if !open {
				c.close()
				fmt.Printf("Session %s has exited — run `claude attach %[1]s` to resume it.\n", id)
				return false
			}
			fmt.Print(f.Paint)
			if f.Leave {
				return true
			}
		}
	}
}

func (h home) agentView() error {
	if !term.IsTerminal(0) || !term.IsTerminal(1) {
		return refusal("'claude agents' requires an interactive terminal (output is piped or redirected) — " +
			"use 'claude agents --json' for a machine-readable list.")
	}
	hold, err := h.holdDaemon()
	if err != nil {
		return err
	}
	defer hold.Close()
	c, err := openConsole()
	if err != nil {
		return err
	}
	return h.showAgents(c)
}

func (h home) showAgents(c *console) error {
	defer c.close()
	fmt.Print("\x1b]0;claude agents\a")
	var board keyboard
	refresh := time.Tick(2 * time.Second)
	for {
		lines := []string{" Claude Code " + dim("v"+Version+" · simulated"), ""}
		for _, row := range h.rows() {
			lines = append(lines, hang(fmt.Sprintf(" ✻ %-8s ", row.State), row.Name)[0])
		}
		size := consoleSize()
		fmt.Print(clearScreen + strings.Join(fit(append(lines, "", dim(" esc to quit")), size.Cols, size.Rows), "\r\n"))
		select {
		case data, open := <-c.keys:
			quits := func(k key) bool { return k.name == keyEsc || k.name == keyCtrlC }
			if !open || slices.ContainsFunc(board.feed(data), quits) {
				return nil
			}
		case s := <-c.signals:
			if s == syscall.SIGTERM {
				c.exitOnSignal()
			}
		case <-refresh:
		}
	}
}
