package relay

import (
	"context"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

// SettleTime is allowed for all of an agent's files to tell of a dialog that has just opened.
const SettleTime = 1500 * time.Millisecond

// Settling reports whether a row's dialog has only just opened, so that its request and token are about to change.
func Settling(r *monitor.Row) bool {
	if r.Phase != agent.Prompting {
		return false
	}
	s := r.Session
	return min(time.Since(s.PhaseSince), time.Since(s.Updated)) < SettleTime && s.Backend.Request(s).Partial
}

// Ask reads afresh what a session waits on.
func Ask(ctx context.Context, cfg config.Config, query string) (r *monitor.Row, q agent.Request, err error) {
	proc.Until(ctx, SettleTime, func() bool {
		if r, err = rowFor(ctx, cfg, query, monitor.Reply); err == nil {
			q = r.Session.Backend.Request(r.Session)
		}
		return err != nil || !q.Partial
	})
	return r, q, err
}

// rowFor reads afresh the row that a query names, and makes sure that an action suits it.
func rowFor(ctx context.Context, cfg config.Config, query string, action monitor.Action) (*monitor.Row, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	r, err := monitor.Read(ctx, cfg, monitor.About(query)).Find(query)
	if err != nil {
		return nil, err
	}
	if why := r.Can(action); why != nil {
		return nil, why
	}
	return r, nil
}
