package relay

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay/send"
)

// Dismiss hides a handoff from the list without touching its file, or shows it again.
func Dismiss(cfg config.Config, l monitor.Listing, dismissed bool) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	return ledger.Ledger(cfg.StateDir).Dismiss(l.Identity(), dismissed)
}

// Gather collects what git and the ledger know for a new handoff. Its hop is that of the session that asks, or else of
// the successor whose worktree this is.
func Gather(ctx context.Context, cfg config.Config) (author.Facts, error) {
	here, inRepo := git.Locate(cfg.Dir)
	var wanted monitor.Interest
	if here.Linked() {
		wanted.Folders = []string{here.Top}
	}
	s := monitor.Read(ctx, cfg, monitor.Options{Only: &wanted})
	hop, base := 0, ""
	for _, r := range s.Rows {
		if here.Linked() && r.Workspace.Worktree() == here.Top {
			hop = max(hop, r.Hop())
		}
	}
	if r := Caller(s); r != nil {
		hop = r.Hop()
	}
	if inRepo {
		refs, err := branch.ReadRefs(ctx, here)
		if err != nil {
			return author.Facts{}, err
		}
		base = refs.Tip(refs.Base)
	}
	return author.Gather(ctx, cfg.Dir, base, hop)
}

func workers(ctx context.Context, cfg config.Config) send.WorkersFunc {
	return func() []agent.Worker { return monitor.Read(ctx, cfg, monitor.About()).Registry.Workers }
}

// Panes lists the tmux panes in which an agent runs.
func Panes(ctx context.Context, cfg config.Config) ([]send.Pane, error) {
	return send.Panes(ctx, cfg.Env, workers(ctx, cfg), "", "")
}

// Send delivers a handoff. It completes the request with what only the registry knows.
func Send(ctx context.Context, cfg config.Config, request send.Request, terminal io.Writer) (send.Receipt, error) {
	if cfg.ReadOnly {
		return send.Receipt{}, ErrReadOnly
	}
	request.Env = cfg.Env
	request.Agents = cfg.Agents
	request.Spool = filepath.Join(cfg.StateDir, "sent")
	request.Terminal = terminal
	request.Workers = workers(ctx, cfg)
	request.Session = func(ctx context.Context, id string, line func(dir string) (string, error)) error {
		r, q, err := Ask(ctx, cfg, id)
		if err != nil {
			return err
		}
		if q.Kind != agent.Text {
			return errors.New("that session shows a dialog, which Enter would answer: answer it first")
		}
		text, err := line(r.Workspace.Dir)
		if err != nil {
			return err
		}
		return Reply(ctx, cfg, r.ID, agent.Answer{Text: text})
	}
	return send.Send(ctx, request)
}
