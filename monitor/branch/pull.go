package branch

import (
	"fmt"
	"time"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/text"
)

// How long after a push the want of checks may mean that they have not started.
const (
	checksGrace = time.Minute
	longGrace   = 15 * time.Minute // for a pull request that has had some
)

// Pull is the pull request of a branch. It is never changed.
type Pull struct {
	forge.PullRequest
	Ahead     bool      // its head has commits that the branch lacked
	HadChecks bool      // at some earlier time
	HeadSeen  time.Time // when it was first seen with this head
	Changed   time.Time // when it was first seen as it is
}

// OpenPull is the pull request that is still to take the work, or nil.
func (r *Reading) OpenPull() *Pull {
	if r == nil || r.Pull == nil || r.Pull.State != forge.Open || r.UnlandedCommits() == 0 {
		return nil
	}
	return r.Pull
}

// Checks is what the checks of its pull request say of the branch as it now is.
func (r *Reading) Checks() forge.Result {
	if r.Pull.Head != r.Tip {
		return forge.Outdated
	}
	return r.Pull.Result
}

// Unpushed reports whether an open pull request lacks commits that a push would give it.
func (r *Reading) Unpushed() bool {
	p := r.OpenPull()
	return p != nil && p.Head != r.Tip && !p.Ahead && !r.Pushed
}

// BehindPull reports whether an open pull request has commits that the branch lacks.
func (r *Reading) BehindPull() bool {
	p := r.OpenPull()
	return p != nil && p.Head != r.Tip && p.Ahead && !r.Pushed
}

// MergedAsItIs reports whether the forge has merged the branch's tip into the base. That is not yet the proof.
func (r *Reading) MergedAsItIs() bool {
	p := r.Pull
	return p != nil && p.State == forge.Merged && p.Base == r.Base && p.Head == r.Tip
}

// PullObstacles lists what somebody has to mend before the open pull request can merge.
func (r *Reading) PullObstacles() []string {
	p := r.OpenPull()
	if p == nil || p.Head != r.Tip || p.Queued {
		return nil
	}
	var obstacles []string
	if p.Result == forge.Failed {
		obstacles = append(obstacles, failedChecks(p.ChecksWith(forge.Failed)))
	}
	if p.Review == forge.ChangesRequested {
		obstacles = append(obstacles, "changes requested")
	}
	allElseIsMet := p.Result == forge.Passed && p.Review != forge.ReviewRequired && !p.Draft
	switch {
	case p.Mergeability == forge.Conflicting:
		obstacles = append(obstacles, "conflicts with "+p.Base)
	case p.Mergeability == forge.Behind && !p.HasQueue:
		obstacles = append(obstacles, "has to be brought up to date with "+p.Base)
	case p.Mergeability == forge.Forbidden && p.Unresolved > 0 && allElseIsMet && len(obstacles) == 0:
		obstacles = append(obstacles, "its threads have to be resolved")
	}
	return obstacles
}

func failedChecks(checks []forge.Check) string {
	var names []string
	for _, c := range checks {
		names = append(names, "`"+c.Name+"`")
	}
	switch len(names) {
	case 0:
		return "a check failed"
	case 1:
		return "check " + names[0] + " failed"
	}
	return "checks " + text.Some(names) + " failed"
}

// PullWaits lists what else keeps the open pull request from merging. With neither this nor an obstacle, it can.
func (r *Reading) PullWaits(now time.Time) []string {
	p := r.OpenPull()
	switch {
	case p == nil:
		return nil
	case r.Unpushed():
		return []string{"unpushed commits: L pushes them"}
	case r.BehindPull():
		return []string{"the branch is behind " + p.Label() + ": f has the successor pull"}
	case p.Head != r.Tip:
		return []string{"waits for the checks of the new commit"}
	case p.Queued:
		return []string{"in the merge queue"}
	}
	var waits []string
	if p.Base != r.Base {
		waits = append(waits, text.Safef("goes into %s, not %s", p.Base, r.Base))
	}
	if p.Draft {
		waits = append(waits, "a draft")
	}
	if p.Result == forge.Pending {
		waits = append(waits, "waits for "+pendingChecks(p))
	}
	mayYetStart := p.Mergeability != forge.Mergeable || now.Sub(p.HeadSeen).Abs() < p.grace()
	if p.Result == forge.NoChecks && mayYetStart {
		waits = append(waits, "no checks yet")
	}
	// The forge may tell an administrator that it can merge without the review, and that would be an override.
	if p.Review == forge.ReviewRequired {
		waits = append(waits, "waits for a review")
	}
	unexplained := len(waits) == 0 && len(r.PullObstacles()) == 0
	switch {
	case unexplained && p.Mergeability == forge.Undecided:
		waits = append(waits, "GitHub is working out whether it can merge")
	case unexplained && p.Mergeability == forge.Forbidden:
		waits = append(waits, "waits for a required check or another rule")
	}
	return waits
}

func (p *Pull) grace() time.Duration {
	if p.HadChecks {
		return longGrace
	}
	return checksGrace
}

func pendingChecks(p *Pull) string {
	pending := len(p.ChecksWith(forge.Pending))
	if pending == 0 || pending == len(p.Checks) {
		return "its checks"
	}
	return fmt.Sprintf("%d of %d checks", pending, len(p.Checks))
}

// CanMerge reports whether it has an open pull request that nothing holds back.
func (r *Reading) CanMerge(now time.Time) bool {
	return r.OpenPull() != nil && len(r.PullObstacles()) == 0 && len(r.PullWaits(now)) == 0
}

// HasFeedback reports whether its pull request holds something for a successor to act on.
func (r *Reading) HasFeedback() bool {
	p := r.OpenPull()
	return p != nil && (p.hasDiscussion() || r.BehindPull() || len(r.PullObstacles()) > 0)
}

func (p *Pull) hasDiscussion() bool { return p.Unresolved > 0 || p.Uncounted || p.Remarks > 0 }

// Rejected reports whether its pull request was closed without a merge, and the work has not landed otherwise.
func (r *Reading) Rejected() bool {
	return r != nil && r.Pull != nil && r.Pull.State == forge.Closed && r.UnlandedCommits() > 0
}

// Threads counts the unresolved threads in words, or is "".
func (p *Pull) Threads() string {
	switch {
	case p.Unresolved == 0 && p.Uncounted:
		return "threads that could not be counted"
	case p.Unresolved == 0:
		return ""
	case p.Uncounted:
		return "at least " + text.Count(p.Unresolved, "unresolved thread")
	}
	return text.Count(p.Unresolved, "unresolved thread")
}

// PullFate says what became of a pull request that is no longer open and has not landed the work, or is "".
func (r *Reading) PullFate() string {
	switch p := r.Pull; {
	case p == nil || p.State == forge.Open || r.UnlandedCommits() == 0:
		return ""
	case p.State == forge.Closed:
		return p.Label() + " was closed without a merge"
	case p.Base != r.Base:
		return text.Safef("%s was merged into %s, not %s", p.Label(), p.Base, r.Base)
	case p.Ahead:
		return p.Label() + " was merged with commits that the branch lacks"
	case p.Head != r.Tip:
		return p.Label() + " was merged without its later commits"
	default:
		return p.Label() + " was merged"
	}
}
