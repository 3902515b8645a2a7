package land

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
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

// Prompt is the message that asks the successor to mend what the gate found.
func (e *GateError) Prompt() string {
	return fmt.Sprintf("Your branch could not be landed: rebased onto the base, it fails `%s`. "+
		"Mend the cause without weakening the check, and leave everything committed. The output ended:\n\n%s",
		secret.Mask(e.Command), e.Output)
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

// rememberGate records a gate that has ended red, so that the row is blocked at this commit. The same gate passing
// clears the record.
func (r *run) rememberGate(ctx context.Context, command string, outcome error) {
	command = secret.Mask(command)
	var red *ledger.RedGate
	if failure, failed := errors.AsType[*GateError](outcome); failed {
		red = &ledger.RedGate{Tip: r.tip, Command: command, Output: secret.Mask(strings.TrimSpace(failure.Output))}
	}
	known := r.row.Record
	mended := outcome == nil && known != nil && known.RedGate != nil && known.RedGate.Command == command
	if red == nil && !mended {
		return
	}
	if err := r.record(ctx, func(record *ledger.Record) { record.RedGate = red }); err != nil {
		r.note("the gate's outcome was not recorded: %s", err.Error())
	}
}
