package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// grace is how long a child has between SIGTERM and SIGKILL: enough for git to drop its lock files.
const grace = time.Second

// Command describes one subprocess.
type Command struct {
	Path    string
	Args    []string
	Dir     string
	Env     []string // nil inherits ours
	Stdin   io.Reader
	Output  io.Writer     // if set, it gets stdout and stderr as they come, and Run returns neither
	Timeout time.Duration // zero leaves the deadline to the context
	Limit   int           // if set, stdout is closed once it has given more bytes than this, and the command may then fail

	// LogOperands lets the debug log show the arguments after "--". Otherwise it shows their sizes, since that is where
	// prompts and replies go.
	LogOperands bool
}

// Error is a subprocess that could not start, was ended, or exited with a code other than 0.
type Error struct {
	Name   string
	Code   int // -1 unless it exited by itself
	Stderr string
	Cause  error
}

func (e *Error) Error() string {
	if e.Code > 0 && e.Stderr != "" {
		return e.Name + ": " + e.Stderr
	}
	return e.Name + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// ExitCode is the code behind an error of Run: 0 for nil, and -1 when the child did not exit by itself.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return -1
}

// Run waits for the command and returns its stdout, also when it fails.
func Run(ctx context.Context, c Command) ([]byte, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("no answer within %s", c.Timeout))
		defer cancel()
	}
	closeInheritedOnExec()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.Stdin = c.Stdin
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.Limit > 0 {
		cmd.Stdout = limitedWriter{&stdout, c.Limit}
	}
	if c.Output != nil {
		cmd.Stdout, cmd.Stderr = c.Output, c.Output
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = grace

	began := time.Now()
	err := cmd.Run()
	if debugging(ctx) {
		slog.Debug("subprocess", "command", c.forLog(), "dir", c.Dir, "took", time.Since(began),
			"exit", cmd.ProcessState.ExitCode(), "err", cmp.Or(context.Cause(ctx), err), "stderr", stderr.String())
	}
	// ErrWaitDelay is a child that succeeded and left a daemon holding its pipes.
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return stdout.Bytes(), nil
	}
	failure := &Error{Name: filepath.Base(c.Path), Code: -1, Stderr: strings.TrimSpace(stderr.String()), Cause: err}
	if ctx.Err() != nil {
		failure.Cause = context.Cause(ctx)
		if cmd.Process != nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		}
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure.Code = exit.ExitCode()
	}
	return stdout.Bytes(), failure
}

// limitedWriter fails once its buffer has reached a size.
type limitedWriter struct {
	buffer *bytes.Buffer
	limit  int
}

func (w limitedWriter) Write(p []byte) (int, error) {
	if w.buffer.Len() > w.limit {
		return 0, io.ErrShortWrite
	}
	return w.buffer.Write(p)
}

// closeInheritedOnExec hides the descriptors that we were started with from our children. Whoever reads the other end
// of such a pipe would wait for the last of them, which may be a daemon.
var closeInheritedOnExec = sync.OnceFunc(func() {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		if fd, _ := strconv.Atoi(name); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
})

// Detach starts a command that outlives us, with its standard streams on the null device and no other file of ours.
func Detach(c Command) error {
	closeInheritedOnExec()
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err := cmd.Start()
	slog.Debug("subprocess detached", "command", c.forLog(), "dir", c.Dir, "err", err)
	if err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
