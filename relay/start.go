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
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/relay/worktree"
)

const (
	startTimeout = time.Minute
	// busyEnough confirms a start where the transcript cannot: a launch that is going to fail does so sooner.
	busyEnough = 5 * time.Second
	// askedEnough is how long a request has to be under way: the CLI logs one even when it then finds no login.
	askedEnough = 1500 * time.Millisecond
)

// Started is a successor that was seen to start.
type Started struct {
	ID         string
	NextAction string
	Notes      []string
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
	unlock, err := LockLaunch(ctx, l.cfg, l.Record, l.contested())
	if err != nil {
		return Started{}, err
	}
	defer unlock()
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

// contested names the folder or the branch that another handoff may aim at too, or is "".
func (l *Launch) contested() string {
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
	err = ledger.Ledger(l.cfg.StateDir).Update(ctx, l.Record.Key, func(r *ledger.Record) {
		r.ID, r.Started = id, true
		r.MakingWorktree = false
	})
	if err != nil {
		started.Notes = append(started.Notes, err.Error())
	}
	for _, old := range l.retire {
		if err := retire(ctx, l.cfg, old); err != nil {
			started.Notes = append(started.Notes, "its predecessor was not stopped: "+err.Error())
		}
	}
	return started, nil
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
	id, err := l.callCLI(ctx)
	if err != nil {
		return "", fmt.Errorf("the successor did not start: %w", err)
	}
	if err := l.confirm(ctx, id); err != nil {
		p.undo = append(p.undo, func(ctx context.Context) error {
			if err := Stop(ctx, l.cfg, id); err != nil {
				return err
			}
			_ = l.cfg.CLI.Remove(ctx, id) // a job that stays shows as failed, which is true
			return nil
		})
		return "", fmt.Errorf("the successor did not start: %w", err)
	}
	return id, nil
}

func (l *Launch) callCLI(ctx context.Context) (string, error) {
	if l.worktree != nil && l.worktree.interrupted != nil { // the killed run's call may have got through after all
		if id := l.findJob(); id != "" {
			return id, nil
		}
	}
	id, err := l.cfg.CLI.Start(context.WithoutCancel(ctx), l.call)
	if errors.Is(err, claude.ErrUntrusted) {
		return "", l.untrusted()
	}
	if err == nil {
		return id, nil
	}
	if id := l.findJob(); id != "" {
		return id, nil
	}
	return "", err
}

// untrusted names the folder whose trust counts. The CLI names the worktree, which may be about to be removed.
func (l *Launch) untrusted() error {
	root := cmp.Or(l.Record.Repo, l.Record.Dir)
	folder := root
	if l.worktree != nil || l.repo.Linked() {
		folder = claude.WorktreeTrust(l.repo.Common)
	}
	if folder == "" && l.worktree == nil {
		folder = l.repo.Top
	}
	if folder == "" {
		return fmt.Errorf("new worktrees of %s are not trusted by Claude Code, which does not recognise the "+
			"git folder %s: give that a name that ends in .git, or launch in a trusted checkout with --cwd",
			ansi.Line(root), ansi.Line(l.repo.Common))
	}
	return fmt.Errorf("%s is not trusted by Claude Code: run `claude` in %s once, and accept the trust prompt",
		ansi.Line(root), ansi.Line(folder))
}

// findJob looks for a session that the CLI started although it did not say so.
func (l *Launch) findJob() string {
	for _, s := range sessions(l.cfg) {
		if launchedWith(s, l.Record.Key) {
			return s.ID
		}
	}
	return ""
}

// confirm waits until the session has asked the model, since the CLI exits 0 for launches that then fail. It gives an
// error only for a session that is known to have done no work, and so can be undone.
func (l *Launch) confirm(ctx context.Context, id string) error {
	var failure error
	proc.Until(ctx, startTimeout, func() bool {
		s := l.cfg.CLI.Home.Session(id)
		if s == nil || s.Err != nil {
			return false
		}
		t, err := claude.ReadTail(l.cfg.CLI.Home.FindTranscript(s), 4, 1<<20)
		asked := err == nil && t.Attempts > 0 && time.Since(t.Asked) > askedEnough
		answered := err == nil && t.Model != ""
		if asked || answered {
			return true
		}
		said := ansi.Line(cmp.Or(s.Needs, s.Detail))
		switch {
		case s.State == claude.Blocked && strings.HasPrefix(s.Needs, "login required"):
			failure = errors.New(said + "; run `claude` once and log in")
		case s.State == claude.Failed && !s.Live() && err != nil:
			failure = errors.New(said)
		default:
			longBusy := s.Status == claude.Busy && time.Since(s.StatusSince) > busyEnough
			return s.Status == claude.Waiting || s.State.Final() || longBusy
		}
		return true
	})
	return failure
}
