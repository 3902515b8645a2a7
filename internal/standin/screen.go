package standin

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"handoff-tui/internal/standin/script"
)

const (
	scrollback   = 200 // lines of the conversation that are kept for painting
	recordingCap = 256 << 10
	clearScreen  = "\x1b[2J\x1b[H"
)

// screen is the session's fullscreen UI. As with the real one, `logs` gives what was painted and not a scrollback.
type screen struct {
	cols, rows int
	painted    []string
	recording  string
	viewers    map[*link]bool

	partial string // a reply that is still arriving
	typed   string
	dialog  *dialog
}

// input is a message from `attach` or `logs` to a worker.
type input struct {
	Replay     bool
	Cols, Rows int
	Keys       []byte
}

// frame is a message from a worker.
type frame struct {
	Paint string
	Leave bool // the user asked for the agent view
}

func dim(text string) string { return "\x1b[38;5;246m" + text + "\x1b[39m" }

// hang puts a mark before the first line of a text and indents the others.
func hang(mark, text string) []string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
	return strings.Split(mark+strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", ansi.StringWidth(mark))), "\n")
}

// display gives the lines that show one block of a message.
func display(role string, p part) []string {
	switch {
	case p.Type == "tool_use" && p.Input != nil:
		return append([]string{""}, hang("\x1b[32m●\x1b[39m ", p.Name+"("+subject(&script.Call{Input: *p.Input})+")")...)
	case p.Type == "tool_result":
		lines := hang("  ⎿  ", p.Content)
		if len(lines) > 3 {
			lines = append(lines[:3], fmt.Sprintf("     … +%d lines", len(lines)-3))
		}
		for i := range lines {
			lines[i] = dim(lines[i])
		}
		return lines
	case strings.HasPrefix(p.Text, script.Interrupted):
		return []string{dim("  ⎿  Interrupted · What should Claude do instead?")}
	case role == "user":
		return append([]string{""}, hang("❯ ", p.Text)...)
	}
	return append([]string{""}, hang("● ", p.Text)...)
}

// fit wraps lines and keeps the last rows of them.
func fit(lines []string, cols, rows int) []string {
	var wrapped []string
	for _, line := range lines[max(0, len(lines)-rows):] {
		wrapped = append(wrapped, strings.Split(ansi.Wrap(line, cols, ""), "\n")...)
	}
	return wrapped[max(0, len(wrapped)-rows):]
}

func (w *worker) render() []string {
	s := &w.screen
	rule := dim(strings.Repeat("─", s.cols))
	top := slices.Concat([]string{
		"", " \x1b[1mClaude Code\x1b[22m " + dim("v"+Version+" · simulated"),
		" " + dim(strings.Replace(w.main.dir, os.Getenv("HOME"), "~", 1)),
	}, w.main.shown)
	if s.partial != "" {
		top = append(top, display("assistant", part{Text: s.partial})...)
	}
	footer := "  ⏸ " + w.policy.mode + " mode on · ← for agents"
	var bottom []string
	if s.dialog != nil {
		bottom = slices.Concat([]string{"", rule}, s.dialog.render())
	} else {
		if bottom = []string{""}; w.interrupt != nil {
			bottom, footer = []string{"", "\x1b[38;5;174m✻ Working…\x1b[39m"}, footer+" · esc to interrupt"
		}
		typed := s.typed
		if lines := strings.Count(typed, "\n"); lines > s.rows/4 || len(typed) > s.cols*s.rows/4 {
			typed = fmt.Sprintf("[Pasted text #1 +%d lines]", lines)
		}
		bottom = slices.Concat(bottom, []string{rule}, hang("❯\u00a0", typed), []string{rule, dim(footer)})
	}
	bottom = fit(bottom, s.cols, s.rows)
	top = fit(top, s.cols, s.rows-len(bottom))
	return slices.Concat(top, make([]string, s.rows-len(top)-len(bottom)), bottom)
}

// paint sends the rows that changed to the recording and to every viewer.
func (w *worker) paint() {
	s := &w.screen
	if len(s.recording) > recordingCap {
		s.recording, s.painted = "", nil
	}
	var out strings.Builder
	if s.painted == nil {
		out.WriteString(clearScreen)
		s.painted = make([]string, s.rows)
	}
	for i, line := range w.render() {
		if line != s.painted[i] {
			s.painted[i] = line
			fmt.Fprintf(&out, "\x1b[%d;1H\x1b[K%s", i+1, line)
		}
	}
	if out.Len() == 0 {
		return
	}
	s.recording += out.String()
	for viewer := range s.viewers {
		// A viewer that does not read must not hold up the session. Its keys still count.
		_ = viewer.conn.SetWriteDeadline(time.Now().Add(time.Second))
		if viewer.send(frame{Paint: out.String()}) != nil {
			delete(s.viewers, viewer)
		}
	}
}

// handle serves one `attach` or `logs`.
func (w *worker) handle(l *link) {
	var (
		board    keyboard
		previous key
	)
	for in := (input{}); l.receive(&in) == nil; in = (input{}) {
		w.mu.Lock()
		answer := frame{}
		if in.Replay {
			answer.Paint = w.screen.recording
		}
		if in.Cols > 0 && in.Rows > 0 {
			w.screen.cols, w.screen.rows, w.screen.painted, w.screen.viewers[l] = in.Cols, in.Rows, nil, true
		}
		for _, k := range board.feed(in.Keys) {
			answer.Leave = answer.Leave || w.press(k, k == previous)
			previous = k
		}
		w.paint()
		w.mu.Unlock()
		if answer != (frame{}) {
			_ = l.conn.SetWriteDeadline(time.Time{})
			_ = l.send(answer)
		}
	}
}

// press handles a key, and reports whether it leads to the agent view.
func (w *worker) press(k key, repeated bool) bool {
	s := &w.screen
	switch {
	case k.name == keyLeft && s.typed == "", repeated && (k.name == keyCtrlC || k.name == keyCtrlD):
		return true
	case k.name == keyEsc:
		w.cutShort()
	case k.name == keyCtrlC:
		s.typed = ""
		w.cutShort()
	case s.dialog != nil:
		s.dialog.press(k)
	case k.name != keyEnter:
		s.typed = k.edit(s.typed)
	case s.typed == "/exit":
		s.typed = ""
		return true
	case strings.TrimSpace(s.typed) != "" && len(w.inbox) < cap(w.inbox):
		if w.interrupt != nil {
			w.main.add(record{Type: "queue-operation", Operation: "enqueue"})
		}
		w.inbox <- opening{Text: strings.TrimSpace(s.typed), Origin: "human"}
		s.typed = ""
	}
	return false
}
