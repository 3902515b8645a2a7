package relay

import (
	"context"
	"io"
	"os"

	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay/send"
)

// Attach joins the terminal to a session until the user leaves it. For an interactive session it goes to its pane.
func Attach(ctx context.Context, cfg config.Config, query string, in *os.File, out io.Writer) error {
	r, err := rowFor(ctx, cfg, query, monitor.Attach)
	if err != nil {
		return err
	}
	if r.Interactive() {
		return send.Visit(ctx, cfg.Env, r.Session.PID, in)
	}
	return r.Session.Backend.Attach(ctx, r.Session, in, out)
}
