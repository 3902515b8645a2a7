package tui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

const (
	flashFor  = 5 * time.Second
	paneGrace = 10 * time.Millisecond // how long a frame waits for the content of a pane
)

// How long the screen may go without a frame. Any snapshot brings one sooner.
const (
	fastClock    = 1600 * time.Millisecond // while a pane shows what changes by itself
	secondsClock = 5 * time.Second         // while the table shows seconds
	slowClock    = 20 * time.Second
)

type view int

const (
	successorsView view = iota
	handoffsView
	activityView
)

// update is a change to the model. A goroutine sends it, and Update runs it on the UI loop.
type update func()

type model struct {
	ctx        context.Context
	cfg        config.Config
	client     client
	goroutines sync.WaitGroup
	send       func(update)
	exec       func(tea.ExecCommand, tea.ExecCallback) tea.Cmd
	showEarly  func(frame string) // see earlyScreen
	time       func() time.Time
	clock      *time.Timer // asks for a frame when nothing else has
	label      string
	here       git.Checkout // where the dashboard was started
	home       home

	snapshot      *monitor.Snapshot
	now           time.Time
	theme         *theme
	width, height int
	frame         string // the latest that was drawn

	view         view
	successors   successors
	handoffs     handoffs
	activity     activityTable
	pane         pane
	reviews      reviews
	feedbacks    feedbacks
	seen         seenRows
	details      details
	starting     bool // the first readings still sort the table, and the selection stays at its top
	zoomed       bool
	hideCalls    bool // in every log
	onlyHere     bool
	prompt       *input // the filter or the search, while it is typed
	dialogs      []*frame
	unsent       map[string]*editor             // replies that were begun, by session
	landings     map[string]*landProgressDialog // that are under way, by session
	descriptions map[string]*land.Description   // of pull requests, as edited and not yet published, by session
	typed        typedTasks
	notice       line
	noticeAt     time.Time
	focused      monitor.Focus // as the monitor was last told
	tasks        []*task
	written      done    // closed once every write so far has ended
	command      tea.Cmd // what Bubble Tea does after this Update: quit, or give up the terminal
}

func newModel(ctx context.Context, cfg config.Config, c client, s *monitor.Snapshot) *model {
	m := &model{
		ctx:          ctx,
		cfg:          cfg,
		client:       c,
		snapshot:     s,
		exec:         tea.Exec,
		showEarly:    func(string) {},
		time:         time.Now,
		now:          s.At,
		theme:        newTheme(either),
		home:         home(cfg.Env.Get("HOME")),
		pane:         pane{body: &textBody{}},
		seen:         c.Seen(),
		unsent:       map[string]*editor{},
		landings:     map[string]*landProgressDialog{},
		descriptions: map[string]*land.Description{},
		starting:     anyPending(s),
	}
	m.clock = time.AfterFunc(time.Hour, func() { m.send(func() {}) })
	m.fillTables()
	return m
}

func anyPending(s *monitor.Snapshot) bool {
	return slices.ContainsFunc(s.Rows, func(r *monitor.Row) bool { return r.Pending })
}

func (m *model) Init() tea.Cmd {
	m.sync()
	return tea.RequestBackgroundColor
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now = m.time()
	m.command = nil
	switch msg := msg.(type) {
	case *monitor.Snapshot:
		m.setSnapshot(msg)
	case update:
		msg()
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		m.theme = themeFor(msg.IsDark())
	case tea.KeyPressMsg:
		m.notice = nil
		m.starting = false
		m.markRead()
		m.key(msg)
		m.markRead()
	case tea.PasteMsg:
		m.paste(msg)
	case tea.MouseClickMsg:
		m.starting = false
		m.click(msg.Mouse())
		m.markRead()
	case tea.MouseWheelMsg:
		m.starting = false
		m.wheel(msg.Mouse())
	}
	if m.quitDialog() != nil && len(m.tasks) == 0 {
		m.quit()
	}
	m.sync()
	return m, m.command
}

func (m *model) setSnapshot(s *monitor.Snapshot) {
	m.snapshot = s
	m.dropLostMarks()
	m.fillTables()
	if m.starting {
		m.successors.moveTo(0)
		m.starting = anyPending(s)
	}
}

// sync brings the selection, the notice, the clock and the pane in line with whatever has just changed.
func (m *model) sync() {
	l := m.layout()
	m.list().reveal(l.table.height - m.tableHeadings())
	zoomed := m.zoomed && m.view == successorsView
	if focus := (monitor.Focus{ID: m.successors.selected, Zoomed: zoomed}); focus != m.focused {
		m.focused = focus
		m.client.Focus(focus)
	}
	if m.now.Sub(m.noticeAt) >= flashFor {
		m.notice = nil
	}
	m.syncTypedTasks()
	m.syncActivity()
	m.syncDetails()
	m.syncPane(l)
	m.syncChanges(l.pane.width)
	m.clock.Reset(m.nextFrame(l))
}

// nextFrame is how long the screen stays true if nothing happens.
func (m *model) nextFrame(l layout) time.Duration {
	showsSuccessors := m.view == successorsView
	paneIsLive := m.pane.tab == evidenceTab || m.pane.tab == screenTab
	switch {
	case m.awaitsPane():
		return paneGrace
	case showsSuccessors && paneIsLive:
		return fastClock
	case m.notice != nil, m.changesPane() != nil, showsSuccessors && m.successors.showsSeconds(l.table.height, m.now):
		return secondsClock
	}
	return slowClock
}

// fillTables applies the snapshot and the filters to the tables.
func (m *model) fillTables() {
	wanted := func(r *monitor.Row) bool { return !m.onlyHere || r.Workspace.Checkout.Common == m.here.Common }
	m.successors.fill(m.snapshot, wanted)
	m.handoffs.fill(m.snapshot, m.onlyHere, m.here)
	if m.view == activityView {
		m.activity.fill()
	}
}

// list is the selection of the current view.
func (m *model) list() *list {
	switch m.view {
	case handoffsView:
		return &m.handoffs.list
	case activityView:
		return &m.activity.list
	}
	return &m.successors.list
}

func (m *model) setView(v view) {
	if m.view != activityView {
		m.activity.marked = m.lastSeenEntry()
	}
	m.view = v
	m.zoomed = false
}

// selectRow selects a successor, now or when it appears.
func (m *model) selectRow(id string) {
	m.setView(successorsView)
	m.successors.filter = ""
	m.successors.awaited = id
	m.fillTables()
}

// flash puts a notice in the footer, until the next key or for a few seconds.
func (m *model) flash(message string, st style) {
	m.notice = styled(message, st)
	m.noticeAt = m.now
}
