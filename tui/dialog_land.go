package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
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
	current  string // the step that is being tried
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

func refusalLines(refusals refusal.List, width int) []line {
	var lines []line
	for _, r := range refusals {
		lines = append(lines, hanging(styled("✕ ", danger), r.Error(), danger, width)...)
	}
	return lines
}

func stepLines(steps []string, bulky []land.Bulky, width int) []line {
	var lines []line
	for i, step := range steps {
		lines = append(lines, hanging(styled(fmt.Sprint(i+1, ". "), accent), step, plain, width)...)
	}
	if len(bulky) > 0 {
		lines = append(lines, heading("Ignored files that are too bulky to keep")...)
	}
	for _, b := range bulky {
		lines = append(lines, styled(b.String(), warning))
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
	if len(l.Obstacles) > 0 {
		b.body = refusalLines(l.Obstacles, width)
		if l.Remote != "" {
			b.hints = []hint{{"p", "push on/off"}, cancelHint}
		}
		return b
	}
	if len(l.Conflicts) > 0 {
		b.body = append(
			hanging(
				styled("! ", attention),
				"It will conflict in "+text.Some(l.Conflicts)+". Go on, and you can hand that to the successor.",
				attention,
				width,
			),
			nil,
		)
	}
	b.body, b.hints = append(b.body, stepLines(l.Steps, l.Bulky, width)...), nil
	if len(l.Refusals) == 0 {
		b.hints = append(b.hints, hint{"enter", "land"})
	}
	if len(l.OutOfScope) > 0 {
		b.body, b.hints = append(
			b.body,
			nil,
			styled("Out of scope: tick each file that may land", attention),
		), append(
			b.hints,
			hint{"space", "tick"},
		)
	}
	for i, path := range l.OutOfScope {
		tick := "[ ]"
		if slices.Contains(d.options.Allow, path) {
			tick = "[x]"
		}
		if b.body = append(b.body, choice(i == d.cursor, tick, path, "")); i == d.cursor {
			b.focus = len(b.body)
		}
	}
	if l.NeedsGate {
		b.foot = append(
			[]line{nil},
			paragraphs(
				"No gate is committed in .handoff-tui.toml on "+l.Base+". Press g to give a command that must pass, or N to land without one.",
				attention,
				width,
			)...)
		b.hints = append(b.hints, hint{"N", "no gate"})
	}
	if b.hints = append(b.hints, hint{"g", "gate"}); l.Remote != "" || d.options.NoPush {
		b.hints = append(b.hints, hint{"p", "push on/off"})
	}
	if b.hints = append(b.hints, cancelHint); d.gate != nil {
		b.foot, b.hints = []line{
			nil,
			append(styled("gate: ", title), d.gate.line(width-6)...),
		}, []hint{
			{"enter", "keep"},
			{"esc", "undo"},
		}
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
		b.body = append(b.body, hanging(styled("… ", muted), d.current, muted, width)...)
		return b
	}
	if b.hints = []hint{closeHint}; d.err == nil {
		b.body = append(b.body, nil, styled("✓ landed in "+d.landing.Base+" as "+git.Short(d.outcome.Commit), good))
	}
	b.body = append(b.body, errorLines(d.err, width)...)
	for _, note := range d.outcome.Notes {
		b.body = append(b.body, hanging(styled("  ", plain), note, plain, width)...)
	}
	if d.handBack() != nil {
		b.hints = []hint{{"h", "hand it to the successor"}, closeHint}
	}
	return b
}

// handBack is how the successor can be asked to mend what stopped the landing, or nil.
func (d *landDialog) handBack() func(context.Context, config.Config) error {
	if d.row.Session == nil {
		return nil
	}
	if conflict, ok := errors.AsType[*land.ConflictError](d.err); ok {
		return func(ctx context.Context, cfg config.Config) error { return land.HandBack(ctx, cfg, d.row.ID, conflict) }
	}
	if red, ok := errors.AsType[*land.GateError](d.err); ok {
		return func(ctx context.Context, cfg config.Config) error { return land.HandBackGate(ctx, cfg, d.row.ID, red) }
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
	case k == "g" && len(d.landing.Obstacles) == 0:
		d.gate = newInput(strings.Join(d.options.Gates, " && "))
		return nil, true
	case k == "N" && (d.landing.NeedsGate || d.options.NoGate):
		d.options.NoGate = !d.options.NoGate
	case k == "p":
		d.options.NoPush = !d.options.NoPush
	case k == "space" && d.cursor < len(d.landing.OutOfScope):
		path := d.landing.OutOfScope[d.cursor]
		if i := slices.Index(d.options.Allow, path); i >= 0 {
			d.options.Allow = slices.Delete(d.options.Allow, i, i+1)
		} else {
			d.options.Allow = append(d.options.Allow, path)
		}
	case k == "enter" && d.ready && len(d.landing.Refusals) == 0:
		return d.run(m), true
	default:
		return nil, moved(&d.cursor, k, len(d.landing.OutOfScope))
	}
	return d.check(m), true
}

func (d *landDialog) afterwards(m *model, key string) (tea.Cmd, bool) {
	cfg, handBack := m.cfg, d.handBack()
	switch {
	case key == "enter":
		m.close(d)
	case key == "h" && handBack != nil:
		m.close(d)
		m.act("handing it to "+d.row.Name, func(ctx context.Context) (string, error) {
			return "delivered to " + d.row.Name, handBack(ctx, cfg)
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
				d.current = ""
				d.progress = d.progress[max(len(d.progress)-outputLines, 0):]
				return nil
			})
		}
	}
	begin := func(step string) { m.send(do(func(*model) { d.current = step })) }
	landing := d.landing
	return m.background(func(context.Context) update {
		defer cancel()
		output := ansi.NewWriter(writerFunc(add(muted)))
		outcome, err := landing.Run(ctx, land.Progress{Output: output, Begin: begin, Step: func(step string) {
			output.Flush()
			add(plain)(step)
		}})
		output.Flush()
		return func(m *model) tea.Cmd {
			d.cancel, d.finished, d.outcome, d.err = nil, true, outcome, err
			return m.report("", nil)
		}
	})
}
