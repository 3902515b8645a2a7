package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay/worktree"
)

// Started is a successor that was seen to start.
type Started struct {
	ID         string
	NextAction string
	Notes      []string
	HoldUp     string // the one of the notes that says what the session waits for, as its row does
}

// Run launches the successor. It checks everything again under a lock, so that of two launches of one file only one
// happens. A launch that fails leaves no worktree, branch, job or record behind. Progress, which may be nil, gets the
// output of the setup commands.
func (l *Launch) Run(ctx context.Context, progress io.Writer) (Started, error) {
	if l.cfg.ReadOnly {
		return Started{}, ErrReadOnly
	}
	if len(l.Refusals) > 0 {
		return Started{}, l.Refusals
	}
	unlock, err := LockLaunch(ctx, l.cfg, l.Record, l.Contested())
	if err != nil {
		return Started{}, err
	}
	defer unlock()
	ctx, done := ledger.Ledger(l.cfg.StateDir).AwaitOrphan(ctx, "launch "+l.Handoff.Digest)
	defer done()
	if started, err := l.takeUpKilled(ctx); err != nil || started.ID != "" {
		return started, err
	}
	fresh := l.redraft(ctx)
	if fresh.Handoff.Digest != l.Handoff.Digest {
		fresh.Refusals.Add("the handoff has changed since the dry run", "look at it again")
	} else if len(fresh.Refusals) == 0 && !slices.Equal(fresh.Files.Carried(), l.Files.Carried()) {
		fresh.Refusals.Add("the files to carry have changed since the dry run", "look at it again")
	}
	if len(fresh.Refusals) > 0 {
		return Started{}, fresh.Refusals
	}
	return fresh.start(ctx, progress)
}

// Contested names the folder or the branch that another handoff may aim at too, or is "".
func (l *Launch) Contested() string {
	switch {
	case l.worktree == nil:
		return cmp.Or(l.repo.Top, l.Record.Dir)
	case l.wanted != "":
		return l.repo.Common + " " + l.wanted
	}
	return ""
}

func (l *Launch) start(ctx context.Context, progress io.Writer) (Started, error) {
	prepared, err := l.prepare(ctx, progress)
	if err != nil {
		return Started{}, err
	}
	id, err := l.startSession(ctx, prepared)
	if err != nil {
		return Started{}, prepared.Undo(ctx, err)
	}
	slog.Debug("launch confirmed", "key", l.Record.Key, "session", id)
	started := Started{ID: id, NextAction: l.Record.Handoff.NextAction, Notes: prepared.Notes}
	ctx = context.WithoutCancel(ctx)
	if err := markStarted(ctx, l.cfg, l.Record.Key, id); err != nil {
		started.Notes = append(started.Notes, err.Error())
	}
	logLaunch(ctx, l.cfg, l.Record, id)
	if started.HoldUp = l.holdUp(ctx, id); started.HoldUp != "" {
		started.Notes = append(started.Notes, started.HoldUp)
	}
	started.Notes = append(started.Notes, l.stopPredecessors(ctx)...)
	return started, nil
}

func (l *Launch) stopPredecessors(ctx context.Context) (notes []string) {
	for _, old := range l.retire {
		if err := retire(ctx, l.cfg, old); err != nil {
			notes = append(notes, "its predecessor was not stopped: "+err.Error())
		}
	}
	return notes
}

// logLaunch adds a launch to the activity, unless it is a hop or a plan's agent, whose runner has more to say of it.
func logLaunch(ctx context.Context, cfg config.Config, r ledger.Record, id string) {
	if r.Progress != (ledger.Progress{}) || (r.Member != nil && !r.Relaunch) {
		return
	}
	e := activity.Entry{At: r.At, Kind: activity.Launched, ID: id, Name: r.Name, Text: "launched", Reason: r.Handoff.Title}
	if e.Reason == r.Name {
		e.Reason = r.Handoff.NextAction
	}
	if r.Relaunch {
		e.Text = "relaunched in place of " + r.Parent
	}
	activity.For(cfg).Note(ctx, e)
}

func markStarted(ctx context.Context, cfg config.Config, key, id string) error {
	return ledger.Ledger(cfg.StateDir).Update(ctx, key, func(r *ledger.Record) {
		r.ID, r.Started = id, true
		r.MakingWorktree = false
	})
}

// holdUp says what keeps a new session from working, or gives "".
func (l *Launch) holdUp(ctx context.Context, id string) string {
	options := monitor.Again(id)
	options.Supervised = l.cfg.Background
	switch r := monitor.Read(ctx, l.cfg, options).Row(id); {
	case r == nil:
	case r.Verdict == monitor.NeedsYou:
		return "it needs you: " + r.Reason
	case r.Verdict == monitor.Paused:
		return "it is paused: " + r.Reason
	}
	return ""
}

// prepare writes the record, and makes the folder ready.
func (l *Launch) prepare(ctx context.Context, progress io.Writer) (*Prepared, error) {
	if l.worktree != nil {
		return l.worktree.Prepare(ctx, &l.Record, l.Handoff.Text, progress)
	}
	p := &Prepared{}
	err := p.record(l.cfg, &l.Record, l.Handoff.Text)
	if err == nil {
		p.Notes, err = worktree.CopyAllowlist(ctx, l.repo)
	}
	if err != nil {
		return nil, p.Undo(ctx, err)
	}
	return p, nil
}

// startSession gives the id of a session that was seen to start, and adds its steps to those to undo.
func (l *Launch) startSession(ctx context.Context, p *Prepared) (string, error) {
	if err := l.writeCopy(); err != nil {
		_ = os.Remove(l.copyPath())
		return "", fmt.Errorf("the successor's copy of its handoff cannot be written (%w): "+
			"make that folder writable, or free some disk space", err)
	}
	p.undo = append(p.undo, func(context.Context) error {
		if err := os.Remove(l.copyPath()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	if err := cmp.Or(l.writeCall(p.leftovers), ctx.Err()); err != nil {
		return "", err
	}
	id, err := l.backend().Start(ctx, l.call)
	if err == nil {
		return id, nil
	}
	if id != "" {
		p.undo = append(p.undo, func(ctx context.Context) error {
			if err := l.backend().Stop(ctx, id); err != nil {
				return err
			}
			_ = l.backend().Remove(ctx, id) // a session that stays shows as failed, which is true
			return nil
		})
	}
	return "", fmt.Errorf("the successor did not start: %w", err)
}
