package standin

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"

	"handoff-tui/internal/proc"
)

// startedFile lists every process that the stand-in started, so that its world can end them all by pid.
const startedFile = "started.jsonl"

// start runs a command as the leader of a new session, and records it.
func (h home) start(cmd *exec.Cmd) (process, error) {
	if err := os.MkdirAll(h.runtime(""), 0o700); err != nil {
		return process{}, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return process{}, err
	}
	p := identify(cmd.Process.Pid)
	return p, appendLine(h.runtime(startedFile), p)
}

// spawn runs this binary again as the stand-in, detached.
func (h home) spawn(env []string, args ...string) (process, error) {
	self, err := os.Executable()
	if err != nil {
		return process{}, err
	}
	cmd := &exec.Cmd{
		Path: self,
		Args: append([]string{Name}, args...),
		Dir:  "/",
		Env:  proc.Env(env).With("CLAUDE_CONFIG_DIR=" + string(h)),
	}
	p, err := h.start(cmd)
	go func() { _ = cmd.Wait() }()
	return p, err
}

func (p process) signal(s syscall.Signal) {
	if p.alive() {
		_ = syscall.Kill(p.PID, s)
	}
}

// kill ends the process, and the group that it leads if there is one.
func (p process) kill() {
	if p.alive() && syscall.Kill(-p.PID, syscall.SIGKILL) != nil {
		p.signal(syscall.SIGKILL)
	}
}

func (p process) awaitExit() bool {
	return proc.Until(context.Background(), 3*time.Second, func() bool { return !p.alive() })
}

// endWorker stops a job on purpose. One that had finished stays as it finished.
func (h home) endWorker(id string, worker process) error {
	worker.signal(syscall.SIGTERM)
	worker.signal(syscall.SIGCONT)
	if !worker.awaitExit() {
		worker.kill()
	}
	if j, err := h.job(id); err == nil && !j.settled() {
		j.set("stopped", "idle", "stopped")
		return h.saveJob(j)
	}
	return nil
}
