package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// work is what a row has in its repository at one moment. Only cfg, row and snapshot are set if it owns nothing.
type work struct {
	cfg      config.Config
	row      *monitor.Row
	snapshot *monitor.Snapshot

	repo    git.Checkout
	git     git.Dir // the main checkout
	refs    git.Refs
	base    string
	plan    string // the integration branch that stands in for the base, or ""
	branch  string // "" when HEAD is detached
	tip     string // "" when the branch is gone
	tree    string // its linked worktree; "" if that is gone, or it works in the main checkout
	dirty   []string
	ignored []string // in tree

	// Set by fetch.
	remote      git.Advertised
	remoteBase  string // "" when there is none, or a plan's branch stands in
	unreachable error

	key string // of the record, once it is known to exist
}

// find reads a row's work afresh, without the network.
func find(ctx context.Context, cfg config.Config, id, plan string) (*work, error) {
	row, snapshot, err := monitor.LookAt(ctx, cfg, id)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return read(ctx, cfg, row, snapshot, plan)
}

func read(ctx context.Context, cfg config.Config, row *monitor.Row, snapshot *monitor.Snapshot, plan string) (*work, error) {
	w := &work{cfg: cfg, row: row, snapshot: snapshot, plan: plan}
	if row.Record != nil {
		w.key = row.Record.Key
	}
	if !w.own() {
		return w, ctx.Err()
	}
	if err := row.Branch.Err; err != nil {
		return nil, fmt.Errorf("the branch of %s cannot be read: %w", row.Name, err)
	}
	w.repo, w.git, w.branch, w.dirty = row.Site.Checkout, git.Dir(row.Site.Checkout.Main()), row.Branch.Name, row.Branch.Dirty
	if err := w.readRefs(ctx); err != nil {
		return nil, err
	}
	if w.tip = w.refs.Tip(w.branch); row.Site.Gone || !w.repo.Linked() {
		return w, nil
	}
	var err error
	w.tree = w.repo.Top
	if w.branch, w.tip, err = head(ctx, w.tree); err != nil {
		return nil, err
	}
	w.ignored, err = w.repo.Ignored(ctx)
	return w, err
}

