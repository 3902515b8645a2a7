package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/role"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/supervise"
	"handoff-tui/tui"
)

func (a *app) status() *cobra.Command {
	var asJSON, watch bool
	c := &cobra.Command{
		Use: "status", Short: "Print the table once, or a line for each transition", Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			if watch {
				return a.watch(ctx, asJSON)
			}
			return a.printStatus(ctx, asJSON)
		}),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON; with --watch, one event on each line")
	c.Flags().BoolVar(&watch, "watch", false, "go on, and supervise as the dashboard does")
	return c
}

func (a *app) printStatus(ctx context.Context, asJSON bool) error {
	var s *monitor.Snapshot
	proc.Until(ctx, relay.SettleTime, func() bool {
		s = monitor.Read(ctx, a.cfg, monitor.Everything())
		return !asJSON || !slices.ContainsFunc(s.Rows, relay.Settling) // a script may answer with a token from here
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !asJSON {
		fmt.Print(tui.Table(s))
	} else if err := printJSON(a.statusOf(ctx, s), "  "); err != nil {
		return err
	}
	for _, h := range s.Health() {
		if h.Mark >= monitor.Stale {
			printErr(h.String())
		}
	}
	supervise.CatchUp(ctx, a.cfg, s)
	return healthCode(s)
}

func (a *app) watch(ctx context.Context, asJSON bool) error {
	m, stop := a.superviseHere(ctx, role.Dashboard)
	defer stop()
	seq, announced := 0, false
	for s := range m.Subscribe() {
		if !announced {
			announced = true
			printErr(fmt.Sprintf("watching %s; the daemon is %s", text.Count(len(s.Rows), "session"), s.Daemon.State))
		}
		var events []monitor.Event
		events, seq = s.Since(seq)
		for _, e := range events {
			if !asJSON {
				printOut(fmt.Sprintf("%s  %-8s  %s", e.At.Format(time.TimeOnly), e.ID, e))
			} else if err := printJSON(e, ""); err != nil {
				return err
			}
		}
	}
	return nil
}
