package send

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	xansi "github.com/charmbracelet/x/ansi"
)

// screen is what a pane shows.
type screen struct {
	cursor string
	lines  []string
	styled []string // the same lines with their colours
}

func (t tmux) capture(ctx context.Context, pane string) (screen, error) {
	out, err := t.run(ctx, "display-message", "-p", "-t", pane, "#{cursor_x},#{cursor_y},#{history_size}", ";", "capture-pane", "-p", "-e", "-t", pane)
	cursor, shown, _ := strings.Cut(out, "\n")
	return newScreen(cursor, shown), err
}

func newScreen(cursor, shown string) screen {
	s := screen{cursor: cursor, styled: strings.Split(strings.TrimRight(shown, "\n "), "\n")}
	for _, line := range s.styled {
		s.lines = append(s.lines, xansi.Strip(line))
	}
	return s
}

func (s screen) differs(other screen) bool {
	return s.cursor != other.cursor || !slices.Equal(s.lines, other.lines)
}

// shows looks for a text however it was wrapped.
func shows(lines []string, text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return strings.Contains(squeeze(strings.Join(lines, "")), squeeze(text))
}

func isRule(line string) bool {
	return strings.HasPrefix(strings.TrimLeft(line, " ╭╰"), "────────")
}

// box finds Claude Code's prompt: the lines between the last two rules, the first of which starts with its mark.
// It gives an empty range when there is none.
func (s screen) box() (start, end int) {
	for i, line := range slices.Backward(s.lines) {
		switch {
		case !isRule(line):
		case end == 0:
			end = i
		case strings.HasPrefix(s.lines[i+1], "❯") || strings.HasPrefix(s.lines[i+1], ">"):
			return i + 1, end
		default:
			return 0, 0
		}
	}
	return 0, 0
}

func (s screen) prompt() []string {
	start, end := s.box()
	return s.lines[start:end]
}

// drafting reports whether someone has begun to type in the prompt. A suggestion there is dim.
func (s screen) drafting() bool {
	start, end := s.box()
	return end > 0 && strings.TrimSpace(strings.TrimLeft(s.lines[start], "❯>")) != "" && !dim().MatchString(s.styled[start])
}

var (
	dim         = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[(?:0;)?2m`) })
	dialogWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[\s│]*[❯›>]\s*\d+\.\s|esc to cancel|enter to (?:select|confirm|continue)|do you want to .*\?|[\[(]y/n[\])]`)
	})
)

// dialog reports whether Enter might do something other than send a message.
func (s screen) dialog() bool {
	// Above a prompt is conversation, which may quote a dialog.
	start, end := s.box()
	// Claude Code draws every dialog under a rule and in place of its prompt, also those whose words are not known here.
	return end == 0 && slices.ContainsFunc(s.lines, isRule) || dialogWords().MatchString(strings.Join(s.lines[start:], "\n"))
}
