package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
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

// Start launches the successor. It checks everything again under a lock, so that of two launches of one file only one
// happens. A launch that fails leaves no worktree, branch, job or record behind.
func (l *Launch) Start(ctx context.Context) (Started, error) {
	if l.cfg.ReadOnly {
		return Started{}, ErrReadOnly
	}
	if len(l.Refusals) > 0 {
		return Started{}, &RefusedError{l.Refusals}
	}
	unlock, err := ledger.Ledger(l.cfg.StateDir).Lock(ctx, "launch")
	if err != nil {
		return Started{}, err
	}
	defer unlock()
	fresh := l.redraft(ctx)
	if fresh.Handoff.Digest != l.Handoff.Digest {
		fresh.refuse(0, "the handoff has changed since the dry run", "look at it again")
	}
	if len(fresh.Refusals) > 0 {
		return Started{}, &RefusedError{fresh.Refusals}
	}
	return fresh.start(ctx)
}

// undo is a stack of steps back.
type undo []func(context.Context) error

func (u undo) run(ctx context.Context, cause error) error {
	for _, step := range slices.Backward(u) {
		if err := step(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("%w; and not all of it could be undone: %w", cause, err)
		}
	}
	return cause
}

func (l *Launch) start(ctx context.Context) (Started, error) {
	book := ledger.Ledger(l.cfg.StateDir)
	back, err := l.prepare(ctx)
	if err != nil {
		return Started{}, back.run(ctx, err)
	}
	// The record comes first, so that a session is never without one, wherever we are killed.
	l.Record.At = time.Now()
	if err := book.Add(l.Record, l.Handoff.Text); err != nil {
		return Started{}, back.run(ctx, err)
	}
	back = append(back, func(context.Context) error { return book.Remove(l.Record.Key) })

	id, err := l.cfg.CLI.Start(context.WithoutCancel(ctx), l.call)
	if err != nil {
		if id = l.findJob(); id == "" {
			return Started{}, back.run(ctx, fmt.Errorf("the successor did not start: %w", err))
		}
	}
	if err := l.confirm(ctx, id); err != nil {
		back = append(back, func(ctx context.Context) error {
			if err := Stop(ctx, l.cfg, id); err != nil {
				return err
			}
			_ = l.cfg.CLI.Remove(ctx, id) // a job that stays shows as failed, which is true
			return nil
		})
		return Started{}, back.run(ctx, fmt.Errorf("the successor did not start: %w", err))
	}
	started := Started{ID: id, NextAction: l.Record.Handoff.NextAction}
	ctx = context.WithoutCancel(ctx)
	if err := book.Update(ctx, l.Record.Key, func(r *ledger.Record) { r.ID, r.Started = id, true }); err != nil {
		started.Notes = append(started.Notes, err.Error())
	}
	for _, old := range l.retire {
		if err := retire(ctx, l.cfg, old); err != nil {
			started.Notes = append(started.Notes, "its predecessor was not stopped: "+err.Error())
		}
	}
	return started, nil
}

// prepare makes the worktree and the successor's copy of the handoff.
func (l *Launch) prepare(ctx context.Context) (undo, error) {
	var back undo
	site, r := l.site, l.Record
	if site.fetch {
		if err := git.Dir(site.repo.Top).FetchPrivately(ctx, site.refs, site.wanted); err != nil {
			return back, err
		}
	}
	if site.newWorktree {
		w := Worktree{From: site.repo, Dir: r.Dir, Branch: r.Branch, Copies: site.copies}
		if site.newBranch {
			w.Start = r.Start
		}
		if err := w.Add(ctx); err != nil {
			return back, fmt.Errorf("the worktree could not be made: %w", err)
		}
		back = append(back, w.Discard)
	} else if has := func(root string) bool { return filestamp.Of(filepath.Join(root, allowlist)).Exists() }; site.repo.Linked() && has(r.Repo) && !has(site.repo.Top) {
		if err := errors.Join(site.repo.Exclude("**/"+allowlist), copyFiles(r.Repo, site.repo.Top, []string{allowlist})); err != nil {
			return back, err
		}
	}
	if _, err := author.PrivateFolder(r.Dir); err != nil {
		return back, err
	}
	if err := os.WriteFile(l.copyPath(), []byte(l.Handoff.Text), 0o600); err != nil {
		return back, err
	}
	return append(back, func(context.Context) error { return os.Remove(l.copyPath()) }), nil
}

// findJob looks for a session that the CLI started although it did not say so.
func (l *Launch) findJob() string {
	registry := claude.Registry{Home: l.cfg.CLI.Home}
	for _, s := range registry.Read(true, true).Sessions {
		if strings.Contains(s.Intent, l.copyPath()) {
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
		if err == nil && (t.Model != "" || t.Attempts > 0 && time.Since(t.Asked) > askedEnough) {
			return true
		}
		said := ansi.Line(cmp.Or(s.Needs, s.Detail))
		switch {
		case s.State == claude.Blocked && strings.HasPrefix(s.Needs, "login required"):
			failure = errors.New(said + "; run `claude` once and log in")
		case s.State == claude.Failed && !s.Live() && err != nil:
			failure = errors.New(said)
		default:
			return s.Status == claude.Waiting || s.State.Final() || s.Status == claude.Busy && time.Since(s.StatusSince) > busyEnough
		}
		return true
	})
	return failure
}
