package tui

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// morning is one repository with a chain, a task list, a finished row and one of the user's own sessions.
func morning(t testing.TB) *monitor.Snapshot {
	named := func(id, name string, verdict monitor.Verdict, reason string) *monitor.Row {
		return row(id, name, "shop", "handoff/"+name, verdict, reason, 3*time.Minute)
	}
	asking := named("7c5dcf5d", "prepare-release", monitor.NeedsYou, "approve Bash: rm -rf build dist && git push --force")
	blocked := named("b10c4ed0", "cache-keys", monitor.Blocked, "the gate `go test ./...` failed: FAIL TestEvict")
	blocked.Branch.Ahead = 3
	ready := named("a1b2c3d4", "rate-limits", monitor.Ready, "pushed · merges cleanly")
	ready.Phase, ready.Session.Result = agent.Done, "added a limiter for each client; docs not updated"
	ready.Record, ready.Branch.Ahead = &ledger.Record{ID: ready.ID, Hop: 2, Parent: "f1257000", Started: true}, 5
	ready.Branch.Files = []git.File{{Path: "limits.go", Added: 212, Deleted: 40}}
	ready.Log.Path = transcript(t, "$ go test ./...", "I added a limiter for each client.")
	earlier := named("f1257000", "rate-limits", monitor.Stopped, "superseded by a1b2c3d4")
	earlier.Record = &ledger.Record{ID: earlier.ID, Hop: 1, Started: true}
	earlier.SupersededBy, earlier.FoldedUnder = ready.ID, ready.ID
	earlier.Session.PID, earlier.Branch = 0, nil
	working := named("d0c5517e", "audit-docs", monitor.Working, "Edit: docs/recipes.md")
	working.Session.Tasks = agent.Tasks{Done: 3, Total: 5, Current: "Documenting the recipes"}
	working.Log.Context = 130_000
	own := named("0e0e0e0e", "shop-81", monitor.Idle, "context nearly full: H hands it off")
	own.Session.Interactive, own.Branch = true, nil
	own.Log.Context = 152_000
	s := snapshot(asking, blocked, ready, earlier, working)
	s.Interactive = []*monitor.Row{own}
	s.Ledger.Records = []*ledger.Record{earlier.Record, ready.Record}
	return s
}

func (s *screen) lineWith(text string) (y int, row string) {
	s.t.Helper()
	for y, row := range strings.Split(s.String(), "\n") {
		if strings.Contains(row, text) {
			return y, row
		}
	}
	s.t.Fatalf("no %q in:\n%s", text, s)
	return 0, ""
}

func TestNowGetsItsShareOfEveryWidth(t *testing.T) {
	for width := 100; width < wideWindow; width++ {
		for _, state := range []*monitor.Snapshot{fleet(t), morning(t)} {
			_, titles := open(t, state, width, 30).lineWith("VERDICT")
			before, _, _ := strings.Cut(titles, "NOW")
			if now := width - margin - cells(before); now*100 < 45*width {
				t.Fatalf("NOW has %d of %d columns:\n%s", now, width, titles)
			}
		}
	}
}

func TestColumnsThatSayNothingGiveWay(t *testing.T) {
	open(t, morning(t), 180, 30).wants("!REPO", "!BRANCH", "shop")
	open(t, fleet(t), 180, 30).wants("REPO", "BRANCH")
}

func TestAFinishedRowShowsItsResultAfterItsCautions(t *testing.T) {
	state := morning(t)
	state.Rows[2].Branch.Dirty = []string{"notes.txt"}
	s := open(t, state, 160, 30)
	s.press("/ l i m i t e r enter")
	s.wants("Successors 1", "1 uncommitted file · added a limiter for each client")
}

func TestARowIsUnreadUntilTheUserLooksAndAgainAfterMoreWork(t *testing.T) {
	state := morning(t)
	state.Rows = state.Rows[2:]
	s := open(t, state, 120, 30)
	s.take(state)
	s.wants("▸• ▲ ready")
	s.press("j")
	s.wants("!•")

	again := *state.Rows[0]
	again.Log = new(*again.Log)
	again.Log.Last.At = noon.Add(time.Minute)
	s.take(snapshot(&again, state.Rows[2]))
	s.wants(" • ▲ ready")
}

func TestAChainIsOneRowWhichTheSelectionFollows(t *testing.T) {
	state := morning(t)
	first := *state.Rows[3]
	first.SupersededBy, first.FoldedUnder = "", ""
	s := open(t, snapshot(state.Rows[0], state.Rows[4], &first), 120, 30)
	s.press("G")
	s.take(state)
	s.wants("▸• ▲ ready", "Successors 4", "!superseded")
	s.press("v")
	s.wants("└ rate-limits ·1", "superseded by a1b2c3d4")
	s.press("j v")
	s.wants("!superseded", "▸  ▲ ready")
}

func TestANameThatIsCutShortKeepsItsHop(t *testing.T) {
	state := morning(t)
	state.Rows[2].Name = "limit-the-rate-of-each-client"
	open(t, state, 80, 24).wants("… ·2 ")
}

func TestEvidenceGivesWhatTheSessionAndItsChainUsed(t *testing.T) {
	s := open(t, morning(t), 120, 40)
	s.press("j j tab tab")
	s.wants("1.2M tokens: 40k in, 1.2M from the cache, 9k out · $1.50", "2.5M tokens", "$3.00 recorded · in 2 sessions")
}

func TestARequestThatTheTableCutsShortIsWholeInThePane(t *testing.T) {
	state := morning(t)
	state.Rows[0].Phase, state.Rows[0].Reason = agent.Prompting, "approve Bash: make clean &&…"
	s := open(t, snapshot(), 120, 40)
	s.fake.request = agent.Request{Kind: agent.Permission, Text: "Run a command\n\nmake clean &&\nrm -rf ~/releases"}
	s.take(state)
	s.wants("rm -rf ~/releases")
}

func TestOwnSessionsAreAGroupThatTakesNoAction(t *testing.T) {
	s := open(t, morning(t), 120, 30)
	y, _ := s.lineWith(ownHeading)
	s.take(tea.MouseClickMsg{X: 5, Y: y + 1, Button: tea.MouseLeft})
	for key := range strings.FieldsSeq("r s x L c a") {
		s.press(key)
		s.wants("shop-81 is your own session")
	}
	short := open(t, morning(t), 80, 16)
	short.press("G")
	short.wants(ownHeading, "▸  ○ idle")
}

func TestRowsOfOneNameInTwoRepositoriesCanBeToldApart(t *testing.T) {
	s := open(t, snapshot(
		row("11111111", "upgrade-packages", "shop", "handoff/upgrade-packages", monitor.Working, "", 0),
		row("22222222", "upgrade-packages", "shop-admin", "handoff/upgrade-packages", monitor.Working, "", 0),
	), 80, 24)
	s.wants("REPO", "shop-admin")
	s.press("j s")
	s.wants("22222222 in shop-admin on handoff/upgrade-packages")
}
