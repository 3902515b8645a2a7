package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

const outputLines = 400

// landDialog shows a landing's steps, asks once, and then follows it.
type landDialog struct {
	row     *monitor.Row
	options land.Options
	landing *land.Landing
	checks  int    // the number of the latest dry run
	ready   bool   // landing is for the options as they are
	cursor  int    // among the files out of scope
	gate    *input // while a gate is typed

	cancel   context.CancelFunc // while it runs
	finished bool
	progress []span
	outcome  land.Outcome
	err      error
}

func (m *model) land() tea.Cmd {
	d := &landDialog{row: m.successors.row()}
	m.open(d)
	return d.check(m)
}

func (d *landDialog) check(m *model) tea.Cmd {
	d.checks++
	cfg, options, check := m.cfg, d.options, d.checks
	d.ready, options.Allow = false, slices.Clone(options.Allow)
	return m.background(func(ctx context.Context) update {
		landing, err := land.Prepare(ctx, cfg, d.row.ID, options)
		return func(*model) tea.Cmd {
			if check == d.checks {
				d.landing, d.err, d.ready = landing, err, err == nil
			}
			return nil
		}
	})
}

func stepLines(steps, ignored, refusals []string, width int) []line {
	var lines []line
	for _, refusal := range refusals {
		lines = append(lines, hanging(text("✕ ", danger), refusal, danger, width)...)
	}
	if len(lines) > 0 && len(steps) > 0 {
		lines = append(lines, nil)
	}
	for i, step := range steps {
		lines = append(lines, hanging(text(fmt.Sprint(i+1, ". "), accent), step, plain, width)...)
	}
	if len(ignored) > 0 {
		lines = append(lines, heading("Ignored files that go with the worktree")...)
	}
	for _, path := range ignored {
		lines = append(lines, text(path, warning))
	}
	return lines
}

func (d *landDialog) box(_ *model, width int) box {
	b := box{title: "Land " + d.row.Name + " · " + about(d.row), hints: []hint{cancelHint}}
	l := d.landing
	switch {
	case d.cancel != nil || d.finished:
		return d.running(b, width)
	case d.err != nil:
		b.body = errorLines(d.err, width)[1:]
		return b
	case l == nil:
		b.body = checking
		return b
	}
	b.body, b.hints = stepLines(l.Steps, l.Ignored, l.Obstacles, width), nil
	if len(l.Refusals) == 0 {
		b.hints = append(b.hints, hint{"enter", "land"})
	}
	if len(l.Strays) > 0 {
		b.body, b.hints = append(b.body, nil, text("Out of scope: tick each file that may land", attention)), append(b.hints, hint{"space", "tick"})
	}
	for i, path := range l.Strays {
		tick := "[ ]"
		if slices.Contains(d.options.Allow, path) {
			tick = "[x]"
		}
		if b.body = append(b.body, choice(i == d.cursor, tick, path, "")); i == d.cursor && len(l.Obstacles) == 0 {
			b.focus = len(b.body)
		}
	}
	if l.NeedsGate {
		b.foot = append([]line{nil}, paragraphs("The repository names no gate. Press g to give a command that must pass, or N to land without one.", attention, width)...)
		b.hints = append(b.hints, hint{"N", "no gate"})
	}
	if b.hints = append(b.hints, hint{"g", "gate"}); l.Remote != "" || d.options.NoPush {
		b.hints = append(b.hints, hint{"p", "push on/off"})
	}
	if b.hints = append(b.hints, cancelHint); d.gate != nil {
		b.foot, b.hints = []line{nil, append(text("gate: ", title), d.gate.line(width-6)...)}, []hint{{"enter", "keep"}, {"esc", "undo"}}
	}
	return b
}

func (d *landDialog) running(b box, width int) box {
	b.tail, b.hints = true, []hint{{"esc", "interrupt; nothing is lost"}}
	for _, s := range d.progress {
		lead := span{"· ", accent}
		if s.style == muted {
			lead = span{"  │ ", faint}
		}
		b.body = append(b.body, hanging(line{lead}, s.text, s.style, width)...)
	}
	if !d.finished {
		return b
	}
	if b.hints = []hint{closeHint}; d.err == nil {
		b.body = append(b.body, nil, text("✓ landed in "+d.landing.Base+" as "+git.Short(d.outcome.Commit), good))
	}
	b.body = append(b.body, errorLines(d.err, width)...)
	for _, note := range d.outcome.Notes {
		b.body = append(b.body, hanging(text("! ", warning), note, plain, width)...)
	}
	if d.conflict() != nil {
		b.hints = []hint{{"h", "hand the conflict to the successor"}, closeHint}
	}
	return b
}

func (d *landDialog) conflict() *land.ConflictError {
	if conflict, ok := errors.AsType[*land.ConflictError](d.err); ok && d.row.Session != nil {
		return conflict
	}
	return nil
}

