package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/aymanbagabas/go-udiff"
	"github.com/charmbracelet/x/exp/golden"
	"pgregory.net/rapid"

	"handoff-tui/internal/git"
	"handoff-tui/monitor"
)

const (
	limitBefore = "package api\n\nconst burst = 11\n\nfunc allow(n int) bool {\n\treturn n < burst\n}\n"
	limitAfter  = "package api\n\nconst burst = 10\n\nfunc allow(n int) bool {\n\tprintln(n)\n\treturn n < burst\n}\n"
)

func patchOf(path, before, after string) string {
	return fmt.Sprintf("diff --git a/%s b/%[1]s\n", path) + udiff.Unified("a/"+path, "b/"+path, before, after)
}

func numberedLines(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format+"\n", i+1)
	}
	return text.String()
}

func reviewedRow(id string) *monitor.Row {
	r := row(id, "limits-"+id, "api", "feat/limits", monitor.Ready, "pushed", 0)
	r.Branch.Ahead = 2
	return r
}

// openReview shows a patch in the zoomed Changes pane.
func openReview(t testing.TB, patch string, width, height int) *screen {
	s := open(t, snapshot(reviewedRow("a"), reviewedRow("b")), width, height)
	s.fake.patch = patch
	s.press("d")
	return s
}

// changeTo has the session go on working.
func (s *screen) changeTo(patch string) {
	s.fake.patch = patch
	s.take(snapshot(reviewedRow("a"), reviewedRow("b")))
}

// goToLine puts the cursor on the first line that holds a text.
func (s *screen) goToLine(text string) {
	s.press("/")
	s.pasteText(text)
	s.press("enter esc")
}

func (s *screen) commentOn(line, text string) {
	s.goToLine(line)
	s.press("c")
	s.pasteText(text)
	s.press("enter")
}

func (s *screen) cursorRow() (index int, text string) {
	_, pane, _ := strings.Cut(s.String(), "▌Changes")
	rows := strings.Split(pane, "\n")
	index = slices.IndexFunc(rows, func(row string) bool { return strings.HasPrefix(row, " ▌") })
	return index, rows[index]
}

func (s *screen) wantsCursorOn(text string) {
	s.t.Helper()
	if _, row := s.cursorRow(); !strings.Contains(row, text) {
		s.t.Fatalf("the cursor is not on %q in:\n%s", text, s)
	}
}

func TestReviewScreen(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 80, 24)
	s.commentOn("burst = 10", "Why ten?")
	s.goToLine("println")
	s.press("c")
	s.pasteText("Take this")
	golden.RequireEqual(t, s.String())
	if marked := s.theme.paint(styled("10", addedWords), false); !strings.Contains(strings.Join(s.draw(), ""), marked) {
		t.Error("the changed word is not marked")
	}
}

func TestJumpsByFileAndByCommit(t *testing.T) {
	first, second := patchOf(
		"a.txt",
		"",
		numberedLines("first %d", 50),
	), patchOf(
		"b.txt",
		"",
		numberedLines("second %d", 50),
	)
	s := openReview(t, "", 80, 24)
	s.fake.commits = []git.Logged{
		{ID: "2222222", Subject: "Add b", Body: "For a reason."},
		{ID: "1111111", Subject: "Add a"},
	}
	s.fake.patches = map[string]string{"1111111": first, "2222222": second}
	s.changeTo(first + second)
	s.press("F j enter")
	s.wants("file 2 of 2", "+ second 1\n", "!first")
	s.press("[ }")
	s.wantsCursorOn("+ first 1")
	s.press(">")
	s.wants("Commit 1 of 2", "first 1", "!b.txt")
	s.press(">")
	s.wants("Commit 2 of 2", "For a reason.", "second 1", "!a.txt")

	s.fake.commits = []git.Logged{{ID: "3333333", Subject: "Add b"}, s.fake.commits[1]}
	s.fake.patches["3333333"] = patchOf("b.txt", "", "amended\n")
	s.changeTo(first + s.fake.patches["3333333"])
	s.wants("3333333 Add b", "+ amended")
	s.press("esc")
	s.wants("All changes")
	s.wantsCursorOn("+ first 1")
}

func TestThePlaceOutlastsAReload(t *testing.T) {
	s := openReview(t, patchOf("b.txt", "", numberedLines("line %d.", 200)), 80, 24)
	s.goToLine("line 120.")
	s.press("k k")
	before, _ := s.cursorRow()
	s.changeTo(
		patchOf("a.txt", "", numberedLines("other %d", 40)) + patchOf("b.txt", "", "new\n"+numberedLines("line %d.", 200)),
	)
	s.wantsCursorOn("119 + line 118.")
	if after, _ := s.cursorRow(); after != before {
		t.Errorf("the cursor went from row %d to %d", before, after)
	}
}

