package chain

import (
	"cmp"
	"slices"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/monitor/workspace"
)

// List gives each handoff its state, as a launch with no options would find it. It is a monitor.ListerFunc.
func List(cfg config.Config, s *monitor.Snapshot, found []handoff.Found) []monitor.Listing {
	index, locator := Of(s), workspace.Locator{}
	list := make([]monitor.Listing, len(found))
	for i, f := range found {
		checkout := locator.Locate(f.Root)
		l := monitor.Listing{Found: f, Repo: checkout.Main(), Successor: index.LaunchedAs(f.Digest)}
		l.Dismissed = s.Ledger.Dismissed[l.Identity()]
		p := Proposal{Author: index.Author(f, checkout), HopMax: cfg.HopMax}
		if l.Successor == "" {
			p.Place = usualPlace(s, f, locator.Locate(cmp.Or(f.Worktree, f.Root)))
		}
		l.Refusals = slices.Concat(f.Refusals, index.Refusals(f.Handoff, p))
		switch {
		case l.Successor != "":
			l.State = monitor.Launched
		case len(l.Refusals) > 0:
			l.State = monitor.Refused
		default:
			l.State = monitor.Waiting
		}
		list[i] = l
	}
	return list
}

// usualPlace is the worktree that a handoff declares or lies in, and otherwise the branch that it asks for.
func usualPlace(s *monitor.Snapshot, f handoff.Found, checkout git.Checkout) Place {
	if f.Worktree != "" || checkout.Linked() {
		return Place{Checkout: checkout}
	}
	named := strings.TrimPrefix(strings.TrimPrefix(f.Branch, git.Heads), "origin/")
	return Place{Common: checkout.Common, Branch: WantedBranch(named, s.RepoOf(checkout).Base)}
}
