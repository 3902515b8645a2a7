package monitor

import (
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
)

// Pull is the pull request of the row's work, or nil.
func (r *Row) Pull() *branch.Pull {
	if r.Branch == nil {
		return nil
	}
	return r.Branch.Pull
}

// Followed reports whether the supervisor is to see its pull request through.
func (r *Row) Followed() bool {
	return r.Record.Follows() && r.Pull() != nil && r.Record.PullRequest.Number == r.Pull().Number
}

// awaitsMerge reports whether a followed pull request may yet need the supervisor.
func (r *Row) awaitsMerge() bool {
	b := r.Branch
	switch {
	case !r.Record.Follows() || b == nil:
		return false
	case b.Pull == nil: // the cache has lost it, and the forge is yet to be asked
		return b.UnlandedCommits() > 0
	}
	return r.Followed() && (b.OpenPull() != nil || b.Landed() || r.Verdict == InReview)
}

// WithBranch is the row with a later reading of its pull request. That bears only on the verdict of finished work.
func (r *Row) WithBranch(b *branch.Reading, now time.Time) *Row {
	next := *r
	next.Branch = b
	if r.Verdict == Blocked || r.Verdict == InReview || r.Verdict == Ready {
		next.Judgement = firstThatFits(&next, &Circumstances{Now: now}, Blocked)
	}
	return &next
}

// OutOfStep reports whether the branch and its open pull request differ, and will until the user acts.
func (r *Row) OutOfStep() bool {
	if r.Verdict != InReview {
		return false
	}
	return r.Branch.BehindPull() || (r.Branch.Unpushed() && !r.MayAdvance())
}

// MayAdvance reports whether its pull request is followed, and all its work is committed and in scope or allowed.
func (r *Row) MayAdvance() bool {
	barred := func(path string) bool { return !slices.Contains(r.Record.PullRequest.Allow, path) }
	return r.Followed() && len(r.Branch.Dirty) == 0 && !slices.ContainsFunc(r.Branch.OutOfScope, barred)
}

// needsFix reports whether there is something to hand back. A review comment does not block, and is worth that too. So
// are uncommitted files beside its commits, for which a landing is refused.
func (r *Row) needsFix() bool {
	hasCommits := r.Verdict == InReview || r.Verdict == Ready
	return r.Verdict == Blocked || (hasCommits && (r.Branch.HasFeedback() || r.HasUncommitted()))
}

func inReview(r *Row, c *Circumstances) Judgement {
	if !r.offersWork() {
		return none
	}
	b := r.Branch
	if b.MergedAsItIs() && b.UnlandedCommits() > 0 && !b.Reverted {
		return because("its pull request is merged, and only the base can prove that it has landed",
			text.Safef("%s is merged; waits for %s to show it", b.Pull.Label(), b.Base))
	}
	waits := b.PullWaits(c.Now)
	if len(waits) == 0 {
		return none
	}
	if b.Checks() == forge.Passed {
		waits = slices.Insert(waits, 0, "checks pass")
	}
	waits = append(waits, b.Cautions()...)
	return because(
		"its open pull request waits for checks, a reviewer or a queue",
		r.withPullNotes(strings.Join(waits, "; ")),
	)
}

// withPullNotes adds what else there is to know about an open pull request to a reason.
func (r *Row) withPullNotes(reason string) string {
	p := r.Branch.OpenPull()
	if p == nil {
		return reason
	}
	if threads := p.Threads(); threads != "" {
		reason += " · " + threads
	}
	if r.Followed() {
		reason += " · followed"
	}
	if r.Branch.PullStale {
		reason += " · as last read"
	}
	return reason
}

// PullReading is all that is known of a row's pull request in one line. The row has to have one.
func (r *Row) PullReading(now time.Time) string {
	b, p := r.Branch, r.Pull()
	if b.OpenPull() == nil {
		return text.Safef("%s into %s is %s", p.Label(), p.Base, string(p.State))
	}
	parts := slices.Concat(b.PullObstacles(), b.PullWaits(now))
	if len(parts) == 0 {
		parts = []string{"can merge"}
	}
	if p.Review == forge.Approved {
		parts = append(parts, "approved")
	}
	return r.withPullNotes(p.Label() + ": " + strings.Join(parts, "; "))
}
