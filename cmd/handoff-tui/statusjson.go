package main

import (
	"context"
	"sync"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/role"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
	"handoff-tui/relay"
)

// statusJSON is public: a field may be added, and none renamed or removed.
type statusJSON struct {
	Daemon      daemon.State    `json:"daemon"`
	Supervisor  supervisorJSON  `json:"supervisor"`
	Successors  []successorJSON `json:"successors"`
	Interactive []successorJSON `json:"interactive"`
}

type supervisorJSON struct {
	Running bool      `json:"running"`
	Kind    role.Kind `json:"kind,omitempty"`
	PID     int       `json:"pid,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	Version string    `json:"version,omitempty"`
}

func supervisorOf(h role.Holder) supervisorJSON {
	return supervisorJSON{Running: h.Active(), Kind: h.Kind, PID: h.PID, Since: h.Since, Version: h.Program.Version}
}

type successorJSON struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Verdict monitor.Verdict `json:"verdict"`
	Reason  string          `json:"reason"`
	Cwd     string          `json:"cwd"`
	Branch  string          `json:"branch"`
	Ahead   int             `json:"ahead"`
	Hop     int             `json:"hop"`

	Agent          string       `json:"agent,omitempty"`
	Result         string       `json:"result,omitempty"`
	Tasks          agent.Tasks  `json:"tasks,omitzero"`
	Repo           string       `json:"repo,omitempty"`
	Pushed         bool         `json:"pushed"`
	Uncommitted    []string     `json:"uncommitted,omitempty"`
	OutOfScope     []string     `json:"out_of_scope,omitempty"`
	Conflicts      []string     `json:"conflicts,omitempty"`
	SessionID      string       `json:"session_id,omitempty"`
	PID            int          `json:"pid,omitempty"`
	Model          string       `json:"model,omitempty"`
	ContextTokens  int          `json:"context_tokens,omitempty"`
	ContextPercent int          `json:"context_percent,omitempty"`
	LastActive     time.Time    `json:"last_active,omitzero"`
	ResumesAt      time.Time    `json:"resumes_at,omitzero"`
	Handoff        string       `json:"handoff,omitempty"`
	NextAction     string       `json:"next_action,omitempty"`
	SupersededBy   string       `json:"superseded_by,omitempty"`
	Plan           string       `json:"plan,omitempty"`
	Request        *requestJSON `json:"request,omitempty"`
	PullRequest    *pullJSON    `json:"pull_request,omitempty"`
}

type pullJSON struct {
	Number     int          `json:"number"`
	URL        string       `json:"url"`
	State      forge.State  `json:"state"`
	Checks     forge.Result `json:"checks"`
	Review     forge.Review `json:"review"`
	Draft      bool         `json:"draft"`
	Unresolved int          `json:"unresolved_threads"`
	Uncounted  bool         `json:"uncounted_threads,omitempty"`
	CanMerge   bool         `json:"can_merge"`
	Auto       bool         `json:"auto,omitempty"`
	Stale      bool         `json:"stale,omitempty"`
}

type requestJSON struct {
	agent.Request
	Choices []agent.Option `json:"choices,omitempty"` // as `reply --choose` numbers them, for the first question
}

func (a *app) statusOf(ctx context.Context, s *monitor.Snapshot) statusJSON {
	return statusJSON{
		Daemon:      s.Daemon.State,
		Supervisor:  supervisorOf(s.Supervisor),
		Successors:  a.rowsJSON(ctx, s.Rows),
		Interactive: a.rowsJSON(ctx, s.Interactive),
	}
}

// rowsJSON reads the requests side by side, since one may take a look at a screen.
func (a *app) rowsJSON(ctx context.Context, rows []*monitor.Row) []successorJSON {
	list := make([]successorJSON, len(rows))
	var reading sync.WaitGroup
	for i, r := range rows {
		list[i] = rowJSON(r)
		if r.Session != nil && r.Verdict == monitor.NeedsYou && !r.Interactive() {
			reading.Go(func() { list[i].Request = a.requestOf(ctx, r) })
		}
	}
	reading.Wait()
	return list
}

func rowJSON(r *monitor.Row) successorJSON {
	j := successorJSON{
		ID:             r.ID,
		Name:           r.Name,
		Agent:          r.Agent(),
		Verdict:        r.Verdict,
		Reason:         r.Reason,
		Cwd:            r.Workspace.Dir,
		Branch:         r.BranchName(),
		Hop:            r.Hop(),
		Repo:           r.Workspace.Checkout.Main(),
		LastActive:     r.Active().UTC(),
		ResumesAt:      r.LimitLifts().UTC(),
		Handoff:        r.Source().Path,
		NextAction:     r.Source().NextAction,
		SupersededBy:   r.SupersededBy,
		Plan:           r.PlanID,
		Result:         r.Result(),
		ContextPercent: r.ContextPercent(),
	}
	if b := r.Branch; b != nil {
		j.Ahead, j.Pushed = b.UnlandedCommits(), b.Pushed
		j.Uncommitted = b.Dirty
		j.OutOfScope = b.OutOfScope
		j.Conflicts = b.Conflicts
	}
	if p := r.Pull(); p != nil {
		j.PullRequest = &pullJSON{
			Number: p.Number, URL: p.URL, State: p.State, Checks: r.Branch.Checks(), Review: p.Review,
			Draft: p.Draft, Unresolved: p.Unresolved, CanMerge: r.Branch.CanMerge(time.Now()),
			Auto: r.Followed(), Stale: r.Branch.PullStale, Uncounted: p.Uncounted,
		}
	}
	if r.Session != nil {
		j.SessionID, j.PID = r.Session.LogID, r.Session.PID
		j.Tasks = r.Session.Tasks
	}
	if r.Log != nil {
		j.Model, j.ContextTokens = r.Log.Model, r.Log.Context
	}
	return j
}

func (a *app) requestOf(ctx context.Context, r *monitor.Row) *requestJSON {
	j := &requestJSON{Request: relay.WithCachedGrants(ctx, a.cfg, r, r.Session.Backend.Request(r.Session))}
	if asked := j.Asked(); len(asked) > 0 {
		j.Choices = asked[0].Options
	}
	return j
}