func TestAFailedReloadKeepsTheDiff(t *testing.T) {
	s := openReview(t, smallPatch, 100, 30)
	s.changeTo("@@ -1 +1 @@\n")
	s.wants("cannot be read", "+ const burst = 10")
}

func TestOnlyWhatWasOnTheScreenIsSeen(t *testing.T) {
	s := openReview(t, patchOf("a.txt", "", numberedLines("line %d.", 100)), 80, 24)
	s.wants("line 10.", "!line 20.")
	s.press("G esc j k d w")
	s.wants("10   line 10.", "11 + line 11.", "!line 1.")
	s.press("G")
	s.wants("line 75.", "!line 100.")
}

func TestWhatIsNewWhileThePaneStaysOpen(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 80, 24)
	s.changeTo(patchOf("limit.go", limitBefore, strings.Replace(limitAfter, "\tprintln(n)\n", "", 1)))
	s.wants("• 1 new line")
	s.press("w")
	s.wants("−     println(n)", "!burst = 11")
	s.press("w w")
	s.wants("Nothing is new since you last looked.")
}

func TestCommentsAreEditedDeletedAndSent(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 100, 30)
	s.commentOn("burst = 11", "Keep it")
	s.commentOn("package", "Wrong")
	s.press("D")
	s.wants("Delete this comment?")
	s.press("esc")
	s.wants("┃ Wrong")
	s.press("D enter")
	s.commentOn("return n", "Off by")
	s.press("enter space o n e enter")
	s.wants("2 unsent comments", "┃ Off by one", "!Wrong")

	s.fake.err = errors.New("it did not wake")
	s.press("S")
	s.wants("are kept: it did not wake", "┃ Keep it", "+ const burst = 10")
	s.fake.err = nil
	s.fake.takeCalls()
	s.changeTo(patchOf("limit.go", limitBefore, "// A new first line.\n"+limitAfter))
	s.press("S")
	s.called("SendComments a I have reviewed your changes. Please address 2 comments:\n\n" +
		"1. limit.go:3 (a line that you removed, by its old number)\n> const burst = 11\nKeep it\n\n" +
		"2. limit.go:8\n>     return n < burst\nOff by one")
	s.wants("✓ 2 comments delivered to limits-a", "+ const burst = 10", "!┃")
}

func TestAnUnfinishedCommentIsKeptAndNotSent(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 100, 30)
	s.goToLine("println")
	s.press("c W h esc esc j")
	s.wants("!┃")
	s.press("k d S")
	s.wants("┃ Wh\n", "no comment is finished")
	s.called()

	s.changeTo(patchOf("limit.go", limitBefore, strings.Replace(limitAfter, "println", "log", 1)))
	s.wants("log(n)\n", "the line has changed; it was: println(n)")
	s.changeTo(patchOf("other.go", "", "x\n"))
	s.wants("no longer in the diff", "limit.go:6: println(n)", "┃ Wh\n")
	s.press("C enter y enter")
	if c := s.fake.comments; len(c) != 1 || c[0].Text != "Why" || c[0].Draft {
		t.Errorf("the stored comments are %+v", c)
	}
}

func TestTypingGoesOnWhenTheRowGoes(t *testing.T) {
	s := openReview(t, smallPatch, 100, 30)
	s.press("G c a")
	s.take(snapshot(reviewedRow("b")))
	s.press("x q")
	s.wants("limits.go:1 axq")
	s.called()
	if c := s.fake.comments; len(c) != 1 || c[0].Text != "axq" || c[0].Session != "a" {
		t.Errorf("the stored comments are %+v", c)
	}
}

func TestACommentThatCannotBeStoredIsKeptAndPrinted(t *testing.T) {
	s := openReview(t, smallPatch, 100, 30)
	s.fake.saveErr = errors.New("the disk is full")
	s.commentOn("burst = 10", "Why ten?")
	s.wants("the comment is not stored: the disk is full")
	s.press("esc j k d")
	s.wants("┃ Why ten?")
	if err := s.exit(); err == nil || !strings.Contains(err.Error(), "Why ten?") {
		t.Errorf("the dashboard ends with %v", err)
	}
}

func TestKeysBeforeTheDiffIsReadDoNotReachTheSession(t *testing.T) {
	r := reviewedRow("a")
	r.Session.PID = 0
	s := open(t, snapshot(r), 100, 30)
	s.pressNow("d c C enter")
	s.finish()
	s.called()
}

func TestACommentBegunOffTheDiffGoesToTheNextChange(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 100, 30)
	s.press("c s enter")
	s.wants("− const burst = 11\n ▌         ┃ s", "!Stop")
}

