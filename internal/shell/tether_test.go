package shell

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/proc"
)

const commandVariable = "SHELL_TEST_COMMAND"

// TestMain lets the test binary stand in for a program that runs one command.
func TestMain(m *testing.M) {
	if command := os.Getenv(commandVariable); command != "" {
		_, _ = Run(context.Background(), os.Environ(), "", command, nil)
		return
	}
	m.Run()
}

// pipeIn makes the named pipe "pipe". Its reader comes to the end when every process that has it open is gone.
func pipeIn(t *testing.T, dir string) (open func() *bufio.Reader) {
	path := filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return func() *bufio.Reader {
		pipe, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = pipe.Close() })
		_ = pipe.SetReadDeadline(time.Now().Add(20 * time.Second))
		return bufio.NewReader(pipe)
	}
}

func TestACommandEndsWhenTheProgramIsKilled(t *testing.T) {
	cases := map[string]struct{ command, lastWords string }{
		"one that cleans up":       {`trap 'echo cleaned; exit' TERM; sleep 30 & echo began; wait`, "cleaned\n"},
		"one that ignores SIGTERM": {`trap '' TERM; sleep 30 & echo began; wait; echo survived`, ""},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			program := exec.CommandContext(t.Context(), os.Args[0])
			program.Dir = t.TempDir()
			program.Env = []string{"PATH=/usr/bin:/bin", commandVariable + "=exec >pipe; " + c.command}
			open := pipeIn(t, program.Dir)
			if err := program.Start(); err != nil {
				t.Fatal(err)
			}
			pipe := open()
			if _, err := pipe.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			_ = program.Process.Kill()
			_ = program.Wait()
			if rest, err := io.ReadAll(pipe); err != nil || string(rest) != c.lastWords {
				t.Errorf("got %q, %v; want %q", rest, err, c.lastWords)
			}
		})
	}
}

func TestACommandHasNoInputAndWaitsOnlyForItsOwnChildren(t *testing.T) {
	tail, err := Run(t.Context(), proc.Env{"PATH=/usr/bin:/bin"}, t.TempDir(), `cat; true & wait; echo "$#"`, nil)
	if tail != "0" || err != nil {
		t.Errorf("got %q, %v", tail, err)
	}
}
