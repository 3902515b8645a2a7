package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
)

func (a *app) health() *cobra.Command {
	return &cobra.Command{
		Use: "health", Short: "Check the daemon and each channel, and name the repair", Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			options := monitor.Everything()
			options.Pulls = branch.AskNow
			s := monitor.Read(ctx, a.cfg, options)
			out := newTable()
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

func healthCode(s *monitor.Snapshot) error {
	switch {
	case s.Registry.Err != nil:
		return exitCode(exitRegistry)
	case !s.Daemon.Healthy():
		return exitCode(exitDaemon)
	}
	return nil
}
