package standin

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"handoff-tui/internal/proc"
)

// Socket is the path of the control socket that belongs to a config folder.
func Socket(configDir string) string { return home(configDir).socket() }

// Trust approves an API key in a config folder, and lets sessions start in dir.
func Trust(configDir, dir, apiKey string) error {
	h := home(configDir)
	a := h.account()
	if a.Projects == nil {
		a.Projects = map[string]project{}
	}
	a.Onboarded = true
	a.Keys.Approved = []string{keyTail(apiKey)}
	a.Projects[dir] = project{Trusted: true}
	return save(h.path(".claude.json"), a)
}

// KillAll ends the daemon of a config folder, its workers and their tools, and waits until they are gone.
func KillAll(configDir string) error {
	// A process may start another just before it dies, so this goes on until none is found.
	noneLeft := func() bool {
		live := home(configDir).liveProcesses()
		for _, p := range live {
			p.kill()
		}
		return len(live) == 0
	}
	if !proc.Until(context.Background(), 10*time.Second, noneLeft) {
		return errors.New("a process of the stand-in would not end")
	}
	return nil
}

func (h home) liveProcesses() []process {
	all := append([]process{h.daemon()}, loadLines[process](h.runtime(startedFile))...)
	for _, worker := range h.roster() {
		all = append(all, worker.process, process{worker.ReplPID, worker.ReplStart})
	}
	// Tests write files that name their own process as a daemon or a worker.
	spared := []int{os.Getpid(), os.Getppid(), 1}
	return slices.DeleteFunc(all, func(p process) bool { return !p.alive() || slices.Contains(spared, p.PID) })
}
