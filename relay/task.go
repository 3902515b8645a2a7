package relay

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/relay/chain"
)

// draftTask works out the launch of a typed task. It has no author whose place it could take, so it begins a chain in a
// worktree of its own.
func draftTask(ctx context.Context, cfg config.Config, o LaunchOptions, key string) *Launch {
	h := handoff.FromTask(*o.Task)
	l := newLaunch(cfg, h, key, o)
	defer l.logDryRun()
	l.redraft = func(ctx context.Context) *Launch { return draftTask(ctx, cfg, o, key) }
	if h.Digest == "" {
		return l
	}
	origin := cfg.Absolute(cmp.Or(o.Cwd, o.Repo, cfg.Dir))
	dir, err := filepath.EvalSymlinks(origin)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		l.Refusals.Add(origin+" is not a folder", "create it, or give another")
		return l
	}
	here, inRepo := git.Locate(dir)
	s := readBeforeTask(ctx, cfg, o, monitor.Interest{}, here)
	if o.Name == "" {
		l.Record.Name = freeName(s, taskName(h.Title))
	}
	switch {
	case !inRepo:
		l.Record.Dir, l.Where = dir, outsideRepo
	case o.Cwd != "":
		l.stay(ctx, dir, givenFolder)
	default:
		l.cut(ctx, here, "", "")
	}
	if wanted := l.withPlace(monitor.Interest{}); !s.Covers(wanted) {
		s = readBeforeTask(ctx, cfg, o, wanted, here)
	}
	l.chooseFiles(ctx, o.Carry)
	writer := Caller(s) // a successor's tasks count towards the ceiling, as its handoffs do
	l.Record.Hop = chain.HopOf(h, writer) + 1
	l.Refusals.Append(chain.Of(s).Refusals(h, l.proposal(writer))...)
	if inRepo { // elsewhere an earlier row has no branch to take over
		l.supersede(s)
	}
	l.compose(ctx)
	return l
}

// readBeforeTask reads branches only for a task that starts in a folder that exists, since no other can meet them.
func readBeforeTask(
	ctx context.Context, cfg config.Config, o LaunchOptions, wanted monitor.Interest, here git.Checkout,
) *monitor.Snapshot {
	if o.Cwd == "" {
		return monitor.Read(ctx, cfg, monitor.Options{Only: &wanted})
	}
	return readNeighbours(ctx, cfg, wanted, here, here)
}

// taskName makes a name of the first words of a task, without those that only open or continue a sentence.
func taskName(title string) string {
	opening := []string{"please", "can", "could", "would", "you", "i", "we", "want", "need", "to", "let's", "lets"}
	joining := []string{"and", "or", "so", "that", "to", "in", "on", "of", "for", "with", "from", "by", "at", "is", "when"}
	words := strings.Fields(title)
	for len(words) > 1 && slices.Contains(opening, strings.ToLower(strings.TrimSuffix(words[0], ","))) {
		words = words[1:]
	}
	words = strings.Split(Slug(strings.Join(words, " ")), "-")
	for len(words) > 1 && slices.Contains(joining, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return cmp.Or(strings.Join(words, "-"), "task")
}

// freeName numbers a name that a row has, or that one had which can be restored.
func freeName(s *monitor.Snapshot, stem string) string {
	taken := map[string]bool{}
	for _, r := range s.Rows {
		taken[r.Name] = true
	}
	for _, r := range s.Ledger.Records {
		taken[r.Name] = taken[r.Name] || r.Started
	}
	name := stem
	for n := 2; taken[name] || s.LeftOut(name); n++ {
		name = fmt.Sprint(stem, "-", n)
	}
	return name
}
