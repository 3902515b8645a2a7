package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
	"handoff-tui/relay"
)

// taskDialog is where a task is typed. It outlives its closing, until the task has been launched.
type taskDialog struct {
	editor    *editor
	pastes    []string // each long paste, after the placeholder that stands for it in the editor
	dir       string   // a folder of the repository
	picks     agentPicks
	launching bool
}

func (d *taskDialog) isEmpty() bool { return strings.TrimSpace(d.editor.value()) == "" }

// openTask goes on with the latest task that waits, or begins one.
func (m *model) openTask() {
	t := &m.typed
	t.dialogs = slices.DeleteFunc(t.dialogs, (*taskDialog).isEmpty)
	for _, d := range slices.Backward(t.dialogs) {
		if !d.launching {
			m.open(d)
			return
		}
	}
	d := &taskDialog{editor: newEditor(), dir: m.here.Top}
	if d.dir == "" {
		d.dir = m.repoOptions()[0].value
	}
	if !t.loaded {
		t.loaded, t.saved = true, m.client.TakeLeftTasks()
		d.paste(tea.PasteMsg{Content: t.saved})
	}
	t.dialogs = append(t.dialogs, d)
	m.open(d)
}

// repoOptions starts with the checkout that the dashboard was started in. Outside any, that folder comes last.
func (m *model) repoOptions() []pickerOption {
	option := func(dir, detail string) pickerOption { return pickerOption{dir, m.home.short(dir), detail} }
	var options []pickerOption
	if m.here.Top != "" {
		options = append(options, option(m.here.Top, "where you are"))
	}
	for _, repo := range m.client.KnownRepos(m.snapshot) {
		if repo != m.here.Top {
			options = append(options, option(repo, ""))
		}
	}
	if m.here.Top == "" {
		options = append(options, option(m.cfg.Dir, "where you are, which is no repository"))
	}
	return options
}

func (d *taskDialog) box(m *model, width int) box {
	const fewestLines, mostLines, rest = 4, 16, 12
	b := box{title: "New task", hints: []hint{
		{"enter", "dry run"}, {"ctrl+j", "new line"}, {"tab", "repository"}, {"esc", "keep for later"},
	}}
	lines := d.editor.lines(width-2, max(min(m.height-rest, mostLines), 1))
	if d.editor.value() == "" {
		lines[0] = append(lines[0], span{"What is the successor to do?", muted})
	}
	b.add(indent(styled("❯ ", title), lines)...)
	for len(b.body) < fewestLines {
		b.addBlank()
	}
	b.foot = append([]line{nil}, field("repository", m.home.short(d.dir), strong, width)...)
	return b
}

// paste keeps a long text out of the editor, which would slow down with it and drop its last lines.
func (d *taskDialog) paste(msg tea.PasteMsg) {
	const mostLines, mostBytes = 60, 8 << 10
	pasted := handoff.Decode([]byte(msg.Content))
	msg.Content = pasted
	if lines := strings.Count(strings.TrimSpace(pasted), "\n") + 1; lines > mostLines || len(pasted) > mostBytes {
		msg.Content = fmt.Sprintf("[paste %d: %s]", len(d.pastes)/2+1, text.Count(lines, "line"))
		d.pastes = append(d.pastes, msg.Content, pasted)
	}
	d.editor.update(msg)
}

// text is the task, with its long pastes in their places.
func (d *taskDialog) text() string { return strings.NewReplacer(d.pastes...).Replace(d.editor.value()) }

func (d *taskDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch key.String() {
	case "esc":
		return false
	case "tab":
		m.pick("Repository", m.repoOptions(), d.dir, func(dir string) { d.dir = dir })
	case "enter":
		m.close(d)
		d.openDryRun(m)
	default:
		d.editor.update(key)
	}
	return true
}

func (d *taskDialog) openDryRun(m *model) {
	task := d.text()
	repo := d.dir
	if repo == m.here.Top {
		repo = m.here.Main()
	}
	dialog := newLaunchDialog(relay.LaunchOptions{Task: &task, Repo: d.dir}, &d.picks)
	dialog.task = d
	dialog.agent.recall(m, repo, false)
	m.open(dialog)
	dialog.prepare(m)
}
