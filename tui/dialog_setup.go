package tui

import (
	"context"
	"errors"
	"io"
	"slices"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/relay/worktree"
)

// setupLines shows a repository's setup commands in a dry run.
func setupLines(setup worktree.Setup, width int) []line {
	if len(setup.Commands) == 0 {
		return nil
	}
	heading := styled("Setup, which runs in each new worktree", strong)
	if setup.NeedsApproval() {
		heading = append(heading, span{": not approved yet", attention})
	}
	return slices.Concat([]line{heading}, commandLines(setup, width), []line{nil})
}

func commandLines(setup worktree.Setup, width int) []line {
	var lines []line
	for _, command := range setup.Lines() {
		lines = append(lines, hanging(styled("  $ ", muted), command, plain, width)...)
	}
	return lines
}

// withSetup goes on at once, or after the user has approved commands that need it.
func (m *model) withSetup(setup worktree.Setup, then update) tea.Cmd {
	if setup.NeedsApproval() {
		return m.open(&setupDialog{setup: setup, then: then})
	}
	return then(m)
}

// setupDialog asks for the approval of setup commands. Enter does not give it, so a key pressed twice approves nothing.
type setupDialog struct {
	setup worktree.Setup
	then  update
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

func (d *setupDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() != "y" {
		return nil, false
	}
	m.close(d)
	if err := d.setup.Approve(); err != nil {
		return m.fail(err), true
	}
	return d.then(m), true
}

// startProgress is a launch or a plan that is being started, with the output of its setup so far.
type startProgress struct {
	running bool
	output  []string
	cancel  context.CancelFunc
}

// begin gives the context for the work, and the writer that adds to the output from any goroutine.
func (p *startProgress) begin(m *model) (context.Context, io.Writer) {
	const keptLines = 200
	ctx, cancel := context.WithCancel(m.ctx)
	*p = startProgress{running: true, cancel: cancel}
	return ctx, worktree.Lines(func(said string) {
		m.send(update(func(*model) tea.Cmd {
			p.output = append(p.output[max(len(p.output)-keptLines, 0):], said)
			return nil
		}))
	})
}

// end words the work's error for the user.
func (p *startProgress) end(err error) error {
	p.running = false
	p.cancel()
	if errors.Is(err, context.Canceled) {
		return errors.New("you interrupted it, and nothing was started")
	}
	return err
}

func (p *startProgress) key(key string) (handled bool) {
	if key == "x" {
		p.cancel()
	}
	return key == "x"
}

func (p *startProgress) box(title string, width int) box {
	b := box{title: title, tail: true, hints: []hint{{"esc", "go on in the background"}, {"x", "interrupt"}}}
	for _, said := range p.output {
		b.body = append(b.body, hanging(styled("│ ", faint), said, muted, width)...)
	}
	b.body = append(b.body, styled("launching, and waiting for it to start…", info))
	return b
}
