package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"handoff-tui/relay/worktree"
)

func addApproveSetup(c *cobra.Command, approved *bool) {
	c.Flags().BoolVar(approved, "approve-setup", false, "approve the repository's setup commands without being asked")
}

func printSetup(setup worktree.Setup) {
	const indent = "           "
	for _, command := range setup.Lines() {
		printOut("setup      " + strings.ReplaceAll(command, "\n", "\n"+indent))
	}
	if setup.NeedsApproval() {
		printOut(indent + "(not approved yet: you will be asked, or pass --approve-setup)")
	}
}

// approveSetup shows commands that are new or have changed, and asks unless the user has approved them with the flag.
func approveSetup(ctx context.Context, setup worktree.Setup, approved bool) error {
	if !setup.NeedsApproval() {
		return nil
	}
	printErr("This repository wants to run in each new worktree:")
	for _, command := range setup.Lines() {
		printErr("  $ " + strings.ReplaceAll(command, "\n", "\n    "))
	}
	if !approved && !isTerminal(os.Stdin) {
		return worktree.ErrUnapproved
	}
	if err := confirm(ctx, "Run that now, and from now on?", approved); err != nil {
		return err
	}
	return setup.Approve()
}
