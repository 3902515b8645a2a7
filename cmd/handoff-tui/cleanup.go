package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

func (a *app) cleanup() *cobra.Command {
	var o land.CleanupOptions
	var landed, dryRun, yes bool
	c := &cobra.Command{
		Use:               "cleanup ID...",
		Short:             "Remove a finished successor's worktree, branch and row; restore brings them back",
		ValidArgsFunction: completeManyIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			rows, err := chooseRows(args, landed, monitor.Landed)
			switch {
			case err != nil:
				return err
			case a.cfg.ReadOnly:
				return relay.ErrReadOnly
			case len(args) == 1:
				return a.cleanupOne(ctx, args[0], o, dryRun, yes)
			}
			return a.runBatch(ctx, batch.Cleanup{Rows: rows, Options: o}, dryRun, yes)
		}),
	}
	c.Flags().BoolVar(&landed, "landed", false, "every row that has landed, in all repositories")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "show the steps, and change nothing")
	c.Flags().BoolVar(&o.Discard, "discard", false, "give up unlanded commits and uncommitted files too")
	c.Flags().BoolVar(&yes, "yes", false, "do not ask; it never overrides a refusal")
	return c
}

func (a *app) cleanupOne(ctx context.Context, id string, o land.CleanupOptions, dryRun, yes bool) error {
	cleanup, err := land.PrepareCleanup(ctx, a.cfg, id, o)
	if err != nil {
		return err
	}
	if dryRun {
		printSteps(printOut, cleanup.Steps, cleanup.Bulky)
	}
	if err := refuse(cleanup.Refusals); err != nil || dryRun {
		return err
	}
	if err := approve(ctx, "Clean up "+cleanup.Row.Name+"?", cleanup.Steps, cleanup.Bulky, yes); err != nil {
		return err
	}
	notes, err := cleanup.Run(ctx, land.Progress{Step: printStep})
	printNotes(notes...)
	if err == nil {
		printOut("cleaned up " + cleanup.Row.ID)
	}
	return err
}

func (a *app) restore() *cobra.Command {
	var dryRun bool
	c := &cobra.Command{
		Use:   "restore [ID]",
		Short: "Bring back the worktree, branch, files and row that a landing or a cleanup removed",
		Long: "Bring back the worktree, branch, files and row that a landing or a cleanup removed. " +
			"Without an ID it lists what can be restored.",
		Args: cobra.MaximumNArgs(1),
		RunE: a.do(func(ctx context.Context, args []string) error {
			if len(args) == 0 {
				return printRemoved(land.ListRemoved(a.cfg))
			}
			restore, err := land.PrepareRestore(ctx, a.cfg, args[0])
			if err != nil {
				return err
			}
			if dryRun {
				printSteps(printOut, restore.Steps, nil)
			}
			if err := refuse(restore.Refusals); err != nil || dryRun {
				return err
			}
			notes, err := restore.Run(ctx, land.Progress{Step: printStep})
			printNotes(notes...)
			if err == nil {
				printOut("restored " + restore.Record.ID)
			}
			return err
		}),
	}
	c.Flags().BoolVar(&dryRun, "dry-run", false, "show the steps, and change nothing")
	c.Flags().Bool("yes", false, "accepted as by land and cleanup; a restore overwrites nothing, and never asks")
	return c
}

func printRemoved(all []land.Removed) error {
	if len(all) == 0 {
		printErr("nothing has been torn down")
	}
	out := newTable()
	for _, r := range all {
		fmt.Fprintf(out, "%s\t%s\t%s ago\t%s\n",
			ansi.Line(r.Record.ID), ansi.Line(r.Record.Name), text.Age(time.Since(r.Kept.At)), r.Summary())
	}
	return out.Flush()
}
