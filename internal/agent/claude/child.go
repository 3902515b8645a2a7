package claude

import (
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"

	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
)

// child is the CLI on a pty of its own.
type child struct {
	pty    *os.File
	cmd    *exec.Cmd
	exited chan struct{}
}

func (c CLI) spawn(dir string, env proc.Env, size *pty.Winsize, args ...string) (*child, error) {
	path, err := c.Path()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.Env = dir, git.Scrub(env)
	file, err := pty.StartWithSize(cmd, size)
	if err != nil {
		return nil, err
	}
	slog.Debug("run on a pty", "command", path, "args", args, "dir", dir, "pid", cmd.Process.Pid)
	ch := &child{pty: file, cmd: cmd, exited: make(chan struct{})}
	go func() {
		err := cmd.Wait()
		slog.Debug("ended on a pty", "pid", cmd.Process.Pid, "err", err)
		close(ch.exited)
	}()
	return ch, nil
}

// exitsWithin waits for the child to end by itself.
func (c *child) exitsWithin(d time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(d):
		return false
	}
}

// end signals the child alone: a daemon that it started has to live on.
func (c *child) end() {
	_ = c.cmd.Process.Signal(syscall.SIGTERM)
	if !c.exitsWithin(time.Second) {
		_ = c.cmd.Process.Kill()
		<-c.exited
	}
	_ = c.pty.Close()
}
