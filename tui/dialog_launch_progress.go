package tui

import (
	"context"
	"errors"
	"io"

	"handoff-tui/relay/worktree"
)

// launchProgress is what the launch and plan dialogs show while they start something: the output of its setup.
type launchProgress struct {
	task   *task // nil unless it runs
	output []string
}

func (p *launchProgress) running() bool { return p.task != nil }

// newOutput empties the output, and gives a writer that adds to it from any goroutine.
func (p *launchProgress) newOutput(m *model) io.Writer {
	const keptLines = 200
	p.output = nil
	return worktree.Lines(func(row string) {
		m.send(func() { p.output = append(p.output[max(len(p.output)-keptLines, 0):], row) })
	})
}

// finish notes the end of the task, and words its error for the user.
func (p *launchProgress) finish(err error) error {
	p.task = nil
	if errors.Is(err, context.Canceled) {
		return errors.New("you interrupted it, and nothing was started")
	}
	return err
}

func (p *launchProgress) key(key string) (handled bool) {
	if key != "x" {
		return false
	}
	p.task.interrupt()
	return true
}

func (p *launchProgress) box(title string, width int) box {
	b := box{title: title, tail: true, hints: []hint{backgroundHint, {"x", "interrupt"}}}
	for _, row := range p.output {
		b.add(hanging(styled("│ ", faint), row, muted, width)...)
	}
	b.add(styled("launching, and waiting for it to start…", info))
	return b
}
