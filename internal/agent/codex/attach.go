package codex

import (
	"context"
	"io"
	"os"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/tty"
)

// Attach joins the terminal to a thread until the user leaves it. Ctrl+Z never reaches Codex, which would suspend
// itself: it detaches, also at an approval, where Codex has no key that does.
func (b *Backend) Attach(ctx context.Context, s *agent.Session, in *os.File, out io.Writer) error {
	path, err := b.program.Path(b.env)
	if err != nil {
		return err
	}
	c, err := b.connectOrStart(ctx)
	if err != nil {
		return err
	}
	if config := b.configToLoad(s.ID); config != nil {
		_, _ = c.resume(s.ID, config) // Codex's own screen reports a thread that cannot be loaded
	}
	c.close()
	dir := s.Dir // anywhere else, it first asks which folder to use
	if !files.Exists(dir) {
		dir = "/"
	}
	args := []string{"resume", "--remote", "unix://", s.ID}
	command := proc.Command{Path: path, Args: args, Dir: dir, Env: git.Scrub(b.env)}
	return tty.Attach(ctx, tty.Attachment{Command: command, Session: s.ID, LeaveAtCtrlZ: true}, in, out)
}
