package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"
)

// setupDialog asks for the approval of setup commands. Enter does not give it, so a key pressed twice approves nothing.
type setupDialog struct {
	setup    setup
	approved func()
}

// afterApproval calls start at once, or after the user has agreed to commands that need it.
func (m *model) afterApproval(s setup, start func()) {
	if s.unapproved {
		m.open(&setupDialog{setup: s, approved: start})
	} else {
		start()
	}
}

// approveSetup records the user's agreement, as the first step of the task that afterApproval started.
func approveSetup(c client, s setup) error {
	if !s.unapproved {
		return nil
	}
	return c.ApproveSetup(s)
}

func (d *setupDialog) box(_ *model, width int) box {
	const why = "This repository wants to run these commands, as you, in each new worktree. " +
		"You will be asked again when they change."
	return box{
		title: "Approve the setup?",
		body:  slices.Concat(paragraphs(why, attention, width), []line{nil}, commandLines(d.setup, width)),
		hints: []hint{{"y", "approve and go on"}, cancelHint},
	}
}

func (d *setupDialog) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "y" {
		return false
	}
	m.close(d)
	d.approved()
	return true
}

// setupLines shows a repository's setup commands in a dry run.
func setupLines(s setup, width int) []line {
	if len(s.Commands) == 0 {
		return nil
	}
	heading := styled("Setup, which runs in each new worktree", strong)
	if s.unapproved {
		heading = append(heading, span{": not approved yet", attention})
	}
	return slices.Concat([]line{heading}, commandLines(s, width), []line{nil})
}

func commandLines(s setup, width int) []line {
	var lines []line
	for _, command := range s.Lines() {
		lines = append(lines, hanging(styled("  $ ", muted), command, plain, width)...)
	}
	return lines
}
