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
	if r.Record == nil || r.Record.PullRequest == nil || r.Pull() == nil {
		return false
	}
	return r.Record.PullRequest.Auto && r.Record.PullRequest.Number == r.Pull().Number
}

// OutOfStep reports whether the branch and its open pull request differ, and will until the user acts.
func (r *Row) OutOfStep() bool {
	return r.Verdict == InReview && (r.Branch.BehindPull() || (r.Branch.Unpushed() && !r.Followed()))
}

// needsFix reports whether there is something to hand back. A review comment does not block, and is worth that too.
func (r *Row) needsFix() bool {
	return r.Verdict == Blocked || ((r.Verdict == InReview || r.Verdict == Ready) && r.Branch.HasFeedback())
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
