package land

import (
	"context"
	"io"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/shell"
	"handoff-tui/internal/text"
	"handoff-tui/relay"
)

// GateError is a gate that ended red.
type GateError struct {
	Command string
	Output  string // its end, safe to show
}

func (e *GateError) Error() string {
	return text.Safef("the gate `%s` failed, so nothing was landed: fix what it reports, and try again",
		ansi.Reveal(e.Command))
}

// Gate runs one shell command in a folder, without input or a terminal. Output, which may be nil, gets all that it
// writes, safe to show. A command that fails gives a *GateError.
func Gate(ctx context.Context, cfg config.Config, dir, command string, output io.Writer) error {
	if cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	tail, err := shell.Run(ctx, cfg.Env, dir, command, output)
	if err == nil || ctx.Err() != nil {
		return safe(err)
	}
	if proc.ExitCode(err) < 0 {
		tail = strings.TrimSpace(tail + "\n" + safe(err).Error())
	}
	return &GateError{Command: command, Output: tail}
}