func (d *landDialog) paste(msg tea.PasteMsg) {
	if d.gate != nil {
		d.gate.update(msg)
	}
}

func (d *landDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	switch k := key.String(); {
	case d.cancel != nil:
		if k == "esc" {
			d.cancel()
		}
		return nil, k == "esc" || k == "q"
	case d.finished:
		return d.afterwards(m, k)
	case d.landing == nil:
		return nil, false
	case d.gate != nil && k == "enter":
		if d.options.Gates, d.options.NoGate = nil, false; strings.TrimSpace(d.gate.value()) != "" {
			d.options.Gates = []string{d.gate.value()}
		}
		d.gate = nil
	case d.gate != nil:
		if d.gate.update(key); k == "esc" {
			d.gate = nil
		}
		return nil, true
	case k == "g":
		d.gate = newInput(strings.Join(d.options.Gates, " && "))
		return nil, true
	case k == "N" && (d.landing.NeedsGate || d.options.NoGate):
		d.options.NoGate = !d.options.NoGate
	case k == "p":
		d.options.NoPush = !d.options.NoPush
	case k == "space" && d.cursor < len(d.landing.Strays):
		path := d.landing.Strays[d.cursor]
		if i := slices.Index(d.options.Allow, path); i >= 0 {
			d.options.Allow = slices.Delete(d.options.Allow, i, i+1)
		} else {
			d.options.Allow = append(d.options.Allow, path)
		}
	case k == "enter" && d.ready && len(d.landing.Refusals) == 0:
		return d.run(m), true
	default:
		return nil, moved(&d.cursor, k, len(d.landing.Strays))
	}
	return d.check(m), true
}

func (d *landDialog) afterwards(m *model, key string) (tea.Cmd, bool) {
	cfg, conflict := m.cfg, d.conflict()
	switch {
	case key == "enter":
		m.close(d)
	case key == "h" && conflict != nil:
		m.close(d)
		m.act("handing the conflict to "+d.row.Name, func(ctx context.Context) (string, error) {
			return "delivered to " + d.row.Name, land.HandBack(ctx, cfg, d.row.ID, conflict)
		})
	}
	return nil, false
}

// writerFunc adapts a function to io.Writer.
type writerFunc func(string)

func (f writerFunc) Write(p []byte) (int, error) {
	if len(p) > 0 {
		f(string(p))
	}
	return len(p), nil
}

func (d *landDialog) run(m *model) tea.Cmd {
	ctx, cancel := context.WithCancel(m.ctx)
	d.cancel = cancel
	add := func(st style) func(string) {
		return func(lines string) {
			m.send(func(*model) tea.Cmd {
				for row := range strings.SplitSeq(strings.TrimSuffix(lines, "\n"), "\n") {
					d.progress = append(d.progress, span{row, st})
				}
				d.progress = d.progress[max(len(d.progress)-outputLines, 0):]
				return nil
			})
		}
	}
	landing := d.landing
	return m.background(func(context.Context) update {
		defer cancel()
		output := ansi.NewWriter(writerFunc(add(muted)))
		outcome, err := landing.Run(ctx, func(step string) { output.Flush(); add(plain)(step) }, output)
		output.Flush()
		return func(m *model) tea.Cmd {
			d.cancel, d.finished, d.outcome, d.err = nil, true, outcome, err
			return m.report("", nil)
		}
	})
}

// cleanupDialog lists what a cleanup would remove, or what it would lose.
type cleanupDialog struct {
	row     *monitor.Row
	cleanup *land.Cleanup
}

func (m *model) cleanup() tea.Cmd {
	cfg, d := m.cfg, &cleanupDialog{row: m.successors.row()}
	m.open(d)
	return m.background(func(ctx context.Context) update {
		cleanup, err := land.PrepareCleanup(ctx, cfg, d.row.ID)
		return func(m *model) tea.Cmd {
			if d.cleanup = cleanup; err != nil {
				m.close(d)
			}
			return m.report("", err)
		}
	})
}

func (d *cleanupDialog) box(_ *model, width int) box {
	b := box{title: "Clean up " + d.row.Name + " · " + about(d.row), body: checking, hints: []hint{cancelHint}}
	if c := d.cleanup; c != nil && len(c.Refusals) > 0 {
		b.body = stepLines(nil, nil, c.Refusals, width)
	} else if c != nil {
		b.body, b.hints = stepLines(c.Steps, c.Ignored, nil, width), []hint{{"enter", "clean up"}, cancelHint}
	}
	return b
}

func (d *cleanupDialog) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() != "enter" || d.cleanup == nil || len(d.cleanup.Refusals) > 0 {
		return nil, false
	}
	m.close(d)
	return m.act("cleaning up "+d.row.Name, func(ctx context.Context) (string, error) {
		notes, err := d.cleanup.Run(ctx)
		return strings.Join(append([]string{"cleaned up " + d.row.Name}, notes...), " · "), err
	}), true
}
