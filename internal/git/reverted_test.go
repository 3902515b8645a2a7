package git_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"handoff-tui/internal/git"
	"handoff-tui/internal/testbed"
)

// lines writes a file on one line, with a bar for each line break.
func lines(text string) string { return strings.ReplaceAll(text, "|", "\n") + "\n" }

// Each history is the versions of one file: as the branch found it, as it left it, and as the base went on to have it
// after the squash.
var takenBack = map[string][]string{
	"half of a hunk":                     {"t = 10|r = 1|n = x", "t = 30|r = 5|n = x", "t = 30|r = 1|n = x"},
	"most of an insertion":               {"a|z", "a|use cache|use gzip|use tls|z", "a|use cache|z"},
	"an insertion, line by line":         {"a|z", "a|use cache|use gzip|z", "a|use cache|z", "a|z|y"},
	"one insertion of two":               {"a|m|z", "a|one|two|three|m|use gzip|z", "a|one|two|three|m|z"},
	"a block, beside a rework":           {"a|m|z", "a|on|off|m|x = 1|y = 1|w = 1|z", "a|m|x = 2|y = 1|w = 1|z"},
	"half of a removal":                  {"a|one|two|z", "a|z", "a|two|z"},
	"a line, beside an edit":             {"t = 10|r = 1", "t = 30|r = 1", "t = 10|r = 2"},
	"insertion, beside an edit":          {"a|line 5|z", "a|line 5|ADDED|z", "a|line 5Z|z"},
	"insertion, beside a new neighbour":  {"a|old|z", "a|old|ADDED|z", "a|quite another|z"},
	"insertion, after an edit":           {"a|z", "a|ADDED|z", "a|ADDED2|z", "a|ADDED2|OTHER|z", "a|OTHER|z"},
	"insertion, after a fix":             {"a", "a|f1|f2|f3", "a|f1|f2fix|f3|theirs", "a|theirs"},
	"insertion, after a move":            {"a|b|c|d", "a|new|b|c|d", "a|b|c|new|d", "a|b|c|d|e"},
	"insertion, after an indentation":    {"a|z", "a|ADDED|z", "  a|  ADDED|  z", "  a|  z"},
	"insertion, after lines were joined": {"f(|a,|)", "f(|a,|b,|)", "f(a, b)", "f(a)"},
	"after CRLF":                         {"a|b|c", "a|bX|c", "a\r|bX\r|c\r", "a\r|b\r|c\r"},
	"together with CRLF":                 {"a|b|c", "a|bX|c", "a\r|b\r|c\r"},
	"after a reformat":                   {"t = 10|r = 1", "t = 30|r = 1", "t=30|r=1", "t=10|r=1"},
	"an operator, after a reformat":      {"a < 'b'", "a <= 'b'", `a<="b";`, `a<"b";`},
	"after a line was wrapped":           {"call(name, 10)", "call(name, 30)", "call(|name,|30,|)", "call(|name,|10,|)"},
	"an argument, after a wrap":          {"call(name)", "call(name, fast)", "call(|name,|fast,|)", "call(|name,|)"},
	"on a line edited since":             {"t = 10", "t = 30", "t = 30 # seconds", "t = 10 # seconds"},
	"after a move":                       {"t = 1|b|c|d|e", "t = 3|b|c|d|e", "b|c|d|e|t = 3", "b|c|d|e|t = 1"},
	"a removal, past new lines":          {"a|old|z", "a|z", "a|n1|n2|n3|n4|z", "a|n1|n2|n3|n4|old|z"},
	"an indentation":                     {"if a:|  b|c|d", "if a:|  b|  c|d", "if a:|  b|c|e"},
	"a blank line":                       {"a|b|c|d", "a||b|c|d", "a|b|c|e"},
}

