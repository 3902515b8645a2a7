package relay

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
	"handoff-tui/relay/chain"
)

// Succession is the launch that follows a session's handoff. The successor's place, scope and settings are the
// session's own, whatever the handoff says.
type Succession struct {
	From      string // the session's id
	Key       string // of the successor's record
	Handoff   handoff.Handoff
	Overrides ledger.Overrides
	Progress  ledger.Progress
}

// PrepareSuccessor works out the launch. It changes nothing, and its Run does not stop the old session.
func PrepareSuccessor(ctx context.Context, cfg config.Config, n Succession) *Launch {
	_, s, _ := monitor.ReadRow(ctx, cfg, n.From) // its only error is that of Find, which is asked again
	return PrepareSuccessorFrom(ctx, cfg, n, s)
}

// PrepareSuccessorFrom is PrepareSuccessor for a caller that has just read the session with monitor.ReadRow.
func PrepareSuccessorFrom(ctx context.Context, cfg config.Config, n Succession, s *monitor.Snapshot) *Launch {
	l := newLaunch(cfg, n.Handoff, n.Key, LaunchOptions{})
	defer l.logDryRun()
	l.redraft = func(ctx context.Context) *Launch { return PrepareSuccessor(ctx, cfg, n) }
	l.Warnings = nil // they are about a document that the user has not written
	old, err := s.Find(n.From)
	if err != nil {
		l.Refusals.Append(refusal.Of(err, "look for it in `handoff-tui status`"))
		return l
	}
	if why := old.Can(monitor.HandOff); why != nil {
		l.Refusals.Append(why)
		return l
	}
	r, source := &l.Record, old.Source()
	r.Name = secret.Mask(cmp.Or(ansi.Line(n.Overrides.Name), old.Name))
	r.Hop, r.Parent = old.Hop()+1, old.ID
	r.Progress, r.FirstHandoff = n.Progress, old.Subject().FirstHandoff()
	r.Handoff.Title, r.Handoff.Scope = cmp.Or(secret.Mask(source.Title), r.Handoff.Title), source.Scope
	if !old.Interactive() {
		r.Supersedes = []string{old.ID}
	}
	l.carryOn(s, old, n.Overrides.Agent)
	if PassesFolderOn(old) {
		l.placeAsBefore(ctx, old)
	} else {
		l.placeBeside(ctx, old)
	}
	l.chooseFiles(ctx, n.Overrides.Carry)
	l.keepPlace(old)
	r.Model = cmp.Or(n.Overrides.Model, r.Model)
	r.PermissionMode = cmp.Or(n.Overrides.PermissionMode, r.PermissionMode)
	for _, why := range chain.Of(s).Refusals(n.Handoff, l.proposal(old)) {
		l.Refusals.Add(why.Cause, why.Repair) // without its line, since the user has not seen the document
	}
	l.compose(ctx)
	return l
}

// PassesFolderOn reports whether a session's successor works in its folder. A folder that the session shares with
// people is not passed on. The row has to have its branch read.
func PassesFolderOn(r *monitor.Row) bool {
	switch {
	case r.Interactive():
		return false
	case r.Workspace.Checkout.Top == "":
		return true
	case r.LaunchedByUs():
		return r.Workspace.Own
	}
	return r.Branch != nil && r.Branch.Name != r.Branch.Base
}

// placeBeside gives the successor a new worktree at the old session's HEAD.
func (l *Launch) placeBeside(ctx context.Context, old *monitor.Row) {
	if old.Workspace.Checkout.Top == "" {
		l.shareFolder(old)
		return
	}
	l.writer = old.Session
	l.cut(ctx, old.Workspace.Checkout, "", "")
}

// shareFolder starts the successor in the folder of a session that stays open, since outside a repository it can have
// no other. The two must not work there at once.
func (l *Launch) shareFolder(old *monitor.Row) {
	l.Record.Dir, l.Where = old.Workspace.Dir, outsideRepo
	shared := "would share " + old.Workspace.Dir + " with its successor, since that is in no git repository"
	if old.Busy() {
		l.Refusals.Add(old.Name+" is in the middle of a turn, and "+shared, "wait for the turn to end, or interrupt it")
		return
	}
	l.Warnings.Add(old.Name+" stays open, and "+shared, "quit it afterwards, or give it no more work")
}

// carryOn gives the launch the old session's agent and settings. Another agent, if one is named, gets none of those.
func (l *Launch) carryOn(s *monitor.Snapshot, old *monitor.Row, name string) {
	l.useAgent(l.cfg.Agents.Named(cmp.Or(name, old.Agent())))
	if old.Session != nil && old.Agent() == l.Record.Backend {
		settings := old.Session.Backend.Settings(old.Session)
		l.Record.Model, l.Record.PermissionMode = settings.Model, settings.PermissionMode
		l.options, l.usualModel = settings.Options, settings.Model
		if !old.LaunchedByUs() {
			return
		}
	}
	l.followChain(s.Chain(old))
}

// keepPlace gives the launch the old session's start and its place in a plan, after it has been placed.
func (l *Launch) keepPlace(old *monitor.Row) {
	r, was := &l.Record, old.Record
	if was != nil && was.Branch == r.Branch {
		r.PullRequest = was.PullRequest
	}
	if !old.LaunchedByUs() {
		return
	}
	r.OutOfScope = was.OutOfScope
	r.Start, r.FirstHandoff = cmp.Or(was.Start, r.Start), cmp.Or(was.FirstHandoff, r.FirstHandoff)
	if was.Member != nil {
		r.Member = &ledger.Member{Plan: was.Member.Plan, ID: was.Member.ID, Research: was.Member.Research}
	}
}

// AdoptLaunch completes the record of a launch whose process was killed, and gives its session's id. It gives "" if
// the launch has started none. The agent's own command may have outlived that process, and has until the deadline.
func AdoptLaunch(ctx context.Context, cfg config.Config, key string, deadline time.Time) (string, error) {
	records := ledger.Ledger(cfg.StateDir)
	record, err := records.Get(key)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil || record.Started {
		return record.ID, err
	}
	var id string
	proc.Until(ctx, time.Until(deadline), func() bool {
		if s := sessionOf(cfg, &record); s != nil {
			id = s.ID
		}
		return id != ""
	})
	if id == "" {
		return "", ctx.Err()
	}
	return id, markStarted(ctx, cfg, key, id)
}
