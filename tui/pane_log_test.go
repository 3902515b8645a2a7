package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/exp/golden"
	"pgregory.net/rapid"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

const recordStart = `{"timestamp":"2026-07-09T14:00:00Z",`

func said(text string) string {
	return fmt.Sprintf(recordStart+`"type":"assistant","message":{"content":[{"type":"text","text":%q}]}}`+"\n", text)
}

func asked(text string) string {
	return fmt.Sprintf(recordStart+`"type":"user","message":{"content":%q}}`+"\n", text)
}

func callRecord(tool, input string) string {
	const format = `"type":"assistant","message":{"content":[{"type":"tool_use","id":"c","name":%q,"input":%s}]}}`
	return fmt.Sprintf(recordStart+format+"\n", tool, input)
}

// resultRecord is a failure if its output starts as that of a failed command does. Its subagent, if any, is a1.
func resultRecord(output string) string {
	const format = `"type":"user","toolUseResult":{"agentId":"a1"},` +
		`"message":{"content":[{"tool_use_id":"c","content":%q,"is_error":%t}]}}`
	return fmt.Sprintf(recordStart+format+"\n", output, strings.HasPrefix(output, "Exit code"))
}

func ran(command, output string) string {
	return callRecord("Bash", fmt.Sprintf(`{"command":%q}`, command)) + resultRecord(output)
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func appendRecords(t testing.TB, path string, records ...string) string {
	t.Helper()
	old, _ := os.ReadFile(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, append(old, strings.Join(records, "")...), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loggedRow(t testing.TB, id string, records ...string) *monitor.Row {
	r := row(id, "limits", "shop", "work", monitor.Working, "thinking", 0)
	r.Log.Path = appendRecords(t, filepath.Join(t.TempDir(), "log.jsonl"), records...)
	return r
}

func openLog(t testing.TB, records ...string) *screen {
	s := open(t, snapshot(loggedRow(t, "7c5dcf5d", records...)), 100, 24)
	s.press("z")
	return s
}

// grow appends to the selected row's transcript, and tells the dashboard as the monitor would.
func (s *screen) grow(records ...string) {
	r := *s.successors.row()
	appendRecords(s.t, r.Log.Path, records...)
	r.Log = new(*r.Log)
	s.take(snapshot(&r))
}

func (s *screen) find(text string) {
	s.press("/")
	s.pasteText(text)
	s.press("enter")
}

func TestAZoomedLog(t *testing.T) {
	s := open(t, fleet(t), 100, 44)
	s.press("j j z e j j enter")
	golden.RequireEqual(t, s.String())
}

func TestAnEntryOpensToItsWholeOutputAndCloses(t *testing.T) {
	output := "Exit code 1\n" + numbered("line %d.\n", 100) + "error: no disk"
	s := openLog(t, said("First."), ran("make", output), said("Last."))
	s.wants("make  ✕ exit 1", "│ error: no disk", "… 100 more lines", "!line 0.", "enter open", "!attach")
	s.press("k enter")
	s.wants("▌Bash", "│ line 0.", "!line 99.")
	s.press(strings.Repeat("j ", 28))
	s.wants("▌│ line 99.", "!Last.")
	s.press("enter")
	s.wants("First.", "▌Bash", "Last.", "!line 99.")
	s.called()
}

func TestAnOpenCallGetsItsResult(t *testing.T) {
	s := openLog(t, callRecord("Bash", `{"command":"make"}`))
	s.press("enter")
	s.wants("make  …")
	s.grow(resultRecord("first\nlast"))
	s.wants("│ first", "│ last")
}

func TestKeysJumpToFailuresAndTheLastAnswerAndHideCalls(t *testing.T) {
	filler := strings.Repeat(ran("ls", "a.go"), 300)
	s := openLog(t, ran("early", "Exit code 1"), filler, said("The verdict."), ran("late", "Exit code 2"), filler)
	for _, c := range [][2]string{
		{"e", "▌Bash  late"}, {"e", "▌Bash  early"}, {"e", "▌Bash  late"}, {"E", "▌Bash  early"}, {"A", "▌The verdict."},
	} {
		s.press(c[0])
		s.wants(c[1])
	}
	s.press("t")
	s.wants("▌The verdict.", "calls hidden", "!Bash")
	s.press("e")
	s.wants("▌Bash  late", "!a.go")
	s.press("t")
	s.wants("▌Bash  late", "ls  ✓ a.go")

	s = openLog(t, said("Early words."), filler)
	s.press("t")
	s.wants("Early words.")
	s.press("e")
	s.wants("nothing has failed")
}

func TestSearchOpensTheClosedEntryThatHasTheText(t *testing.T) {
	long := numbered("line %d.\n", 100)
	s := openLog(t,
		callRecord("Edit", `{"file_path":"a.go","old_string":"x","new_string":"first Needle"}`), resultRecord("updated"),
		strings.Repeat(ran("ls", "a.go"), 2500),
		ran("make", "second needle\n"+long+"third needle\nbuilt"), said("A **bold** end."))
	s.find("needle")
	s.wants("second needle", "match 2 of 2", "!third needle")
	s.press("n")
	s.wants("third needle", "match 2 of 2")
	s.press("n")
	s.wants("+ first Needle", "match 1 of 2")
	s.press("G")
	s.wants("make  ✓ built", "!third needle")
	s.find("a bold end")
	s.wants("▌A bold end.", "match 1 of 1")
	s.find("thread")
	s.wants("no match for thread")
}

func TestASubagentOpensAsALogOfItsOwn(t *testing.T) {
	s := openLog(t, said("The parent."), callRecord("Agent", `{"description":"Look around"}`), resultRecord("Nothing."))
	folder := strings.TrimSuffix(s.successors.row().Log.Path, ".jsonl")
	log := appendRecords(t, folder+"/subagents/agent-a1.jsonl", asked("Look"), ran("ls", "deep.go\nlast.go"))
	s.press("enter")
	s.wants("subagent: Look around", "ls  ✓ last.go", "esc back", "!The parent.")
	appendRecords(t, log, said("Still looking."))
	s.grow()
	s.wants("Still looking.")
	s.press("esc")
	s.wants("The parent.", "▌Agent Look around", "!last.go")

	s.find("deep.go")
	s.wants("match 1 of 1", "enter opens the subagent's own log")
	s.press("enter")
	s.wants("│ deep.go", "match 1 of 1")
	s.press("z")
	s.wants("The parent.", "!deep.go")
}

func TestEnterInAnEmptyLogDoesNotAttach(t *testing.T) {
	s := openLog(t)
	s.press("enter")
	s.wants("the log is empty")
	s.called()
}

func TestALogGoesOnIntoEarlierHops(t *testing.T) {
	record := func(id, parent string, hop int) *ledger.Record {
		source := ledger.Source{Title: "Limits", NextAction: "Test them"}
		return &ledger.Record{Key: "k" + id, ID: id, Name: "limits", Parent: parent, Hop: hop, Handoff: source}
	}
	second := loggedRow(t, "bbbb", numbered(said("step %d."), 500))
	third := loggedRow(t, "cccc", asked("Read /srv/kcccc.md\nNext action: Test them\nNobody is watching."), said("Done."))
	second.Record, third.Record = record("bbbb", "aaaa", 2), record("cccc", "bbbb", 3)
	second.Verdict = monitor.Stopped
	state := snapshot(third, second)
	state.Ledger.Records = []*ledger.Record{record("aaaa", "", 1), second.Record, third.Record}
	s := open(t, state, 100, 24)
	s.wants(
		"step 499.",
		"── hop 3 · limits · cccc ──",
		"❯ Launched with the handoff “Limits”. Next action: Test them",
		"!Nobody",
	)
	s.press("z k enter")
	s.wants("Nobody is watching.")
	s.press("g")
	s.wants("hop 1 · limits · aaaa · its transcript is gone", "── hop 2 ", "step 0.")
}

func TestTokensAreMaskedInALog(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3", 12)
	s := openLog(t, asked(token), said(token), ran("echo "+token, "Exit code 1\n"+token),
		callRecord("Write", `{"file_path":"a","content":"`+token+`"}`), resultRecord("written"))
	s.press("enter k enter")
	s.wants("+ [masked]", "echo [masked]", "!aB3")
	s.find("ab3")
	s.wants("no match")

	key := "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat(strings.Repeat("aB3x", 16)+"\n", 30)
	s = openLog(t, ran("cat >key <<END\n"+key, "saved"), ran("head key", key))
	s.wants("cat >key", "!aB3")
	s.press("enter k enter")
	s.wants("[masked]", "!aB3")
}

func TestAnEditOpensToItsDiffWithTheChangedWordsMarked(t *testing.T) {
	lines := editLines("@@ -7 +9 @@\n a\n-const burst = 11\n+const burst = 10\n\\ No newline\n@@ -20 +22 @@\n+é", 40)
	var got []string
	for _, l := range lines {
		got = append(got, l.String())
	}
	want := []string{"   9   a", "   8 − const burst = 11", "  10 + const burst = 10", "   ⋮", "  22 + é"}
	if !slices.Equal(got, want) || !slices.Contains(lines[2], span{"10", addedWords}) {
		t.Errorf("got %q, with %v", got, lines[2])
	}
}

func TestAnswersAreMarkdown(t *testing.T) {
	const answer = "Two things\nremain:\n\n- [x] the `limit`\n- [ ] its docs\n\n" +
		"| part | lines | why |\n|---|--:|---|\n| `a.go` | 7 | it counts the requests of each client in a window |\n"
	var got []string
	for _, l := range answerLines(answer, 44) {
		got = append(got, strings.TrimRight(l.String(), " "))
	}
	const want = `Two things
remain:

✓ the limit
☐ its docs

part  lines  why
────  ─────  ───────────────────────────────
a.go      7  it counts the requests of each
             client in a window`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func TestLogsPrintsForATerminalAndForAPipe(t *testing.T) {
	hop := monitor.Hop{Session: &agent.Session{Backend: new(claude.Backend)}}
	for name, c := range map[string]struct {
		width int
		depth agent.Depth
	}{"terminal": {80, agent.Short}, "pipe": {0, agent.Short}, "full": {0, agent.Full}} {
		t.Run(name, func(t *testing.T) {
			entries, err := (&logFile{hop, "testdata/feature.jsonl"}).readAll(c.depth)
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			NewLogPrinter(&out, []string{"TERM=dumb"}, c.width, c.depth == agent.Full).Print(hop, entries)
			golden.RequireEqual(t, out.String())
		})
	}
}

// Whatever is pressed, in whatever order loads arrive, the log fills its pane and its cursor is in sight.
func TestTheCursorOfALogStaysInSight(t *testing.T) {
	seeded(t)
	records := rapid.SliceOfN(rapid.SampledFrom([]string{
		said("word"), said(strings.Repeat("tall word\n", 30)), asked(strings.Repeat("long\n", 9)),
		ran("ls", numbered("%d word\n", 40)), ran("make", "Exit code 1\nno"), strings.Repeat(ran("ls", "a"), 60),
		callRecord("Bash", `{"command":"slow"}`),
		callRecord("TodoWrite", `{"todos":[{"content":"a word"}]}`) + resultRecord("noted"),
	}), 0, 6)
	keys := strings.Fields("j j k k k g G pgup space enter enter e E A t n N find grow resize")
	rapid.Check(t, func(rt *rapid.T) {
		s := openLog(t, append(records.Draw(rt, "records"), said("end"))...)
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 1, 25).Draw(rt, "keys") {
			switch key {
			case "find":
				s.pressNow("/ w o r d enter")
			case "grow":
				s.grow(records.Draw(rt, "more")...)
			case "resize":
				s.give(tea.WindowSizeMsg{Width: rapid.IntRange(40, 120).Draw(rt, "width"), Height: s.height})
			default:
				s.pressNow(key)
			}
			if rapid.Bool().Draw(rt, "waits") {
				s.finish()
			}
		}
		s.finish()
		l := s.log()
		rows := l.draw(true)
		hasCursor := false
		for _, row := range rows {
			hasCursor = hasCursor || strings.Contains(row.String(), "▌")
		}
		showsStart := l.top == l.walk(listRow{}, 0)
		if !hasCursor || (len(rows) < l.height && !showsStart) {
			rt.Fatalf("cursor %d, top %v:\n%s", l.cursor, l.top, s)
		}
	})
}

// longLog is a log of 50,000 entries that has been read whole.
func longLog(b *testing.B) *screen {
	turn := said("## Step %[1]d\n\nI ran **the tests**:\n\n| a | b |\n|---|---|\n| `x` | y |") +
		ran("go test ./...", numbered("ok  api/part%d 0.01s\n", 20)) + ran("make", "Exit code 2\nerror: no rule %[1]d") +
		callRecord("Edit", `{"file_path":"a.go","old_string":"x","new_string":"y"}`) + resultRecord("updated")
	s := openLog(b, numbered(turn, 50_000/4))
	s.take(tea.WindowSizeMsg{Width: 200, Height: 50})
	s.press("g")
	if n := len(s.log().entries); n != 50_000 {
		b.Fatalf("it has %d entries", n)
	}
	return s
}

// BenchmarkLogKey times one key with its frame, and all that it has loaded in the background.
func BenchmarkLogKey(b *testing.B) {
	s := longLog(b)
	for _, keys := range []string{"j", "space", "G g", "e", "enter", "t", "A g"} {
		b.Run(keys, func(b *testing.B) {
			cycle := strings.Fields(keys)
			for i := 0; b.Loop(); i++ {
				s.press(cycle[i%len(cycle)])
				s.View()
			}
		})
	}
	b.Run("a letter of a search", func(b *testing.B) {
		s.press("/")
		for b.Loop() {
			s.pressNow("x")
			s.View()
			s.prompt.set("")
		}
		s.press("esc")
	})
	b.Run("a whole search", func(b *testing.B) {
		for b.Loop() {
			s.pane.search("")
			s.find("part19")
		}
	})
	b.Run("n", func(b *testing.B) {
		for b.Loop() {
			s.press("n")
			s.View()
		}
	})
}

// BenchmarkLogTail times the first frame of the log of a 500 MB transcript.
func BenchmarkLogTail(b *testing.B) {
	session, err := os.ReadFile("testdata/feature.jsonl")
	if err != nil {
		b.Fatal(err)
	}
	r := loggedRow(b, "7c5dcf5d", strings.Repeat(string(session), 500<<20/len(session)))
	for b.Loop() {
		s := open(b, snapshot(r), 160, 45)
		s.View()
	}
}

func TestTaskUpdatesThatAreAnsweredOutOfOrderMakeOneChecklist(t *testing.T) {
	update := func(id, status string) (call, result string) {
		rename := strings.NewReplacer(`"c"`, `"`+id+`"`).Replace
		return rename(callRecord("TaskUpdate", `{"taskId":"`+id+`","status":"`+status+`"}`)), rename(resultRecord("Updated"))
	}
	finish, finished := update("1", "completed")
	start, started := update("2", "in_progress")
	s := openLog(t,
		callRecord("TaskCreate", `{"subject":"Write it"}`), resultRecord("Task #1 created"),
		callRecord("TaskCreate", `{"subject":"Test it"}`), resultRecord("Task #2 created"),
		said("Next."), finish, start, started)
	s.wants("0 of 2 done", "☐ Write it", "☐ Test it")
	s.grow(finished)
	s.wants("1 of 2 done", "✓ Write it", "▸ Test it", "!#1")
}

func TestALoadLeavesTheEntriesOnTheScreenAlone(t *testing.T) {
	s := openLog(t, callRecord("Bash", `{"command":"make"}`))
	shown := s.log().entries[0]
	s.grow(resultRecord("Exit code 2\nerror: no disk"))
	s.wants("make  ✕ exit 2")
	if shown.Detail.Exit != 0 {
		t.Error("the load wrote to an entry that the UI loop may be drawing")
	}
}

func TestALogIsEmptiedWhileAMatchIsOpened(t *testing.T) {
	s := openLog(t, ran("make", "needle\nlast"))
	s.log().finder.opening = 1
	if err := os.Truncate(s.successors.row().Log.Path, 0); err != nil {
		t.Fatal(err)
	}
	s.grow()
	s.wants("Nothing has been said yet.")
}

func TestMarkupInAnAnswerKeepsItsLastLine(t *testing.T) {
	s := openLog(t, said("<pre>\nfirst\nlast</pre>"))
	s.wants("first", "last</pre>")
}

func TestASearchOfATranscriptThatHasGoneComesToAnEnd(t *testing.T) {
	r := loggedRow(t, "7c5dcf5d", said("Done."))
	if err := os.Remove(r.Log.Path); err != nil {
		t.Fatal(err)
	}
	s := open(t, snapshot(r), 100, 24)
	s.press("z")
	s.pressNow("/ q")
	s.waitFor("no match for q")
	s.wants("Its transcript is gone")
}
