package main

import (
	"context"

	"github.com/spf13/cobra"

	"handoff-tui/relay/land"
)

func (a *app) fix() *cobra.Command {
	return &cobra.Command{
		Use:               "fix ID",
		Short:             "Hand a red gate or a conflict back to the successor",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			row, err := land.Fix(ctx, a.cfg, args[0])
			if err == nil {
				printOut("handed to " + row.ID + ": " + row.Reason)
			}
			return err
		}),
	}
}
