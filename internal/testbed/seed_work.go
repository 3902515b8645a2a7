package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/ledger"
)

// Fate is what has become of a seeded successor's work.
type Fate string

// The fates. The worktree is gone, except with InWorktree, and the branch is still there, except with TornDown.
const (
	TornDown      Fate = "torn-down" // we have landed it
	FastForwarded Fate = "fast-forwarded"
	Merged        Fate = "merged"
	Squashed      Fate = "squashed"
	Unlanded      Fate = "unlanded"
	InWorktree    Fate = "in-worktree" // unlanded too
)

// SeedWork gives Repo that many branches, each cut from main after the one before, and the ledger a record of each.
// Branch i edits WorkFile(i), and every second one adds a file in a second commit.
func (b *Bed) SeedWork(n int, fate Fate) []ledger.Record {
	b.t.Helper()
	h := importedHistory{at: time.Now().Add(-time.Hour - time.Duration(4*n)*time.Second)}
	var files strings.Builder
	for i := range n {
		files.WriteString(importedFile(WorkFile(i), "first\n"))
	}
	base := h.commit("from "+b.Git(b.Repo, "rev-parse", "main"), files.String())
	starts, tips, launched := make([]string, n), make([]string, n), h.at
	for i := range n {
		starts[i] = base
		tips[i], base = h.work(i, base, fate)
	}
	marks := filepath.Join(b.Home, "marks")
	b.feed(h.stream.String(), "fast-import", "--quiet", "--force", "--export-marks="+marks)
	data, err := os.ReadFile(marks)
	b.must(err)
	ids := map[string]string{}
	for line := range strings.Lines(string(data)) {
		mark, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		ids[mark] = id
	}
	var updates strings.Builder
	records := make([]ledger.Record, n)
	for i := range n {
		records[i] = b.seedRecord(i, launched, ids[starts[i]], ids[tips[i]], fate)
		if fate != TornDown {
			fmt.Fprintf(&updates, "create refs/heads/%s %s\n", records[i].Branch, ids[tips[i]])
		}
	}
	b.feed(updates.String(), "update-ref", "-m", "commit: Work", "--stdin")
	b.Git(b.Repo, "pack-refs", "--all")
	if fate == InWorktree {
		for _, r := range records {
			b.Git(b.Repo, "worktree", "add", "-q", r.Dir, r.Branch)
		}
	}
	b.Git(b.Repo, "reset", "-q", "--hard", ids[base])
	b.Git(b.Repo, "push", "-q", "origin", "main")
	return records
}

// WorkFile is the file that one of SeedWork's branches edits.
func WorkFile(i int) string { return fmt.Sprintf("src/%02d/%02d/work-%d.txt", i%20, i/20%20, i) }

// SeedSessions gives each record a finished session.
func (b *Bed) SeedSessions(records []ledger.Record) {
	b.t.Helper()
	template := b.finishedSession()
	for _, r := range records {
		b.copySession(template, r.ID, r.Dir, r.Branch, r.Name)
	}
}

func (b *Bed) seedRecord(i int, at time.Time, start, tip string, fate Fate) ledger.Record {
	name, id := fmt.Sprintf("work-%05d", i), fmt.Sprintf("%08x", 0xb0000000+i)
	r := ledger.Record{Version: ledger.Version, Key: id, ID: id, Name: name, At: at, Started: true, Hop: 1}
	r.Handoff = ledger.Source{Path: filepath.Join(b.Repo, name+".md"), Digest: tip, Title: name}
	r.Location = ledger.Location{
		Dir: filepath.Join(b.Repo, ".claude", "worktrees", name), Repo: b.Repo, Branch: name, Start: start,
		MadeWorktree: true, MadeBranch: true,
	}
	if fate == TornDown {
		r.Landing, r.TornDown = &ledger.Landing{At: at, Base: "main", Tip: tip, Commit: tip, Rebased: true}, true
	}
	data, err := json.MarshalIndent(r, "", "  ")
	b.must(err)
	// The ledger itself would wait for the disk each time.
	book := ledger.Ledger(filepath.Join(b.Env.Get("XDG_STATE_HOME"), "handoff-tui"))
	b.Write(filepath.Join(book.Launches(), id+".json"), string(data))
	b.Write(filepath.Join(book.Launches(), id+".md"), "# "+name+"\n")
	return r
}

// feed runs git in Repo with a text on its stdin.
func (b *Bed) feed(stdin string, args ...string) {
	b.t.Helper()
	cmd := b.command(context.Background(), b.Repo, append([]string{"git"}, args...))
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.t.Fatalf("git %s: %v\n%s", args[0], err, out)
	}
}

// importedHistory is the input of `git fast-import`. Its commits are named by marks, and are a second apart.
type importedHistory struct {
	stream strings.Builder
	marks  int
	at     time.Time
}

func (h *importedHistory) commit(parents, files string) (mark string) {
	h.marks++
	h.at = h.at.Add(time.Second)
	fmt.Fprintf(&h.stream, "commit refs/seed\nmark :%d\ncommitter Seed <> %d +0000\ndata 4\nWork\n%s\n%s\n",
		h.marks, h.at.Unix(), parents, files)
	return fmt.Sprint(":", h.marks)
}

// work adds one branch, and gives its tip and the base after it.
func (h *importedHistory) work(i int, base string, fate Fate) (tip, next string) {
	files := importedFile(WorkFile(i), "second\n")
	tip = h.commit("from "+base, files)
	if i%2 == 1 {
		added := importedFile(WorkFile(i)+".test", fmt.Sprintln("test", i))
		tip, files = h.commit("from "+tip, added), files+added
	}
	switch fate {
	case TornDown, FastForwarded:
		return tip, tip
	case Merged:
		return tip, h.commit("from "+base+"\nmerge "+tip, files)
	case Squashed:
		return tip, h.commit("from "+base, files)
	default:
		return tip, h.commit("from "+base, importedFile("news.txt", fmt.Sprintln(i)))
	}
}

func importedFile(path, text string) string {
	return fmt.Sprintf("M 644 inline %s\ndata %d\n%s", path, len(text), text)
}
