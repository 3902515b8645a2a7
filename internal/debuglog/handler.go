package debuglog

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
)

// maxValue is how many bytes of one value are logged.
const maxValue = 2 << 10

func newHandler(w io.Writer) slog.Handler {
	return slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug, ReplaceAttr: clean})
}

// clean is applied to the message and to every attribute. It masks before it shortens, since half a token would not
// be recognised.
func clean(_ []string, a slog.Attr) slog.Attr {
	if kind := a.Value.Kind(); kind != slog.KindString && kind != slog.KindAny {
		return a
	}
	return slog.String(a.Key, shorten(secret.Mask(ansi.Sanitize(a.Value.String()))))
}

// shorten keeps both ends: a command line says most at its start, and an error's output at its end.
func shorten(text string) string {
	if len(text) <= maxValue {
		return text
	}
	start, end := text[:maxValue/2], text[len(text)-maxValue/2:]
	return strings.ToValidUTF8(fmt.Sprintf("%s [%d bytes left out] %s", start, len(text)-maxValue, end), "")
}
