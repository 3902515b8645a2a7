package main

import (
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
)

// statusJSON is public: a field may be added, and none renamed or removed.
type statusJSON struct {
	Daemon     daemon.State    `json:"daemon"`
	Successors []successorJSON `json:"successors"`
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

	Repo          string         `json:"repo,omitempty"`
	Pushed        bool           `json:"pushed"`
	Uncommitted   []string       `json:"uncommitted,omitempty"`
	OutOfScope    []string       `json:"out_of_scope,omitempty"`
	Conflicts     []string       `json:"conflicts,omitempty"`
	SessionID     string         `json:"session_id,omitempty"`
	PID           int            `json:"pid,omitempty"`
	Model         string         `json:"model,omitempty"`
	ContextTokens int            `json:"context_tokens,omitempty"`
	LastActive    time.Time      `json:"last_active,omitzero"`
	ResumesAt     time.Time      `json:"resumes_at,omitzero"`
	Handoff       string         `json:"handoff,omitempty"`
	NextAction    string         `json:"next_action,omitempty"`
	SupersededBy  string         `json:"superseded_by,omitempty"`
	Plan          string         `json:"plan,omitempty"`
	Request       *agent.Request `json:"request,omitempty"`
}

func statusOf(s *monitor.Snapshot) statusJSON {
	status := statusJSON{Daemon: s.Daemon.State, Successors: make([]successorJSON, len(s.Rows))}
	for i, r := range s.Rows {
		j := successorJSON{
			ID:           r.ID,
			Name:         r.Name,
			Verdict:      r.Verdict,
			Reason:       r.Reason,
			Cwd:          r.Workspace.Dir,
			Branch:       r.BranchName(),
			Hop:          r.Hop(),
			Repo:         r.Workspace.Checkout.Main(),
			LastActive:   r.Active().UTC(),
			ResumesAt:    r.LimitLifts().UTC(),
			Handoff:      r.Source().Path,
			NextAction:   r.Source().NextAction,
			SupersededBy: r.SupersededBy,
			Plan:         r.PlanID,
		}
		if b := r.Branch; b != nil {
			j.Ahead, j.Pushed = b.UnlandedCommits(), b.Pushed
			j.Uncommitted = b.Dirty
			j.OutOfScope = b.OutOfScope
			j.Conflicts = b.Conflicts
		}
		if r.Session != nil {
			j.SessionID, j.PID = r.Session.LogID, r.Session.PID
		}
		if r.Session != nil && r.Verdict == monitor.NeedsYou {
			j.Request = new(r.Session.Backend.Request(r.Session))
		}
		if r.Log != nil {
			j.Model, j.ContextTokens = r.Log.Model, r.Log.Context
		}
		status.Successors[i] = j
	}
	return status
}
