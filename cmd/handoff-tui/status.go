package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/role"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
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
	} else if err := printJSON(statusOf(s), "  "); err != nil {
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

func healthCode(s *monitor.Snapshot) error {
	switch {
	case s.Registry.Err != nil:
		return exitCode(exitRegistry)
	case !s.Daemon.Healthy():
		return exitCode(exitDaemon)
	}
	return nil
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

func (a *app) health() *cobra.Command {
	return &cobra.Command{
		Use: "health", Short: "Check the daemon and each channel, and name the repair", Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			options := monitor.Everything()
			options.Pulls = branch.AskNow
			s := monitor.Read(ctx, a.cfg, options)
			out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			for _, h := range append(s.Health(), s.SupervisorHealth(a.cfg.Background)) {
				fmt.Fprintf(out, "%s %s\t%s\n", h.Mark.Glyph(), h.Channel, h.Reading)
				if h.Repair != "" {
					fmt.Fprintf(out, "\trepair: %s\n", h.Repair)
				}
			}
			if err := git.CheckVersion(ctx); err != nil {
				fmt.Fprintf(out, "%s git\t%s\n", monitor.Broken.Glyph(), ansi.Line(err.Error()))
			}
			for _, r := range s.Rescues {
				if s.At.Sub(r.At) < 24*time.Hour {
					fmt.Fprintf(out, "  rescue\t%s ago %s\n", text.Age(s.At.Sub(r.At)), r)
				}
			}
			if err := out.Flush(); err != nil {
				return err
			}
			return healthCode(s)
		}),
	}
}
