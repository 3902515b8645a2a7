package land

import (
	"context"
	"io"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/relay"
)

// keptOutput is how many bytes from the end of a gate's output its error holds.
const keptOutput = 8 << 10

// GateError is a gate that ended red.
type GateError struct {
	Command string
	Output  string // its end, safe to show
}

func (e *GateError) Error() string {
	return text.Safef(
		"the gate `%s` failed, so nothing was landed: fix what it reports, and try again",
		ansi.Reveal(e.Command),
	)
}

// Gate runs one shell command in a folder, without input or a terminal. Output, which may be nil, gets all that it
// writes, as written. A command that fails gives a *GateError.
func Gate(ctx context.Context, cfg config.Config, dir, command string, output io.Writer) error {
	if cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	end := &tail{also: output}
	_, err := proc.Run(
		ctx,
		proc.Command{Path: "/bin/sh", Args: []string{"-c", "--", command}, Dir: dir, Env: git.Scrub(cfg.Env), Output: end},
	)
	if err == nil || ctx.Err() != nil {
		return safe(err)
	}
	said := string(end.kept)
	if len(said) == keptOutput { // the first line is cut, perhaps inside a token that could then not be recognised
		_, said, _ = strings.Cut(said, "\n")
	}
	if proc.ExitCode(err) < 0 {
		said += "\n" + err.Error()
	}
	return &GateError{Command: command, Output: strings.TrimSpace(secret.Mask(ansi.Sanitize(said)))}
}

// tail keeps the end of a stream. A reader that has gone away does not turn the gate red.
type tail struct {
	kept []byte
	also io.Writer
}

func (t *tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(len(t.kept)-keptOutput, 0):]
	if t.also != nil {
		_, _ = t.also.Write(p)
	}
	return len(p), nil
}
