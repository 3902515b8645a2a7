package standin

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"handoff-tui/internal/proc"
)

// shellCommand is a command of the Bash tool or of a hook, in the environment that the CLI gives both.
func (w *worker) shellCommand(t *thread, command string) *exec.Cmd {
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = t.dir
	cmd.WaitDelay = time.Second
	cmd.Env = proc.Env(cmd.Environ()).With(
		"CLAUDECODE=1",
		"CLAUDE_CODE_SESSION_ID="+t.sessionID,
		"CLAUDE_JOB_DIR="+w.path("jobs", w.job.ID),
	)
	return cmd
}

// runChild runs a command, which ends at the latest with the context or the worker. It releases the lock meanwhile.
func (w *worker) runChild(ctx context.Context, cmd *exec.Cmd) error {
	child, err := w.start(cmd)
	if err != nil {
		return err
	}
	w.children[child] = true
	defer delete(w.children, child)
	defer context.AfterFunc(ctx, child.kill)()
	w.unlocked(func() { err = cmd.Wait() })
	return err
}

// shell is the Bash tool.
func (w *worker) shell(ctx context.Context, t *thread, command string) outcome {
	var out bytes.Buffer
	cmd := w.shellCommand(t, command)
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := w.runChild(ctx, cmd); cmd.ProcessState == nil {
		return failed(err.Error())
	}
	if !onlyReads(command) {
		t.branch = branchOf(t.dir)
		w.screen.panel.refresh(w.main.dir)
	}
	text := strings.TrimSpace(out.String())
	if code := cmd.ProcessState.ExitCode(); code != 0 {
		return failed(strings.TrimSpace(fmt.Sprintf("Exit code %d\n%s", code, text)))
	}
	return outcome{cmp.Or(text, "(Bash completed with no output)"), facts{Stdout: text}}
}
