package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
)

// Add opens a pull request, for main unless it has a base.
func (s *State) Add(ctx context.Context, p Pull) *Pull {
	p.Number, p.State = len(s.Pulls)+1, "OPEN"
	p.Base = cmp.Or(p.Base, "main")
	s.Pulls = append(s.Pulls, &p)
	s.follow(ctx, &p)
	return &p
}

func (s *State) git(ctx context.Context, args ...string) (string, error) {
	identity := []string{"-c", "user.name=GitHub", "-c", "user.email=noreply@" + Host}
	return git.Dir(s.Remote).Read(ctx, append(identity, args...)...)
}

// follow moves an open pull request to the tip of its branch.
func (s *State) follow(ctx context.Context, p *Pull) {
	source := s.Remote
	if p.From == ForkOwner {
		source = s.Fork
	}
	if p.State != "OPEN" {
		return
	}
	tip, _ := git.Dir(source).Commit(ctx, git.Heads+p.Branch)
	if tip == "" || tip == p.Head {
		return
	}
	_, _ = s.git(ctx, "fetch", "-q", source, fmt.Sprintf("+%s:refs/pull/%d/head", git.Heads+p.Branch, p.Number))
	if p.Head != "" {
		p.Checks, p.MergeState = nil, ""
		p.Queued = false
	}
	p.Head = tip
	if s.CI != "" {
		p.Checks = []Check{s.runCI(ctx, tip)}
	}
}

func (s *State) runCI(ctx context.Context, commit string) Check {
	var log strings.Builder
	env := proc.Env(os.Environ()).With("COMMIT=" + commit)
	_, err := proc.Run(
		ctx,
		proc.Command{Path: "/bin/sh", Args: []string{"-c", s.CI}, Dir: s.Remote, Env: env, Output: &log},
	)
	if err != nil {
		return Check{Name: "test", Conclusion: "FAILURE", Log: log.String()}
	}
	return Check{Name: "test", Conclusion: "SUCCESS"}
}

// rollup sums up the last run of each check.
func (p *Pull) rollup() string {
	last := map[string]string{}
	for _, c := range p.Checks {
		last[c.Name] = c.Conclusion
	}
	sum := "SUCCESS"
	for _, conclusion := range last {
		if conclusion == "FAILURE" {
			return conclusion
		}
		if conclusion == "" {
			sum = "PENDING"
		}
	}
	return sum
}

func (s *State) mergedTree(ctx context.Context, p *Pull) (string, error) {
	return s.git(ctx, "merge-tree", "--write-tree", git.Heads+p.Base, p.Head)
}

func (s *State) mergeState(ctx context.Context, p *Pull) string {
	if p.State != "OPEN" || p.MergeState != "" {
		return cmp.Or(p.MergeState, "UNKNOWN")
	}
	_, conflict := s.mergedTree(ctx, p)
	lacksChecks := s.NeedsChecks && (len(p.Checks) == 0 || p.rollup() != "SUCCESS")
	lacksReview := s.NeedsReview && p.Review != "APPROVED"
	switch {
	case conflict != nil:
		return "DIRTY"
	case lacksChecks, lacksReview, p.Draft:
		return "BLOCKED"
	case p.rollup() != "SUCCESS":
		return "UNSTABLE"
	}
	return "CLEAN"
}

// Merge merges a pull request whatever the rules say, and deletes its branch. A rebase is done as a squash.
func (s *State) Merge(ctx context.Context, p *Pull, method string) error {
	base, err := git.Dir(s.Remote).Commit(ctx, git.Heads+p.Base)
	if err != nil {
		return err
	}
	tree, err := s.mergedTree(ctx, p)
	if err != nil {
		return err
	}
	args := []string{"commit-tree", tree, "-m", fmt.Sprintf("%s (#%d)", p.Title, p.Number), "-p", base}
	if method == "MERGE" {
		args = append(args, "-p", p.Head)
	}
	merged, err := s.git(ctx, args...)
	if err != nil {
		return err
	}
	if _, err = s.git(ctx, "update-ref", git.Heads+p.Base, merged, base); err != nil {
		return errors.New("the base has moved: try the merge again")
	}
	p.State, p.Method = "MERGED", method
	p.MergeCommit, p.Queued = merged, false
	if p.From != "" {
		return nil
	}
	_, err = s.git(ctx, "update-ref", "-d", git.Heads+p.Branch)
	return err
}

// mergeAsked does what a mutation asks for, or says why not.
func (s *State) mergeAsked(ctx context.Context, in input, queue bool) error {
	i := slices.IndexFunc(s.Pulls, func(p *Pull) bool { return p.id() == in.PullRequestID })
	if i < 0 {
		return errors.New("there is no such pull request")
	}
	p := s.Pulls[i]
	state := s.mergeState(ctx, p)
	switch {
	case in.ExpectedHeadOid != p.Head, s.Fault == PushOnMerge:
		return errors.New("the head has moved")
	case state != "CLEAN" && state != "UNSTABLE" && !s.Admin:
		return errors.New("the rules of the base are not met")
	case queue != s.Queue:
		return errors.New("the merge queue has to be used if, and only if, there is one")
	case s.Fault == IgnoresMerge:
		return nil
	case queue:
		p.Queued = true
		return nil
	case !slices.Contains(s.Methods, in.MergeMethod):
		return errors.New("this method is not allowed")
	}
	err := s.Merge(ctx, p, in.MergeMethod)
	if err == nil && s.Fault == LosesAnswer {
		return errors.New("the request timed out")
	}
	return err
}

// openAsked does what a mutation asks for, or says why not.
func (s *State) openAsked(ctx context.Context, in input) (*Pull, error) {
	asked := Pull{Branch: in.HeadRefName, Base: in.BaseRefName, Title: in.Title, Body: in.Body, Draft: in.Draft}
	if owner, branch, forked := strings.Cut(in.HeadRefName, ":"); forked {
		asked.From, asked.Branch = owner, branch
	}
	isTwin := func(p *Pull) bool { return p.State == "OPEN" && p.From == asked.From && p.Branch == asked.Branch }
	if slices.ContainsFunc(s.Pulls, isTwin) {
		return nil, errors.New("one is open already")
	}
	p := s.Add(ctx, asked)
	if p.Head == "" || in.RepositoryID != repositoryID {
		s.Pulls = s.Pulls[:len(s.Pulls)-1]
		return nil, errors.New("there is no such branch or repository")
	}
	return p, nil
}
