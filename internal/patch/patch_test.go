package patch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"pgregory.net/rapid"

	"handoff-tui/internal/patch"
	"handoff-tui/internal/testbed"
)

// diffOf compares two versions of a.go, whose lines are separated by "|".
func diffOf(before, after string) *patch.Diff {
	text := func(version string) string { return strings.ReplaceAll(version, "|", "\n") + "\n" }
	unified := udiff.Unified("a/a.go", "b/a.go", text(before), text(after))
	if unified != "" {
		unified = "diff --git a/a.go b/a.go\n" + unified
	}
	files, err := patch.Parse(unified)
	if err != nil {
		panic(err)
	}
	d := patch.Assemble("base", files)
	d.Number()
	return d
}

// changed lists the added and removed lines.
func changed(d *patch.Diff) string {
	signs := map[patch.Kind]string{patch.Added: "+", patch.Removed: "-"}
	var lines []string
	for _, f := range d.Files {
		for _, l := range f.Lines() {
			if l.Changed() {
				lines = append(lines, signs[l.Kind]+l.Text)
			}
		}
	}
	return strings.Join(lines, "|")
}

// showAll shows every line of a view.
func showAll(view *patch.Diff) (shown patch.Shown) {
	for _, f := range view.Files {
		for _, l := range f.Lines() {
			shown.Add(f, l)
		}
	}
	return shown
}

func seenWhole(d *patch.Diff) patch.Seen { return patch.Seen{}.With(d, showAll(d)).Masked() }

func TestChangedWords(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"const burst = 11", "const burst = 10", "const burst = [11]|const burst = [10]"},
		{"f(a, b)", "f(a, ctx, b)", "f(a, b)|f(a[, ctx], b)"},
		{"one two three four five", "one 2 3 four five", "one [two three] four five|one [2 3] four five"},
		{"nothing in common", "return err", "nothing in common|return err"},
		{"\treturn x", "\t\treturn x", "[\t]return x|[\t\t]return x"},
		{"設定を読む", "設定を書く", "設定を[読む]|設定を[書く]"},
		{"limit := 1", "// Why.|limit := 2", "limit := [1]|// Why.|limit := [2]"},
	} {
		h := diffOf(c.before, c.after).Files[0].Hunks[0]
		var lines []string
		for i, l := range h.Lines {
			var marked strings.Builder
			for _, piece := range patch.Words(l, h.Counterpart(i)) {
				if piece.Changed {
					piece.Text = "[" + piece.Text + "]"
				}
				marked.WriteString(piece.Text)
			}
			lines = append(lines, strings.ReplaceAll(marked.String(), "][", ""))
		}
		if got := strings.Join(lines, "|"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestWhatIsNew(t *testing.T) {
	const far = "|1|2|3|4|5|6|7|8|9|"
	for name, c := range map[string]struct{ base, seen, now, want string }{
		"nothing":          {"a", "a|b", "a|b", ""},
		"an edit":          {"a|old|z", "a|first|z", "a|second|z", "-first|+second"},
		"a line taken out": {"a|z", "a|debug|kept|z", "a|kept|z", "-debug"},
		"a line put back":  {"a|b|c|z", "a|z", "a|b|z", "+b"},
		"a hunk reverted":  {"a" + far + "z", "A" + far + "Z", "a" + far + "Z", "-A|+a"},
		"all reverted":     {"a", "a|b", "a", "-b"},
		"a twin above": {
			"top", "top|func a() {|return nil|}", "top|func b() {|return nil|}|func a() {|return nil|}",
			"+func b() {|+return nil|+}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			seen, now := seenWhole(diffOf(c.base, c.seen)), diffOf(c.base, c.now)
			news := seen.News(now)
			if got := changed(news.Diff); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if left := seen.With(now, showAll(news.Diff)).Masked().News(now); left.Lines > 0 {
				t.Errorf("%q is new after it was shown", changed(left.Diff))
			}
		})
	}
}

func TestARebaseBringsNothingNew(t *testing.T) {
	seen := seenWhole(diffOf("a|b|c", "a|b|mine|landed early|c"))
	rebased := diffOf("theirs|a|B|landed early|c", "theirs|a|B|mine|landed early|c")
	rebased.From = "a later base"
	if got := changed(seen.News(rebased).Diff); got != "" {
		t.Errorf("%q is new", got)
	}
}

func TestOnlyWhatWasShownIsSeen(t *testing.T) {
	d := diffOf("top", "top|}|one|}|two|}")
	var shown patch.Shown
	for _, l := range d.Files[0].Lines()[3:5] {
		shown.Add(d.Files[0], l)
	}
	var numbers []int
	for _, l := range (patch.Seen{}).With(d, shown).Masked().News(d).Diff.Files[0].Lines() {
		if l.Changed() {
			numbers = append(numbers, l.New)
		}
	}
	if !slices.Equal(numbers, []int{2, 3, 6}) {
		t.Errorf("the lines %v are new", numbers)
	}
}

func TestALineShownInItsCommitIsSeen(t *testing.T) {
	whole := diffOf("a", "a|first|second")
	files, _ := patch.Parse("diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,3 @@\n a\n first\n+second\n")
	commit := patch.Assemble("parent", files)
	patch.Relate(commit, whole)
	if got := changed(patch.Seen{}.With(whole, showAll(commit)).News(whole).Diff); got != "+first" {
		t.Errorf("%q is new", got)
	}
}

func TestWhateverChangesNothingIsNewAfterALookAndNothingUnseenIsHidden(t *testing.T) {
	testbed.SeedRapid(t, 300)
	version := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(strings.Fields("a b c d e f g h } }")), 1, 25),
		func(lines []string) string { return strings.Join(lines, "|") },
	)
	rapid.Check(t, func(t *rapid.T) {
		base := version.Draw(t, "base")
		seen := seenWhole(diffOf(base, version.Draw(t, "first")))
		now := diffOf(base, version.Draw(t, "second")+"|unseen")
		news := seen.News(now)
		if !strings.Contains(changed(news.Diff), "+unseen") {
			t.Fatalf("only %q is new", changed(news.Diff))
		}
		if left := seen.With(now, showAll(now)).Masked().News(now); left.Lines > 0 {
			t.Fatalf("%q is new after a look at all of it", changed(left.Diff))
		}
	})
}