var onlyEdited = map[string][]string{
	"one new line of two removed": {"a|z", "a|use cache|use gzip|z", "a|use cache|z"},
	"one removed, one edited":     {"a|z", "a|use cache|try gzip|z", "a|use caches|z"},
	"removed beside our edit":     {"a|t = 1|z", "a|t = 2|use gzip|z", "a|t = 2|z"},
	"thinned out over time":       {"a", "a|one|two|three|four|five", "a|one|three|four|five", "a|one|three|five|six"},
	"an import, with its use":     {"a|m|z", "a|import gzip|m|gzip(body)|z", "a|m|zstd(body)|z"},
	"a value":                     {"t = 10|r = 1", "t = 30|r = 5", "t = 40|r = 5", "t = 40|r = 6"},
	"an insertion":                {"a|z", "a|ADDED|z", "a|ADDED2|z", "a|something else|z"},
	"with its neighbour":          {"a|line 5|z", "a|line 5|ADDED|z", "a|line 5Z|ADDED2|z"},
	"its neighbour removed":       {"a|line 5|z", "a|line 5|ADDED|z", "a|ADDED2|z"},
	"lines put between":           {"a|z", "a|one|two|z", "a|one|more|two|z", "a|one|two!|z"},
	"condensed":                   {"a|z", "a|x := load()|return x|z", "a|return load()|z"},
	"rewritten, with an edit":     {"a|t = 1|z", "a|t = 2|one|two|z", "a|defaults()|z"},
	"moved":                       {"a|b|c|d", "a|new|b|c|d", "a|b|c|new|d"},
	"sorted":                      {"use b|use c", "use b|use c|use a", "use a|use b|use c"},
	"CRLF":                        {"a|b|c", "a|bX|new|c", "a\r|bX\r|new\r|c\r"},
	"reformatted":                 {"t = 10", "t = 30|n = 'x'", `  t=30;|  n="x";`},
	"wrapped":                     {"call(name)", "call(name, fast)", "call(name,|fast)", "call(name,|faster)"},
	"joined":                      {"f(|a,|)", "f(|a,|b,|)", "f(a, b)"},
	"a blank line removed":        {"a|z", "a|one||two|z", "a|one|two|z"},
	"an edited line removed":      {"a|t = 1|z", "a|t = 2|z", "a|z"},
	"new lines at a removal":      {"a|f {|old|}|z", "a|z", "a|g {|new|}|z"},
	"realigned":                   {"a  int|bb int", "a    int|bb   int|cccc int", "a  int|bb int|cc int"},
}

func TestARevertByHandIsToldFromAnEdit(t *testing.T) {
	for kind, histories := range map[string]map[string][]string{"reverted": takenBack, "edited": onlyEdited} {
		for name, versions := range histories {
			t.Run(kind+": "+name, func(t *testing.T) {
				t.Parallel()
				r := newRepo(t)
				r.commit("file", lines(versions[0]))
				start := r.launched()
				r.commit("file", lines(versions[1]))
				r.git("switch", "-q", "main")
				r.squash()
				for _, version := range versions[2:] {
					r.commit("file", lines(version))
				}
				work := r.compare(start)
				same(t, "reverted", work.Reverted, kind == "reverted")
				same(t, "landed", work.InBase != "", kind == "edited")
			})
		}
	}
}

func TestATrifleThatGoesInALargeChangeIsNoRevert(t *testing.T) {
	const files = 50
	filler := func(word string) string { return strings.Repeat(word+"\n", 2*files) }
	name := func(i int) string { return fmt.Sprint("part", i) }
	undo := func(r repo, count int) {
		for i := range count {
			r.Write(name(i), lines("a|t = 10|z"))
		}
	}
	for what, c := range map[string]struct {
		later    func(repo)
		reverted bool
	}{
		"a file's change, by itself": {func(r repo) { undo(r, 1) }, true},
		"that, in a large change": {func(r repo) {
			undo(r, 1)
			r.Write("other", filler("new"))
		}, false},
		"a line, in a large change": {func(r repo) {
			r.Write(name(0), lines("b|t = 10|z"))
			r.Write("other", filler("new"))
		}, false},
		"many trifles, in a huge change": {func(r repo) {
			undo(r, files/5)
			r.Write("other", strings.Repeat(filler("new"), files))
		}, true},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			save := func() {
				r.git("add", "-A")
				r.git("commit", "-qm", "Save")
			}
			undo(r, files)
			save()
			start := r.launched()
			for i := range files {
				r.Write(name(i), lines("a|t = 30|z"))
			}
			save()
			r.git("switch", "-q", "main")
			r.squash()
			c.later(r)
			save()
			work := r.compare(start)
			same(t, "reverted", work.Reverted, c.reverted)
			same(t, "landed", work.InBase != "", !c.reverted)
		})
	}
}

