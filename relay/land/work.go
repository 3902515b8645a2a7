package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// work is what a row has in its repository at one moment. Only cfg, row and snapshot are set if it owns nothing.
type work struct {
	cfg      config.Config
	rows     *monitor.RowReader
	row      *monitor.Row
	snapshot *monitor.Snapshot
	survey   *Survey // nil unless it is one of many in a dry run
	key      string  // of the record, once it is known to exist

	repo   git.Checkout
	git    git.Dir // the main checkout
	refs   git.Refs
	base   string
	plan   string // the plan's branch, if that stands in for the base
	branch string // "" when the work is on a detached HEAD
	tip    string // "" when the branch is gone

	tree        string // its linked worktree; "" if that is gone, or it works in the main checkout
	head        head   // of that worktree, which need not be on the branch
	dirty       []string
	interrupted *marker // of a rebase of ours that was cut off there

	// Set by fetch.
	remote      git.Advertised
	remoteBase  string // "" when there is none
	unreachable error

	landBy     config.LandBy // as the repository's settings have it
	forgeState forgeState
}

// head is what a worktree has checked out.
type head struct{ branch, commit string }

func headOf(ctx context.Context, tree string) (h head, err error) {
	h.branch, h.commit, err = git.Dir(tree).Head(ctx)
	return h, err
}

// find reads a row's work afresh, without the network.
func find(ctx context.Context, rows *monitor.RowReader, id, plan string) (*work, error) {
	return planOn(ctx, rows, id, plan, func(w *work) (*work, error) { return w, nil })
}

