package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"handoff-tui/monitor"
	"handoff-tui/relay"
)

func (a *app) attach() *cobra.Command {
	return &cobra.Command{
		Use:               "attach ID",
		Short:             "Join a session in this terminal; Ctrl+Z comes back",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			return relay.Attach(ctx, a.cfg, args[0], os.Stdin, os.Stdout)
		}),
	}
}

func (a *app) stop() *cobra.Command {
	var afterTurn bool
	c := &cobra.Command{
		Use:               "stop ID...",
		Short:             "Stop a session; its conversation and its work stay",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeManyIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			if len(args) > 1 {
				return a.stopMany(ctx, args, afterTurn)
			}
			id, err := relay.StopNamed(ctx, a.cfg, args[0], afterTurn)
			if err == nil {
				printOut("stopped " + id)
			}
			return err
		}),
	}
	c.Flags().BoolVar(&afterTurn, "after-turn", false, "wait until its turn is over")
	return c
}

func (a *app) resume() *cobra.Command {
	var all bool
	c := &cobra.Command{
		Use:               "continue ID",
		Short:             "Wake a dead session with its conversation, or go on with a plan",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			if all == (len(args) == 1) {
				return usageError{errors.New("give an ID, or --all")}
			}
			if all {
				woken, err := relay.ContinueAll(ctx, a.cfg)
				for _, id := range woken {
					printOut("continued " + id)
				}
				if len(woken) == 0 && err == nil {
					printErr("no session is dead, or past a usage limit")
				}
				return err
			}
			r, err := monitor.Read(ctx, a.cfg, monitor.About(args[0])).Find(args[0])
			if err != nil {
				return err
			}
			if r.Plan != nil {
				return a.drive(ctx, r.ID)
			}
			if err = relay.Continue(ctx, a.cfg, r.ID); err == nil {
				printOut("continued " + r.ID)
			}
			return err
		}),
	}
	c.Flags().BoolVar(&all, "all", false, "every session that is dead, or whose usage limit has lifted")
	return c
}
