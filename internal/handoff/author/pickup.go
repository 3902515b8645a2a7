package author

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// What keeps a briefing short.
const mostRecords, mostItems = 20, 15

// Pickup briefs on an agent's latest record. With no agent named, it is this worktree's, or else whoever wrote last.
func Pickup(ctx context.Context, dir, agent string) (string, error) {
	f, err := locate(ctx, dir)
	if err != nil {
		return "", err
	}
	s := store(f.Main)
	var latest record
	var known []string
	for _, name := range s.agents("handoffs") {
		last := s.last(name)
		if last.Path == "" {
			continue
		}
		if name == cmp.Or(agent, f.Agent) {
			return PickupAt(ctx, last.Handoff)
		}
		known = append(known, name)
		if latest.Path == "" || !writtenAt(last).Before(writtenAt(latest)) {
			latest = last
		}
	}
	switch {
	case len(known) == 0:
		return "", fmt.Errorf("there is no memory record in %s: write one with `handoff-tui new --format memory`",
			ansi.Line(s.path()))
	case agent != "":
		return "", fmt.Errorf("the agent %q has no memory record: name one of %s",
			agent, ansi.Line(strings.Join(known, ", ")))
	}
	return PickupAt(ctx, latest.Handoff)
}

func writtenAt(r record) time.Time {
	when, _ := time.Parse(time.RFC3339, r.Field("timestamp"))
	return when
}

// PickupAt briefs on a memory record and those that led to it. The briefing is Markdown that is safe to show.
func PickupAt(ctx context.Context, h handoff.Handoff) (string, error) {
	if h.Text == "" {
		h = handoff.Read(h.Path)
	}
	if h.Digest == "" {
		return "", fmt.Errorf("%s: %w", ansi.Line(h.Path), h.Refusals[0])
	}
	if h.Format != handoff.Memory {
		return "", fmt.Errorf("%s is not a memory record: "+
			"give it the front matter keys sequence and agent, or remove it", ansi.Line(h.Path))
	}
	s := storeOf(h.Path)
	commits, err := s.commitsSince(ctx, h)
	if err != nil {
		return "", err
	}
	chain := s.chain(h)
	var b briefing
	fmt.Fprintf(&b, "# %s\n\nRecord %04d of %s, written %s on %s at %s.\n%s\n", h.Title, h.Sequence, h.Agent,
		cmp.Or(h.Field("timestamp"), "at an unknown time"), cmp.Or(h.Branch, "no branch"),
		cmp.Or(git.Short(h.Field("sha")), "no commit"), h.Path)
	remaining := h.Items("Remaining")
	if len(remaining) == 0 {
		remaining = []string{"None"}
	}
	b.list("Remaining", remaining, len(remaining))
	b.list("Decisions so far", gathered(chain, "Decisions"), 2*mostItems)
	b.list("Key files", gathered(chain, keyFiles), mostItems)
	b.list("Committed since", commits, mostItems)
	b.list("Other agents", s.others(h.Agent), mostItems)
	return ansi.Sanitize(b.String()), nil
}

type briefing struct{ strings.Builder }

func (b *briefing) list(heading string, items []string, most int) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(b, "\n## %s\n\n- %s\n", heading, strings.Join(items[:min(len(items), most)], "\n- "))
	if len(items) > most {
		fmt.Fprintf(b, "- and %d more\n", len(items)-most)
	}
}

// chain is a record and the earlier ones that previous_sha leads to, the newest first. It needs no commit to exist.
func (s store) chain(h handoff.Handoff) []handoff.Handoff {
	chain := []handoff.Handoff{h}
	if !filepath.IsLocal(h.Agent) {
		return chain
	}
	for _, r := range slices.Backward(numbered(s.path("handoffs", h.Agent))) {
		if r.number >= h.Sequence || len(chain) == mostRecords {
			continue
		}
		// Some tools abbreviate a commit, and outside a repository there is none on either side.
		earlier := handoff.Read(r.Path)
		precedes := git.Short(earlier.Field("sha")) == git.Short(chain[len(chain)-1].Field("previous_sha"))
		if earlier.Format == handoff.Memory && precedes {
			chain = append(chain, earlier)
		}
	}
	return chain
}

// gathered lists a section's items along a chain. Of the lines about one key file it keeps the newest.
func gathered(chain []handoff.Handoff, heading string) []string {
	var items []string
	seen := map[string]bool{}
	for _, h := range chain {
		for _, item := range h.Items(heading) {
			about := item
			if heading == keyFiles {
				about, _, _ = strings.Cut(item, " — ")
			}
			if !seen[about] {
				seen[about], items = true, append(items, item)
			}
		}
	}
	return items
}

// commitsSince lists what the record's branch has gained, or HEAD if that branch is gone.
func (s store) commitsSince(ctx context.Context, h handoff.Handoff) ([]string, error) {
	checkout, ok := git.Locate(string(s))
	if !ok || h.Field("sha") == "" {
		return nil, nil
	}
	repo, revision := git.Dir(checkout.Top), "HEAD"
	for _, root := range checkout.Worktrees() {
		if filepath.Base(root) == h.Agent {
			repo = git.Dir(root)
		}
	}
	if tip, _ := repo.Commit(ctx, git.Heads+h.Branch); tip != "" {
		revision = tip
	}
	since, err := reachable(ctx, repo, h.Field("sha"), revision)
	if err != nil {
		return nil, err
	}
	if since == "" {
		return []string{"Unknown: " + git.Short(h.Field("sha")) +
			" is no longer in the branch's history, so it was rebased or rewritten. See `git log`."}, nil
	}
	log, err := repo.Read(ctx, "log", "-z", "--no-show-signature", "--format=%h %s", since+".."+revision, "--")
	if log == "" {
		return []string{"Nothing"}, err
	}
	return git.Fields(log), err
}

// others says who else is present, and what they have claimed and not yet handed off or completed.
func (s store) others(me string) []string {
	var lines []string
	for _, p := range handoff.Present(string(s)) {
		if p.Agent != me {
			seen := p.Seen.UTC().Format(time.RFC3339)
			lines = append(lines, p.Agent+" was present at "+seen+", and may have ended since")
		}
	}
	for _, agent := range slices.DeleteFunc(s.agents("journal"), func(agent string) bool { return agent == me }) {
		for _, r := range slices.Backward(numbered(s.path("journal", agent))) {
			entry := handoff.Read(r.Path)
			kind := strings.ToLower(entry.Field("type"))
			if kind == "handoff" || strings.HasPrefix(kind, "complet") || strings.HasPrefix(kind, "release") {
				break
			}
			if strings.HasPrefix(kind, "claim") {
				_, body := handoff.SplitFront(entry.Text)
				claim := entry.Field("files") + " " + body[:min(len(body), 300)]
				lines = append(lines, ansi.Line(agent+" has claimed: "+claim))
			}
		}
	}
	return lines
}