// The oracle knows each line by its number, whatever has become of its text and its place.
func TestRevertsAmongEditsAgreeWithAnOracle(t *testing.T) {
	testbed.SeedRapid(t, 40)
	r := newRepo(t)
	root := r.git("rev-parse", "HEAD")
	rapid.Check(t, func(draw *rapid.T) {
		const places = 8
		found := make([]string, places)
		for i := range found {
			found[i] = strings.Repeat(fmt.Sprintf("%c%c ", 'a'+i, 'k'+i), 6) + "= 1"
		}
		made := slices.Clone(found)
		changed := rapid.SliceOfNDistinct(rapid.IntRange(0, places-1), 1, 4, rapid.ID).Draw(draw, "changed")
		for _, i := range changed {
			switch rapid.SampledFrom([]string{"edit", "insert", "remove"}).Draw(draw, "change") {
			case "edit":
				made[i] += "0"
			case "insert":
				found[i] = ""
			case "remove":
				made[i] = ""
			}
		}
		// An insertion beside a removal is an edit, of which taking away the new line is no revert.
		separated := func(state []string, ending string) string {
			var text strings.Builder
			for i, l := range state {
				fmt.Fprint(&text, "section ", i, ending)
				if l != "" {
					text.WriteString(l + ending)
				}
			}
			return text.String()
		}
		save := func(state []string, ending string) string {
			r.Write("file", separated(state, ending))
			r.git("add", "-A")
			r.git("commit", "-q", "--allow-empty", "-m", "Save")
			return r.git("rev-parse", "HEAD")
		}
		r.git("checkout", "-q", "--detach", root)
		fork := save(found, "\n")
		tip := save(made, "\n")
		r.git("checkout", "-q", fork)
		r.commit("other.txt", "x")
		base := save(made, "\n")
		now, reverted := slices.Clone(made), false
		mostlyGone := func() bool {
			written := slices.DeleteFunc(slices.Clone(changed), func(i int) bool { return made[i] == "" })
			gone := slices.DeleteFunc(slices.Clone(written), func(i int) bool { return now[i] != "" })
			return 2*len(gone) > len(written)
		}
		for n := range rapid.IntRange(1, 3).Draw(draw, "commits") {
			var restored, removed, reworked bool
			for _, i := range rapid.SliceOfNDistinct(rapid.IntRange(0, places-1), 0, 3, rapid.ID).Draw(draw, "lines") {
				ours := slices.Contains(changed, i)
				if ours && now[i] != found[i] && rapid.Bool().Draw(draw, "revert") {
					now[i] = found[i]
					restored = restored || found[i] != ""
					removed = removed || found[i] == ""
				} else if now[i] != "" {
					now[i] += fmt.Sprint(" note", n)
					reworked = reworked || ours
				}
			}
			takenBack := removed && !reworked
			reverted = reverted || restored || takenBack || mostlyGone()
			base = save(now, rapid.SampledFrom([]string{"\n", "\r\n", ";\n"}).Draw(draw, "ending"))
		}
		got, err := r.checkout.Compare(t.Context(), git.Span{Tip: tip, Bases: []string{base}})
		if err != nil || (got.InBase == "") != reverted {
			draw.Fatalf("%q became %q, then %q: got %+v, %v; want reverted: %v", found, made, now, got, err, reverted)
		}
	})
}
