package tty

import (
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"

	"handoff-tui/internal/proc"
)

// Child is a program on a pty of its own.
type Child struct {
	Pty    *os.File
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs a command on a new pty.
func Start(c proc.Command, size *pty.Winsize) (*Child, error) {
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	file, err := pty.StartWithSize(cmd, size)
	if err != nil {
		return nil, err
	}
	slog.Debug("run on a pty", "command", c.Path, "args", c.Args, "dir", c.Dir, "pid", cmd.Process.Pid)
	ch := &Child{Pty: file, cmd: cmd, exited: make(chan struct{})}
	go func() {
		err := cmd.Wait()
		slog.Debug("ended on a pty", "pid", cmd.Process.Pid, "err", err)
		close(ch.exited)
	}()
	return ch, nil
}

// ExitsWithin waits for the child to end by itself.
func (c *Child) ExitsWithin(d time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// End signals the child alone: a daemon that it started has to live on.
func (c *Child) End() {
	_ = c.cmd.Process.Signal(syscall.SIGTERM)
	if !c.ExitsWithin(time.Second) {
		_ = c.cmd.Process.Kill()
		<-c.exited
	}
	_ = c.Pty.Close()
}
