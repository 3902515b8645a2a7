package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
)

func (a *app) land() *cobra.Command {
	var o land.Options
	var dryRun, yes bool
	c := &cobra.Command{
		Use: "land ID", Short: "Rebase a successor's branch, gate it, and move the base to it", Args: cobra.ExactArgs(1), ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			if o.NoGate && len(o.Gates) > 0 {
				return usageError{errors.New("give --gate or --no-gate, not both")}
			}
			l, err := land.Prepare(ctx, a.cfg, args[0], o)
			if err != nil {
				return err
			}
			show := tell
			if dryRun {
				show = say
			}
			if err := a.review(show, l.Steps, l.Ignored, l.Refusals); err != nil || dryRun {
				return err
			}
			if err := confirm(ctx, "Land "+l.Row.Name+"?", yes); err != nil {
				return err
			}
			output := ansi.NewWriter(os.Stderr)
			outcome, err := l.Run(ctx, func(step string) { output.Flush(); tell("· " + step) }, output)
			output.Flush()
			for _, note := range outcome.Notes {
				tell("note: " + note)
			}
			if err != nil {
				return a.explain(ctx, l, err, yes)
			}
			say(fmt.Sprintf("landed %s in %s as %s", l.Row.ID, l.Base, git.Short(outcome.Commit)))
			return nil
		}),
	}
	c.Flags().BoolVar(&dryRun, "dry-run", false, "show the steps, and change nothing")
	c.Flags().StringArrayVar(&o.Gates, "gate", nil, "a shell `CMD` that must pass, instead of the repository's gates (repeatable)")
	c.Flags().BoolVar(&o.NoGate, "no-gate", false, "land without any gate")
	c.Flags().BoolVar(&o.NoPush, "no-push", false, "move the local base only")
	c.Flags().StringArrayVar(&o.Allow, "allow", nil, "accept this `PATH` though it is out of scope (repeatable)")
	c.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return c
}

// review shows what would be done, and gives an error if it cannot be.
func (a *app) review(show func(string), steps, ignored, refusals []string) error {
	for i, step := range steps {
		show(fmt.Sprintf("%d. %s", i+1, step))
	}
	for _, path := range ignored {
		show("ignored, and goes with the worktree: " + ansi.Line(path))
	}
	for _, refusal := range refusals {
		tell("refused: " + refusal)
	}
	if len(refusals) > 0 {
		return exitCode(exitFailed)
	}
	return nil
}

// explain offers a conflict to the successor.
func (a *app) explain(ctx context.Context, l *land.Landing, failure error, yes bool) error {
	conflict, ok := errors.AsType[*land.ConflictError](failure)
	if !ok || l.Row.Session == nil {
		return failure
	}
	if yes || !isTerminal(os.Stdin) {
		return fmt.Errorf("%w\nTo hand it to the successor: handoff-tui reply %s 'Rebase onto the base and resolve the conflicts.'", failure, l.Row.ID)
	}
	if tell(failure.Error()); confirm(ctx, "Hand the conflict to "+l.Row.Name+"?", false) == nil {
		if err := land.HandBack(ctx, a.cfg, l.Row.ID, conflict); err != nil {
			return err
		}
		tell("delivered to " + l.Row.ID)
	}
	return exitCode(exitFailed)
}

func (a *app) cleanup() *cobra.Command {
	var yes bool
	c := &cobra.Command{
		Use: "cleanup ID", Short: "Remove a finished successor's worktree, branch and row, if nothing is lost", Args: cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			if a.cfg.ReadOnly {
				return relay.ErrReadOnly
			}
			cleanup, err := land.PrepareCleanup(ctx, a.cfg, args[0])
			if err == nil {
				err = a.review(tell, cleanup.Steps, cleanup.Ignored, cleanup.Refusals)
			}
			if err == nil {
				err = confirm(ctx, "Clean up "+cleanup.Row.Name+"?", yes)
			}
			if err != nil {
				return err
			}
			notes, err := cleanup.Run(ctx)
			for _, note := range notes {
				tell("note: " + note)
			}
			if err == nil {
				say("cleaned up " + cleanup.Row.ID)
			}
			return err
		}),
	}
	c.Flags().BoolVar(&yes, "yes", false, "do not ask; it never overrides a refusal")
	return c
}
