package land

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
	"handoff-tui/relay/chain"
)

// savedHandoff is a waiting handoff that moves from the worktree to the main checkout, so that it can still be
// launched.
type savedHandoff struct{ from, to string }

// findHandoffs notes the waiting handoffs that git ignores: the others land with the branch or count as uncommitted. It
// returns those that name this worktree, and so could not be launched without it.
func (t *teardown) findHandoffs(ctx context.Context, ignored []string) (tied []string) {
	settings, _ := config.ForRepo(ctx, t.repo)
	found := t.scan(ctx, ignored, settings.Handoffs)
	chains := chain.Of(t.snapshot)
	for _, f := range found {
		name := strings.TrimPrefix(f.Path, t.tree+"/")
		isIgnored := slices.ContainsFunc(ignored, func(entry string) bool { return files.Within(name, entry) })
		launched := chains.LaunchedAs(f.Digest) != "" || t.snapshot.LeftOut(f.Digest)
		if !isIgnored || launched || t.snapshot.Ledger.Dismissed[f.Digest] {
			continue
		}
		if f.Worktree != "" && files.Within(files.Resolve(f.Worktree), t.tree) && !f.Earlier {
			if !t.discard {
				tied = append(tied, name)
			}
			continue
		}
		h := savedHandoff{f.Path, filepath.Join(string(t.git), name)}
		if h.taken() {
			const distinct = 8
			unique := f.Digest[:min(len(f.Digest), distinct)] + "-" + path.Base(name)
			h.to = filepath.Join(string(t.git), agentFolder, "handoffs", unique)
		}
		t.handoffs = append(t.handoffs, h)
	}
	return tied
}

// scan lists the worktree's handoffs. One may have been written in any subfolder, so each ignored file that could be
// one is also looked for from its own folder.
func (t *teardown) scan(ctx context.Context, ignored, globs []string) []handoff.Found {
	starts := []string{t.tree}
	for _, entry := range ignored {
		folder := filepath.Join(t.tree, path.Dir(strings.TrimSuffix(entry, "/")))
		mayHoldOne := strings.HasSuffix(entry, "/") && handoff.MayHold(entry)
		if (mayHoldOne || handoff.IsCandidate(entry)) && !slices.Contains(starts, folder) {
			starts = append(starts, folder)
		}
	}
	var finder handoff.Finder
	var all []handoff.Found
	for _, start := range starts {
		finder.StartIn(start)
		found, _ := finder.Scan(ctx, t.tree, globs)
		for _, f := range found {
			if !slices.ContainsFunc(all, func(known handoff.Found) bool { return known.Path == f.Path }) {
				all = append(all, f)
			}
		}
	}
	return all
}

// taken reports whether something else lies at the new place.
func (h savedHandoff) taken() bool {
	return files.Exists(h.to) && files.Digest(files.Resolve(h.to)) != files.Digest(files.Resolve(h.from))
}

func (h savedHandoff) step() step {
	label := text.Safef("Move the handoff that is not launched yet to %s", h.to)
	return step{text: label, do: func(context.Context) error {
		data, err := os.ReadFile(h.from)
		if err != nil {
			return err
		}
		if h.taken() {
			return errors.New(text.Safef("the handoff %s cannot be kept, since %s exists: move one of them", h.from, h.to))
		}
		if err := os.MkdirAll(filepath.Dir(h.to), 0o777); err != nil {
			return err
		}
		return renameio.WriteFile(h.to, data, 0o600, renameio.WithTempDir(filepath.Dir(h.to)))
	}}
}
