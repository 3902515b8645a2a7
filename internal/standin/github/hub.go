package github

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"handoff-tui/internal/standin/script"
)

// The one repository. The host is reserved for examples, so it is nobody's.
const (
	Host      = "github.example"
	Owner     = "acme"
	Repo      = "shop"
	ForkOwner = "dev"
	Address   = "https://" + Host + "/" + Owner + "/" + Repo
)

// Hub is the file that holds a pretend GitHub.
type Hub string

// In is the hub of a home folder.
func In(home string) Hub { return Hub(script.File(home, "github.json")) }

// State is all that a hub knows.
type State struct {
	Remote string // the bare repository
	Fork   string // that of ForkOwner, or ""

	NeedsChecks, NeedsReview bool
	Rules                    []string // the types of the base's rules that the API tells of
	Methods                  []string // that are allowed, the default first
	Queue                    bool
	Admin                    bool   // the user's merges pass over the rules
	CI                       string // a shell command that checks each $COMMIT in the bare repository, or ""

	Fault     Fault
	Remaining int // of the rate limit; 0 stands for plenty

	Pulls    []*Pull
	Requests []string // the operation of each so far
}

// Fault is a way in which every request, or a merge, goes wrong.
type Fault string

// The faults.
const (
	LoggedOut    Fault = "logged out"
	Offline      Fault = "offline"
	RateLimited  Fault = "rate limited"
	IgnoresMerge Fault = "ignores a merge"           // and reports success
	LosesAnswer  Fault = "loses a merge's answer"    // and has merged
	PushOnMerge  Fault = "takes a push before merge" // between the last look and the mutation
)

// Pull is a pull request. One whose branch has not been pushed yet is hidden.
type Pull struct {
	Number       int
	State        string
	Branch, Base string
	From         string // the owner of the fork that has the branch, or ""
	Title, Body  string
	Draft        bool
	Head         string

	Checks      []Check // of Head; a push clears them
	Review      string
	Summary     string // of the review
	Threads     []Thread
	Comments    []Comment // on no line
	MergeState  string    // in place of the one that the rules give; a push clears it
	Queued      bool
	Method      string
	MergeCommit string
}

// Check is one run of a job of Actions.
type Check struct {
	Name       string
	Conclusion string // "" while it runs
	Log        string
}

// Thread is a review comment.
type Thread struct {
	Path, Text string
	Line       int
	Resolved   bool
}

// Comment is one in the conversation.
type Comment struct {
	Text   string
	At     time.Time
	Hidden bool
}

// Update follows the pushes since the last time, and then changes the state under a lock.
func (h Hub) Update(ctx context.Context, change func(*State)) error {
	if err := os.MkdirAll(filepath.Dir(string(h)), 0o700); err != nil {
		return err
	}
	lock := flock.New(string(h) + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	s := State{Methods: []string{"SQUASH"}}
	if data, err := os.ReadFile(string(h)); err == nil {
		if err := json.Unmarshal(data, &s); err != nil {
			return err
		}
	}
	for _, p := range s.Pulls {
		s.follow(ctx, p)
	}
	change(&s)
	data, err := json.Marshal(s)
	// A process can be killed at any moment, so the file is replaced whole.
	return errors.Join(err, os.WriteFile(string(h)+".new", data, 0o600), os.Rename(string(h)+".new", string(h)))
}

// Protect has a bare repository reject every push to main.
func Protect(remote string) error {
	const hook = `#!/bin/sh
if grep -q ' refs/heads/main$'; then
	echo 'error: GH006: main is a protected branch, and takes changes only through a pull request' >&2
	exit 1
fi
`
	hooks := filepath.Join(remote, "hooks")
	return errors.Join(os.MkdirAll(hooks, 0o755), os.WriteFile(filepath.Join(hooks, "pre-receive"), []byte(hook), 0o755))
}
