package tui

import (
	"context"
	"slices"

	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
)

// changesView is which part of a session's work the Changes pane shows.
type changesView int

const (
	allChanges changesView = iota
	newChanges
	oneCommit
)

// changes is the content of the Changes pane.
type changes struct {
	branch.Changes
	row     *monitor.Row
	summary line
	err     error
	reviewState
}

// reviewState is what the reader has seen of the whole diff, and what is new in it.
type reviewState struct {
	seen     patch.Seen // up to the moment at which that diff replaced another, or the pane was opened
	baseline patch.Seen // what "new" is measured against. It stands still while only what is new is shown
	news     *patch.News
}

func reviewStateOf(d *patch.Diff, seen, baseline patch.Seen) reviewState {
	return reviewState{seen, baseline, baseline.News(d)}
}

// changesBody is the Changes pane: a list of commits, a list of files, and a diff with the comments on it.
type changesBody struct {
	changes
	viewport
	width  int
	loaded bool

	view changesView
	left bookmark // where the reader has left the view of all changes

	commit        git.Logged  // of the view of one; the zero commit stands for what is uncommitted
	commitDiff    *patch.Diff // nil until it has been read
	commitErr     error
	commitRead    bool // commitDiff is up to date
	commitFetcher fetcher

	shown *patch.Shown // the lines that have been on the screen since Diff arrived

	comments    []ledger.Comment
	commentsErr error
	draft       *commentDraft // the one of comments that is being typed, or nil

	feedback *pullFeedback // nil until it has been read

	items       []changesItem
	numberWidth int
	drawn       map[int][]line // the rows of the items that were lately in sight

	query   string
	matches []int
	current int
}

// newChangesBody stands in the pane until the first load has ended, so that no key which is meant for the diff acts on
// the session instead.
func newChangesBody(r *monitor.Row) *changesBody {
	b := &changesBody{shown: &patch.Shown{}}
	b.row, b.Diff = r, &patch.Diff{}
	b.reviewState = reviewStateOf(b.Diff, nil, nil)
	b.list = b
	b.build()
	return b
}

// changesLoader gives no loader unless one is due, since making it takes a copy of what has been shown.
func (m *model) changesLoader(r *monitor.Row) (loader, version) {
	if m.changesPane() == nil {
		m.pane.body = newChangesBody(r)
	}
	b, wanted := m.changesPane(), version{branch: r.Branch, verdict: r.Verdict}
	tooEarly := r.Branch == nil && r.Pending
	if tooEarly || (b.loaded && wanted == m.pane.version) {
		return nil, wanted
	}
	return m.loadChanges(r, b), wanted
}

func (m *model) loadChanges(r *monitor.Row, before *changesBody) loader {
	c, summary, written := m.client, changesSummary(m.snapshot, r), m.written
	if !before.loaded {
		return func(ctx context.Context) content {
			written.wait()
			read, err := c.Changes(ctx, r)
			seen := c.ChangesSeen(r)
			return changes{read, r, summary, err, reviewStateOf(read.Diff, seen, seen)}
		}
	}
	old, shown := before.changes, before.shown.Clone()
	showsNews := before.view == newChanges
	return func(ctx context.Context) content {
		read, err := c.Changes(ctx, r)
		unreadable := err != nil && len(read.Diff.Files) == 0
		if unreadable || read.Diff.Equal(old.Diff) {
			read.Diff = old.Diff
			return changes{Changes: read, row: r, summary: summary, err: err}
		}
		seen := old.seen.With(old.Diff, shown)
		baseline := seen
		if showsNews {
			baseline = old.baseline
		}
		return changes{read, r, summary, err, reviewStateOf(read.Diff, seen, baseline)}
	}
}

func changesSummary(s *monitor.Snapshot, r *monitor.Row) line {
	b := r.Branch
	hasBranch := b != nil && (b.Tip != "" || r.Verdict == monitor.Landed)
	if !hasBranch {
		return styled("No changes of its own: "+s.BranchReading(r)+".", muted)
	}
	summary, st := b.Summary(), plain
	switch {
	case r.Verdict == monitor.Landed:
		summary = "landed " + r.Reason
	case b.Landed():
		summary = "landed"
	case !b.Unlanded():
		return styled("No commit and no uncommitted file so far, on "+b.Name+".", muted)
	case len(b.OutOfScope)+len(b.Conflicts) > 0:
		st = warning
	}
	return line{{b.Name, strong}, {" → " + b.Base + "  ", muted}, {summary, st}}
}

