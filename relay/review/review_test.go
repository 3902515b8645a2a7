package review

import (
	"errors"
	"os"
	"strings"
	"testing"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

func sample(t *testing.T) (*patch.Diff, patch.Shown) {
	files, err := patch.Parse("diff --git a/old.go b/new.go\nrename from old.go\nrename to new.go\n" +
		"--- a/old.go\n+++ b/new.go\n@@ -4,2 +9,2 @@\n kept\n-before\n+after\x1b[2J\n")
	if err != nil {
		t.Fatal(err)
	}
	d := patch.Assemble("base", files)
	d.Number()
	var shown patch.Shown
	for _, l := range d.Files[0].Lines() {
		shown.Add(d.Files[0], l)
	}
	return d, shown
}

func TestTheMessageNamesEachLineAsItIsNow(t *testing.T) {
	d, _ := sample(t)
	f := d.Files[0]
	var comments []ledger.Comment
	for _, l := range f.Lines() {
		anchor := f.Anchor(l)
		anchor.Path, anchor.Line = "old.go", 1
		comments = append(comments, ledger.Comment{Anchor: anchor, Quote: f.Quote(l), Text: "On " + string(l.Kind)})
	}
	comments = append(comments,
		ledger.Comment{Anchor: patch.Anchor{Path: "z.go", Line: 2}, Quote: "x", Text: "Two\nlines"},
		ledger.Comment{Anchor: patch.Anchor{Path: "z.go", Line: 3}, Quote: "y", Text: "Why?", Commit: "4f2c1ab09d"},
	)
	const want = `I have reviewed your changes. Please address 6 comments:

1. new.go (the file as a whole)
> renamed from old.go
On remark

2. new.go:5 (a line that you removed, by its old number)
> before
On removed

3. new.go:9
> kept
On context

4. new.go:10
> after\x1b[2J
On added

5. z.go:2 (as it was when I read it)
> x
Two
lines

6. z.go:3 (in commit 4f2c1ab)
> y
Why?`
	if got := Message(comments, d); got != want {
		t.Error(got)
	}
}

func TestASuccessorInheritsTheReviewWithoutItsTokens(t *testing.T) {
	const token = "ghp_" + "madeUp0123456789ABCDEFmadeUp0123456789"
	cfg := config.Config{StateDir: t.TempDir()}
	d, shown := sample(t)
	first := Of(cfg, &monitor.Row{ID: "first"})
	saveErr := first.Save(ledger.Comment{Key: "a", Session: "first", Quote: token, Text: "Revoke " + token})
	if err := errors.Join(saveErr, first.MarkSeen(t.Context(), d, shown)); err != nil {
		t.Fatal(err)
	}
	second := Of(cfg, &monitor.Row{ID: "second", Record: &ledger.Record{Supersedes: []string{"first"}}})
	comments, err := second.Comments()
	if len(comments) != 1 || strings.Contains(comments[0].Quote+comments[0].Text, token) {
		t.Errorf("the comments are %+v, %v", comments, err)
	}
	if seen, err := second.Seen(); seen.News(d).Lines != 0 {
		t.Errorf("it has seen %+v, %v", seen, err)
	}
}

func TestReadOnlyWritesAndSendsNothing(t *testing.T) {
	cfg := config.Config{StateDir: t.TempDir(), ReadOnly: true}
	d, shown := sample(t)
	v, c := Of(cfg, &monitor.Row{ID: "id"}), ledger.Comment{Key: "a", Session: "id"}
	_, sendErr := v.Send(t.Context(), d)
	for _, err := range []error{v.Save(c), v.Delete(c), v.MarkSeen(t.Context(), d, shown), sendErr} {
		if !errors.Is(err, relay.ErrReadOnly) {
			t.Errorf("the error is %v", err)
		}
	}
	if entries, _ := os.ReadDir(cfg.StateDir); len(entries) > 0 {
		t.Errorf("it wrote %v", entries)
	}
}
