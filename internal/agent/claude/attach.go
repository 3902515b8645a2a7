package claude

import (
	"context"
	"io"
	"os"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/tty"
)

// agentView is written when an attach turns into `claude agents`, before that draws.
const agentView = "\x1b]0;claude agents\a"

// Attach joins the terminal to a session until the user leaves it, by any key that would.
func (b *Backend) Attach(ctx context.Context, s *agent.Session, in *os.File, out io.Writer) error {
	path, err := b.Path()
	if err != nil {
		return err
	}
	command := proc.Command{Path: path, Args: []string{"attach", s.ID}, Dir: b.folder(s), Env: git.Scrub(b.Env)}
	return tty.Attach(ctx, tty.Attachment{Command: command, Session: s.ID, LeaveAtOutput: agentView}, in, out)
}
