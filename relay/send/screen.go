package send

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/internal/agent"
)

// screen is what a pane shows.
type screen struct {
	agent.Pane
	cursor string
}

func (d delivery) capture(ctx context.Context, pane string) (screen, error) {
	out, err := d.run(ctx,
		"display-message", "-p", "-t", pane, "#{cursor_x},#{cursor_y},#{history_size}", ";",
		"capture-pane", "-p", "-e", "-t", pane)
	cursor, shown, _ := strings.Cut(out, "\n")
	return screen{readPane(d.agents, shown), cursor}, err
}

// readPane gives the reading of the first agent that knows the screen for its own, and otherwise just the lines.
func readPane(agents agent.Backends, shown string) agent.Pane {
	shown = strings.TrimRight(shown, "\n ")
	for _, backend := range agents {
		terminal, ok := backend.(agent.Terminal)
		if !ok {
			continue
		}
		if pane := terminal.ReadPane(shown); pane.InputEnd > 0 || pane.Dialog {
			return pane
		}
	}
	return agent.Pane{Lines: strings.Split(xansi.Strip(shown), "\n")}
}

func (s screen) differs(other screen) bool {
	return s.cursor != other.cursor || !slices.Equal(s.Lines, other.Lines)
}

// shows looks for a text however it was wrapped.
func shows(lines []string, text string) bool {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return strings.Contains(squeeze(strings.Join(lines, "")), squeeze(text))
}

func (s screen) prompt() []string { return s.Lines[s.InputStart:s.InputEnd] }

var dialogWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`(?im)^[\s│]*[❯›>]\s*\d+\.\s|esc to cancel|enter to (?:select|confirm|continue)|do you want to .*\?|[\[(]y/n[\])]`,
	)
})

// dialog reports whether Enter might do something other than send a message, in an agent or in any other program.
func (s screen) dialog() bool {
	// Above a prompt is conversation, which may quote a dialog.
	return s.Dialog || dialogWords().MatchString(strings.Join(s.Lines[s.InputStart:], "\n"))
}
