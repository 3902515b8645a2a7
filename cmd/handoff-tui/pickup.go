package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"handoff-tui/internal/handoff/author"
)

func (a *app) pickup() *cobra.Command {
	return &cobra.Command{
		Use: "pickup [AGENT]", Short: "Print a briefing from an agent's memory records", Args: cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			briefing, err := author.Pickup(ctx, a.cfg.Dir, cmp.Or(args...))
			fmt.Print(briefing)
			return err
		}),
	}
}
