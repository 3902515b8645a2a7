package forge

import (
	"slices"
	"strconv"
)

// State is whether a pull request is still open.
type State string

// The states.
const (
	Open   State = "open"
	Closed State = "closed"
	Merged State = "merged"
)

// Review is what the reviewers have decided.
type Review string

// The decisions.
const (
	NoReview         Review = "none" // none is required, and none has been given
	ReviewRequired   Review = "required"
	ChangesRequested Review = "changes-requested"
	Approved         Review = "approved"
)

// Mergeability is the forge's own word on whether a pull request can merge.
type Mergeability string

// The mergeabilities.
const (
	Undecided   Mergeability = "undecided" // it is still being worked out
	Mergeable   Mergeability = "mergeable"
	Forbidden   Mergeability = "forbidden" // a rule of the repository is not met
	Behind      Mergeability = "behind"    // the repository wants it up to date with its base
	Conflicting Mergeability = "conflicting"
)

// Result is how a check stands, or all checks together.
type Result string

// The results. One check has one of the first three.
const (
	Passed   Result = "passed"
	Pending  Result = "pending"
	Failed   Result = "failed"
	NoChecks Result = "none"     // there are none, or none has started
	Outdated Result = "outdated" // they are about another commit than the branch's
)

// Check is the latest run of one check.
type Check struct {
	Name   string
	Result Result
	URL    string `json:",omitempty"`
	Job    string `json:",omitempty"` // set if the forge has its log
}

// PullRequest is the state of a pull request at one moment.
type PullRequest struct {
	ID     string
	Number int
	URL    string
	State  State
	Draft  bool
	Base   string
	Head   string // the commit that all the rest is about

	Result     Result  // of all its checks
	Checks     []Check // the failed ones first, then the pending ones
	Review     Review
	Unresolved int  // review threads
	Uncounted  bool // it has more threads than were read
	Remarks    int  // comments on no line, and reviews that ask for no changes, which may have no text

	Mergeability Mergeability
	HasQueue     bool   // its base merges through one
	Queued       bool   // it is in that
	MergeCommit  string `json:",omitempty"`
}

// Label is how people name it, such as "#212".
func (p *PullRequest) Label() string { return "#" + strconv.Itoa(p.Number) }

// ChecksWith lists the checks that have a result.
func (p *PullRequest) ChecksWith(result Result) []Check {
	return slices.DeleteFunc(slices.Clone(p.Checks), func(c Check) bool { return c.Result != result })
}
