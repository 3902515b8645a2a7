package main

import (
	"context"
	"os"

	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
	"handoff-tui/relay/hop"
)

// handOff is `relay --from`.
func (a *app) handOff(ctx context.Context, query string, o relay.LaunchOptions, dryRun, approved bool) error {
	overrides := ledger.Overrides{
		Agent:          o.Agent,
		Name:           o.Name,
		Model:          o.Model,
		PermissionMode: o.PermissionMode,
		Carry:          o.Carry,
	}
	p, err := hop.Prepare(ctx, a.cfg, query, overrides)
	if err != nil {
		return err
	}
	if dryRun {
		return printDryRun(p.Facts(), p.Launch)
	}
	if err := confirmLaunch(ctx, p.Launch, approved); err != nil {
		return err
	}
	return printStarted(p.Run(ctx, os.Stderr))
}

// writeHandoffOf is `new --from`.
func (a *app) writeHandoffOf(ctx context.Context, query string) error {
	path, err := hop.Write(ctx, a.cfg, query, os.Stderr)
	if path != "" {
		printOut(path)
	}
	return err
}
