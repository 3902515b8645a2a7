package monitor

import (
	"slices"

	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/search"
)

// Agent is the name of the row's agent, or "" if that is not known.
func (r *Row) Agent() string {
	switch {
	case r.Session != nil && r.Session.Backend != nil:
		return r.Session.Backend.Info().Name
	case r.Record != nil:
		return r.Record.Backend
	}
	return ""
}

// Daemons lists the reading that most wants attention, and those of the other agents' daemons that are not idle.
func (s *Snapshot) Daemons() []daemon.Reading {
	return append([]daemon.Reading{s.Daemon}, s.OtherDaemons...)
}

// daemonOf is the reading of a row's own daemon.
func (s *Snapshot) daemonOf(r *Row) daemon.Reading {
	all := s.Daemons()
	if i := slices.IndexFunc(all, func(d daemon.Reading) bool { return d.Agent == r.Agent() }); i >= 0 {
		return all[i]
	}
	if r.Daemon == daemon.Idle {
		return daemon.Reading{State: daemon.Idle}
	}
	return s.Daemon
}

// IsPushedFor reports whether the row is a successor of ours that cannot push. A plan's agents need no push.
func (r *Row) IsPushedFor() bool {
	return r.LaunchedByUs() && r.PlanID == "" && r.Session != nil && r.Session.Backend.Info().Sandboxed
}

// NeedsPush reports whether such a row's turn has left commits that its remote lacks. Only the branch of its launch is
// pushed unasked, and never the base, nor a carried file that is not the successor's work.
func (s *Snapshot) NeedsPush(r *Row) bool {
	b := r.Branch
	if b == nil || b.Pushed || b.Err != nil || b.UnlandedCommits() == 0 || b.Name == "" || b.Name == b.Base {
		return false
	}
	if !r.IsPushedFor() || b.Name != r.Record.Branch || r.SupersededBy != "" {
		return false
	}
	if len(b.CarriedIn) > 0 {
		return false
	}
	atRest := !r.Busy() && !r.Pending && !r.HandingOff()
	return atRest && r.Landing() == nil && s.RepoOf(r.Workspace.Checkout).Remote != ""
}

// mountPoints gives the names that the sandbox of each busy session keeps making and removing in its checkout.
func (s *Snapshot) mountPoints() search.Noise {
	noise := search.Noise{}
	for _, r := range s.Rows {
		if !r.Live() {
			continue
		}
		if names := r.Session.Backend.Info().MountPoints; names != nil {
			noise[r.Workspace.Checkout.Top] = names
		}
	}
	return noise
}
