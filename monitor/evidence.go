package monitor

import (
	"fmt"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
)

// Marks gives the condition of each channel for one row: daemon, registry, log, branch.
func (s *Snapshot) Marks(r *Row) [4]Mark {
	return [4]Mark{daemonMark(r), s.registryMark(r), logMark(r), s.branchMark(r)}
}

// Readings gives what each channel says of one row.
func (s *Snapshot) Readings(r *Row) []Health {
	marks := s.Marks(r)
	return []Health{
		{Channel: "daemon", Mark: marks[0], Reading: s.healthOf(s.daemonOf(r)).Reading},
		{Channel: "registry", Mark: marks[1], Reading: s.registryReading(r.Session)},
		{Channel: "log", Mark: marks[2], Reading: s.logReading(r.Log)},
		{Channel: "branch", Mark: marks[3], Reading: s.BranchReading(r)},
	}
}

func daemonMark(r *Row) Mark {
	switch {
	case r.Cause == CauseDaemon:
		return Broken
	case !r.Live(), r.Interactive():
		return Empty
	case r.Daemon == daemon.Down || r.Daemon == daemon.Frozen:
		return Broken
	}
	return Good
}

func (s *Snapshot) registryMark(r *Row) Mark {
	switch {
	case r.Session == nil:
		return Empty
	case r.Session.Err != nil || s.Registry.Err != nil || r.Verdict == Dead:
		return Broken
	case r.Session.Frozen || r.Phase == agent.Starting:
		return Stale
	case r.Live():
		return Good
	}
	return Empty
}

func logMark(r *Row) Mark {
	switch {
	case r.Log == nil:
		return Empty
	case r.Log.Err != nil:
		return Broken
	case r.Verdict == Stalled || r.Verdict == Dead:
		return Stale
	case r.Log.Path != "" && r.Live():
		return Good
	}
	return Empty
}

func (s *Snapshot) branchMark(r *Row) Mark {
	switch b := r.Branch; {
	case b == nil:
		return Empty
	case b.Err != nil:
		return Broken
	case b.Unlanded() && !b.PullStale && s.RepoOf(r.Workspace.Checkout).RemoteErr == "":
		return Good
	case b.Unlanded() || r.Busy():
		return Stale
	}
	return Empty
}

// RepoOf is what is known of a checkout's repository. It is zero unless a row has its branch there.
func (s *Snapshot) RepoOf(c git.Checkout) branch.RepoReading {
	for _, repo := range s.Repos {
		if repo.Main == c.Main() {
			return repo
		}
	}
	return branch.RepoReading{}
}

func (s *Snapshot) registryReading(session *agent.Session) string {
	switch {
	case session == nil:
		return "not in the registry"
	case session.Err != nil:
		return ansi.Line(session.Err.Error())
	}
	return fmt.Sprintf("%s; written %s ago", session.StatusText, text.Age(s.At.Sub(session.Updated)))
}

func (s *Snapshot) logReading(log *agent.Activity) string {
	turn := "the turn is over"
	switch {
	case log != nil && log.Err != nil:
		return ansi.Line(log.Err.Error())
	case log == nil || log.Path == "":
		return "no transcript"
	case len(log.Calls) > 0:
		turn = "in a call of " + log.Calls[0].Tool
	case !log.TurnOver:
		turn = "in mid-turn"
	}
	return fmt.Sprintf("%s; moved %s ago", turn, text.Age(s.At.Sub(log.LastProgress)))
}

// BranchReading is what the branch channel says of a row.
func (s *Snapshot) BranchReading(r *Row) string {
	b := r.Branch
	switch {
	case r.Workspace.Checkout.Top == "":
		return "not in a git repository"
	case r.Verdict == Queued:
		return "it gets one when it is launched"
	case r.Interactive():
		return "the branch of your own session is not watched"
	case !r.Workspace.Own:
		return "in the main checkout, whose branch is everybody's"
	case b == nil && r.Pending:
		return "being read"
	case b == nil:
		return "its branch counts for a later session"
	case b.Err != nil:
		return ansi.Line(b.Err.Error())
	case b.Tip == "":
		return "its branch is gone"
	}
	reading := fmt.Sprintf("at %s, %s ahead of %s; read %s ago",
		git.Short(b.Tip), text.Count(b.Ahead, "commit"), b.Base, text.Age(s.At.Sub(b.At)))
	if repo := s.RepoOf(r.Workspace.Checkout); repo.RemoteErr != "" {
		reading += "; " + repo.Remote + " cannot be reached"
	} else if !repo.Asked.IsZero() {
		reading += fmt.Sprintf("; %s answered %s ago", repo.Remote, text.Age(s.At.Sub(repo.Asked)))
	}
	return ansi.Line(reading + s.forgeReading(r))
}

// forgeReading continues the reading of a branch.
func (s *Snapshot) forgeReading(r *Row) string {
	reading := ""
	if r.Pull() != nil {
		reading = "; " + r.PullReading(s.At)
	}
	switch repo := s.RepoOf(r.Workspace.Checkout); {
	case !r.Branch.Unlanded():
	case repo.ForgeErr != nil:
		reading += "; pull requests cannot be read: " + repo.ForgeErr.Cause
	case !repo.ForgeAsked.IsZero():
		reading += fmt.Sprintf("; %s was asked %s ago", repo.Forge, text.Age(s.At.Sub(repo.ForgeAsked)))
	}
	return reading
}
