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
	panel   panel
}

func dim(text string) string { return "\x1b[38;5;246m" + text + "\x1b[39m" }

func rule(dash string, width int) string { return dim(strings.Repeat(dash, max(width, 0))) }

// namedRule is a rule that ends in the session's name.
func namedRule(name string, width int) string {
	if name == "" {
		return rule("─", width)
	}
	label := " " + ansi.Truncate(oneLine(name), width/2, "…") + " "
	return rule("─", width-ansi.StringWidth(label)-1) + label + rule("─", 1)
}

func shortenHome(path string) string { return strings.Replace(path, os.Getenv("HOME"), "~", 1) }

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
		call := displayName(p.Name) + "(" + subject(script.Call{Input: *p.Input}) + ")"
		return append([]string{""}, hang("\x1b[32m●\x1b[39m ", call)...)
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

// render lays out the screen: the conversation, and below it a dialog or the input box. The panel of changes stands
// beside the conversation and a dialog, and above the input box.
func (w *worker) render() []string {
	s := &w.screen
	width := s.cols - s.panel.width(s.cols)
	var dialog, box []string
	if p := w.openPrompt(); p != nil {
		dialog = append([]string{""}, p.dialog.render(width)...)
		if !p.atStartup {
			dialog = append(dialog, namedRule(w.job.Name, width))
		}
		dialog = fit(dialog, width, s.rows)
	} else {
		box = fit(w.renderInputBox(), s.cols, s.rows)
	}
	free := s.rows - len(dialog) - len(box)
	conversation := fit(w.renderConversation(), width, free)
	rows := slices.Concat(conversation, make([]string, free-len(conversation)), dialog)
	s.panel.drawBeside(rows, s.cols)
	return append(rows, box...)
}

func (w *worker) renderConversation() []string {
	banner := []string{
		"",
		" \x1b[1mClaude Code\x1b[22m " + dim("v"+Version+" · simulated"),
		" " + dim(shortenHome(w.main.dir)),
	}
	lines := slices.Concat(banner, w.main.shown)
	if w.screen.partial != "" {
		lines = append(lines, display("assistant", part{Text: w.screen.partial})...)
	}
	return lines
}

func (w *worker) renderInputBox() []string {
	s := &w.screen
	lines := []string{""}
	footer := "  ⏸ " + w.policy.mode + " mode on · ← for agents"
	if w.interrupt != nil {
		lines = append(lines, "\x1b[38;5;174m✻ Working…\x1b[39m")
		footer += " · esc to interrupt"
	}
	typed := s.typed
	if breaks := strings.Count(typed, "\n"); breaks > s.rows/4 || len(typed) > s.cols*s.rows/4 {
		typed = fmt.Sprintf("[Pasted text #1 +%d lines]", breaks)
	}
	lines = append(lines, namedRule(w.job.Name, s.cols))
	lines = append(lines, hang("❯\u00a0", typed)...)
	return append(lines, rule("─", s.cols), dim(footer))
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
