package monitor

import (
	"handoff-tui/internal/agent"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor/daemon"
)

// Action is something that the user can do to a row.
type Action int

// The actions.
const (
	Attach Action = iota
	Reply
	Stop
	Continue
	Relaunch
	Land
	Fix
	Cleanup
	Open // its folder, in an editor
	HandOff
)

// Can says why an action makes no sense for the row, or gives nil. The dashboard's keys and the commands both ask it.
// It is pure, and an action that passes may still be refused by its dry run.
func (r *Row) Can(action Action) *refusal.Refusal {
	switch {
	case r.Verdict == Queued:
		return refusal.New(r.Name+" has not been launched", "act on its plan, "+r.PlanID)
	case action == Open && r.Workspace.Missing:
		return refusal.New(r.Workspace.Dir+", where it worked, is gone", "read its work in the Changes pane")
	case action == Open:
		return nil
	case action == HandOff:
		return r.canHandOff()
	case r.Interactive():
		return r.canInteractive(action)
	case r.heldByHandover(action):
		return refusal.New(r.Name+" is handing off", "wait for that; `handoff-tui relay --from "+r.ID+"` sees it through")
	case action == Cleanup:
		return nil
	case action == Land:
		return r.canLand()
	case action == Fix && !r.needsFix():
		return refusal.New(r.Name+" is "+string(r.Verdict)+", not blocked", "reply to it instead")
	case action == Fix && r.Plan != nil:
		return refusal.New(r.Name+" is a plan, with no session to hand that to", "mend it in "+r.Workspace.Dir)
	case action == Continue && r.Plan != nil:
		return nil
	case r.Plan != nil:
		return refusal.New(r.Name+" is a plan, not a session", "name one of its agents, or continue the plan")
	case action == Relaunch:
		return r.canRelaunch()
	}
	return r.canReach(action)
}

func (r *Row) canLand() *refusal.Refusal {
	switch {
	case r.SupersededBy != "":
		return refusal.New(r.SupersededBy+" has taken over its work", "land that one")
	case !r.Workspace.Own:
		return refusal.New(r.Name+" has no branch of its own to land", "`handoff-tui cleanup "+r.ID+"` removes its row")
	case r.PlanID != "":
		return refusal.New("it is an agent of a plan, which joins its work", "land the plan, "+r.PlanID)
	}
	return nil
}

func (r *Row) canRelaunch() *refusal.Refusal {
	switch {
	case r.SupersededBy != "":
		return refusal.New(r.ID+" was superseded by "+r.SupersededBy, "relaunch that one")
	case r.PlanID != "" && r.Record.Member.Joined:
		return refusal.New("the work of "+r.Name+" is already on its plan's branch", "add a follow-on agent to the plan")
	}
	return nil
}

// canReach covers the actions that go to the session itself. All but a stop wake a session that has no process, which
// must then have a folder, and one of its own.
func (r *Row) canReach(action Action) *refusal.Refusal {
	atStartupDialog := r.Phase == agent.Prompting && !r.Live()
	logs := "read `handoff-tui logs " + r.ID + "`"
	switch {
	case r.Session == nil:
		return refusal.New(r.Name+" has no session in the registry", "`handoff-tui relaunch "+r.ID+"` starts a new one")
	case r.Daemon == daemon.Frozen:
		return refusal.New("the daemon is frozen", "`handoff-tui health` gives the repair")
	case atStartupDialog && action != Attach && action != Stop:
		return refusal.New(r.Name+" shows a dialog at its start", "answer that with `handoff-tui attach "+r.ID+"`")
	case action == Continue && r.Live() && r.LimitLifts().IsZero():
		return refusal.New(r.Name+" is alive", "reply to it instead")
	case action == Stop || r.Live():
		return nil
	case r.SupersededBy != "":
		return refusal.New(r.ID+" was superseded by "+r.SupersededBy+", which has its worktree now", "use that one, or "+logs)
	case r.Workspace.Missing:
		return refusal.New(r.Workspace.Dir+", where it worked, is gone", logs+", or relaunch it")
	}
	return nil
}
