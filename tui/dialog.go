package tui

import (
	"slices"
	"strings"

	"handoff-tui/internal/text"

	tea "charm.land/bubbletea/v2"
	xansi "github.com/charmbracelet/x/ansi"
)

const widestDialog = 104

// dialog is a box over the screen that takes the keys. It holds all that it acts on, so that the table may change
// beneath it. A key that it does not handle scrolls or closes it.
type dialog interface {
	box(m *model, width int) box
	key(m *model, key tea.KeyPressMsg) (handled bool)
}

// paster is a dialog that takes pasted text.
type paster interface{ paste(tea.PasteMsg) }

// box is what a dialog shows. The body scrolls, and the foot is always in sight.
type box struct {
	title      string
	body, foot []line
	hints      []hint
	tail       bool // keep the end of the body in sight
	focus      int  // a line of the body to keep in sight, counted from 1
}

func (b *box) add(lines ...line) { b.body = append(b.body, lines...) }

func (b *box) addBlank() { b.body = append(b.body, nil) }

// addSection adds lines, if there are any, with a gap after them.
func (b *box) addSection(lines []line) {
	if len(lines) > 0 {
		b.add(lines...)
		b.addBlank()
	}
}

// focusLast keeps the line that was added last in sight.
func (b *box) focusLast() { b.focus = len(b.body) }

func (b *box) addHint(key, label string) { b.hints = append(b.hints, hint{key, label}) }

// frame is a dialog on the stack, with its scroll position.
type frame struct {
	dialog
	top      int
	scrolled bool // by the user, which overrides the box's tail and focus
}

func (m *model) open(d dialog) { m.dialogs = append(m.dialogs, &frame{dialog: d}) }

// openBelow is for a dialog that the user did not just ask for, which must not take the keys of an open one.
func (m *model) openBelow(d dialog) { m.dialogs = slices.Insert(m.dialogs, 0, &frame{dialog: d}) }

// showsDialog is false while a comment, a filter or a search is typed. A dialog that comes unasked waits for the end of
// that, since it would take the next letters for its own keys.
func (m *model) showsDialog() bool {
	typing := m.reviews.draft != nil || m.prompt != nil
	return len(m.dialogs) > 0 && (!typing || m.quitDialog() != nil)
}

func (m *model) top() *frame { return m.dialogs[len(m.dialogs)-1] }

func (m *model) isOpen(d dialog) bool {
	return slices.ContainsFunc(m.dialogs, func(f *frame) bool { return f.dialog == d })
}

func (m *model) close(d dialog) {
	m.dialogs = slices.DeleteFunc(m.dialogs, func(f *frame) bool { return f.dialog == d })
}

func (m *model) dialogKey(key tea.KeyPressMsg) {
	f := m.top()
	if f.key(m, key) {
		f.scrolled = false
		return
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
}

func (m *model) dialogWidth() int { return max(min(m.width-6, widestDialog), 1) }

// dialogRoom is how many lines a dialog has for its body and its foot.
func (m *model) dialogRoom() int {
	const chrome = 4 // two borders, a gap and the hints
	const margins = 4
	if m.height >= roomyHeight {
		return m.height - chrome - margins
	}
	return m.height - chrome
}

// measure gives the box, the first line of its body that shows, and how many do.
func (f *frame) measure(m *model) (b box, top, page int) {
	b = f.box(m, m.dialogWidth())
	room := m.dialogRoom()
	b.foot = b.foot[:min(len(b.foot), max(room-2, 0))]
	page = min(len(b.body), max(room-len(b.foot), 1))
	top = f.top
	if b.tail && !f.scrolled {
		top = len(b.body)
	} else if b.focus > 0 && !f.scrolled {
		top = min(max(top, b.focus-page), b.focus-1)
	}
	return b, max(min(top, len(b.body)-page), 0), page
}

func (f *frame) scroll(m *model, by int) {
	_, top, _ := f.measure(m)
	f.top = max(top+by, 0)
	f.scrolled = true
}

// overlay draws the top dialog over a dimmed screen.
func (m *model) overlay(rows []string) {
	b, top, page := m.top().measure(m)
	width := m.dialogWidth()
	border := func(left string, label line, right string) line {
		label = label.clip(width)
		rule := strings.Repeat("─", width+1-label.width())
		return slices.Concat(styled(left+"─", accent), label, styled(rule+right, accent))
	}
	var more line
	if below := len(b.body) - top - page; below > 0 {
		more = styled(" "+text.Count(below, "more line")+": pgdown ", attention)
	}
	lines := []line{border("╭", styled(" "+b.title+" ", strong), "╮")}
	for _, l := range slices.Concat(b.body[top:top+page], b.foot, []line{nil, hints(b.hints, 1, width)}) {
		lines = append(lines, slices.Concat(styled("│ ", accent), l.fit(width), styled(" │", accent)))
	}
	lines = append(lines, border("╰", more, "╯"))

	x := (m.width - width - 4) / 2
	y := max((m.height-len(lines))*2/5, 0)
	for i := range rows {
		if i < y && i < 2 { // the header stays bright, since its counts may change
			continue
		}
		row := styled(xansi.Strip(rows[i]), faint)
		if i >= y && i < y+len(lines) {
			row = append(line{spaces(x)}, lines[i-y]...)
		}
		rows[i] = m.theme.paint(row, false)
	}
}
