package relay

import (
	"context"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
)

const (
	grantsKind = "grants"
	keepGrants = 24 * time.Hour
)

// WithGrants completes a permission prompt for someone who is about to read it. That may take a subprocess.
func WithGrants(ctx context.Context, r *monitor.Row, q agent.Request) agent.Request {
	terminal, hasScreen := r.Session.Backend.(agent.Terminal)
	if hasScreen && lacksGrants(q) {
		q.Grants = terminal.Grants(ctx, r.ID)
	}
	return q
}

func lacksGrants(q agent.Request) bool { return q.Kind == agent.Permission && q.Grants == nil }

// WithCachedGrants is WithGrants for a listing that is polled, and reads the screen once for each request. Tokens in
// the grants are masked, since those are stored.
func WithCachedGrants(ctx context.Context, cfg config.Config, r *monitor.Row, q agent.Request) agent.Request {
	if !lacksGrants(q) {
		return q
	}
	file := cache.For[[]agent.Option](cfg.Cache(), grantsKind, r.ID+" "+q.Token)
	if q.Grants = file.Load(); q.Grants != nil {
		return q
	}
	if r.Can(monitor.Reply) != nil || r.Session.Frozen { // a frozen daemon or process would not give its screen
		return q
	}
	q = WithGrants(ctx, r, q)
	for i, grant := range q.Grants {
		q.Grants[i].Label = secret.Mask(grant.Label)
	}
	if q.Grants != nil && !q.Partial {
		cfg.Cache().Expire(grantsKind, keepGrants)
		file.Store(q.Grants)
	}
	return q
}
