package land

import (
	"context"
	"errors"

	"handoff-tui/internal/config"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
)

// Fix is the dry run of handing back whatever holds up a row.
type Fix struct {
	Row     *monitor.Row
	Reason  string // in one line
	Message string // exactly what is sent; it is safe to show
	// OfPull says that the message is about a pull request. It may then hold other people's text, and has to be shown
	// before it is sent.
	OfPull bool

	cfg config.Config
}

// PrepareFix reads a row's pull request afresh, and writes the message. It changes nothing.
func PrepareFix(ctx context.Context, cfg config.Config, query string) (*Fix, error) {
	if cfg.ReadOnly {
		return nil, relay.ErrReadOnly
	}
	w, err := find(ctx, &monitor.RowReader{Config: cfg}, query, "")
	if err != nil {
		return nil, safe(err)
	}
	unknown := w.lookForPull(ctx)
	if why := w.row.Can(monitor.Fix); why != nil {
		if unknown != nil && w.row.Pull() != nil {
			return nil, unknown
		}
		return nil, why
	}
	f := &Fix{Row: w.row, Reason: w.row.Reason, OfPull: w.row.Branch.OpenPull() != nil, cfg: cfg}
	if f.OfPull {
		if unknown != nil {
			return nil, unknown
		}
		feedback, err := branch.ReadFeedback(ctx, w.forgeState.forge, w.row.Branch)
		if err != nil {
			return nil, err
		}
		f.Message = w.pullPrompt(feedback)
	} else if len(w.row.Conflicts()) > 0 {
		f.Message = conflictOf(ctx, cfg, w.row).Prompt()
	}
	if red := w.row.RedGate(); red != nil {
		f.Message = paragraphs(f.Message, (&GateError{Command: red.Command, Output: red.Output}).Prompt())
	}
	if w.row.HasUncommitted() {
		f.Message = paragraphs(f.Message, commitPrompt(w.row.Branch.Dirty))
	}
	if f.Message == "" {
		return nil, refusal.New(w.row.Name+" has nothing to hand back", "reply to it instead")
	}
	return f, nil
}

// commitPrompt allows for files that the user has put there.
func commitPrompt(paths []string) string {
	return "Your work cannot land while these files are uncommitted: " + text.Several(paths) + ". " +
		"Commit by name those that belong to your work, and remove those that you made and no longer need. " +
		"Leave any other as it is, and say so."
}

// Run sends the message that was shown, and wakes the successor for that.
func (f *Fix) Run(ctx context.Context) error {
	return relay.Report(ctx, f.cfg, f.Row.ID, f.Message)
}

// conflictOf names the commit that a landing would rebase onto, since the local base may lag behind it. If a dry run
// cannot tell, the base's name has to do.
func conflictOf(ctx context.Context, cfg config.Config, row *monitor.Row) *ConflictError {
	l, err := prepare(ctx, cfg, row.ID, Options{NoGate: true, By: config.ByPush})
	if err != nil || len(l.Conflicts) == 0 {
		return &ConflictError{Files: row.Conflicts(), Onto: row.Branch.Base}
	}
	return &ConflictError{Files: l.Conflicts, Onto: l.Base, Commit: l.route.onto}
}

// HandBack asks the successor to resolve a conflict, and wakes it for that.
func HandBack(ctx context.Context, cfg config.Config, id string, c *ConflictError) error {
	if cfg.ReadOnly {
		return relay.ErrReadOnly
	}
	row, err := monitor.Read(ctx, cfg, monitor.About(id)).Find(id)
	if err != nil {
		return err
	}
	if row.Session == nil {
		return errors.New(text.Safef("%s has no session to ask: rebase its branch onto %s by hand", row.Name, c.Onto))
	}
	return relay.Report(ctx, cfg, row.ID, c.Prompt())
}

// HandBackGate asks the successor to mend what a gate found, and wakes it for that.
func HandBackGate(ctx context.Context, cfg config.Config, id string, g *GateError) error {
	return relay.Report(ctx, cfg, id, g.Prompt())
}
