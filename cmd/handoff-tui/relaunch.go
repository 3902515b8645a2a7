package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/worktree"
)

func (a *app) relaunch() *cobra.Command {
	var note, agentName string
	var approved bool
	c := &cobra.Command{
		Use: "relaunch ID", Short: "Amend a successor's handoff, and start a new session in its place",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			amendment, err := relay.PrepareRelaunch(ctx, a.cfg, args[0])
			if err != nil {
				return err
			}
			amendment.Approve = func(setup worktree.Setup) error { return approveSetup(ctx, setup, approved) }
			amendment.Agent, amendment.Progress = agentName, os.Stderr
			if err := printStarted(a.amend(ctx, amendment, note)); err != nil {
				return err
			}
			if id := amendment.Row.PlanID; id != "" {
				if r := monitor.Read(ctx, a.cfg, monitor.About(id)).Row(id); r != nil && r.Plan.Unattended {
					printNotes("nothing runs its plan; go on with `handoff-tui continue " + id + "`")
				}
			}
			return nil
		}),
	}
	c.Flags().StringVar(&note, "note", "", "what to do differently, instead of opening $EDITOR")
	addAgent(c, &agentName, "the old session's")
	addApproveSetup(c, &approved)
	return c
}

func (a *app) amend(ctx context.Context, amendment *relay.Relaunch, note string) (relay.Started, error) {
	if strings.TrimSpace(note) != "" || !isTerminal(os.Stdin) {
		started, err := amendment.RunNoted(ctx, note)
		if errors.Is(err, relay.ErrUnchanged) {
			err = fmt.Errorf("%w, with --note", err)
		}
		return started, err
	}
	path, err := amendment.File()
	if err == nil {
		err = a.edit(path)
	}
	if err != nil {
		return relay.Started{}, err
	}
	return amendment.RunEdited(ctx, path)
}
