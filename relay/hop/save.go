package hop

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

const (
	// mostIdleHops is how many hops running may change nothing before the chain is halted.
	mostIdleHops = 2
	// launchLag is how long the agent's command may take to start a session after the process that ran it was killed.
	launchLag = 15 * time.Second
)

// stopAndSave completes the handoff once nothing can change any more what it describes.
func (x *runner) stopAndSave(ctx context.Context) error {
	h := &x.handover
	r, _, err := monitor.ReadRow(ctx, x.cfg, x.id)
	if err == nil && r.Busy() && !h.Answered {
		err = x.stop(ctx, r)
	}
	if err == nil && !h.Answered {
		h.Answer, err = fork(ctx, r, *h, x.progress)
		if h.Answered = err == nil; h.Answered {
			err = x.store(ledger.Saving)
		}
	}
	if err == nil {
		err = x.stop(ctx, r)
	}
	if err == nil {
		r, _, err = monitor.ReadRow(ctx, x.cfg, x.id)
	}
	if err == nil {
		h.Path, err = save(ctx, x.cfg, r, *h)
	}
	if err != nil {
		return err
	}
	if h.WriteOnly {
		return x.giveUp(ctx, r, "", "")
	}
	if h.Progress, err = progressOf(ctx, r); err != nil {
		return err
	}
	if why := x.reasonToHalt(r); why != "" {
		return x.end(ctx, r, ledger.Halted, why)
	}
	h.Answer = ""
	return x.store(ledger.Launching)
}

// reasonToHalt says why a chain must not go on by itself, or gives "".
func (x *runner) reasonToHalt(r *monitor.Row) string {
	switch {
	case !x.handover.Automatic:
		return ""
	case x.handover.Progress.IdleHops >= mostIdleHops:
		return "two hops running changed nothing, so the chain was stopped: reply, or hand it off with H"
	case r.Hop() >= x.cfg.HopMax:
		return fmt.Sprintf("hop %d has reached the ceiling, with work left: reply, or raise hop_max and hand it off with H",
			r.Hop())
	}
	return ""
}

// stop ends a session that is to be superseded, and the commands that it has left in a folder that is passed on.
func (x *runner) stop(ctx context.Context, r *monitor.Row) error {
	h := &x.handover
	if r.Session == nil || r.Interactive() || h.WriteOnly {
		return nil
	}
	wouldGoOn := r.Busy() || r.Verdict == monitor.Paused || r.Session.WakesOn != "" || !r.LimitLifts().IsZero()
	if wouldGoOn && h.Message == "" {
		h.Message = goOn
		if err := x.store(h.Stage); err != nil {
			return err
		}
	}
	unlock, err := x.records().Lock(ctx, "reply "+x.id) // a reply that is on its way is taken into the handoff
	if err != nil {
		return err
	}
	defer unlock()
	if err := relay.Stop(ctx, x.cfg, r); err != nil || !relay.PassesFolderOn(r) {
		return err
	}
	return r.Session.Backend.EndCommands(ctx, r.Session, files.Resolve(cmp.Or(r.Workspace.Worktree(), r.Workspace.Dir)))
}

// launch starts the successor, unless a run that was killed has done so.
func (x *runner) launch(ctx context.Context, r *monitor.Row) error {
	h := &x.handover
	saved := handoff.Read(h.Path)
	id, err := relay.AdoptLaunch(ctx, x.cfg, h.Key, h.Launched.Add(launchLag))
	x.started = relay.Started{ID: id, NextAction: saved.NextAction}
	if err == nil && id == "" && r.Live() { // it has been woken behind our back
		err = x.stop(ctx, r)
	}
	if err == nil && id == "" {
		h.Launched = time.Now().UTC()
		err = x.store(ledger.Launching)
	}
	if err == nil && id == "" {
		n := relay.Succession{From: x.id, Key: h.Key, Handoff: saved, Overrides: h.Overrides, Progress: h.Progress}
		x.started, err = relay.PrepareSuccessor(ctx, x.cfg, n).Run(ctx, x.progress)
	}
	if err != nil {
		return err
	}
	return x.end(ctx, r, "", "")
}

