package claude

import (
	"context"
	"hash/crc32"
	"slices"
	"strings"

	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

// Screen is what a live session's terminal shows.
func (b *Backend) Screen(ctx context.Context, id string) (ansi.Screen, error) {
	out, err := b.run(ctx, queryTimeout, "", "logs", id)
	if err != nil {
		return ansi.Screen{}, err
	}
	return ansi.Replay(out[max(len(out)-ansi.MaxRecording, 0):]), nil
}

// view is a live session's screen. If that cannot be read it is empty, and so shows no call and no choice.
func (b *Backend) view(ctx context.Context, id string) View {
	screen, _ := b.Screen(ctx, id)
	return View{Lines: withoutPanel(screen.Lines)}
}

// Grants reads the wider choices of the dialog that is open.
func (b *Backend) Grants(ctx context.Context, id string) []agent.Option {
	return b.view(ctx, id).grants()
}

// Progress sums up the spinner's count of tokens, which grows while the model thinks or writes a tool's input.
func (b *Backend) Progress(screen ansi.Screen) uint32 {
	var sum uint32
	for _, line := range screen.Lines {
		words := strings.Fields(line)
		if i := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "tokens") }); i >= 0 {
			sum = crc32.Update(sum, crc32.IEEETable, []byte(words[max(i-1, 0)]))
		}
	}
	return sum
}

// ReadPane finds the input box. The CLI draws every dialog under a rule and in place of that box.
func (b *Backend) ReadPane(styled string) agent.Pane {
	view := newView(
		[]byte(styled),
		func(styled []byte) []string { return strings.Split(xansi.Strip(string(styled)), "\n") },
	)
	start, end := view.Box()
	return agent.Pane{
		Lines:      view.Lines,
		InputStart: start,
		InputEnd:   end,
		Draft:      view.Draft(),
		Dialog:     end == 0 && view.Framed(),
	}
}
