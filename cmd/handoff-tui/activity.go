package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"handoff-tui/internal/activity"
	"handoff-tui/monitor"
	"handoff-tui/relay/supervise"
)

func (a *app) activity() *cobra.Command {
	var asJSON bool
	c := &cobra.Command{
		Use: "activity", Short: "Print what happened, and what was done unasked", Args: cobra.NoArgs,
		RunE: a.do(func(ctx context.Context, _ []string) error {
			supervise.CatchUp(ctx, a.cfg, monitor.Read(ctx, a.cfg, monitor.Everything()))
			entries, err := activity.For(a.cfg).Read()
			switch {
			case err != nil || ctx.Err() != nil:
				return cmp.Or(ctx.Err(), err)
			case asJSON:
				return printActivityJSON(entries)
			case len(entries) == 0:
				printErr("nothing has happened yet: launch a successor with `handoff-tui relay`")
			}
			return printActivity(entries)
		}),
	}
	c.Flags().BoolVar(&asJSON, "json", false, "print a JSON list, oldest first")
	return c
}

func printActivityJSON(entries []activity.Entry) error {
	public := make([]activity.Entry, len(entries))
	for i, e := range entries {
		e.Key = ""
		public[i] = e
	}
	return printJSON(public, "  ")
}

func printActivity(entries []activity.Entry) error {
	out := newTable()
	for _, e := range entries {
		sentence := e.Sentence()
		if e.Unasked {
			sentence = "(unasked) " + sentence
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", e.At.Local().Format("Mon 02 Jan 15:04:05"), e.ID, e.Name, sentence)
	}
	return out.Flush()
}
