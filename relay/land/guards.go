package land

import (
	"context"
	"slices"
	"strconv"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/chain"
)

// inUse lists the reasons why the row cannot be touched now: ours, the registry's and the session's.
func (w *work) inUse() refusal.List {
	var refusals refusal.List
	r, s := w.row, w.snapshot
	if w.cfg.ReadOnly {
		refusals.Append(relay.ErrReadOnly)
	}
	unreadable := r.Session != nil && r.Session.Err != nil
	switch {
	case s.Registry.Err != nil || unreadable:
		refusals.Add("whether "+r.Name+" still works cannot be told ("+r.Reason+")", "`handoff-tui health` gives the repair")
	case r.Record == nil && s.Ledger.Err != nil:
		refusals.Add("its scope may be in a record that cannot be read", s.Ledger.Err.Error())
	case r.Verdict == monitor.Paused:
		refusals.Add(r.Name+" is paused ("+r.Reason+")", "wait for it, or run `handoff-tui stop "+r.ID+"`")
	case r.Busy():
		refusals.Add(r.Name+" is in the middle of a turn", "wait for it, or run `handoff-tui stop "+r.ID+"`")
	}
	return refusals
}

// unfinished lists what the successor has left half done: a git command in progress, and uncommitted files.
func (w *work) unfinished(otherwise string) refusal.List {
	var refusals refusal.List
	top := w.row.Workspace.Worktree()
	if op := w.repo.Operation(); op != "" && top != "" && w.interrupted == nil {
		end := "git " + op + " --abort"
		if op == "bisect" {
			end = "git bisect reset"
		}
		refusals.Add("a "+op+" is in progress in "+top, "finish it, or run `"+end+"` there")
	}
	if len(w.dirty) > 0 {
		refusals.Add(text.Safef("%s in %s (%s)", text.Count(len(w.dirty), "uncommitted file"), top, text.Several(w.dirty)),
			"commit or remove that first"+otherwise)
	}
	return refusals
}

// otherSessions refuses for each other live session in the row's worktree or on its branch.
func (w *work) otherSessions(s *monitor.Snapshot) refusal.List {
	var refusals refusal.List
	if w.tornDown() {
		return nil
	}
	inside := func(dir string) bool { return w.tree != "" && dir != "" && files.Within(files.Resolve(dir), w.tree) }
	place := chain.Place{Common: w.repo.Common, Branch: w.branch}
	for _, r := range s.Rows {
		active := r.ID != w.row.ID && (r.Live() || r.Busy())
		if active && (inside(r.Workspace.Dir) || inside(r.Session.Dir) || place.Holds(r)) {
			refusals.Add(r.Name+" ("+r.ID+") is live in the same folder or on the same branch",
				"run `handoff-tui stop "+r.ID+"`")
		}
	}
	for _, worker := range s.Registry.Workers {
		if s.Row(worker.Session) == nil && inside(worker.Dir) {
			refusals.Add("a session (pid "+strconv.Itoa(worker.PID)+") is open in "+worker.Dir, "quit it first")
		}
	}
	return refusals
}

// occupants refuses for the processes that live in the worktree, whoever started them. A dry run passes over those that
// will be gone in time: the row's own session, which is stopped first, and a git that is only looking.
func (w *work) occupants(ctx context.Context, dryRun bool) *refusal.Refusal {
	if files.Within(files.Resolve(w.cfg.Dir), w.tree) {
		return refusal.New("you are in "+w.tree, "run `handoff-tui cleanup "+w.row.ID+"` from outside it")
	}
	inside, err := proc.Inside(ctx, w.tree)
	if err != nil {
		return refusal.New("the processes in "+w.tree+" cannot be listed ("+err.Error()+")", "remove it with git")
	}
	var names []string
	for _, p := range inside {
		goesInTime := dryRun && (p.Name == "git" || w.ofOwnSession(p.PID))
		if !goesInTime && !w.isHelper(p.PID) {
			names = append(names, p.Name+" (pid "+strconv.Itoa(p.PID)+")")
		}
	}
	if len(names) == 0 {
		return nil
	}
	return refusal.New(w.tree+" is in use by "+text.Several(names), "end that, or have it leave the folder")
}

// ofOwnSession reports whether a process is the row's worker, its host, or something that the worker has started.
func (w *work) ofOwnSession(pid int) bool {
	if !w.row.Live() {
		return false
	}
	info, _ := proc.Inspect(w.row.Session.PID)
	return pid == info.Parent || w.row.Session.Runs(pid)
}

// isHelper reports whether a process only serves a session that has worked in the worktree.
func (w *work) isHelper(pid int) bool {
	return slices.ContainsFunc(w.snapshot.Rows, func(r *monitor.Row) bool {
		return r.Session != nil && r.Workspace.Worktree() == w.tree && r.Session.IsHelper(pid)
	})
}

// vacated gives the processes of a stopped session a moment to leave the worktree.
func (w *work) vacated(ctx context.Context) error {
	const patience = 3 * time.Second
	var refusals refusal.List
	proc.Until(ctx, patience, func() bool {
		refusals = nil
		refusals.Append(w.occupants(ctx, false))
		return len(refusals) == 0
	})
	return refusals.Err()
}
