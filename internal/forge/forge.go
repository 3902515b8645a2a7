package forge

import (
	"context"
	"strconv"
	"time"
)

// Forge is the service that holds one repository's pull requests.
type Forge interface {
	// Name is that of the repository, with its host.
	Name() string
	// Login changes when the program or the login may have. It holds no secret.
	Login() string

	// Status asks about any number of branches in one request, and in more only for very long lists of checks or
	// threads. With an error it still gives the branches that were answered for.
	Status(ctx context.Context, branches []Branch) (Status, error)
	Rules(ctx context.Context, base string) (Rules, error)
	// Discussion is what reviewers have written and not resolved.
	Discussion(ctx context.Context, number int) (Discussion, error)
	// Log is what the failed steps of a check wrote. The check has to have a Job.
	Log(ctx context.Context, check Check) (string, error)

	Open(ctx context.Context, rules Rules, p Proposal) (PullRequest, error)
	// Merge asks for a merge, or a place in the queue, of exactly p.Head. Only a later Status tells what came of it.
	Merge(ctx context.Context, p PullRequest, method Method) error
}

// Branch is a branch to ask about.
type Branch struct {
	Name   string
	Number int // of its pull request, if that is known
}

// Status is the answer about some branches.
type Status struct {
	// Pulls has an entry for each branch that was answered for: the pull requests that came from a branch of that name
	// in the repository that we push to, newest first.
	Pulls map[string][]PullRequest
	// Pause is how long the rate limit asks us to wait before the next question.
	Pause time.Duration
}

// Method is a way to merge.
type Method string

// The methods.
const (
	Squash      Method = "squash"
	MergeCommit Method = "merge"
	Rebase      Method = "rebase"
)

// Rules is what a repository demands of the work that goes into one branch.
type Rules struct {
	Protected bool     // the user is not meant to push to it
	Methods   []Method // those that are allowed, the user's usual one first

	repositoryID string
}

// Proposal is a pull request that is to be opened.
type Proposal struct {
	Branch, Base string
	Title, Body  string
	Draft        bool
}

// Discussion is the open part of a review.
type Discussion struct {
	Requests []Comment // the summaries of the reviews that ask for changes
	Threads  []Thread
	Remarks  []Remark // the latest, oldest first
	Cut      bool     // there are more threads than were read
}

// Remark is a comment in the conversation, or the summary of a review that asks for no changes. It cannot be resolved.
type Remark struct {
	Comment
	At time.Time
}

// Thread is an unresolved conversation about a line or a file.
type Thread struct {
	Path     string
	Line     int  // 0 for the whole file
	Removed  bool // Line counts in the old version
	Outdated bool // the line has changed since, and Line is where it was
	Comments []Comment
}

// Place says what the thread is about, such as "api/limit.go:41".
func (t Thread) Place() string {
	place := t.Path
	if t.Line > 0 {
		place += ":" + strconv.Itoa(t.Line)
	}
	switch {
	case t.Outdated:
		return place + " (the line has changed since)"
	case t.Removed:
		return place + " (in the old version)"
	}
	return place
}

// Comment is one person's text.
type Comment struct{ Author, Text string }
