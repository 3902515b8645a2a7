package tui

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	xansi "github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/exp/golden"
	"pgregory.net/rapid"

	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/registry"
)

func TestScreens(t *testing.T) {
	crashed := func(t testing.TB) *monitor.Snapshot {
		s := fleet(t)
		s.Daemon = daemon.Reading{
			DaemonInfo: s.Daemon.DaemonInfo, State: daemon.Down, Since: noon.Add(-8 * time.Second), Orphans: 4,
		}
		return s
	}
	empty := func(testing.TB) *monitor.Snapshot { return snapshot() }
	missing := func(testing.TB) *monitor.Snapshot {
		s := snapshot()
		s.Daemon = daemon.Reading{State: daemon.Idle}
		s.Registry = registry.Reading{Missing: true, Problem: refusal.New("claude is not installed", "install it")}
		return s
	}
	for _, c := range []struct {
		name          string
		state         func(testing.TB) *monitor.Snapshot
		width, height int
		keys          string
	}{
		{"small", fleet, 80, 24, ""},
		{"roomy", fleet, 140, 32, ""},
		{"wide", fleet, 200, 20, ""},
		{"a whole session", fleet, 160, 45, "j j"},
		{"a whole session, small", fleet, 80, 24, "j j"},
		{"tiny", fleet, 20, 5, ""},
		{"evidence", fleet, 100, 32, "tab tab"},
		{"handoffs", fleet, 100, 16, "2"},
		{"help", fleet, 120, 36, "?"},
		{"help, small", fleet, 80, 24, "j j ?"},
		{"a morning", morning, 120, 24, "j j"},
		{"stop", fleet, 80, 24, "s"},
		{"daemon down", crashed, 80, 24, ""},
		{"daemon down, narrow", crashed, 40, 16, ""},
		{"narrow", fleet, 52, 16, ""},
		{"empty", empty, 80, 14, ""},
		{"no handoffs", empty, 80, 14, "2"},
		{"no claude", missing, 80, 14, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := open(t, c.state(t), c.width, c.height)
			s.press(c.keys)
			golden.RequireEqual(t, s.String())
		})
	}
}

func TestMarkdown(t *testing.T) {
	const document = "---\nhop: 1\n---\n# Coupon totals\n\n" +
		"**Branch:** `fix/coupons`\n**State:** half\ndone, and *not* pushed\n\n## Next steps\n\n" +
		"1. Round the discount once for each order, not once for each of its lines\n" +
		"   - [ ] see [the spec](spec.md)\n2. Test it\n\n" +
		"> Ask before a release\n\n```sh\n# not a heading\nnpm test\n```\n\n" +
		"| file | why |\n|---|---|\n| `total.js` | a \\| b |\n"
	var out strings.Builder
	for _, l := range markdown("HANDOFF.md", document, 50) {
		out.WriteString(strings.TrimRight(l.String(), " ") + "\n")
	}
	golden.RequireEqual(t, out.String())
}

func TestTablesThatCannotBeAligned(t *testing.T) {
	for document, want := range map[string]string{
		"| file | why |\n|---|---|\n| a.js | rounds |\n| a-long-file-name.js |\n": "a.js  why: rounds",
		"| file | why |\n| a.js | rounds |\n":                                     "| file | why |",
	} {
		if got := markdown("HANDOFF.md", document, 24)[0].String(); got != want {
			t.Errorf("%q starts with %q, not %q", document, got, want)
		}
	}
}

func TestSmallWindowKeepsTheQuestionAndSixLogLines(t *testing.T) {
	state := fleet(t)
	for i := range 30 {
		state.Rows = append(state.Rows, row(fmt.Sprintf("%08d", i), "more", "web", "b", monitor.Done, "", time.Hour))
	}
	s := open(t, state, 80, 24)
	s.wants("needs you", "auth-refresh", "◆ approve Bash: npm publish")
	if n := len(regexp.MustCompile(`(?m)^ 14:0\d:\d\d `).FindAllString(s.String(), -1)); n < 6 {
		t.Fatalf("%d log lines in:\n%s", n, s)
	}
}

