package land

import (
	"context"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// Fix hands whatever blocks a row back to its successor, and wakes it for that. It returns the row as it was.
func Fix(ctx context.Context, cfg config.Config, query string) (*monitor.Row, error) {
	if cfg.ReadOnly {
		return nil, relay.ErrReadOnly
	}
	row, _, err := monitor.ReadRow(ctx, cfg, query)
	if err != nil {
		return nil, err
	}
	if why := row.Can(monitor.Fix); why != nil {
		return nil, why
	}
	var prompts []string
	if len(row.Conflicts()) > 0 {
		prompts = append(prompts, conflictOf(ctx, cfg, row).Prompt())
	}
	if red := row.RedGate(); red != nil {
		prompts = append(prompts, (&GateError{Command: red.Command, Output: red.Output}).Prompt())
	}
	return row, relay.Reply(ctx, cfg, row.ID, agent.Answer{Text: strings.Join(prompts, "\n\n")})
}

// conflictOf names the commit that a landing would rebase onto, since the local base may lag behind it. If a dry run
// cannot tell, the base's name has to do.
func conflictOf(ctx context.Context, cfg config.Config, row *monitor.Row) *ConflictError {
	l, err := prepare(ctx, cfg, row.ID, Options{NoGate: true})
	if err != nil || len(l.Conflicts) == 0 {
		return &ConflictError{Files: row.Conflicts(), Onto: row.Branch.Base}
	}
	return &ConflictError{Files: l.Conflicts, Onto: l.Base, Commit: l.route.onto}
}