func (c changes) into(shown body) body {
	b, ok := shown.(*changesBody)
	if !ok {
		return shown
	}
	place := b.bookmark()
	if c.Diff == b.Diff {
		c.reviewState = b.reviewState
	} else {
		b.shown = &patch.Shown{}
	}
	b.changes, b.loaded = c, true
	if b.view == oneCommit {
		b.followCommit()
	}
	b.build()
	b.restore(place)
	return b
}

// changesPane is the Changes pane if that is shown, and otherwise nil.
func (m *model) changesPane() *changesBody {
	b, _ := m.pane.body.(*changesBody)
	return b
}

// syncChanges starts the readings that the Changes pane lacks, and notes what it shows.
func (m *model) syncChanges(width int) {
	b := m.changesPane()
	if b != nil {
		b.resize(width)
		b.fit(m.pane.height)
	}
	if b != nil && b.loaded {
		m.syncCommit(b)
		m.syncComments(b)
		m.syncFeedback(b)
	}
	m.syncSeen(b)
}

// diff is that of the current view.
func (b *changesBody) diff() *patch.Diff {
	switch {
	case b.view == allChanges:
		return b.Diff
	case b.view == newChanges:
		return b.news.Diff
	case b.commitDiff == nil:
		return &patch.Diff{}
	}
	return b.commitDiff
}

func (b *changesBody) setView(view changesView) {
	switch b.view {
	case allChanges:
		b.left = b.bookmark()
	case newChanges: // what it showed is no longer new
		b.reviewState = reviewStateOf(b.Diff, b.seen, b.seen.With(b.Diff, *b.shown))
	}
	b.view = view
	b.commitFetcher.drop()
	b.commitDiff, b.commitErr = nil, nil
	b.commitRead = false
	b.build()
	b.rewind()
	if view == allChanges {
		b.restore(b.left)
	}
}

// steps lists what the view by commit goes through: the commits, oldest first, and then what is uncommitted.
func (b *changesBody) steps() []git.Logged {
	steps := slices.Clone(b.Commits)
	slices.Reverse(steps)
	if b.row.HasUncommitted() {
		steps = append(steps, git.Logged{})
	}
	return steps
}

func (b *changesBody) showCommit(commit git.Logged) {
	b.commit = commit
	b.setView(oneCommit)
}

// stepCommit goes on to a later commit or back to an earlier one. Beyond either end lies the view of all changes.
func (b *changesBody) stepCommit(by int) {
	steps := b.steps()
	next := slices.Index(steps, b.commit) + by
	if b.view != oneCommit {
		next = 0
		if by < 0 {
			next = len(steps) - 1
		}
	}
	if next < 0 || next >= len(steps) {
		b.setView(allChanges)
		return
	}
	b.showCommit(steps[next])
}

// followCommit keeps the view of one commit after a reload. A commit that was rewritten is known by its subject, and
// what was uncommitted is in the newest commit.
func (b *changesBody) followCommit() {
	steps := b.steps()
	if len(steps) == 0 {
		b.setView(allChanges)
		return
	}
	if !slices.Contains(steps, b.commit) {
		i := slices.IndexFunc(steps, func(c git.Logged) bool { return c.Subject == b.commit.Subject })
		if i < 0 {
			i = len(steps) - 1
		}
		b.commit = steps[i]
	}
	b.commitFetcher.drop()
	b.commitRead = false
}

func (m *model) syncCommit(b *changesBody) {
	if b.view != oneCommit || b.commitRead || b.commitFetcher.inFlight() {
		return
	}
	r, commit, whole := b.row, b.commit, b.Diff
	read := func(ctx context.Context) (*patch.Diff, error) {
		d, err := m.client.CommitDiff(ctx, r, commit)
		patch.Relate(d, whole)
		return d, err
	}
	fetch(m, &b.commitFetcher, read, func(d *patch.Diff, err error) {
		b.commitDiff, b.commitErr = d, err
		b.commitRead = true
		b.rebuild()
	})
}
