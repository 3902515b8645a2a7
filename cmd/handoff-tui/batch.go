package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

// chooseRows takes either IDs, or the flag that is named after a verdict and stands for all rows that have it.
func chooseRows(ids []string, all bool, verdict monitor.Verdict) (batch.Rows, error) {
	switch {
	case all == (len(ids) > 0):
		return batch.Rows{}, usageError{fmt.Errorf("give one or more IDs, or --%s", verdict)}
	case all:
		return batch.Rows{Verdict: verdict}, nil
	}
	return batch.Rows{Named: ids}, nil
}

func (a *app) stopMany(ctx context.Context, ids []string, afterTurn bool) error {
	if afterTurn {
		return usageError{errors.New("--after-turn takes one ID")}
	}
	return a.runBatch(ctx, batch.Stop{Rows: batch.Rows{Named: ids}}, false, true)
}

// runBatch shows a batch, asks once, runs it and sums it up. It fails unless the action suits, and is done to, every
// row.
func (a *app) runBatch(ctx context.Context, request batch.Request, dryRun, yes bool) error {
	if a.cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	b, err := request.Prepare(ctx, a.cfg)
	if err != nil {
		return err
	}
	included := len(b.Included())
	switch {
	case len(b.Items) == 0:
		printErr("there is nothing to " + b.Verb.Do)
		return nil
	case dryRun:
		printBatch(printOut, b, true)
		return failUnless(included == len(b.Items))
	case included > 0 && !yes:
		printBatch(printErr, b, false)
		question := text.Capital(b.Verb.Do) + " " + text.Count(included, "row") + "?"
		if err := confirm(ctx, question, false); err != nil {
			return err
		}
	}
	summary := b.Run(ctx, batchProgress(b))
	printSummary(summary)
	return failUnless(summary.Complete())
}

func failUnless(succeeded bool) error {
	if succeeded {
		return nil
	}
	return exitCode(exitFailed)
}

func printBatch(show func(string), b *batch.Batch, withSteps bool) {
	if b.About != "" && !withSteps {
		show(b.About)
	}
	for _, item := range b.Included() {
		show(fmt.Sprintf("%s (%s): %s", item.Name, item.ID, item.Effect))
		for _, warning := range item.Warnings {
			show("  warning: " + warning)
		}
		printPublished(show, item.Publishes)
		if withSteps {
			printSteps(func(step string) { show("  " + step) }, item.Steps, nil)
			continue
		}
		for _, gate := range item.Gates {
			show("  gate: " + ansi.Reveal(gate))
		}
	}
	for _, item := range b.Items {
		for _, why := range item.LeftOut.Lines() {
			show(fmt.Sprintf("%s (%s) is left out: %s", item.Name, item.ID, why))
		}
	}
}

// batchProgress prints for each row what its command prints for one alone.
func batchProgress(b *batch.Batch) batch.Progress {
	return batch.Progress{
		Begin: func(item *batch.Item) land.Progress {
			printErr(fmt.Sprintf("%s %s (%s)", b.Verb.Doing, item.Name, item.ID))
			printWarnings(item.Warnings...)
			return land.Progress{Output: os.Stderr, Step: printStep}
		},
		End: func(r batch.Result) {
			printNotes(r.Notes...)
			switch r.State {
			case batch.Done:
				printOut(strings.TrimSpace(b.Verb.Done + " " + r.ID + " " + r.Detail))
			case batch.InReview:
				printOut(r.ID + " " + r.Detail)
			}
		},
	}
}

func printSummary(s batch.Summary) {
	printErr("")
	for _, state := range []batch.State{batch.Done, batch.InReview, batch.NotTried, batch.LeftOut, batch.Failed} {
		for _, r := range s.In(state) {
			printErr(fmt.Sprintf("%s (%s): %s", r.Item.Name, r.Item.ID, r.Text(s.Verb)))
			if r.Blocked() {
				printErr("  To hand it to the successor: handoff-tui fix " + r.Item.ID)
			}
		}
	}
	printErr(s.String())
}