// planOn is find, followed by a dry run on the work. A dry run holds no lock, so it starts again if another process
// has torn the worktree down under it.
func planOn[T any](
	ctx context.Context, rows *monitor.RowReader, id, plan string, dryRun func(*work) (*T, error),
) (*T, error) {
	row, snapshot, err := rows.Read(ctx, id)
	if err == nil && awaitOrphanedGit(ctx, row) {
		row, snapshot, err = rows.Read(ctx, row.ID)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	attempt := func() (*T, error) {
		w, err := workOf(ctx, rows, row, snapshot, plan)
		if err != nil {
			return nil, err
		}
		return dryRun(w)
	}
	planned, err := attempt()
	if top := row.Workspace.Worktree(); err == nil || top == "" || files.Exists(top) {
		return planned, err
	}
	if row, snapshot, err = rows.Read(ctx, row.ID); err != nil {
		return nil, err
	}
	return attempt()
}

// workOf reads the work of a row whose branch is in the snapshot.
func workOf(
	ctx context.Context, rows *monitor.RowReader, row *monitor.Row, s *monitor.Snapshot, plan string,
) (*work, error) {
	w := &work{cfg: rows.Config, rows: rows, row: row, snapshot: s, plan: plan}
	if row.Record != nil {
		w.key = row.Record.Key
	}
	if !w.own() {
		return w, ctx.Err()
	}
	if err := row.Branch.Err; err != nil {
		return nil, fmt.Errorf("the branch of %s cannot be read: %w", row.Name, err)
	}
	w.repo, w.git = row.Workspace.Checkout, git.Dir(row.Workspace.Checkout.Main())
	w.branch = row.Branch.Name
	w.tip = row.Branch.Tip
	w.dirty = row.Branch.Dirty
	var headErr error
	var reading sync.WaitGroup
	if !row.Workspace.Gone && w.repo.Linked() {
		w.tree = w.repo.Top
		reading.Go(func() { w.head, headErr = headOf(ctx, w.tree) })
	}
	err := w.readRefs(ctx)
	reading.Wait()
	if err := cmp.Or(err, headErr); err != nil {
		return nil, err
	}
	if w.tree == "" {
		return w, nil
	}
	return w, w.noticeInterruption(ctx)
}

// readRefs also works out the base and the remote.
func (w *work) readRefs(ctx context.Context) error {
	settings, err := config.ForRepo(ctx, w.repo)
	if err != nil { // the settings may name another base than the one that would be detected
		return err
	}
	if w.refs, err = git.ReadRefs(ctx, w.repo, settings.Target(w.remote.Head)); err != nil {
		return err
	}
	w.base, w.landBy = cmp.Or(w.plan, w.refs.Base), settings.LandBy
	return w.checkBase()
}

// rereadTips learns where the branches now stand.
func (w *work) rereadTips(ctx context.Context) (err error) {
	if w.refs, err = w.refs.Reread(ctx, w.repo); err != nil {
		return err
	}
	return w.checkBase()
}

func (w *work) checkBase() error {
	planGone := w.plan != "" && w.localTip(w.plan) == ""
	if w.base == "" || planGone {
		return fmt.Errorf("%s has no branch %s to land on: create it", w.git, cmp.Or(w.base, "at all"))
	}
	return nil
}

// own reports whether the row has a branch or a worktree that is not everybody's or a later row's.
func (w *work) own() bool { return w.row.Branch != nil }

// tornDown reports whether its worktree and branch are gone already, so that any of those names are somebody else's.
func (w *work) tornDown() bool { return w.row.Record != nil && w.row.Record.TornDown }

func (w *work) ledger() ledger.Ledger           { return ledger.Ledger(w.cfg.StateDir) }
func (w *work) label() string                   { return cmp.Or(w.branch, git.Short(w.tip)) }
func (w *work) localTip(branch string) string   { return w.refs.Tips[git.Heads+branch] }
func (w *work) remoteName(branch string) string { return w.refs.RemoteName(branch) }

// lock waits until no other landing, cleanup or restore runs in a repository.
func lock(ctx context.Context, cfg config.Config, repo git.Checkout, j *journal) (unlock func(), err error) {
	if cfg.ReadOnly {
		return nil, relay.ErrReadOnly
	}
	records, name := ledger.Ledger(cfg.StateDir), "land "+repo.Common
	if unlock, err = records.TryLock(name); errors.Is(err, ledger.ErrLocked) {
		j.report("Wait for another landing in this repository")
		return records.Lock(ctx, name)
	}
	return unlock, err
}

// stopSteps ends the row's idle session, if it has one.
func (w *work) stopSteps() []step {
	if !w.row.Live() {
		return nil
	}
	return []step{{
		text: text.Safef("Stop %s", w.row.Name),
		do:   func(ctx context.Context) error { return relay.Stop(ctx, w.cfg, w.row) },
	}}
}

// record changes the row's record, and makes one for a session that others launched.
func (w *work) record(ctx context.Context, change func(*ledger.Record)) error {
	if w.key != "" {
		return w.ledger().Update(ctx, w.key, func(r *ledger.Record) {
			// A launch that was killed has left these out, and only they will name the row once its session is gone.
			r.ID, r.Started = cmp.Or(r.ID, w.row.ID), r.Started || w.row.Unconfirmed()
			change(r)
		})
	}
	row := w.row
	r := ledger.Record{
		Key: ledger.NewKey(), ID: row.ID, Name: row.Name, At: row.Began(), Started: true, Foreign: true,
		Handoff: row.Source(), Hop: row.Hop(),
	}
	r.Dir, r.MadeWorktree = row.Workspace.Dir, row.Session.Worktree != ""
	if row.Workspace.Own {
		r.Repo, r.Branch = row.Workspace.Checkout.Main(), cmp.Or(w.branch, row.Workspace.Branch)
	}
	launched := ""
	if r.Handoff.Digest != "" {
		launched = handoff.Read(r.Handoff.Path).Text
	}
	change(&r)
	if err := w.ledger().Add(r, launched); err != nil {
		return err
	}
	w.key = r.Key
	return nil
}

func (w *work) recoveryRef(commit string) string { return git.RecoveryRef(w.row.ID, commit) }

// save keeps commits under the row's recovery refs.
func (w *work) save(ctx context.Context, commits ...string) error {
	return w.git.Keep(ctx, w.row.ID, nonEmpty(commits...))
}