// head is the branch and the commit that a worktree has checked out.
func head(ctx context.Context, tree string) (branch, commit string, err error) {
	out, err := git.Dir(tree).Read(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	commit, name, _ := strings.Cut(out, "\n")
	if branch, attached := strings.CutPrefix(name, git.Heads); attached {
		return branch, commit, err
	}
	return "", commit, err
}

func (w *work) readRefs(ctx context.Context) (err error) {
	if _, err := config.LoadRepo(w.repo.Main()); err != nil { // it may name another base than the one detected
		return err
	}
	if w.refs, err = monitor.ReadRefs(ctx, w.repo, w.remote.Head); err != nil {
		return err
	}
	if w.base = cmp.Or(w.plan, w.refs.Base); w.base == "" || w.plan != "" && w.refs.Tips[git.Heads+w.plan] == "" {
		return fmt.Errorf("%s has no branch %s to land on: create it", w.git, cmp.Or(w.base, "at all"))
	}
	return nil
}

// own reports whether the row has a branch or a worktree that is not everybody's or a later row's.
func (w *work) own() bool { return w.row.Branch != nil }

func (w *work) label() string                   { return cmp.Or(w.branch, git.Short(w.tip)) }
func (w *work) remoteName(branch string) string { return w.refs.Remote + "/" + branch }

// localBase is "" for work on the base branch itself, which only the remote can lack.
func (w *work) localBase() string {
	if w.branch == w.base && w.remoteBase != "" {
		return ""
	}
	return w.refs.Tips[git.Heads+w.base]
}

// inUse lists the reasons why the row cannot be touched now: ours, the registry's and the sessions'.
func (w *work) inUse() []string {
	var refusals []string
	r, s := w.row, w.snapshot
	if w.cfg.ReadOnly {
		refusals = append(refusals, relay.ErrReadOnly.Error())
	}
	switch {
	case s.Registry.Err != nil || r.Session != nil && (r.Session.Err != nil || r.Session.Strange() != ""):
		refusals = append(refusals, say("whether %s still works cannot be told (%s): `handoff-tui health` gives the repair", r.Name, r.Reason))
	case r.Record == nil && s.Ledger.Err != nil:
		refusals = append(refusals, say("its scope may be in a record that cannot be read: %s", s.Ledger.Err.Error()))
	case r.Verdict == monitor.Queued:
		refusals = append(refusals, say("%s has not been launched: act on its plan, %s", r.Name, r.Under))
	case r.Busy():
		refusals = append(refusals, say("%s is in the middle of a turn: wait for it, or run `handoff-tui stop %s`", r.Name, r.ID))
	}
	return refusals
}

// unsettled lists what may yet change the row's work: other sessions, a command in progress, uncommitted files.
func (w *work) unsettled() []string {
	refusals, top := w.neighbours(w.snapshot), w.row.Site.Worktree()
	if op := w.repo.Operation(); op != "" && top != "" {
		end := "--abort"
		if op == "bisect" {
			end = "reset"
		}
		refusals = append(refusals, say("a %s is in progress in %s: finish it, or run `git %[1]s %[3]s` there", op, top, end))
	}
	if dir := w.row.Site.Dir; w.row.Site.Gone && w.row.Branch.Tip != w.tip && w.repo.Stranded(context.Background(), dir) != "" {
		refusals = append(refusals, say("%s was deleted with its HEAD detached at %s: keep that with `git branch NAME %[2]s`, then run `git worktree prune`",
			dir, git.Short(w.row.Branch.Tip)))
	}
	if len(w.dirty) > 0 {
		refusals = append(refusals, say("%s in %s: %s; commit or remove that first", monitor.Count(len(w.dirty), "uncommitted file"), top, several(w.dirty)))
	}
	return refusals
}

// several names a list at more length than a table can.
func several(names []string) string {
	const shown = 20
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", several(names[:shown]), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// neighbours refuses for each other live session in the row's worktree or on its branch.
func (w *work) neighbours(s *monitor.Snapshot) []string {
	var refusals []string
	inside := func(dir string) bool { return w.tree != "" && dir != "" && within(resolve(dir), w.tree) }
	aim := monitor.Aim{Common: w.repo.Common, Branch: w.branch}
	for _, r := range s.Rows {
		if r.ID != w.row.ID && (r.Live() || r.Busy()) && (inside(r.Site.Dir) || inside(r.Session.Dir) || r.Occupies(aim)) {
			refusals = append(refusals, say("%s (%s) is live in the same folder or on the same branch: run `handoff-tui stop %[2]s`", r.Name, r.ID))
		}
	}
	for _, worker := range s.Registry.Workers {
		if s.Row(worker.Job) == nil && inside(worker.Dir) {
			refusals = append(refusals, say("a Claude Code session (pid %s) is open in %s: quit it first", strconv.Itoa(worker.PID), worker.Dir))
		}
	}
	return refusals
}

func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// lock waits until no other landing or cleanup runs in the row's repository.
func (w *work) lock(ctx context.Context, step func(string)) (unlock func(), err error) {
	if w.cfg.ReadOnly {
		return nil, relay.ErrReadOnly
	}
	book, name := ledger.Ledger(w.cfg.StateDir), "land "+w.row.Site.Checkout.Common
	if unlock, err = book.TryLock(name); errors.Is(err, ledger.ErrLocked) {
		step("Wait for another landing in this repository")
		return book.Lock(ctx, name)
	}
	return unlock, err
}

// stop ends the row's idle session, and then reads its work again, since it may have written until the last.
func (w *work) stop(ctx context.Context) (*work, error) {
	if err := relay.Stop(ctx, w.cfg, w.row.ID); err != nil {
		return nil, err
	}
	return find(ctx, w.cfg, w.row.ID, w.plan)
}

// record changes the row's record, and makes one for a session that others launched.
func (w *work) record(ctx context.Context, change func(*ledger.Record)) error {
	book, row := ledger.Ledger(w.cfg.StateDir), w.row
	if w.key != "" {
		return book.Update(ctx, w.key, change)
	}
	r := ledger.Record{Key: ledger.NewKey(), ID: row.ID, Name: row.Name, At: row.Began(), Started: true, Handoff: row.Source(), Hop: row.Hop()}
	r.Dir, r.MadeWorktree = row.Site.Dir, row.Session.WorktreePath != ""
	if row.Site.Own {
		r.Repo, r.Branch = row.Site.Checkout.Main(), cmp.Or(w.branch, row.Site.Branch)
	}
	text := ""
	if r.Handoff.Digest != "" {
		text = handoff.Read(r.Handoff.Path).Text
	}
	change(&r)
	w.key = r.Key
	return book.Add(r, text)
}

// recoveryRef is named after the commit, so that no later attempt overwrites it.
func (w *work) recoveryRef(commit string) string {
	const unique = 12
	return git.Own + "recovery/" + w.row.ID + "/" + commit[:min(len(commit), unique)]
}

func (w *work) save(ctx context.Context, commit string) error {
	return w.git.Do(ctx, "update-ref", w.recoveryRef(commit), commit)
}

// nonEmpty drops the empty and the repeated.
func nonEmpty(texts ...string) []string {
	var kept []string
	for _, text := range texts {
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
