package claude

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

func TestDaemonIsStartedThroughTheAgentViewWhenTheDirectCommandIsGone(t *testing.T) {
	bed := testbed.New(t)
	id := bed.Start(bed.Repo, "orphan", "hang")
	worker, daemon := bed.WorkerPID(id), bed.DaemonPID()
	newer := bed.Write(filepath.Join(bed.Home, "newer"), "#!/bin/sh\n[ \"$1\" = daemon ] && exit 1\nexec claude \"$@\"\n")
	cli := &Backend{CLI: CLI{Program: newer, Home: Home(bed.ConfigDir), Env: bed.Env}}
	if err := errors.Join(os.Chmod(newer, 0o755), syscall.Kill(daemon, syscall.SIGKILL)); err != nil {
		t.Fatal(err)
	}
	bed.Until("the socket refuses", func() bool { return cli.NewProbe().Connect() == agent.Unreachable })
	if err := cli.StartDaemon(t.Context(), &agent.Session{LaunchDir: bed.Repo}); err != nil {
		t.Fatal(err)
	}
	if bed.DaemonPID() == daemon || bed.WorkerPID(id) != worker {
		t.Fatal("the worker was not adopted by a new daemon")
	}
}

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func TestTheCLIStartsItsOwnDaemonWhereItHasMoreToDo(t *testing.T) {
	wrapped := proc.Env{"CLAUDE_CODE_PROCESS_WRAPPER=/opt/wrap"}
	if !needsOwnLauncher("darwin", nil) || !needsOwnLauncher("linux", wrapped) || needsOwnLauncher("linux", nil) {
		t.Error("the agent view is to come first on macOS and under a wrapper, and only there")
	}
}
