package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/relay/worktree"
)

// Prepared is a record in the ledger with its worktree, and no session yet.
type Prepared struct {
	Notes []string

	leftovers worktree.Leftovers
	undo      []func(context.Context) error
}

// Undo takes back the steps so far, the last one first, and returns the error that called for it.
func (p *Prepared) Undo(ctx context.Context, cause error) error {
	slog.Debug("undoing a launch", "steps", len(p.undo), "cause", cause)
	for _, step := range slices.Backward(p.undo) {
		if err := step(context.WithoutCancel(ctx)); err != nil {
			return fmt.Errorf("%w\nnot all of it could be undone: %w", cause, err)
		}
	}
	return cause
}

// LockLaunch waits until no other process launches the record's handoff, or into the place, which may be "". Every
// other launch goes on meanwhile.
func LockLaunch(ctx context.Context, cfg config.Config, r ledger.Record, place string) (unlock func(), err error) {
	var held []func()
	unlock = func() {
		for _, release := range held {
			release()
		}
	}
	// The order is the same for all, so that no two wait for each other.
	names := []string{"launch content " + r.Handoff.Digest, "launch file " + r.Name + " " + r.Handoff.Path}
	if place != "" {
		names = append(names, "launch place "+place)
	}
	for _, name := range names {
		release, err := ledger.Ledger(cfg.StateDir).Lock(ctx, name)
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, release)
	}
	return unlock, nil
}

// record writes a launch into the ledger before anything is made, so that the next run finds whatever a killed one
// has left.
func (p *Prepared) record(cfg config.Config, r *ledger.Record, handoffText string) error {
	records := ledger.Ledger(cfg.StateDir)
	p.undo = append(p.undo, func(context.Context) error {
		if err := records.Remove(r.Key); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
	return writeRecord(cfg, r, handoffText)
}

func writeRecord(cfg config.Config, r *ledger.Record, handoffText string) error {
	r.At = time.Now()
	return ledger.Ledger(cfg.StateDir).Add(*r, secret.Mask(handoffText))
}

// Prepare writes the record with its handoff's text, makes the worktree and runs its setup. The caller holds
// LockLaunch. Progress, which may be nil, gets the setup's output. A failure has been undone.
func (w *NewWorktree) Prepare(
	ctx context.Context, r *ledger.Record, handoffText string, progress io.Writer,
) (*Prepared, error) {
	if w.setup.NeedsApproval() {
		return nil, worktree.ErrUnapproved
	}
	p := &Prepared{}
	r.MakingWorktree = true
	build := w.create
	if w.interrupted != nil {
		build = w.resume
	}
	err := w.clearWay(ctx)
	if err == nil {
		err = build(ctx, p, r, handoffText, progress)
	}
	if err == nil {
		r.Carried = merged(r.Carried, p.leftovers.Changed)
		r.BySetup = merged(r.BySetup, p.leftovers.Versions)
		err = writeRecord(w.cfg, r, handoffText)
	}
	if err != nil {
		return nil, p.Undo(ctx, err)
	}
	if ignored := p.leftovers.Ignored; len(ignored) > 0 {
		p.Notes = append(p.Notes, "setup left "+text.Several(ignored)+", which git now ignores in that worktree")
	}
	if changed := slices.Sorted(maps.Keys(p.leftovers.Changed)); len(changed) > 0 {
		p.Notes = append(p.Notes, "setup changed "+text.Several(changed)+", which does not count as the successor's work")
	}
	return p, nil
}

// clearWay fetches the branch if only the remote has it, and has git forget the worktree that this one replaces.
func (w *NewWorktree) clearWay(ctx context.Context) error {
	dir := git.Dir(w.from.Top)
	if w.fetch != "" {
		if err := dir.FetchPrivately(ctx, w.refs, w.fetch); err != nil {
			return fmt.Errorf("%s could not be fetched: fetch it yourself, and try again (%s)",
				w.fetch, secret.Mask(err.Error()))
		}
	}
	if w.deleted == "" {
		return nil
	}
	// Git's entry for a deleted worktree holds its reflog, which may be all that leads to some commits.
	visited, err := w.from.Visited(ctx, w.deleted)
	if err != nil {
		return err
	}
	loose, err := dir.Heads(ctx, visited, slices.Collect(maps.Values(w.refs.Tips)))
	if err != nil {
		return err
	}
	if err := dir.Keep(ctx, "deleted-worktrees", loose); err != nil {
		return err
	}
	return dir.Do(ctx, "worktree", "remove", "--", w.deleted)
}

func (w *NewWorktree) tree(r *ledger.Record) worktree.Worktree {
	tree := worktree.Worktree{From: w.from, Dir: r.Dir, Branch: r.Branch, Carry: w.carry}
	if w.refs.Tips[git.Heads+r.Branch] == "" {
		tree.Start = w.start
	}
	return tree
}

func (w *NewWorktree) create(
	ctx context.Context, p *Prepared, r *ledger.Record, handoffText string, out io.Writer,
) error {
	r.Carried = merged(r.Carried, worktree.Digests(w.from.Top, w.carry))
	if err := w.reserve(ctx, p, r, handoffText); err != nil {
		return err
	}
	tree := w.tree(r)
	var err error
	if p.Notes, err = tree.Add(ctx); err != nil {
		return err
	}
	p.undo = append(p.undo, tree.Discard)
	r.Carried = merged(r.Carried, worktree.Digests(r.Dir, w.carry)) // an original may have changed meanwhile
	p.leftovers, err = w.setup.Run(ctx, r.Dir, out)
	return err
}

// reserve chooses the folder and the branch, and records them. Only this step excludes a repository's other launches.
func (w *NewWorktree) reserve(ctx context.Context, p *Prepared, r *ledger.Record, handoffText string) error {
	unlock, err := ledger.Ledger(w.cfg.StateDir).Lock(ctx, "worktree names "+w.from.Common)
	if err != nil {
		return err
	}
	defer unlock()
	w.chooseNames(r)
	return p.record(w.cfg, r, handoffText)
}

// resume has nothing to undo: the worktree may hold someone's work, and its record leads the next run to it.
func (w *NewWorktree) resume(ctx context.Context, p *Prepared, r *ledger.Record, _ string, out io.Writer) error {
	notes, err := w.tree(r).Resume(ctx, w.interrupted.Location)
	if err != nil {
		return err
	}
	p.Notes = append([]string{"it takes up " + r.Dir + ", which an interrupted launch began"}, notes...)
	if head, _ := git.Dir(r.Dir).Commit(ctx, "HEAD"); head != w.start {
		r.Start = w.interrupted.Start
	}
	r.Carried = merged(r.Carried, worktree.Digests(w.from.Top, w.carry))
	p.leftovers, err = w.setup.RunAgain(ctx, r.Dir, worktree.Digests(r.Dir, w.carry), out)
	return err
}
