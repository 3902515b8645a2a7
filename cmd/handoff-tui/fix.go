package main

import (
	"context"

	"github.com/spf13/cobra"

	"handoff-tui/relay/land"
)

func (a *app) fix() *cobra.Command {
	var dryRun, yes bool
	c := &cobra.Command{
		Use:               "fix ID",
		Short:             "Hand back a red gate, a conflict, uncommitted files, failed checks or review comments",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			f, err := land.PrepareFix(ctx, a.cfg, args[0])
			if err != nil {
				return err
			}
			if f.OfPull || dryRun {
				printOut(f.Message + "\n")
			}
			if dryRun {
				return nil
			}
			if err := confirm(ctx, "Send this to "+f.Row.Name+"?", yes || !f.OfPull); err != nil {
				return err
			}
			if err := f.Run(ctx); err != nil {
				return err
			}
			printOut("handed to " + f.Row.ID + ": " + f.Reason)
			return nil
		}),
	}
	c.Flags().BoolVar(&dryRun, "dry-run", false, "show the message, and send nothing")
	c.Flags().BoolVar(&yes, "yes", false, "send a pull request's logs and comments without asking")
	return c
}
