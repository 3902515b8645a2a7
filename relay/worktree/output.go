package worktree

import (
	"bytes"
	"io"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
)

// keptOutput bounds both the end of the output that is kept, and the unfinished line that is held back.
const keptOutput = 64 << 10

// outputLog passes a command's output on in whole lines, so that no token or sequence is split, and keeps its end.
type outputLog struct {
	also io.Writer // may be nil
	end  string
	rest []byte
}

func (l *outputLog) Write(p []byte) (int, error) {
	l.rest = append(l.rest, p...)
	whole := bytes.LastIndexAny(l.rest, "\r\n") + 1
	if whole == 0 && len(l.rest) > keptOutput {
		whole = len(l.rest)
	}
	l.end += l.show(string(l.rest[:whole]))
	l.rest = l.rest[whole:]
	if extra := len(l.end) - keptOutput; extra > 0 {
		_, l.end, _ = strings.Cut(l.end[extra:], "\n")
	}
	return len(p), nil
}

// flush ends a last line that has no newline.
func (l *outputLog) flush() {
	if len(l.rest) > 0 {
		_, _ = l.Write([]byte("\n"))
	}
}

// show passes text on, and returns it as shown. A reader that has gone away does not fail the command.
func (l *outputLog) show(text string) string {
	text = secret.Mask(ansi.Sanitize(text))
	if l.also != nil && text != "" {
		_, _ = io.WriteString(l.also, text)
	}
	return text
}

// Lines is a writer for a setup's output, which arrives in whole lines. It calls itself with each one.
type Lines func(line string)

func (each Lines) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		each(strings.TrimSuffix(line, "\n"))
	}
	return len(p), nil
}
