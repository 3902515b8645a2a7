package proc

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"handoff-tui/internal/text"
)

func debugging(ctx context.Context) bool { return slog.Default().Enabled(ctx, slog.LevelDebug) }

// forLog is the command line as the debug log may show it.
func (c Command) forLog() string {
	words := []string{c.Path}
	private := false
	for _, arg := range c.Args {
		if private {
			words = append(words, fmt.Sprintf("<%d bytes>", len(arg)))
			continue
		}
		words = append(words, text.Quote(arg))
		private = arg == "--" && !c.LogOperands
	}
	return strings.Join(words, " ")
}
