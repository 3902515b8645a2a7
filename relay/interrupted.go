package relay

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// unstarted lists a repository's launches that are in progress, or were killed.
func unstarted(cfg config.Config, repo string) []*ledger.Record {
	return slices.DeleteFunc(monitor.Unstarted(cfg), func(r *ledger.Record) bool { return r.Repo != repo })
}

// findInterrupted finds an earlier launch of a record's handoff that was killed before it had a session, and whose
// worktree nothing else has taken since.
func findInterrupted(cfg config.Config, r ledger.Record, refs git.Refs) *ledger.Record {
	if !slices.ContainsFunc(unstarted(cfg, r.Repo), func(old *ledger.Record) bool { return sameLaunch(old, &r) }) {
		return nil
	}
	records := (&ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)}).Read().Records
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

// sessionOf is the session that a launch has started, or nil.
func sessionOf(cfg config.Config, r *ledger.Record) *agent.Session {
	for _, s := range sessions(cfg, r) {
		if strings.Contains(s.Prompt, r.Marker()) {
			return s
		}
	}
	return nil
}

// takeUpKilled gives the session that a killed run of this launch has started, if that is still there.
func (l *Launch) takeUpKilled(ctx context.Context) (Started, error) {
	for _, old := range unstarted(l.cfg, l.Record.Repo) {
		ofAnotherPlan := old.Member != nil && (l.Record.Member == nil || old.Member.Plan != l.Record.Member.Plan)
		if old.Cleaned || ofAnotherPlan || old.Handoff.Digest != l.Record.Handoff.Digest {
			continue
		}
		if s := sessionOf(l.cfg, old); s != nil && s.State.Phase(agent.Evidence{Now: time.Now()}) != agent.Failed {
			notes := append(l.stopPredecessors(ctx), "an interrupted run has started it already")
			return Started{ID: s.ID, NextAction: old.Handoff.NextAction, Notes: notes}, confirm(ctx, l.cfg, *old, s.ID)
		}
	}
	return Started{}, nil
}

// ConfirmLaunch completes the record of a launch that has a session, if the process that made it is gone.
func ConfirmLaunch(ctx context.Context, cfg config.Config, r ledger.Record) error {
	unlock, err := LockLaunch(ctx, cfg, r, "")
	if err != nil {
		return err
	}
	defer unlock()
	r, err = ledger.Ledger(cfg.StateDir).Get(r.Key)
	if errors.Is(err, fs.ErrNotExist) { // it has failed, and was undone
		return nil
	} else if err != nil || r.Started {
		return err
	}
	if s := sessionOf(cfg, &r); s != nil {
		return confirm(ctx, cfg, r, s.ID)
	}
	return nil
}

func confirm(ctx context.Context, cfg config.Config, r ledger.Record, id string) error {
	if err := markStarted(ctx, cfg, r.Key, id); err != nil {
		return err
	}
	logLaunch(ctx, cfg, r, id)
	return nil
}
