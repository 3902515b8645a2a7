package tui

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

// landProgressDialog follows a landing, and then shows how it ended.
type landProgressDialog struct {
	row     *monitor.Row
	base    string
	asked   *landDialog // with the user's choices
	task    *task       // nil once it has ended
	log     []progressLine
	current string // the step that is being tried
	outcome land.Outcome
	err     error
}

// progressLine is a step that has happened, or a line that a gate wrote.
type progressLine struct {
	text     string
	isOutput bool
}

func (m *model) startLanding(asked *landDialog) {
	r, dryRun := asked.row, asked.dryRun
	gates := asked.gatesToRemember()
	d := &landProgressDialog{row: r, base: dryRun.Base, asked: asked}
	m.landings[r.ID] = d
	m.open(d)
	moveOn := m.moveOnLater()
	run := func(ctx context.Context) (land.Outcome, error) {
		gates.remember(ctx, m.client)
		output := ansi.NewWriter(writerFunc(func(p []byte) (int, error) {
			d.sendLines(m, string(p), true)
			return len(p), nil
		}))
		defer output.Flush()
		return m.client.Land(ctx, dryRun, land.Progress{
			Output: output,
			Begin:  func(step string) { m.send(func() { d.current = step }) },
			Step: func(step string) {
				output.Flush()
				d.sendLines(m, step, false)
			},
		})
	}
	d.task = startTask(m, "landing "+r.Name, run, func(outcome land.Outcome, err error) {
		delete(m.landings, r.ID)
		d.task = nil
		d.outcome, d.err = outcome, err
		m.client.Refresh()
		if err == nil {
			delete(m.descriptions, r.ID)
			moveOn(r.ID)
		}
		switch {
		case m.isOpen(d):
		case err != nil:
			m.openBelow(d)
		default:
			m.report(withNotes(r.Name+": "+d.success(), outcome.Notes), nil)
		}
	})
	d.task.advice = "An interrupted landing loses nothing, and L finishes it."
}

// sendLines adds to the log from the task's goroutine.
func (d *landProgressDialog) sendLines(m *model, text string, isOutput bool) {
	const keptLines = 400
	m.send(func() {
		for row := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
			d.log = append(d.log, progressLine{row, isOutput})
		}
		d.log = d.log[max(len(d.log)-keptLines, 0):]
		d.current = ""
	})
}

func (d *landProgressDialog) box(m *model, width int) box {
	b := box{title: landTitle(d.row), tail: true}
	for _, l := range d.log {
		if l.isOutput {
			b.add(hanging(styled("  │ ", faint), l.text, muted, width)...)
		} else {
			b.add(hanging(styled("· ", accent), l.text, plain, width)...)
		}
	}
	if d.task != nil {
		b.add(hanging(styled("… ", muted), d.current, muted, width)...)
		b.hints = []hint{backgroundHint, {"x", "interrupt; nothing is lost"}}
		return b
	}
	b.addBlank()
	if d.err != nil {
		b.add(errorLines(d.err, width)...)
	} else {
		b.add(hanging(styled("✓ ", good), d.success(), good, width)...)
	}
	for _, note := range d.outcome.Notes {
		b.add(hanging(line{spaces(2)}, note, plain, width)...)
	}
	if d.handBack(m.client) != nil {
		b.addHint("h", "hand it to the successor")
	}
	if d.metProtection() {
		b.addHint("P", "open a pull request")
	}
	b.hints = append(b.hints, closeHint)
	return b
}

func (d *landProgressDialog) success() string {
	if d.outcome.Commit == "" {
		return d.outcome.InReview()
	}
	return "landed in " + d.base + " as " + git.Short(d.outcome.Commit)
}

func (d *landProgressDialog) metProtection() bool {
	_, protected := errors.AsType[*land.ProtectedError](d.err)
	return protected
}

// handBack is the call that asks the successor to mend what stopped the landing, or nil if it cannot.
func (d *landProgressDialog) handBack(c client) func(context.Context) error {
	if d.row.Session == nil {
		return nil
	}
	if conflict, ok := errors.AsType[*land.ConflictError](d.err); ok {
		return func(ctx context.Context) error { return c.HandBackConflict(ctx, d.row.ID, conflict) }
	}
	if gate, ok := errors.AsType[*land.GateError](d.err); ok {
		return func(ctx context.Context) error { return c.HandBackGate(ctx, d.row.ID, gate) }
	}
	return nil
}

func (d *landProgressDialog) key(m *model, key tea.KeyPressMsg) bool {
	handBack := d.handBack(m.client)
	switch k := key.String(); {
	case d.task != nil && k == "x":
		d.task.interrupt()
	case d.task != nil:
		return false
	case k == "enter":
		m.close(d)
	case k == "P" && d.metProtection():
		m.close(d)
		d.asked.options.By, d.asked.dryRun = config.ByPullRequest, nil
		m.open(d.asked)
		d.asked.prepare(m)
	case k == "h" && handBack != nil:
		m.close(d)
		m.finishWith(d.row, "handing it to "+d.row.Name, func(ctx context.Context) (string, error) {
			return "delivered to " + d.row.Name, handBack(ctx)
		})
	default:
		return false
	}
	return true
}
