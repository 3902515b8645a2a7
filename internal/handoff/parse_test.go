package handoff_test

import (
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".md"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(text string) handoff.Handoff { return handoff.Parse("HANDOFF.md", []byte(text)) }

func TestEachFormatIsKnownByItsContent(t *testing.T) {
	for _, c := range []struct {
		text                string
		format              handoff.Format
		title, next, branch string
	}{
		{fixture(t, "relay"), handoff.Relay, "Fix: merge PR #42", "Fix: merge PR #42", "fix/auth-refresh"},
		{fixture(t, "notes"), handoff.Notes, "Export orders as CSV.", "Quote commas in __init__.py", "feat/export"},
		{fixture(t, "plan"), handoff.PlanFormat, "Rate limits", "", ""},
		{"---\nsequence: 0009\nagent: a\nbranch: b\n---\n## Done\n- Parser\n## Remaining\n- Lexer\n",
			handoff.Memory, "Parser", "Lexer", "b"},
		{"### Goal\nShip.\n### Current state\n- ok\n### Next steps\n1. Tag it\n", handoff.Payload, "Ship.",
			"Tag it", ""},
		{"---\nlaunch_repo: 'shop'\nrepos:\n  - 'shop'\ntask: 'Fix: the cart''s total'\n---\n", handoff.Task,
			"Fix: the cart's total", "Fix: the cart's total", ""},
		{"# Claude Handoff: carts\n\nRM-0034 is open.\n\n## Next\n- Total it\n", handoff.Notes, "carts", "Total it",
			""},
		{"---\ntopic: carts: totals\nbranch: --force\nworktree: none\n---\nHalf done.", handoff.Notes,
			"carts: totals", "", ""},
	} {
		h := parse(c.text)
		if h.Format != c.format || h.Title != c.title || h.NextAction != c.next || h.Branch != c.branch ||
			len(h.Refusals) > 0 {
			t.Errorf("%s\ngave %s %q %q %q %v", c.text, h.Format, h.Title, h.NextAction, h.Branch, h.Refusals)
		}
	}
	h := parse(fixture(t, "relay"))
	if h.Hop != 2 || h.HopLine != 9 || h.Worktree != "/srv/shop/auth" || h.WorktreeLine != 8 ||
		h.Model != "sonnet" || len(h.Refusals)+len(h.Warnings) > 0 ||
		len(h.Sections) != 4 || h.Sections[1] != (handoff.Section{Title: "Next actions", Level: 2, Line: 21,
		Body: "1. Merge it."}) {
		t.Errorf("relay: %+v", h)
	}
	if h := parse("Hello.\nYour worktree: `/srv/a b`\n"); h.Worktree != "/srv/a b" || h.WorktreeLine != 2 {
		t.Errorf("body line: %q on line %d", h.Worktree, h.WorktreeLine)
	}
}

func TestFindingsNameTheirLine(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1", 18)
	for _, c := range []struct {
		old, with, cause string
		line             int
		warning          bool
	}{
		{"mem_class: operational\n", "", "lacks mem_class", 1, false},
		{"project_id: shop", "project_id: null", "project_id", 3, false},
		{"project_id: shop", "project_id: <project>", "project_id", 3, false},
		{"project_id: shop", "project_id:", "project_id", 3, false},
		{"## Suggested skills", "## Other", "no Suggested skills", 0, false},
		{"- `/review`", "None needed here.", "names none", 29, false},
		{"shop:RM-0034", "RM-0034", "RM-0034 lacks", 15, false},
		{"hop: 2", "hop: 1 # first", "not a plain number", 9, false},
		{"hop: 2", "hop: -1", "not a plain number", 9, false},
		{"/srv/shop/auth", "../auth", "not an absolute path", 8, false},
		{"edit only:", "anything:", "no scope", 0, true},
		{"`auth/`, `docs/*.md`", "whatever it takes", "unchecked", 27, true},
		{"Merge it.", "Merge it with " + secret, "secret", 23, true},
		{"Merge it.", "password: hunter2hunter2", "secret", 23, true},
	} {
		h := parse(strings.Replace(fixture(t, "relay"), c.old, c.with, 1))
		found, others := h.Refusals, h.Warnings
		if c.warning {
			found, others = others, found
		}
		if len(found) != 1 || len(others) > 0 || h.Format != handoff.Relay {
			t.Errorf("%q gave %s with %v", c.with, h.Format, h.Findings)
		} else if p := found[0]; !strings.Contains(p.Cause, c.cause) || p.Line != c.line || p.Repair == "" ||
			strings.Contains(p.Error(), secret) {
			t.Errorf("%q gave %+v", c.with, p)
		}
	}
	for text, cause := range map[string]string{
		" \n": "empty", "a\x00b": "binary", strings.Repeat("a", handoff.MaxSize+1): "1 MiB",
		"# Handoff\n## State\n<what is done>\n## Next steps\n1. [first step]\n<!-- be brief -->\n- TODO\n": "skeleton",
	} {
		if r := parse(text).Refusals; len(r) != 1 || !strings.Contains(r[0].Cause, cause) {
			t.Errorf("want %s, got %v", cause, r)
		}
	}
}

func TestScope(t *testing.T) {
	for text, want := range map[string]string{
		"edit only: api/, web/a.ts":                            "api/|web/a.ts",
		"EDIT ONLY: api/ Makefile docs":                        "api/|Makefile|docs",
		"- **Edit only:** `a b/` · `*.{ts,tsx}`":               "a b/|*.{ts,tsx}",
		"edit only: src, docs. Do not touch secrets/.":         "src|docs",
		"edit only: `a/` and `b/` but not `c/`, `d/`":          "a/|b/",
		"edit only: a/ (and not b/), ./c.go":                   "a/|c.go",
		"edit only: a/\nNothing under b/ may change":           "a/",
		"edit only: a/ Keep b/ as it is":                       "a/",
		"edit only:\n\n- `a/` — the parser\n- b.go\n\nSee c/.": "a/|b.go",
		"edit only: everything except `a/`":                    "",
		"edit only: the files you need":                        "",
	} {
		if s := parse(text).Scope; !s.Declared || strings.Join(s.Paths, "|") != want {
			t.Errorf("%q gave %+v", text, s)
		}
	}
	s := handoff.Scope{Declared: true, Paths: []string{"api", "docs/*.md", "*.ts", "app/[id]/"}}
	for file, want := range map[string]bool{"api/a/b.go": true, "apix/b.go": false, "docs/a.md": true,
		"docs/a/b.md": false, "web/a.ts": true,
		"app/[id]/page.go": true, "CHANGELOG.md": false} {
		if s.Contains(file) != want {
			t.Errorf("Contains(%s) is %v", file, !want)
		}
	}
	if !s.Lone().Contains("CHANGELOG.md") || (handoff.Scope{Declared: true}).Lone().Checked() {
		t.Error("Lone must add the running records to a checked scope, and only to that")
	}
}

func TestEncodingAndBlankLinesChangeNothing(t *testing.T) {
	for _, name := range []string{"relay", "plan", "notes"} {
		text := fixture(t, name)
		want := parse(text)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, variant := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), wide} {
			if got := parse(variant); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %+v", name, got)
			}
		}
		got := parse("\n" + strings.ReplaceAll(text, "\n", "\n\n"))
		if got.Format != want.Format || got.NextAction != want.NextAction ||
			!slices.Equal(got.Scope.Paths, want.Scope.Paths) || len(got.Refusals) != len(want.Refusals) ||
			len(got.Warnings) != len(want.Warnings) {
			t.Errorf("%s with blank lines: %+v", name, got)
		}
	}
}

