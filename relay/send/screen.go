package send

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/internal/claude"
)

// screen is what a pane shows.
type screen struct {
	claude.View
	cursor string
}

func (t tmux) capture(ctx context.Context, pane string) (screen, error) {
	out, err := t.run(ctx,
		"display-message", "-p", "-t", pane, "#{cursor_x},#{cursor_y},#{history_size}", ";",
		"capture-pane", "-p", "-e", "-t", pane)
	cursor, shown, _ := strings.Cut(out, "\n")
	return newScreen(cursor, shown), err
}

func newScreen(cursor, shown string) screen {
	draw := func(styled []byte) []string { return strings.Split(xansi.Strip(string(styled)), "\n") }
	return screen{claude.NewView([]byte(strings.TrimRight(shown, "\n ")), draw), cursor}
}

func (s screen) differs(other screen) bool {
	return s.cursor != other.cursor || !slices.Equal(s.Lines, other.Lines)
}

// shows looks for a text however it was wrapped.
func shows(lines []string, text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return strings.Contains(squeeze(strings.Join(lines, "")), squeeze(text))
}

func (s screen) prompt() []string {
	start, end := s.Box()
	return s.Lines[start:end]
}

var dialogWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?im)^[\s│]*[❯›>]\s*\d+\.\s|esc to cancel|enter to (?:select|confirm|continue)|do you want to .*\?|[\[(]y/n[\])]`,
	)
})

// dialog reports whether Enter might do something other than send a message, in Claude Code or in any other program.
func (s screen) dialog() bool {
	// Above a prompt is conversation, which may quote a dialog.
	start, end := s.Box()
	// Claude Code draws every dialog under a rule and in place of its prompt, also those whose words are not known here.
	replacesPrompt := end == 0 && s.Framed()
	return replacesPrompt || dialogWords().MatchString(strings.Join(s.Lines[start:], "\n"))
}