// gather collects the facts of the folder in which a session works, or of its repository if that folder is gone.
func gather(ctx context.Context, r *monitor.Row, h ledger.Handover) (author.Facts, error) {
	dir := cmp.Or(r.Workspace.Checkout.Top, r.Workspace.Dir)
	if !files.Exists(dir) {
		return author.Facts{}, refusal.New(
			dir+", where it worked, is gone",
			"put it back, or read `handoff-tui logs "+r.ID+"`",
		)
	}
	facts, err := author.Gather(ctx, dir, "", r.Hop())
	facts.Now, facts.Branch = h.Began, cmp.Or(r.BranchName(), facts.Branch)
	return facts, err
}

// save writes the handoff, and gives its path.
func save(ctx context.Context, cfg config.Config, r *monitor.Row, h ledger.Handover) (string, error) {
	if r.Session == nil {
		return "", errors.New("its session has left the registry")
	}
	facts, err := gather(ctx, r, h)
	if err != nil {
		return "", err
	}
	log := readLog(r, h.Key)
	parts := author.Hop{
		Session: r.ID, Answer: h.Answer, Scope: r.Source().Scope,
		LastAnswers: log.lastAnswers, Tasks: r.Session.Backend.TaskList(r.Session),
	}
	if parts.Goal, err = goalOf(cfg, r, log); err != nil {
		return "", err
	}
	if r.Branch != nil { // a folder that is shared also holds other people's work
		parts.Uncommitted = r.Branch.Dirty
		parts.Commits, _ = relay.CommitLines(ctx, r) // the successor can ask git itself
	}
	if err := author.SaveHop(facts, h.Key, parts.Compose(facts)); err != nil {
		return "", fmt.Errorf("the handoff cannot be saved (%w): make %s writable, or free some disk space", err, facts.Root)
	}
	return author.HopPath(facts, h.Key), nil
}

// goalOf is the goal that a session was launched with, and what the user has said to it since.
func goalOf(cfg config.Config, r *monitor.Row, log sessionLog) (author.Goal, error) {
	var goal author.Goal
	if r.Source().Digest != "" {
		launched, err := relay.Original(cfg, r)
		if err != nil {
			return goal, fmt.Errorf("its task cannot be read: %w", err)
		}
		var found bool
		if goal, found = author.GoalOf(handoff.Parse("", []byte(launched))); !found {
			goal = author.Goal{}
			goal.Add(launched)
		}
	}
	for _, message := range log.said {
		goal.Add(message)
	}
	if goal.Task == "" {
		goal.Add(r.Session.Prompt)
	}
	return goal, nil
}

// progressOf compares a session's files with those that it began with. It is zero where that says nothing: outside a
// worktree of its own, and for an agent that only reads.
func progressOf(ctx context.Context, r *monitor.Row) (ledger.Progress, error) {
	top := r.Workspace.Worktree()
	readsOnly := r.PlanID != "" && r.Record.Member.Research
	if top == "" || r.Branch == nil || r.Branch.Tip == "" || readsOnly {
		return ledger.Progress{}, nil
	}
	tree, err := git.Dir(top).Read(ctx, "rev-parse", r.Branch.Tip+"^{tree}")
	if err != nil {
		return ledger.Progress{}, err
	}
	sum := sha256.New()
	fmt.Fprintln(sum, tree)
	for _, path := range r.Branch.Dirty {
		fmt.Fprintln(sum, path, files.Digest(filepath.Join(top, path)))
	}
	now := ledger.Progress{Files: fmt.Sprintf("%x", sum.Sum(nil))}
	if r.Record == nil {
		return now, nil
	}
	began := r.Record.Progress
	stillAtStart := r.Branch.Tip == r.Record.Start && len(r.Branch.Dirty) == 0
	if began.Files == now.Files || (began.Files == "" && stillAtStart) {
		now.IdleHops = began.IdleHops + 1
	}
	return now, nil
}
