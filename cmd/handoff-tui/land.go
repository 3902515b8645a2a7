package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

func (a *app) land() *cobra.Command {
	var o land.Options
	var ready, dryRun, yes bool
	var pull *pullFlags
	c := &cobra.Command{
		Use:               "land ID...",
		Short:             "Gate a successor's branch and land it, by a push or a pull request; several go in turn",
		ValidArgsFunction: completeManyIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			rows, err := chooseRows(args, ready, monitor.Ready)
			err = cmp.Or(err, pull.apply(&o, len(args)))
			switch {
			case err != nil:
				return err
			case o.NoGate && len(o.Gates) > 0:
				return usageError{errors.New("give --gate or --no-gate, not both")}
			case len(args) == 1:
				return a.landOne(ctx, args[0], o, pull, dryRun, yes)
			}
			return a.runBatch(ctx, batch.Land{Rows: rows, Options: o}, dryRun, yes)
		}),
	}
	c.Flags().BoolVar(&ready, "ready", false, "every row that is ready, in all repositories, the oldest first")
	c.Flags().BoolVar(&dryRun, "dry-run", false, "show the steps, and change nothing")
	c.Flags().StringArrayVar(&o.Gates, "gate", nil,
		"a shell `CMD` that must pass, instead of the repository's gates (repeatable)")
	c.Flags().BoolVar(&o.NoGate, "no-gate", false, "land without any gate")
	c.Flags().BoolVar(&o.NoPush, "no-push", false, "move the local base only")
	c.Flags().StringArrayVar(&o.Allow, "allow", nil, "accept this `PATH` though it is out of scope (repeatable)")
	pull = addPullFlags(c.Flags(), &o)
	c.Flags().BoolVar(&yes, "yes", false, "do not ask")
	return c
}

func (a *app) landOne(ctx context.Context, id string, o land.Options, pull *pullFlags, dryRun, yes bool) error {
	l, err := land.Prepare(ctx, a.cfg, id, o)
	if err != nil {
		return err
	}
	pull.describe(l)
	printCautions(l)
	if dryRun {
		printSteps(printOut, l.Steps, l.Bulky)
	}
	if dryRun && l.Opens() {
		printPublished(printOut, l.Pull.Description.String())
	}
	if err := refuse(l.Refusals); err != nil || dryRun {
		return err
	}
	if l.Opens() {
		err = a.approveOpening(ctx, l, pull.described(), yes)
	} else {
		err = approve(ctx, "Land "+l.Row.Name+"?", l.Steps, l.Bulky, yes)
	}
	if err != nil {
		return err
	}
	outcome, err := l.Run(ctx, land.Progress{Output: os.Stderr, Step: printStep})
	printNotes(outcome.Notes...)
	_, protected := errors.AsType[*land.ProtectedError](err)
	switch {
	case protected:
		if err := offerPull(ctx, l, err, yes); err != nil {
			return err
		}
		o.By = config.ByPullRequest
		return a.landOne(ctx, l.Row.ID, o, pull, dryRun, yes)
	case err != nil:
		return a.offerHandBack(ctx, l, err, yes)
	case outcome.Commit == "":
		_ = os.Remove(relay.DraftPath(a.cfg, descriptionDraft(l)))
		printOut(outcome.InReview())
	default:
		printOut(fmt.Sprintf("landed %s in %s as %s", l.Row.ID, l.Base, git.Short(outcome.Commit)))
	}
	return nil
}

func printCautions(l *land.Landing) {
	if doubt := l.Row.Doubt(); doubt != "" {
		printWarnings(doubt)
	}
	if l.Pull != nil {
		printNotes("it goes by pull request, since " + l.Pull.Why)
		printWarnings(l.Pull.Warnings...)
	}
}

// offerHandBack offers to hand a conflict to the successor. For a red gate, and where nobody can be asked, it names the
// command for that.
func (a *app) offerHandBack(ctx context.Context, l *land.Landing, failure error, yes bool) error {
	if _, red := errors.AsType[*land.GateError](failure); red && l.Row.Session != nil {
		return fmt.Errorf("%w\nTo hand it to the successor: handoff-tui fix %s", failure, l.Row.ID)
	}
	conflict, ok := errors.AsType[*land.ConflictError](failure)
	if !ok || l.Row.Session == nil {
		return failure
	}
	if yes || !isTerminal(os.Stdin) {
		return fmt.Errorf("%w\nTo hand it to the successor: handoff-tui reply %s %s",
			failure, l.Row.ID, text.Quote(conflict.Prompt()))
	}
	printErr(failure.Error())
	if confirm(ctx, "Hand the conflict to "+l.Row.Name+"?", false) == nil {
		if err := land.HandBack(ctx, a.cfg, l.Row.ID, conflict); err != nil {
			return err
		}
		printErr("delivered to " + l.Row.ID)
	}
	return exitCode(exitFailed)
}
