package supervise

import (
	"maps"
	"time"

	"handoff-tui/internal/activity"
)

const (
	// settleTime is how long the subprocesses of a killed supervisor are given to show their effect.
	settleTime = 10 * time.Second
	// retryAfter is the wait after the first failure. It doubles with each further one.
	retryAfter    = 10 * time.Second
	mostDoublings = 5
	// maxStarts ends an action that takes its supervisor down each time.
	maxStarts  = 10
	keepClaims = 30 * 24 * time.Hour
)

// claimState is how far an action has come.
type claimState string

const (
	started claimState = "started" // it is under way, or its supervisor was killed
	failed  claimState = "failed"  // it will be tried again
	closed  claimState = "closed"  // it has succeeded, or has been given up
)

// claim is stored before an action is carried out, and brought up to date afterwards.
type claim struct {
	State    claimState     `json:"state"`
	At       time.Time      `json:"at"`
	Subject  string         `json:"subject,omitempty"`
	Starts   int            `json:"starts,omitempty"`
	Failures int            `json:"failures,omitempty"`
	Misses   int            `json:"misses,omitempty"` // tries that found nothing to do
	Entry    activity.Entry `json:"entry,omitzero"`   // to be logged if a killed try turns out to have worked
}

// claims holds each claim under the key of its action.
type claims map[string]claim

// allows reports whether the action may be started, given that no live process is at it.
func (c claim) allows(now time.Time) bool {
	waited := now.Sub(c.At).Abs() // the clock may have been set back
	switch c.State {
	case "":
		return true
	case started:
		return waited >= settleTime
	case failed:
		return waited >= retryAfter<<min(max(c.Failures+c.Misses, 1)-1, mostDoublings)
	}
	return false
}

func (c claims) expire(now time.Time) {
	maps.DeleteFunc(c, func(_ string, old claim) bool { return now.Sub(old.At) > keepClaims })
}
