package tui

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/monitor"
)

const flashFor = 5 * time.Second

// How long the screen may go without a frame. Any snapshot brings one sooner.
const (
	fastClock    = 1600 * time.Millisecond // just behind the monitor
	secondsClock = 5 * time.Second         // the table shows seconds
	slowClock    = 20 * time.Second
)

type view int

const (
	successorsView view = iota
	handoffsView
)

// update is a change to the model that background work sends when it has something.
type update func(*model) tea.Cmd

// watcher is what the model asks of the monitor.
type watcher interface {
	Focus(id string)
	Refresh()
}

type model struct {
	ctx     context.Context
	cfg     config.Config
	work    *sync.WaitGroup
	watcher watcher
	send    func(update)
	time    func() time.Time
	clock   *time.Timer
	label   string
	here    git.Checkout
	home    home

	snapshot      *monitor.Snapshot
	now           time.Time
	theme         *theme
	width, height int

	view       view
	successors successors
	handoffs   handoffs
	pane       pane
	opening    bool
	zoomed     bool
	onlyHere   bool
	prompt     *input // the filter or the search, while it is typed
	dialogs    []*frame
	unsent     map[string]*editor // replies that were begun, by session
	notice     line
	noticeAt   time.Time
	focused    string
	running    int // landings and plans that quitting would interrupt
}

func newModel(ctx context.Context, cfg config.Config, s *monitor.Snapshot, work *sync.WaitGroup) *model {
	m := &model{
		ctx:      ctx,
		cfg:      cfg,
		work:     work,
		snapshot: s,
		time:     time.Now,
		now:      s.At,
		theme:    newTheme(either),
		home:     home(cfg.Env.Get("HOME")),
	}
	m.unsent, m.opening = map[string]*editor{}, slices.ContainsFunc(s.Rows, pending)
	m.here, _ = git.Locate(cfg.Dir)
	m.clock = time.AfterFunc(time.Hour, func() { m.send(func(*model) tea.Cmd { return nil }) })
	m.relist()
	return m
}

func pending(r *monitor.Row) bool { return r.Pending }

func (m *model) Init() tea.Cmd {
	m.settle()
	return tea.RequestBackgroundColor
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	m.now = m.time()
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case *monitor.Snapshot:
		m.snapshot = msg
		m.relist()
		if m.opening { // the selection stays at the top while the first readings sort the table
			m.successors.moveTo(0)
			m.opening = slices.ContainsFunc(msg.Rows, pending)
		}
	case update:
		cmd = msg(m)
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		if m.theme = newTheme(light); msg.IsDark() {
			m.theme = newTheme(dark)
		}
	case tea.KeyPressMsg:
		m.notice, m.opening = nil, false
		cmd = m.key(msg)
	case tea.PasteMsg:
		m.paste(msg)
	case tea.MouseClickMsg:
		m.opening = false
		m.click(msg.Mouse())
	case tea.MouseWheelMsg:
		m.opening = false
		m.wheel(msg.Mouse())
	}
	m.settle()
	return m, cmd
}

// settle brings the selection, the pane and the clock in line with whatever has just changed.
func (m *model) settle() {
	l := m.layout()
	m.list().reveal(l.table.height - 1)
	if id := m.successors.selected; id != m.focused {
		m.focused = id
		m.watcher.Focus(id)
	}
	if m.now.Sub(m.noticeAt) >= flashFor {
		m.notice = nil
	}
	next := slowClock
	switch successors := m.view == successorsView; {
	case successors && (m.pane.tab == evidenceTab || m.pane.tab == screenTab):
		next = fastClock
	case m.notice != nil || successors && m.successors.ticking(l.table.height, m.now):
		next = secondsClock
	}
	m.clock.Reset(next)
	m.syncPane(l)
}

// relist applies the snapshot and the filters to both tables.
func (m *model) relist() {
	m.successors.fill(
		m.snapshot,
		func(r *monitor.Row) bool { return !m.onlyHere || r.Workspace.Checkout.Common == m.here.Common },
	)
	m.handoffs.fill(m.snapshot, m.onlyHere, m.here)
}

func (m *model) list() *list {
	if m.view == handoffsView {
		return &m.handoffs.list
	}
	return &m.successors.list
}

