package main

import (
	"context"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

func (a *app) dismiss() *cobra.Command {
	var undo bool
	c := &cobra.Command{
		Use:   "dismiss FILE",
		Short: "Hide a handoff from the list, and leave its file alone",
		Args:  cobra.ExactArgs(1),
		RunE: a.do(func(_ context.Context, args []string) error {
			path := a.cfg.Absolute(args[0])
			if !files.Exists(path) {
				return refusal.New("there is no file "+path, "`handoff-tui handoffs --all` lists the handoffs")
			}
			listing := monitor.Listing{Found: handoff.Found{Handoff: handoff.Read(path)}}
			if err := relay.Dismiss(a.cfg, listing, !undo); err != nil {
				return err
			}
			if undo {
				printOut("brought back " + ansi.Line(path))
			} else {
				printOut("dismissed " + ansi.Line(path))
			}
			return nil
		}),
	}
	c.Flags().BoolVar(&undo, "undo", false, "list it again")
	return c
}