// No text, key or window size makes the frame outgrow the window, or puts a control other than a colour on it.
func TestFrameHoldsWhateverItShows(t *testing.T) {
	seeded(t)
	colours := regexp.MustCompile(`\x1b\[[\d;]*m`)
	pieces := []string{
		"\u200e", "\u2066", "\U0001F6E0\ufe0f", "한국어", "👩\u200d💻", "👍🏽", "e\u0301",
		"\n", "\r", "\t", "\x1b[2J", "\x1b]0;x\a", "\x9c",
		"word ", "# ", "| a | b |\n", "|---|---|\n",
	}
	keys := rapid.SliceOfN(rapid.SampledFrom(strings.Fields("tab tab z 2 1 ? s esc j G pgup / v . y")), 0, 6)
	foreign := rapid.Map(
		rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30),
		func(p []string) string { return strings.Join(p, "") },
	)
	rapid.Check(t, func(rt *rapid.T) {
		text := foreign.Draw(rt, "text")
		r := row("7c5dcf5d", text, "shop", text, monitor.NeedsYou, text, time.Minute)
		r.Log.Path = transcript(t, text, "$ "+text)
		r.Session.Prompt = text
		r.Branch.Dirty = []string{text}
		state := fleet(t)
		state.Rows[0], state.Handoffs.List[0].Title = r, text
		width, height := rapid.IntRange(1, 220).Draw(rt, "width"), rapid.IntRange(1, 50).Draw(rt, "height")
		s := open(t, state, width, height)
		for _, key := range keys.Draw(rt, "keys") {
			s.press(key)
		}
		rows := s.draw()
		if len(rows) > height {
			rt.Fatalf("%d rows in a window of %d", len(rows), height)
		}
		for _, row := range rows {
			bare := colours.ReplaceAllString(row, "")
			if strings.ContainsAny(bare, "\x1b\a\n\r\t\u009c\u200e\u2066") {
				rt.Fatalf("a control in %q", row)
			}
			if w := xansi.StringWidthWc(bare); w > width || w != xansi.StringWidth(bare) {
				rt.Fatalf("%q is %d or %d wide in a window of %d", bare, w, xansi.StringWidth(bare), width)
			}
		}
	})
}

func TestWrappingLosesNothing(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		l := line{
			{rapid.StringMatching(`[a-c 語]{0,80}`).Draw(t, "a"), plain},
			{rapid.StringMatching(`[d-f 語]{0,80}`).Draw(t, "b"), code},
		}
		width, got := rapid.IntRange(4, 40).Draw(t, "width"), ""
		for _, row := range l.wrap(width, rapid.IntRange(0, 30).Draw(t, "hang")) {
			got += row.String()
			if row.width() > width {
				t.Fatalf("%q is wider than %d", row, width)
			}
		}
		if strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(l.String(), " ", "") {
			t.Fatalf("%q became %q", l, got)
		}
	})
}

func TestACutTextDoesNotRunItsLinesTogether(t *testing.T) {
	lines := atMost(1, paragraphs("rm -r build\n/tmp/setup", plain, 40), 40)
	if len(lines) != 1 || lines[0].String() != "rm -r build…" {
		t.Errorf("got %q", lines)
	}
}

func TestDialogStaysWithItsSessionWhenARowAppearsAbove(t *testing.T) {
	state := fleet(t)
	s := open(t, state, 120, 30)
	s.press("j s")
	newcomer := row("ffffffff", "newcomer", "web", "new", monitor.Orphaned, "", 0)
	s.take(snapshot(append([]*monitor.Row{newcomer}, state.Rows...)...))
	s.wants("Stop flaky-import?", "b7e01c22")
	s.Update(keyOf("enter"))
	s.wants("stopping flaky-import")
	if s.successors.selected != "b7e01c22" {
		t.Fatalf("the selection moved to %s", s.successors.selected)
	}
}

func TestSlowLogOfAnotherSessionIsDropped(t *testing.T) {
	state := fleet(t)
	state.Rows[1].Log.Path, state.Rows[2].Log.Path = transcript(t, "said by A"), transcript(t, "said by B")
	s := open(t, state, 120, 30)
	s.Update(keyOf("j"))
	late := <-s.updates
	s.press("j")
	s.take(late)
	s.wants("said by B", "!said by A")
}

func TestSessionsOfOneNameAreToldApartAt80Columns(t *testing.T) {
	var rows []*monitor.Row
	for _, end := range []string{"alpha", "beta", "gamma"} {
		const name = "a-rather-long-shared-name"
		rows = append(rows, row(end, name, "shop", "handoff/"+name+"-"+end, monitor.Working, "thinking", 0))
	}
	open(t, snapshot(rows...), 80, 24).wants("-alpha ", "-beta ", "-gamma ")
}

func workingRows(n int) []*monitor.Row {
	rows := make([]*monitor.Row, n)
	for i := range rows {
		id, name := fmt.Sprintf("%08d", i), fmt.Sprint("row-", i)
		rows[i] = row(id, name, "shop", "work", monitor.Working, "Bash: npm test", 0)
	}
	return rows
}

func TestFilterMatchesNameBranchRepositoryAndNextAction(t *testing.T) {
	rows := workingRows(200)
	rows[50].Name = "OAuth"
	rows[90].Branch.Name = "fix/auth"
	rows[130].Workspace.Checkout.Top = "/home/u/authority"
	rows[170].Workspace.Named.NextAction = "Rotate the auth keys"
	s := open(t, snapshot(rows...), 120, 30)
	s.press("/ a u t h enter")
	s.wants("Successors 4", "OAuth", "row-90", "row-130", "row-170")
	s.press("esc")
	s.wants("Successors 200")
}

