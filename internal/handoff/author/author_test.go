package author_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) {
	testbed.Main(m, map[string]func(){"writer": func() {
		if _, _, err := save(".", handoff.Memory, "## Done\n- "+os.Args[1], os.Args[1]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}, "doomed": func() {
		facts, _ := author.Gather(context.Background(), ".", "", 0)
		life, _ := time.ParseDuration(os.Args[1])
		time.AfterFunc(life, func() { _ = syscall.Kill(os.Getpid(), syscall.SIGKILL) })
		for {
			text := "## Done\n- " + strings.Repeat("long ", 4000) + "\n## Key Files\n- end"
			_, _, _ = author.Save(context.Background(), handoff.Memory, facts, text, "It")
		}
	}})
}

func save(dir string, format handoff.Format, body, summary string) (string, refusal.Findings, error) {
	facts, err := author.Gather(context.Background(), dir, "refs/heads/main", 3)
	if err != nil {
		return "", refusal.Findings{}, err
	}
	return author.Save(context.Background(), format, facts, author.Compose(format, facts, body), summary)
}

func saved(t *testing.T, dir string, format handoff.Format, body string) handoff.Handoff {
	t.Helper()
	path, found, err := save(dir, format, body, "")
	if err != nil || len(found.Refusals) > 0 {
		t.Fatal(err, found.Refusals)
	}
	return handoff.Read(path)
}

func listed(t *testing.T, root string) []handoff.Found {
	found, _ := new(handoff.Finder).Scan(t.Context(), root, nil)
	return found
}

func worktree(t *testing.T, bed *testbed.Bed) string {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	bed.Git(bed.Repo, "worktree", "add", "-b", "feat/carts", filepath.Join(dir, "carts"))
	return filepath.Join(dir, "carts")
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

const relayBody = "## Next actions\n1. Fix: merge PR #42\n## Suggested skills\n- /review\n"

func TestRelayGetsWhatGitKnows(t *testing.T) {
	bed := testbed.New(t)
	dir := worktree(t, bed)
	bed.Write(".claude/.runtime/active-mem-class", "research\n")
	h := saved(t, dir, handoff.Relay, "---\nmodel: opus\nhop: 1\nproject_id: shop\n---\n"+relayBody)
	if h.Format != handoff.Relay || h.Branch != "feat/carts" || h.Worktree != dir || h.Hop != 3 || h.Model != "opus" {
		t.Errorf("%+v", h)
	}
	holds(t, h.Text, "next_action: Fix: merge PR #42\n", "mem_class: research\n", "project_id: shop\n",
		"plan_file: null\n")
	saved(t, dir, handoff.Relay, relayBody)
	saved(t, dir, handoff.Payload, "# Goal\nShip.\n# Current state\n- fine\n# Next steps\n1. Tag\n")
	found, status := listed(t, dir), bed.Git(dir, "status", "--porcelain")
	if len(found) != 3 || found[2].Format != handoff.Payload || status != "" {
		t.Errorf("listed %+v with status %q", found, status)
	}
	if h := saved(t, bed.Repo, handoff.Relay, relayBody); h.Worktree != "" {
		t.Errorf("the main checkout was declared: %s", h.Text)
	}
}

func TestSkeletonIsRefusedUntilFilled(t *testing.T) {
	bed := testbed.New(t)
	bed.Write("cart.go", "package cart")
	facts, err := author.Gather(t.Context(), bed.Repo, "", 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range []handoff.Format{handoff.Relay, handoff.Memory, handoff.Payload} {
		skeleton := author.Skeleton(format, facts)
		holds(t, fmt.Sprint(handoff.Parse("", []byte(skeleton)).Refusals), "skeleton")
		filled := strings.ReplaceAll(skeleton, "-->\n", "-->\n- Total the cart\n")
		path, _, err := author.Save(t.Context(), format, facts, filled, "")
		h := handoff.Read(path)
		if err != nil || h.Format != format || h.NextAction != "Total the cart" || len(h.Refusals) > 0 ||
			strings.Contains(h.Text, "<!--") || !strings.Contains(h.Text, "- cart.go — changed") {
			t.Errorf("%v %+v", err, h)
		}
	}
}

func TestADraftHoldsNoTokenAndKeepsItsLines(t *testing.T) {
	key := strings.Repeat("aB3", 12)
	body := "ghp_" + key + "\n-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n"
	path, _, err := save(testbed.New(t).Repo, handoff.Relay, body, "")
	if err != nil {
		t.Fatal(err)
	}
	holds(t, handoff.Read(path).Text, "[masked]\n-----BEGIN PRIVATE KEY-----[masked]\n\n-----END")
}

func TestRefusedTextIsKeptAsADraft(t *testing.T) {
	bed := testbed.New(t)
	for _, format := range []handoff.Format{handoff.Relay, handoff.Memory, handoff.Payload} {
		path, found, err := save(bed.Repo, format, "An hour of typing.", "")
		if err != nil || len(found.Refusals) == 0 {
			t.Fatal(format, err, found)
		}
		holds(t, handoff.Read(path).Text, "An hour of typing.")
	}
	found, status := listed(t, bed.Repo), bed.Git(bed.Repo, "status", "--porcelain")
	if len(found) > 0 || status != "" {
		t.Errorf("listed %v with status %q", found, status)
	}
}

func TestMemoryAmongOtherToolsFiles(t *testing.T) {
	bed := testbed.New(t)
	bed.Git(bed.Repo, "switch", "-c", "feat/x")
	sha := bed.Commit(bed.Repo, "cart.go", "package cart")
	store, gone := handoff.MemoryDir+"/", strings.Repeat("1", 40)
	bed.Write(store+"handoffs/feat/x/0008.md",
		"---\nsequence: 0008\nagent: feat/x\nsha: "+gone+"\ntimestamp: then\n---\n## Done\n- Left unindexed")
	bed.Write(store+"handoffs/feat/x/0020.md.bak", "stray")
	claim := bed.Write(store+"journal/feat/x/0009.md", "---\ntype: claim\n---\ncart.go")
	index := bed.Write(handoff.IndexFile, "# Handoff Index\n\n- [0001] other (then) — No newline")
	bed.Write(store+"active/feat/x.json", "{}")
	bed.Write(store+"active/other.json", "{}")

	h := saved(t, bed.Repo, handoff.Memory, "---\nagent: ../../escape\n---\n## Done\n- Totals\n- Taxes\n## Decisions\n")
	holds(t, h.Path, "handoffs/feat/x/0009.md")
	holds(t, h.Text, "sequence: 9\nagent: feat/x\n", "\nsha: "+sha, "previous_sha: "+gone,
		"## Decisions\n\nNone\n", "## Remaining\n\nNone\n", "- cart.go — ")
	holds(t, handoff.Read(index).Text,
		"No newline\n- [0008] feat/x (then) — Left unindexed\n- [0009] feat/x (", ") — Totals\n")
	holds(t, handoff.Read(claim).Text, "type: claim")
	holds(t, handoff.Read(strings.Replace(claim, "0009", "0010", 1)).Text, "type: handoff",
		"Handed off at "+sha+". Done: 2 items. Remaining: 0 items.")
	if present := handoff.Present(bed.Repo); len(present) != 1 || present[0].Agent != "other" {
		t.Errorf("present: %v", present)
	}

	bed.Git(bed.Repo, "switch", "--detach")
	for _, dir := range []string{bed.Repo, t.TempDir()} {
		h := saved(t, dir, handoff.Memory, "## Done\n- It")
		if !strings.HasPrefix(h.Agent, "agent-") || h.Branch != "" || h.Sequence != 1 {
			t.Errorf("without a branch: %+v", h)
		}
	}
}

func TestTwentyWritersAtOnce(t *testing.T) {
	bed := testbed.New(t)
	dir := worktree(t, bed)
	var writers sync.WaitGroup
	for n := range 20 {
		writers.Go(func() {
			if r := bed.Run(dir, "writer", fmt.Sprint("Writer ", n)); r.Code != 0 {
				t.Error(r.Stderr)
			}
		})
	}
	writers.Wait()
	var titles []string
	for i, f := range listed(t, bed.Repo) {
		done := handoff.Read(f.Path).Items("Done")
		if f.Sequence != i+1 || f.Agent != "carts" || !slices.Equal(done, []string{f.Title}) {
			t.Errorf("record %d: %+v", i+1, f)
		}
		titles = append(titles, f.Title)
	}
	slices.Sort(titles)
	journal, _ := os.ReadDir(filepath.Join(bed.Repo, handoff.MemoryDir, "journal/carts"))
	index := handoff.Read(filepath.Join(bed.Repo, handoff.IndexFile)).Text
	if len(slices.Compact(titles)) != 20 || len(journal) != 20 || strings.Count(index, "\n") != 22 {
		t.Errorf("%d records, %d journal entries, index:\n%s", len(titles), len(journal), index)
	}
}

func TestKilledWritersLeaveWholeFiles(t *testing.T) {
	bed := testbed.New(t)
	for n := range 25 {
		bed.Run(bed.Repo, "doomed", fmt.Sprint(n+1, "ms"))
	}
	saved(t, bed.Repo, handoff.Memory, "## Done\n- Survived\n## Key Files\n- end")
	found, index := listed(t, bed.Repo), handoff.ReadIndex(bed.Repo)
	for i, f := range found {
		if !slices.Equal(handoff.Read(f.Path).Items("Key Files"), []string{"end"}) || f.Sequence != i+1 {
			t.Errorf("%s is not whole", f.Path)
		}
	}
	if len(index) != len(found) {
		t.Errorf("%d records and %d index lines", len(found), len(index))
	}
}

func TestPickupFollowsTheChain(t *testing.T) {
	bed := testbed.New(t)
	dir := worktree(t, bed)
	_, err := author.Pickup(t.Context(), dir, "")
	if err == nil || !strings.Contains(err.Error(), "new --format memory") {
		t.Errorf("with no record: %v", err)
	}
	bed.Commit(dir, "cart.go", "1")
	saved(t, dir, handoff.Memory,
		"## Done\n- Carts\n## Remaining\n- Stale\n## Decisions\n- Use cents\n## Key Files\n- cart.go — stale\n")
	bed.Commit(dir, "cart.go", "2")
	last := saved(t, dir, handoff.Memory, "## Done\n- Totals\n## Remaining\n- Taxes\x1b[2J\n"+
		"## Decisions\n- Round once\n## Key Files\n- cart.go — the total\n")
	later := bed.Commit(dir, "tax.go", "3")
	bed.Write(handoff.MemoryDir+"/active/web.json", "")
	for n, entry := range []string{"claim\n---\nstale.ts", "completion\n---\n", "claim\n---\nweb/cart.ts"} {
		bed.Write(fmt.Sprintf("%s/journal/web/%04d.md", handoff.MemoryDir, n+1), "---\ntype: "+entry)
	}
	for _, from := range []string{dir, bed.Repo} {
		briefing, err := author.Pickup(t.Context(), from, "")
		holds(t, briefing, "# Totals", "- Taxes\n", "- Round once\n- Use cents\n",
			"cart.go — the total", later[:7], "web was present", "web has claimed: web/cart.ts")
		if err != nil || strings.Contains(strings.ToLower(briefing), "stale") {
			t.Error(err, briefing)
		}
	}
	_, err = author.Pickup(t.Context(), dir, "../nobody")
	if err == nil || !strings.Contains(err.Error(), "one of carts") {
		t.Errorf("an unknown agent: %v", err)
	}
	bed.Git(dir, "reset", "--hard", "main")
	briefing, _ := author.PickupAt(t.Context(), handoff.Handoff{Path: last.Path})
	holds(t, briefing, "rebased", "Use cents")
}

func TestRelayNeverDeclaresAGuess(t *testing.T) {
	for body, want := range map[string]string{
		"## Next actions\n1. Tag it\n":                                 "Tag it",
		"---\nnext_action: Ship it\n---\n## Next actions\n1. Tag it\n": "Ship it",
		"---\nnext_action: null\n---\n## Next actions\n1. Tag it\n":    "Tag it",
		"## TODO\n- Sweep up\n## Next actions\n1. Tag it\n":            "Tag it",
		"## TODO\n- Tag it\n":                                          "null",
		"Carts work. Next: tag it.\n":                                  "null",
		"## Next actions\n### Later\n- Tag it\n":                       "null",
	} {
		holds(t, author.Compose(handoff.Relay, author.Facts{}, body), "\nnext_action: "+want+"\n")
	}
}