func holdsItsPromises(text string) bool {
	h := parse(text)
	handoff.ParsePlan(text)
	handoff.ParseResult(text)
	shown := []string{h.Title, h.NextAction, h.Branch, h.Model}
	for _, p := range slices.Concat(h.Refusals, h.Warnings) {
		shown = append(shown, p.Error())
	}
	return h.Title != "" && !slices.ContainsFunc(shown, func(s string) bool {
		return ansi.Sanitize(s) != s ||
			strings.Contains(s, "\n")
	})
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"relay", "plan", "notes"} {
		f.Add(fixture(f, name))
	}
	for _, c := range nextActions {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !holdsItsPromises(text) {
			t.Fatalf("%+v", parse(text))
		}
	})
}

func TestShuffledDocumentsAreReadSafely(t *testing.T) {
	pieces := strings.SplitAfter(fixture(t, "relay")+fixture(t, "plan")+fixture(t, "notes"), "\n")
	pieces = append(pieces, "\x1b[2J", "\u202e", "> ", "- ", "  ", "**", "`", "|", "# ", "edit only: ", "next:",
		"<next_action>", "\xff")
	documents := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60)
	for seed := range 1000 {
		text := strings.Join(documents.Example(seed), "")
		if !holdsItsPromises(text) || !reflect.DeepEqual(parse(text), parse(strings.ReplaceAll(text, "\n", "\r\n"))) {
			t.Fatalf("seed %d: %q gave %+v", seed, text, parse(text))
		}
	}
}

// pathologicalFiles gives large files that repeat one piece of syntax, each under a short name.
func pathologicalFiles() iter.Seq2[string, string] {
	const size = handoff.MaxSize / 4
	units := []string{
		">", "- ", "[", "*a", "# next\n", "next: \n", "- next step:\n", "a:\n", "`a` ",
		"(a ", "{", "|a|\n", "RM-1 ", "**a**\n", "token=a1\n",
	}
	return func(yield func(name, text string) bool) {
		for _, unit := range units {
			for _, opening := range []string{"", "## Next steps\nedit only: ", "a: b: c\nnext:\n", `{"next": `} {
				if !yield(strconv.Quote(opening+unit), opening+strings.Repeat(unit, size/len(unit))) {
					return
				}
			}
		}
	}
}

func TestPathologicalFilesAreReadSafely(t *testing.T) {
	for name, text := range pathologicalFiles() {
		if !holdsItsPromises(text) {
			t.Errorf("%s is not read safely", name)
		}
	}
}

func BenchmarkPathologicalFiles(b *testing.B) {
	for name, text := range pathologicalFiles() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				parse(text)
			}
		})
	}
}