func TestOpenInTheEditor(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 100, 30)
	s.goToLine("println")
	s.press("o esc o")
	s.called("EditLine limit.go 6", "EditWorktree a")
	s.changeTo(patchOf("a.go", "x = 1\ny = 1\n", "new\nx = 2\ny = 2\n"))
	s.press("d")
	s.goToLine("y = 1")
	s.press("o")
	s.called("EditLine a.go 3")
}

func TestAClickMovesTheCursor(t *testing.T) {
	s := openReview(t, patchOf("limit.go", limitBefore, limitAfter), 100, 30)
	above, _, _ := strings.Cut(s.String(), "println")
	s.take(tea.MouseClickMsg{X: 20, Y: strings.Count(above, "\n"), Button: tea.MouseLeft})
	s.wantsCursorOn("println")
}

func TestAReadOnlyReviewStoresNothing(t *testing.T) {
	s := open(t, snapshot(reviewedRow("a")), 100, 30)
	s.cfg.ReadOnly = true
	s.press("d G c x enter")
	s.wants("+ const burst = 10", "this dashboard is read-only")
	if err := s.exit(); err != nil || s.fake.seen != nil || s.fake.comments != nil {
		t.Errorf("it stored %v and %v, and ended with %v", s.fake.seen, s.fake.comments, err)
	}
}

func TestALineTallerThanThePaneCanBeReadToItsEnd(t *testing.T) {
	s := openReview(t, patchOf("min.js", "", strings.Repeat("word ", 1000)+"END\n"), 80, 24)
	s.press("space space space space space space")
	s.wants("END")
}

// Whatever the keys, the text and the reloads, the pane fits its window and a zoomed one shows its cursor.
func TestTheCursorStaysInSight(t *testing.T) {
	seeded(t)
	pieces := rapid.SampledFrom([]string{"a\n", "}\n", "\n", "한국어\t", "\x1b[2J\r\n", strings.Repeat("long ", 99)})
	version := rapid.Map(rapid.SliceOfN(pieces, 0, 40), func(p []string) string { return strings.Join(p, "") })
	keys := rapid.SampledFrom(strings.Fields("j k g G space pgup ] [ } { F w > < C D comment reload resize"))
	rapid.Check(t, func(rt *rapid.T) {
		patch := func() string { return patchOf("a", version.Draw(rt, "old"), version.Draw(rt, "new")+"end\n") }
		s := openReview(t, patch(), 80, 24)
		for _, key := range rapid.SliceOfN(keys, 1, 15).Draw(rt, "keys") {
			switch key {
			case "comment":
				s.press("} c y enter")
			case "reload":
				s.changeTo(patch())
			case "resize":
				width, height := rapid.IntRange(minWidth, 99).Draw(rt, "width"), rapid.IntRange(minHeight, 40).Draw(rt, "height")
				s.take(tea.WindowSizeMsg{Width: width, Height: height})
			default:
				s.press(key)
			}
			lines := s.pane.body.draw(true)
			hasCursor := func(l line) bool { return strings.HasPrefix(l.String(), "▌") }
			if len(lines) > s.pane.height || !slices.ContainsFunc(lines, hasCursor) {
				rt.Fatalf("after %s:\n%s", key, s)
			}
		}
	})
}

// BenchmarkKeyInALongDiff takes a key to its frame in a diff of 20,000 lines, all of which have changed words. They are
// in one hunk, which is the slowest shape.
func BenchmarkKeyInALongDiff(b *testing.B) {
	const half = 10_000
	patch := fmt.Sprintf("diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1,%d +1,%[1]d @@\n", half) +
		numberedLines("-\tresult, err := client.Fetch(ctx, limits[%d], time.Second) // the old way", half) +
		numberedLines("+\tresult, err := client.Read(ctx, limits[%d], 2*time.Second) // the new way", half)
	for _, c := range []struct{ name, setup, keys string }{
		{"line", "", "j"},
		{"page", "", "space"},
		{"either end", "", "G g"},
		{"search", "/", "7 backspace"},
		{"what is new", "", "w"},
		{"begin and drop a comment", "", "c esc"},
		{"type", "c", "x backspace"},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := openReview(b, patch, 160, 45)
			for i := range 10 {
				s.commentOn(fmt.Sprintf("read(ctx, limits[%d]", 10-i), "Why?")
			}
			s.press("j " + c.setup)
			keys, pressed := strings.Fields(c.keys), 0
			for b.Loop() {
				if pane := s.changesPane(); pane.cursor == pane.count()-1 && c.keys != "G g" {
					pane.rewind()
				}
				s.press(keys[pressed%len(keys)])
				s.View()
				pressed++
			}
		})
	}
}

func TestAPastedCRLFIsOneLineBreak(t *testing.T) {
	s := openReview(t, smallPatch, 80, 24)
	s.commentOn("burst = 10", "Why\r\nten?")
	if got := s.fake.comments[0].Text; got != "Why\nten?" {
		t.Errorf("the comment is %q", got)
	}
}
