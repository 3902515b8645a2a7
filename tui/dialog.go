package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	xansi "github.com/charmbracelet/x/ansi"
)

const widestDialog = 104

// dialog holds all that it acts on, so that the table may change beneath it.
type dialog interface {
	box(m *model, width int) box
	key(m *model, key tea.KeyPressMsg) (cmd tea.Cmd, handled bool)
}

// box is what a dialog shows. The body scrolls, and the foot is always in sight.
type box struct {
	title      string
	body, foot []line
	hints      []hint
	tail       bool // keep the end of the body in sight
	focus      int  // a line of the body to keep in sight, counted from 1
}

// frame is a dialog on the stack.
type frame struct {
	dialog
	top      int
	scrolled bool
}

func (m *model) open(d dialog) tea.Cmd {
	m.dialogs = append(m.dialogs, &frame{dialog: d})
	return nil
}

func (m *model) top() *frame { return m.dialogs[len(m.dialogs)-1] }

func (m *model) close(d dialog) {
	m.dialogs = slices.DeleteFunc(m.dialogs, func(f *frame) bool { return f.dialog == d })
}

func (m *model) dialogKey(key tea.KeyPressMsg) tea.Cmd {
	f := m.top()
	if cmd, handled := f.key(m, key); handled {
		f.scrolled = false
		return cmd
	}
	_, _, page := f.measure(m)
	switch key.String() {
	case "esc", "q":
		m.close(f.dialog)
	case "down", "j":
		f.scroll(m, 1)
	case "up", "k":
		f.scroll(m, -1)
	case "pgdown", "space":
		f.scroll(m, page-1)
	case "pgup":
		f.scroll(m, 1-page)
	}
	return nil
}

func (m *model) dialogWidth() int { return max(min(m.width-6, widestDialog), 1) }

// measure gives the box, the first line of its body that shows, and how many do.
func (f *frame) measure(m *model) (b box, top, page int) {
	b = f.box(m, m.dialogWidth())
	const chrome = 4 // two borders, a gap and the hints
	room := m.height - chrome
	if m.height >= roomyHeight {
		room -= 4
	}
	b.foot = b.foot[:min(len(b.foot), max(room-2, 0))]
	page, top = min(len(b.body), max(room-len(b.foot), 1)), f.top
	if b.tail && !f.scrolled {
		top = len(b.body)
	} else if b.focus > 0 && !f.scrolled {
		top = min(max(top, b.focus-page), b.focus-1)
	}
	return b, max(min(top, len(b.body)-page), 0), page
}

func (f *frame) scroll(m *model, by int) {
	_, top, _ := f.measure(m)
	f.top, f.scrolled = max(top+by, 0), true
}

// overlay draws the top dialog over a dimmed screen.
func (m *model) overlay(rows []string) {
	b, top, page := m.top().measure(m)
	width := m.dialogWidth()
	border := func(left string, label line, right string) line {
		label = label.clip(width)
		return slices.Concat(
			styled(left+"─", accent),
			label,
			styled(strings.Repeat("─", width+1-label.width())+right, accent),
		)
	}
	var more line
	if below := len(b.body) - top - page; below > 0 {
		more = styled(fmt.Sprintf(" %d more lines: pgdown ", below), attention)
	}
	lines := []line{border("╭", styled(" "+b.title+" ", strong), "╮")}
	for _, l := range slices.Concat(b.body[top:top+page], b.foot, []line{nil, hints(b.hints, 1, width)}) {
		lines = append(lines, slices.Concat(styled("│ ", accent), l.fit(width), styled(" │", accent)))
	}
	lines = append(lines, border("╰", more, "╯"))

	x, y := (m.width-width-4)/2, max((m.height-len(lines))*2/5, 0)
	for i := range rows {
		if i < y && i < 2 { // the header stays bright, since it may have news
			continue
		}
		behind := styled(xansi.Strip(rows[i]), faint)
		if i >= y && i < y+len(lines) {
			behind = append(line{spaces(x)}, lines[i-y]...)
		}
		rows[i] = m.theme.paint(behind, false)
	}
}

var (
	cancelHint = hint{"esc", "cancel"}
	closeHint  = hint{"esc", "close"}
	checking   = []line{styled("checking…", muted)}
)

// message is a text to read.
type message struct {
	title, text string
	style       style
}

func (d *message) box(_ *model, width int) box {
	return box{title: d.title, body: paragraphs(d.text, d.style, width), hints: []hint{closeHint}}
}

func (d *message) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() == "enter" {
		m.close(d)
	}
	return nil, false
}

// confirmation asks before something is done.
type confirmation struct {
	title, text, verb string
	yes               update
}

func (d *confirmation) box(_ *model, width int) box {
	return box{title: d.title, body: paragraphs(d.text, plain, width), hints: []hint{{"enter", d.verb}, cancelHint}}
}

func (d *confirmation) key(m *model, key tea.KeyPressMsg) (tea.Cmd, bool) {
	if key.String() != "enter" && key.String() != "y" {
		return nil, false
	}
	m.close(d)
	return d.yes(m), true
}

// choice is one line of a menu.
func choice(current bool, key, label, detail string) line {
	l := line{spaces(2), {key + " ", title}, {label, plain}, {"  " + detail, muted}}
	if current {
		l[0], l[2].style = span{"▸ ", title}, strong
	}
	return l
}

// moved applies an arrow key to a menu's cursor, and reports whether it was one.
func moved(cursor *int, key string, choices int) bool {
	by := map[string]int{"down": 1, "j": 1, "up": -1, "k": -1}[key]
	if by != 0 && choices > 0 {
		*cursor = max(min(*cursor+by, choices-1), 0)
	}
	return by != 0 && choices > 0
}

func errorLines(err error, width int) []line {
	if err == nil {
		return nil
	}
	return append([]line{nil}, hanging(styled("✕ ", danger), err.Error(), danger, width)...)
}

func (m *model) isOpen(d dialog) bool {
	return slices.ContainsFunc(m.dialogs, func(f *frame) bool { return f.dialog == d })
}