func TestLogOpensAtItsTailAndSearchReachesItsStart(t *testing.T) {
	steps := make([]string, 3000)
	for i := range steps {
		steps[i] = fmt.Sprintf("step %d of the work", i)
	}
	steps[2] = "the Needle"
	state := fleet(t)
	state.Rows[0].Log.Path = transcript(t, steps...)
	s := open(t, state, 100, 24)
	s.wants("step 2999 ", "!Needle")
	s.press("z " + strings.Repeat("k ", 100))
	s.wants("▌step 2899 ", "step 2900 ", "!step 2999 ")
	s.press("/ n e e d l e enter")
	s.wants("the Needle", "match 1 of 1")
}

func TestLogFollowsOnlyWhileItsEndIsInSight(t *testing.T) {
	state := fleet(t)
	s := open(t, state, 100, 14)
	grow := func(step string) {
		more, _ := os.ReadFile(transcript(t, step))
		old, _ := os.ReadFile(state.Rows[0].Log.Path)
		if err := os.WriteFile(state.Rows[0].Log.Path, append(old, more...), 0o600); err != nil {
			t.Fatal(err)
		}
		r := *state.Rows[0]
		r.Log = new(*r.Log)
		s.take(snapshot(&r))
	}
	grow("first news")
	s.wants("first news")
	s.press("pgup")
	grow("second news")
	s.wants("!second news", "↓")
}

func TestReadOnlyHasNoActionThatChangesAnything(t *testing.T) {
	s := open(t, fleet(t), 120, 36)
	s.cfg.ReadOnly = true
	for _, view := range []string{"1", "2"} {
		for key := range strings.FieldsSeq("enter r L c C a s x n e t") {
			s.press(view)
			if _, cmd := s.Update(keyOf(key)); cmd != nil || len(s.dialogs) > 0 {
				t.Fatalf("%s did something in view %s", key, view)
			}
			s.wants("this dashboard is read-only")
		}
	}
	s.press("?")
	s.wants("!attach", "!land its", "!dismiss it")
}

func TestMouseSelectsRowsAndTabs(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	click := func(text string) {
		for y, row := range strings.Split(s.String(), "\n") {
			if before, _, found := strings.Cut(row, text); found {
				s.take(tea.MouseClickMsg{X: cells(before), Y: y, Button: tea.MouseLeft})
				return
			}
		}
		t.Fatalf("no %q in:\n%s", text, s)
	}
	click("docs-site")
	click("Evidence")
	s.wants("docs/site · d0c5517e", "because")
	click("Handoffs")
	s.wants("Coupon totals")
}

func TestManualListsEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../docs/dashboard.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string]string{}
	for _, a := range allActions() {
		rows[scopeNames[a.scope]] += fmt.Sprintf("| `%s` | %s |\n", strings.Join(a.keys, "` `"), a.help)
	}
	for name, keys := range rows {
		table := "| key | " + name + " |\n|---|---|\n" + keys
		if !strings.Contains(string(manual)+"\n", table+"\n") {
			t.Errorf("docs/dashboard.md must have this table of keys:\n%s", table)
		}
	}
}

func BenchmarkKey(b *testing.B) {
	s := open(b, snapshot(workingRows(1000)...), 200, 50)
	for b.Loop() {
		s.press("j k")
		s.View()
	}
}

// A terminal with 256 colours gets the nearest, which for some reds is a grey.
func TestMeaningfulColoursSurvive256(t *testing.T) {
	for _, p := range []palette{dark, light, either} {
		for _, hex := range []string{p.accent, p.good, p.warning, p.danger, p.info, p.code} {
			if r, g, b, _ := colorprofile.ANSI256.Convert(xansi.XParseColor(hex)).RGBA(); r == g && g == b {
				t.Errorf("%s becomes grey", hex)
			}
		}
	}
}

func TestAnEntityInMarkdownNeverBecomesAControl(t *testing.T) {
	lines := markdown("HANDOFF.md", "a &amp; b &#27;]0;title&#7; &#x9b;2J [c](&#27;c)", 80)
	painted := newTheme(either).paint(lines[0], false)
	if text := xansi.Strip(painted); !strings.HasPrefix(text, "a & b") || strings.ContainsAny(painted, "\a\u009b") {
		t.Errorf("got %q", painted)
	}
	if strings.Contains(painted, "\x1b]") || strings.Contains(painted, "\x1bc") {
		t.Errorf("got %q", painted)
	}
}

func TestAFrameWaitsAMomentForItsPane(t *testing.T) {
	s := open(t, fleet(t), 120, 40)
	s.press("shift+tab") // the Handoff pane, which is loaded in the background
	before := s.View().Content
	s.pressNow("j")
	if s.View().Content != before {
		t.Error("the empty pane was drawn")
	}
	s.finish()
	loaded := s.View().Content
	s.pressNow("j")
	s.time = func() time.Time { return noon.Add(paneGrace) }
	s.give(update(func() {}))
	if loaded == before || s.View().Content == loaded {
		t.Error("the selection has not moved")
	}
}
