package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/plan"
)

// foreground is work that takes over the terminal.
type foreground func() error

func (f foreground) Run() error        { return f() }
func (foreground) SetStdin(io.Reader)  {}
func (foreground) SetStdout(io.Writer) {}
func (foreground) SetStderr(io.Writer) {}

func (m *model) attach() tea.Cmd {
	ctx, cfg, id := m.ctx, m.cfg, m.successors.selected
	return tea.Exec(
		foreground(func() error { return relay.Attach(ctx, cfg, id, os.Stdin, os.Stdout) }),
		func(err error) tea.Msg {
			return update(func(m *model) tea.Cmd { return m.report("", err) })
		},
	)
}

// edit opens the user's editor, and then goes on with after, which may be nil.
func (m *model) edit(path string, after update) tea.Cmd {
	return tea.ExecProcess(relay.Editor(m.cfg, path), func(err error) tea.Msg {
		return update(func(m *model) tea.Cmd {
			if err != nil {
				return m.fail(fmt.Errorf("the editor failed (%w): set $EDITOR; the text is in %s", err, path))
			} else if after == nil {
				return nil
			}
			return after(m)
		})
	})
}

func (m *model) stop() tea.Cmd {
	cfg, r := m.cfg, m.successors.row()
	return m.open(&confirmation{
		title: "Stop " + r.Name + "?",
		verb:  "stop",
		text:  about(r) + "\n\nIts conversation, its commits and its files stay, and c continues it.",
		yes: func(m *model) tea.Cmd {
			return m.act("stopping "+r.Name, func(ctx context.Context) (string, error) {
				_, err := relay.StopNamed(ctx, cfg, r.ID, false)
				return "stopped " + r.Name, err
			})
		},
	})
}

// about tells a row from others of its name.
func about(r *monitor.Row) string {
	if r.BranchName() == "" {
		return r.ID + " in " + r.Workspace.Dir
	}
	return r.ID + " on " + r.BranchName()
}

func (m *model) resume() tea.Cmd {
	cfg, r := m.cfg, m.successors.row()
	if r.Plan != nil {
		return m.drive(r.ID)
	}
	return m.act("continuing "+r.Name, func(ctx context.Context) (string, error) {
		return "continued " + r.Name, relay.Continue(ctx, cfg, r.ID)
	})
}

func (m *model) resumeAll() tea.Cmd {
	cfg := m.cfg
	return m.act("continuing the dead sessions", func(ctx context.Context) (string, error) {
		woken, err := relay.ContinueAll(ctx, cfg)
		return "continued " + text.Count(len(woken), "session"), err
	})
}

func (m *model) amend() tea.Cmd {
	cfg, r := m.cfg, m.successors.row()
	return m.background(func(ctx context.Context) update {
		amendment, err := relay.PrepareRelaunch(ctx, cfg, r.ID)
		path := ""
		if err == nil {
			path, err = amendment.File()
		}
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.fail(err)
			}
			return m.edit(path, func(m *model) tea.Cmd { return m.relaunch(amendment, path) })
		}
	})
}

func (m *model) relaunch(amendment *relay.Relaunch, path string) tea.Cmd {
	r := amendment.Row
	m.flash("relaunching "+r.Name+"…", muted)
	return m.background(func(ctx context.Context) update {
		started, err := amendment.RunEdited(ctx, path)
		return func(m *model) tea.Cmd {
			if errors.Is(err, relay.ErrUnchanged) {
				return m.flash("not relaunched: "+err.Error()+", at the end of the text", warning)
			}
			if err == nil && r.PlanID != "" {
				m.drive(r.PlanID)
			}
			return m.started(r.Name, started, err)
		}
	})
}

// started shows a new successor.
func (m *model) started(name string, s relay.Started, err error) tea.Cmd {
	if err == nil {
		m.show(s.ID)
	}
	return m.report(strings.Join(append([]string{"launched " + name + " as " + s.ID}, s.Notes...), " · "), err)
}

// show selects a row, now or when it appears.
func (m *model) show(id string) {
	m.view, m.zoomed, m.successors.filter, m.successors.awaited = successorsView, false, "", id
	m.relist()
}

// drive runs a plan for as long as the dashboard is open, unless something else does.
func (m *model) drive(id string) tea.Cmd {
	driver := &plan.Driver{Config: m.cfg, ID: id, Patient: true, Progress: func(string) {}}
	m.running++
	return m.background(func(ctx context.Context) update {
		_, err := driver.Drive(ctx)
		return func(m *model) tea.Cmd {
			if m.running--; errors.Is(err, plan.ErrAttended) || errors.Is(err, plan.ErrCleaned) {
				return nil
			}
			return m.report("", err)
		}
	})
}

func (m *model) dismiss() tea.Cmd {
	cfg, l := m.cfg, *m.handoffs.row()
	return m.act("saving", func(context.Context) (string, error) {
		if l.Dismissed {
			return "brought back", relay.Dismiss(cfg, l, false)
		}
		return "dismissed; the file stays, and v shows it", relay.Dismiss(cfg, l, true)
	})
}
