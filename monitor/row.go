package monitor

import (
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/progress"
	"handoff-tui/monitor/workspace"
)

// Row is a session, a plan, or an agent of a plan that has not started.
type Row struct {
	ID, Name  string
	Record    *ledger.Record // nil when we did not launch it
	Workspace *workspace.Workspace

	// What the four channels say.
	Daemon  daemon.State    // of its agent
	Session *agent.Session  // nil when the registry does not have it
	Log     *agent.Activity // nil when it was not needed
	Branch  *branch.Reading // nil when it has none of its own, or that is still being read

	Phase        agent.Phase        // "" without a session
	Plan         *progress.Progress // for a plan
	PlanID       string             // of the plan that it belongs to
	SupersededBy string             // the id of the session that took over its work
	FoldedUnder  string             // the id of its chain's latest hop, once it has nothing more to say itself
	Pending      bool               // its branch is being read, so its verdict may yet change

	Handover     *ledger.Handover // nil if it has none
	HandoverRuns bool             // a process is taking its steps

	Judgement
}

// Live reports whether the row has a process.
func (r *Row) Live() bool { return r.Session != nil && r.Session.Live() }

// Busy reports whether it is in the middle of a turn, or about to be put back into one.
func (r *Row) Busy() bool { return r.Phase.MidTurn() }

// LimitLifts is the end of the usage limit at which the session has stopped, which may have passed. It is zero if there
// is no such limit.
func (r *Row) LimitLifts() time.Time {
	if r.Phase != agent.Asking || r.Log == nil {
		return time.Time{}
	}
	return r.Log.LimitResetsAt
}

func (r *Row) isPlan() bool { return r.Record != nil && r.Record.Plan != nil }

// Subject is the row as the branch channel sees it.
func (r *Row) Subject() branch.Subject {
	s := branch.Subject{ID: r.ID, Workspace: r.Workspace, Record: r.Record, Busy: r.Busy()}
	if r.Session != nil {
		s.IdleSince = latest(r.Session.Updated, r.Session.PhaseSince)
	}
	if r.Log != nil {
		s.LogSize, s.LastBranch = r.Log.Size, r.Log.Branch
	}
	return s
}

// Landing is our own landing of the row's work, or nil.
func (r *Row) Landing() *ledger.Landing { return r.Subject().Landing() }

// RedGate is the gate that has failed at the branch's present commit, or nil.
func (r *Row) RedGate() *ledger.RedGate {
	if r.Record == nil || r.Record.RedGate == nil || r.Branch == nil || r.Record.RedGate.Tip != r.Branch.Tip {
		return nil
	}
	return r.Record.RedGate
}

// Conflicts lists the files in which its unlanded commits conflict with the base.
func (r *Row) Conflicts() []string {
	if r.Branch == nil || r.Branch.UnlandedCommits() == 0 {
		return nil
	}
	met := r.Record != nil && r.Record.Conflict != nil && r.Record.Conflict.Tip == r.Branch.Tip
	if met && len(r.Branch.Conflicts) == 0 {
		return r.Record.Conflict.Files
	}
	return r.Branch.Conflicts
}

// Source is the handoff behind the row, if one is known.
func (r *Row) Source() ledger.Source { return r.Subject().Source() }

// Hop is the row's place in its chain; 0 for a session that came from no handoff.
func (r *Row) Hop() int {
	if r.Record != nil {
		return r.Record.Hop
	}
	return r.Workspace.NamedHop
}

// BranchName is the branch that it works on, or "".
func (r *Row) BranchName() string {
	if r.Branch != nil {
		return r.Branch.Name
	}
	return r.Workspace.Branch
}

// Place says where it works, to tell it from a row of the same name: "in shop on fix/login".
func (r *Row) Place() string {
	if r.BranchName() == "" || r.Workspace.Repo() == "" {
		return "in " + r.Workspace.Dir
	}
	return "in " + r.Workspace.Repo() + " on " + r.BranchName()
}

// Began is when it was launched.
func (r *Row) Began() time.Time {
	switch {
	case r.Session != nil:
		return r.Session.Created
	case r.Record != nil:
		return r.Record.At
	}
	return time.Time{}
}

// Active is its last sign of life on any channel.
func (r *Row) Active() time.Time {
	at := r.Began()
	if r.Session != nil {
		at = latest(at, r.Session.Updated)
	}
	if r.Log != nil {
		at = latest(at, r.Log.LastProgress)
	}
	if b := r.Branch; b != nil && b.Authored.Before(b.At) { // a commit can be dated in the future
		at = latest(at, b.Authored)
	}
	return at
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