func (m *model) key(msg tea.KeyPressMsg) tea.Cmd {
	switch {
	case msg.String() == "ctrl+c":
		return tea.Quit
	case len(m.dialogs) > 0:
		return m.dialogKey(msg)
	case m.prompt != nil:
		return m.promptKey(msg)
	}
	return m.dispatch(msg.String())
}

func (m *model) paste(msg tea.PasteMsg) {
	if len(m.dialogs) > 0 {
		if typist, ok := m.top().dialog.(interface{ paste(tea.PasteMsg) }); ok {
			typist.paste(msg)
		}
	} else if m.prompt != nil {
		m.prompt.update(msg)
		m.applyPrompt()
	}
}

func (m *model) promptKey(msg tea.KeyPressMsg) tea.Cmd {
	switch msg.String() {
	case "enter":
		m.prompt = nil
		return nil
	case "up", "down":
		return m.dispatch(msg.String())
	case "esc":
		m.prompt.set("")
		m.applyPrompt()
		m.prompt = nil
		return nil
	}
	m.prompt.update(msg)
	m.applyPrompt()
	return nil
}

func (m *model) applyPrompt() {
	query := strings.ToLower(m.prompt.value())
	if m.zoomed {
		m.pane.search(query)
		return
	}
	m.list().filter = query
	m.relist()
}

func (m *model) flash(message string, st style) tea.Cmd {
	m.notice, m.noticeAt = styled(message, st), m.now
	return nil
}

// background runs slow work off the UI loop, and applies what it returns. The dashboard waits for it before it exits.
func (m *model) background(work func(context.Context) update) tea.Cmd {
	m.work.Go(func() { m.send(work(m.ctx)) })
	return nil
}

// act runs an action that needs no dialog of its own, and reports how it went.
func (m *model) act(doing string, work func(context.Context) (string, error)) tea.Cmd {
	m.flash(doing+"…", muted)
	return m.background(func(ctx context.Context) update {
		done, err := work(ctx)
		return func(m *model) tea.Cmd { return m.report(done, err) }
	})
}

func (m *model) report(done string, err error) tea.Cmd {
	m.watcher.Refresh()
	if m.notice = nil; err != nil {
		return m.fail(err)
	}
	if done != "" {
		m.flash("✓ "+done, good)
	}
	return nil
}

// fail shows an error until it is dismissed. It goes below any open dialog, so that it cannot take that one's keys.
func (m *model) fail(err error) tea.Cmd {
	m.dialogs = append(
		[]*frame{{dialog: &message{title: "That did not work", text: err.Error(), style: danger}}},
		m.dialogs...)
	return nil
}

func (m *model) click(mouse tea.Mouse) {
	l := m.layout()
	if len(m.dialogs) > 0 || mouse.Button != tea.MouseLeft {
		return
	}
	switch {
	case mouse.Y == 1:
		if i := hit(m.viewTabs(), mouse.X-margin); i >= 0 {
			m.view, m.zoomed = view(i), false
		}
	case l.table.has(mouse) && mouse.Y > l.table.y:
		if i := m.list().top + mouse.Y - l.table.y - 1; i < len(m.list().ids) {
			m.list().moveTo(i)
		}
	case l.pane.has(mouse) && mouse.Y == l.pane.y && m.view == successorsView:
		if i := hit(m.paneTabs(), mouse.X-l.pane.x); i >= 0 {
			m.pane.tab = tab(i)
		}
	}
}

// hit is the tab under a column, or -1.
func hit(tabs []line, x int) int {
	for i, tab := range tabs {
		if x -= tab.width(); x < 0 {
			return i
		}
	}
	return -1
}

func (m *model) wheel(mouse tea.Mouse) {
	const linesPerNotch = 3
	step := map[tea.MouseButton]int{tea.MouseWheelUp: -1, tea.MouseWheelDown: 1}[mouse.Button]
	switch {
	case len(m.dialogs) > 0:
		m.top().scroll(m, step*linesPerNotch)
	case m.layout().table.has(mouse):
		m.list().move(step)
	default:
		m.pane.scroll(step * linesPerNotch)
	}
}
