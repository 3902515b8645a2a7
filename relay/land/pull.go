package land

import (
	"context"
	"errors"
	"sync"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay"
)

// forgeState is what a landing has learnt from the repository's forge.
type forgeState struct {
	forge forge.Forge // nil if the remote is on none that we know
	rules forge.Rules
	err   error // why the rules, or the branch's pull request, are not known

	pullUnknown bool // the branch is pushed, and the forge has not said whether it has a pull request
}

// mayGoByPull reports whether neither the user nor the repository rules a pull request out.
func (w *work) mayGoByPull(o Options) bool {
	return w.refs.Remote != "" && w.plan == "" && !o.NoPush && o.By != config.ByPush
}

// asksForPull reports whether the user has chosen a pull request, or something that only a pull request has.
func (o Options) asksForPull() bool {
	return o.By == config.ByPullRequest || o.Draft || (o.Auto != nil && *o.Auto)
}

// whyByPull says why a landing goes by pull request, or is "" if it does not.
func (w *work) whyByPull(o Options) string {
	switch p := w.row.Pull(); {
	case !w.mayGoByPull(o):
		return ""
	case p != nil:
		return "the work has one, " + p.Label()
	case w.row.Record != nil && w.row.Record.PullRequest != nil:
		return "the work has had one"
	case o.asksForPull():
		return "you asked for one"
	case w.landBy == config.ByPullRequest:
		return config.RepoFile + " says so"
	case w.landBy == config.ByPush:
		return ""
	case w.forgeState.rules.Protected, w.rememberedAsProtected():
		return text.Safef("%s is protected", w.base)
	case w.forgeState.pullUnknown && !errors.Is(w.forgeState.err, forge.ErrNoLogin):
		return "the work may have one, and GitHub does not answer"
	}
	return ""
}

// doubtOfPull warns that a push to the base may pass by an open pull request, or is "".
func (w *work) doubtOfPull() string {
	if !w.forgeState.pullUnknown {
		return ""
	}
	cause := refusal.Of(w.forgeState.err, "").Cause
	return text.Safef("%s may have an open pull request (%s)", w.remoteName(w.branch), cause)
}

func (w *work) rememberedAsProtected() bool {
	return relay.LastChoices(w.cfg, w.repo.Main()).ProtectedBase == w.remoteName(w.base)
}

// consultForge learns the rules of the base and the branch's pull request, side by side. A failure is kept, since it
// matters only to a landing that goes by pull request.
func (w *work) consultForge(ctx context.Context, o Options) {
	if !w.mayGoByPull(o) || w.unreachable != nil {
		return
	}
	s := &w.forgeState
	if s.forge, s.err = forge.Locate(w.cfg.Env, w.refs); s.forge == nil {
		return
	}
	var asking sync.WaitGroup
	asking.Go(func() { s.rules, s.err = w.askRules(ctx) })
	err := w.askPull(ctx)
	asking.Wait()
	if err != nil {
		s.err, s.pullUnknown = err, true
	}
}

// askPull gives the row its pull request as it now is. It waits a little for a forge that is catching up with a push.
func (w *work) askPull(ctx context.Context) error {
	const tries, pause = 3, time.Second
	onRemote := w.remote.Tips[w.branch]
	if w.branch == "" || w.branch == w.base || (onRemote == "" && w.row.Pull() == nil) {
		return nil
	}
	for try := 1; ; try++ {
		if err := w.askPullOnce(ctx); err != nil {
			return err
		}
		p := w.row.Branch.OpenPull()
		settled := p == nil || (p.Mergeability != forge.Undecided && p.Head == onRemote)
		if settled || try == tries || !proc.Sleep(ctx, pause) {
			return nil
		}
	}
}

func (w *work) askPullOnce(ctx context.Context) (err error) {
	row, reading := *w.row, *w.row.Branch
	reading.Pushed = w.remote.Tips[w.branch] == w.tip
	row.Branch, err = branch.AskPull(ctx, w.cfg, w.repo, w.forgeState.forge, &reading)
	w.row = &row
	return err
}

// agreed is what the ledger has of the open pull request. It is zero if we have had nothing to do with that one.
func (w *work) agreed() ledger.PullRequest {
	record, p := w.row.Record, w.row.Branch.OpenPull()
	if record == nil || record.PullRequest == nil || p == nil || record.PullRequest.Number != p.Number {
		return ledger.PullRequest{}
	}
	return *record.PullRequest
}

// lookForPull asks the forge about a pushed branch without fetching anything, and judges the row again.
func (w *work) lookForPull(ctx context.Context) (err error) {
	if !w.own() || w.row.PlanID != "" || w.branch == "" || w.row.Branch.UnlandedCommits() == 0 {
		return nil
	}
	pushed := w.row.Pull() != nil || w.refs.Tips[w.refs.TrackingRef(w.branch)] != ""
	if w.forgeState.forge, err = forge.Locate(w.cfg.Env, w.refs); w.forgeState.forge == nil || !pushed {
		return err
	}
	reading, err := branch.AskPull(ctx, w.cfg, w.repo, w.forgeState.forge, w.row.Branch)
	w.row = w.row.WithBranch(reading, time.Now())
	return err
}
