package tui

import (
	"cmp"
	"slices"

	"handoff-tui/internal/patch"
	"handoff-tui/monitor"
	"handoff-tui/relay/review"
)

// reviewActions exist in the zoomed Changes pane. A key that also acts on a successor always has an available action
// here, so that it cannot fall through to that one.
func reviewActions() []action { return slices.Concat(commentActions(), diffActions()) }

func commentActions() []action {
	return []action{
		{
			keys: []string{"enter"}, label: "go to it", help: "go to the listed file or commit",
			unless: unlessListed,
			run:    func(m *model) { m.changesPane().goToListed() },
		},
		{
			keys: []string{"enter", "c"}, label: "comment", help: "comment, or edit a comment", changes: true,
			run: (*model).beginComment,
		},
		{
			keys: []string{"S"}, label: "send", help: "send the comments as one message", changes: true,
			unless: unlessSendable,
			run:    (*model).sendComments,
		},
		{
			keys: []string{"D", "delete"}, label: "delete", help: "delete the comment", changes: true,
			unless: func(m *model) string {
				return unless(m.changesPane().commentAtCursor() != nil, "there is no comment at the cursor")
			},
			run: (*model).confirmDeleteComment,
		},
		{keys: []string{"C"}, help: "the next comment", run: (*model).nextComment},
		{keys: []string{"Y"}, help: "copy the comments", unless: unlessCommented, run: (*model).copyComments},
	}
}

func diffActions() []action {
	return []action{
		{
			keys: []string{"esc"}, label: "all changes", help: "back to all changes",
			unless: func(m *model) string {
				return unless(m.changesPane().view != allChanges && !m.searching(), "all changes are shown")
			},
			run: func(m *model) { m.changesPane().setView(allChanges) },
		},
		{
			keys: []string{"w"}, label: "what is new", help: "only what is new to you",
			suggest: func(m *model) bool { return m.changesPane().view != newChanges },
			run:     (*model).toggleNews,
		},
		{keys: []string{">"}, label: "by commit", help: "the next commit alone", unless: unlessCommits, run: stepCommit(1)},
		{keys: []string{"<"}, help: "the commit before", unless: unlessCommits, run: stepCommit(-1)},
		{
			keys: []string{"F"}, label: "files", help: "the list of files",
			unless: func(m *model) string { return unless(len(m.changesPane().diff().Files) > 0, "no file is shown") },
			run:    func(m *model) { m.changesPane().toFileList() },
		},
		{keys: []string{"o"}, label: "open", help: "open the file at the line", changes: true, run: (*model).openLine},
		{keys: []string{"]"}, label: "next file", help: "the next file", run: stepTo("file", (*changesBody).stepFile, 1)},
		{keys: []string{"["}, help: "the file before", run: stepTo("file", (*changesBody).stepFile, -1)},
		{keys: []string{"}"}, help: "the next change", run: stepTo("change", (*changesBody).stepChange, 1)},
		{keys: []string{"{"}, help: "the change before", run: stepTo("change", (*changesBody).stepChange, -1)},
	}
}

// workActions are those on a successor that lead to its work.
func workActions() []action {
	return []action{
		{
			keys: []string{"d"}, label: "review", help: "review its changes",
			unless:  func(m *model) string { return unless(!m.reviewing(), "this is its review") },
			suggest: anyOf(showsChanges, verdictIs(monitor.Ready, monitor.Blocked, monitor.InReview)),
			run:     func(m *model) { m.pane.tab, m.zoomed = changesTab, true },
		},
		{
			keys: []string{"o"}, label: "browser", help: "open its pull request in the browser",
			unless: func(m *model) string { return unless(m.successors.row().Pull() != nil, "it has no pull request") },
			run:    (*model).openPull,
		},
		{
			keys: []string{"o", "O"}, shown: "o O", help: "open its worktree in the editor", changes: true,
			unless: cannot(monitor.Open),
			run:    (*model).openWorktree,
		},
	}
}

func (m *model) reviewing() bool { return m.zoomed && m.changesPane() != nil }

func showsChanges(m *model) bool { return m.pane.tab == changesTab }

func unlessCommented(m *model) string {
	return unless(len(m.changesPane().comments) > 0, "there is no comment: c begins one on a line")
}

func unlessCommits(m *model) string {
	return unless(len(m.changesPane().steps()) > 0, "there is no commit")
}

func unlessSendable(m *model) string {
	b := m.changesPane()
	switch why := m.successors.row().Can(monitor.Reply); {
	case len(b.comments) == 0:
		return unlessCommented(m)
	case slices.Contains(m.reviews.sending, b.row.ID):
		return "the comments are on their way"
	case len(review.Finished(b.comments)) == 0:
		return "no comment is finished: C goes to one, and enter finishes it"
	case why != nil:
		return why.Cause + "; Y copies the comments"
	}
	return ""
}

func unlessListed(m *model) string {
	b := m.changesPane()
	it := b.items[b.cursor]
	listedThread := it.kind == textItem && it.thread != nil
	return unless(it.kind == commitItem || it.kind == listedFileItem || listedThread, "the cursor is on nothing listed")
}

func stepCommit(by int) func(*model) { return func(m *model) { m.changesPane().stepCommit(by) } }

func stepTo(what string, step func(*changesBody, int) bool, by int) func(*model) {
	return func(m *model) {
		if !step(m.changesPane(), by) {
			m.flash("no further "+what, muted)
		}
	}
}

func (m *model) nextComment() {
	if why := unlessCommented(m); why != "" {
		m.flash(why, warning)
		return
	}
	m.changesPane().nextComment()
}

func (m *model) toggleNews() {
	if b := m.changesPane(); b.view == newChanges {
		b.setView(allChanges)
	} else {
		b.setView(newChanges)
	}
}

func (m *model) openWorktree() {
	r := m.successors.row()
	m.inEditor(func() error { return m.client.EditWorktree(r) })
}

// openLine opens the worktree if the cursor is on no file. For a removed line it opens the one that replaced it.
func (m *model) openLine() {
	b := m.changesPane()
	r, it := m.successors.row(), b.items[b.cursor]
	if it.file == nil {
		m.openWorktree()
		return
	}
	l := it.line()
	if l != nil && l.Kind == patch.Removed {
		l = cmp.Or(it.hunk.Counterpart(it.index), l)
	}
	m.inEditor(func() error { return m.client.EditLine(r, it.file, l) })
}

// inEditor has the worktree read again afterwards, since the user may have changed it.
func (m *model) inEditor(edit foreground) {
	m.inForeground(edit, func(err error) {
		m.client.Refresh()
		if err != nil {
			m.flash("✕ "+err.Error(), danger)
		}
	})
}