func TestAnAnchorFollowsItsLine(t *testing.T) {
	const first = "top|func a() {|x := 1|}|func b() {|y := 2|}"
	for name, c := range map[string]struct {
		line  int
		later string
		want  string
	}{
		"moved down":      {6, "top|new|new|func a() {|x := 1|}|func b() {|y := 2|}", "8 true"},
		"one of two":      {7, "top|func c() {|}|func a() {|x := 1|}|func b() {|y := 2|}", "9 true"},
		"edited":          {6, "top|new|func a() {|x := 1|}|func b() {|y := 3|}", "7 false"},
		"a twin survives": {4, "top|other|things|here|func b() {|y := 2|}", "4 false"},
		"context":         {1, "new|top|func a() {", "2 true"},
	} {
		f := diffOf("top", first).Files[0]
		place := diffOf("top", c.later).Find(f.Anchor(f.Lines()[c.line-1]))
		if got := fmt.Sprint(place.Line.New, place.Exact); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestTheNumberOfALineInALaterVersion(t *testing.T) {
	f := diffOf("a|gone|b|last", "a|b|added").Files[0]
	want := map[string]int{"a": 3, "gone": 4, "b": 4, "last": 5, "added": 5}
	for _, l := range f.Lines() {
		if got := f.NumberIn("x\r\ny\r\na\r\nb\r\nadded\r\n", l); got != want[l.Text] {
			t.Errorf("%q is at %d", l.Text, got)
		}
	}
}

func TestTokensAreMaskedInQuotesAndInWhatWasSeen(t *testing.T) {
	const token = "ghp_" + "madeUp0123456789ABCDEFmadeUp0123456789"
	const keyLine = "MIIEowIBAAKCAQEAmadeUp0123456789madeUp0123456789"
	d := diffOf("a", "a|token = "+token+"|-----BEGIN RSA PRIVATE KEY-----|"+keyLine+"|-----END RSA PRIVATE KEY-----|z")
	texts := []string{fmt.Sprint(seenWhole(d))}
	for _, l := range d.Files[0].Lines() {
		texts = append(texts, d.Files[0].Quote(l))
	}
	kept := strings.Join(texts, "\n")
	if strings.Contains(kept, "madeUp") || !strings.Contains(kept, "\ntoken = [masked]") ||
		!strings.HasSuffix(kept, "\nz") {
		t.Error(kept)
	}
}
