package relay

import (
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
)

func readRecords(cfg config.Config) []*ledger.Record {
	return (&ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)}).Read().Records
}

// unstarted lists a repository's launches that are in progress, or were killed.
func unstarted(cfg config.Config, repo string) []*ledger.Record {
	return slices.DeleteFunc(readRecords(cfg), func(r *ledger.Record) bool { return r.Started || r.Repo != repo })
}

// findInterrupted finds an earlier launch of a record's handoff that was killed before it had a session, and whose
// worktree nothing else has taken since.
func findInterrupted(cfg config.Config, r ledger.Record, refs git.Refs) *ledger.Record {
	records := readRecords(cfg)
	for i, old := range slices.Backward(records) {
		if old.Started || old.Cleaned || !old.MakingWorktree || !sameLaunch(old, &r) {
			continue
		}
		holder := refs.Worktrees[old.Branch]
		takenOver := slices.ContainsFunc(records[i+1:], func(later *ledger.Record) bool { return later.Dir == old.Dir })
		inUse := slices.ContainsFunc(sessions(cfg, old), func(s *agent.Session) bool {
			return strings.Contains(s.Prompt, old.Marker()) || (s.Live() && files.Within(s.LaunchDir, old.Dir))
		})
		if !takenOver && !inUse && (holder == "" || holder == old.Dir) {
			return old
		}
	}
	return nil
}

// sameLaunch allows for a handoff that was corrected between the two runs.
func sameLaunch(a, b *ledger.Record) bool {
	sameFile := a.Handoff.Path != "" && a.Handoff.Path == b.Handoff.Path && a.Name == b.Name
	return a.Repo == b.Repo && (sameFile || a.Handoff.Digest == b.Handoff.Digest)
}

func sessions(cfg config.Config, r *ledger.Record) []*agent.Session {
	return cfg.Agents.Named(r.Backend).NewRegistry().Read(true, true).Sessions
}
