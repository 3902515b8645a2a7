package send

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

// Visit takes the user to the tmux pane in which a process runs. Inside tmux it switches the client and returns at
// once. Outside, it attaches the terminal and returns when the user detaches.
func Visit(ctx context.Context, env proc.Env, pid int, terminal *os.File) error {
	server := tmux{env: env}
	panes, _ := server.panes(ctx) // without tmux there is no pane either
	ancestors := proc.Lineage(pid)
	i := slices.IndexFunc(panes, func(p Pane) bool { return slices.Contains(ancestors, p.pid) })
	if i < 0 {
		return refusal.New(fmt.Sprintf("that session (pid %d) runs in no pane of this tmux server", pid),
			"go to the terminal in which you started it")
	}
	pane := panes[i].ID
	selecting := []string{"select-window", "-t", pane, ";", "select-pane", "-t", pane, ";"}
	if env.Get("TMUX") != "" {
		_, err := server.run(ctx, append(selecting, "switch-client", "-t", pane)...)
		return err
	}
	client := exec.CommandContext(ctx, env.Find("tmux"), append(selecting, "attach-session", "-t", pane)...)
	client.Env = env
	client.Stdin, client.Stdout, client.Stderr = terminal, terminal, terminal
	return client.Run()
}
