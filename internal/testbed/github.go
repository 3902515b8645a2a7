package testbed

import (
	"context"
	"slices"
	"strings"

	"handoff-tui/internal/standin"
	"handoff-tui/internal/standin/github"
)

// AddGitHub puts Repo on a pretend GitHub, with the stand-in's gh or the real one.
func (b *Bed) AddGitHub() {
	b.t.Helper()
	gh := links[standin.Name]
	if b.RealGH != nil {
		gh = b.RealGH()
	}
	b.must(b.World.AddGitHub(context.Background(), gh))
}

// GitHub shows the pretend GitHub to a function, which may change it.
func (b *Bed) GitHub(change func(*github.State)) {
	b.t.Helper()
	b.must(github.In(b.Home).Update(context.Background(), change))
}

// AddPull opens a pull request as someone else would.
func (b *Bed) AddPull(p github.Pull) {
	b.t.Helper()
	b.GitHub(func(s *github.State) { s.Add(context.Background(), p) })
}

// Pull shows a pull request to a function, which may change it or be nil, and returns it.
func (b *Bed) Pull(number int, change func(*github.Pull)) (p github.Pull) {
	b.t.Helper()
	b.GitHub(func(s *github.State) {
		if number > len(s.Pulls) {
			b.t.Fatalf("there is no pull request %d", number)
		}
		if change != nil {
			change(s.Pulls[number-1])
		}
		p = *s.Pulls[number-1]
	})
	return p
}

// MergePull squashes a pull request as someone else would.
func (b *Bed) MergePull(number int) {
	b.t.Helper()
	b.GitHub(func(s *github.State) { b.must(s.Merge(context.Background(), s.Pulls[number-1], "SQUASH")) })
}

// Requests lists the requests that GitHub has had of some operations, with spaces between them.
func (b *Bed) Requests(operations ...string) string {
	b.t.Helper()
	var requests []string
	b.GitHub(func(s *github.State) { requests = slices.Clone(s.Requests) })
	requests = slices.DeleteFunc(requests, func(operation string) bool { return !slices.Contains(operations, operation) })
	return strings.Join(requests, " ")
}
