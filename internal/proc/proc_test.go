package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(script string) Command {
	return Command{Path: "/bin/sh", Args: []string{"-c", script}, Env: []string{"PATH=/usr/bin:/bin"}}
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !Until(context.Background(), 30*time.Second, holds) {
		t.Fatal("waited in vain until", what)
	}
}

func running(pid int) bool {
	_, ok := Inspect(pid)
	return ok
}

func TestAFailureKeepsItsCodeAndItsWords(t *testing.T) {
	out, err := Run(t.Context(), shell("echo partial; echo it broke >&2; exit 3"))
	if string(out) != "partial\n" || ExitCode(err) != 3 || err.Error() != "sh: it broke" {
		t.Errorf("got %q, %v", out, err)
	}
	_, err = Run(t.Context(), Command{Path: filepath.Join(t.TempDir(), "none")})
	if ExitCode(err) != -1 ||
		!errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing program gives %v", err)
	}
}

func TestATimeoutSaysHowLongItWaited(t *testing.T) {
	c := shell("sleep 600")
	c.Timeout = 20 * time.Millisecond
	if _, err := Run(t.Context(), c); ExitCode(err) != -1 || err.Error() != "sh: no answer within 20ms" {
		t.Errorf("got %v", err)
	}
}

func TestEndingAChildEndsItsWholeGroup(t *testing.T) {
	for name, trap := range map[string]string{"that obeys SIGTERM": "", "that ignores SIGTERM": "trap '' TERM; "} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := shell(trap + "sleep 600 & echo $! >pid.new; mv pid.new pid; wait")
			c.Dir = t.TempDir()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan error, 1)
			go func() {
				_, err := Run(ctx, c)
				ended <- err
			}()
			var grandchild int
			until(t, "the grandchild runs", func() bool {
				text, _ := os.ReadFile(filepath.Join(c.Dir, "pid"))
				grandchild, _ = strconv.Atoi(strings.TrimSpace(string(text)))
				return grandchild != 0
			})
			cancel()
			if err := <-ended; !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
			until(t, "the grandchild has ended", func() bool { return !running(grandchild) })
		})
	}
}

func TestAChildCannotPrompt(t *testing.T) {
	out, err := Run(t.Context(), shell("read answer || echo no input; (: </dev/tty) 2>/dev/null || echo no terminal"))
	if string(out) != "no input\nno terminal\n" || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestADaemonThatAChildLeavesIsNeitherAwaitedNorEnded(t *testing.T) {
	t.Parallel()
	out, err := Run(t.Context(), shell("sleep 600 & echo $!"))
	daemon, _ := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil || !running(daemon) {
		t.Fatalf("got %q, %v", out, err)
	}
	_ = syscall.Kill(daemon, syscall.SIGKILL)
}

func TestAPidIsFollowedThroughItsLife(t *testing.T) {
	sleep, err := exec.LookPath("sleep")
	if err != nil {
		t.Fatal(err)
	}
	named := filepath.Join(t.TempDir(), "a) Z (b") // as /proc shows it, this name holds a state
	if err := os.Symlink(sleep, named); err != nil {
		t.Fatal(err)
	}
	cmd := &exec.Cmd{Path: named, Args: []string{"sleep", "600"}}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	pid := cmd.Process.Pid
	info, _ := Inspect(pid)
	_, alive := Alive(pid, info.Start)
	if !alive || info.Stopped || !slices.Contains(Lineage(pid), pid) ||
		info.Parent != os.Getpid() {
		t.Fatalf("alive %v, %+v", alive, info)
	}
	if _, alive := Alive(pid, "Thu Jan  1 00:00:00 1970"); alive {
		t.Error("a pid that another program has since been given counts as alive")
	}
	_ = cmd.Process.Signal(syscall.SIGSTOP)
	until(t, "it is stopped", func() bool { info, _ := Inspect(pid); return info.Stopped })
	_ = cmd.Process.Kill()
	until(t, "its zombie does not count", func() bool { return !running(pid) })
	if running(0) || running(-1) {
		t.Error("a pid that is none counts as running")
	}
}

func TestEnv(t *testing.T) {
	env := Env{"A=1", "AB=2"}.With("A=3")
	if env.Get("A") != "3" || env.Get("B") != "" || !slices.Equal(env.Without("A"), Env{"AB=2"}) || len(env) != 3 {
		t.Errorf("got %q, and %q without A", env, env.Without("A"))
	}
}

func TestARepositoryCannotSupplyAProgram(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if os.WriteFile("tool", nil, 0o700) != nil || os.WriteFile("text", nil, 0o600) != nil {
		t.Fatal("cannot write")
	}
	if found := (Env{"PATH=.::"}).Find("tool"); found != "" {
		t.Errorf("found %s on a relative PATH", found)
	}
	if env := (Env{"PATH=" + dir}); env.Find("tool") != filepath.Join(dir, "tool") || env.Find("text") != "" {
		t.Errorf("found %q and %q", env.Find("tool"), env.Find("text"))
	}
}

func TestWaitsEndWithTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if !Sleep(ctx, time.Millisecond) {
		t.Error("a sleep that ran its course was cut short")
	}
	if cancel(); Sleep(ctx, time.Hour) || Until(ctx, time.Hour, func() bool { return false }) {
		t.Error("a wait outlasted its context")
	}
}
