package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

func (f *fakeClient) PrepareBatch(_ context.Context, request batch.Request) (*batchDryRun, error) {
	return f.batch(request), f.readErr
}

func (*fakeClient) RunBatch(ctx context.Context, dryRun *batchDryRun, p batch.Progress) batch.Summary {
	return dryRun.Run(ctx, p)
}

// withBatches has a row that works, and four that are ready: a, b and c in shop, and d in web, which has no gate.
func withBatches(t *testing.T) *screen {
	rows := []*monitor.Row{row("w", "writer", "shop", "", monitor.Working, "", 0)}
	for _, id := range []string{"d", "c", "b", "a"} {
		repo := map[bool]string{false: "shop", true: "web"}[id == "d"]
		rows = slices.Insert(rows, 0, row(id, "row-"+id, repo, "feat/"+id, monitor.Ready, "pushed", 0))
	}
	s := open(t, snapshot(rows...), 80, 24)
	s.fake.batch = func(request batch.Request) *batchDryRun {
		switch request := request.(type) {
		case batch.Land:
			return s.batchOf(batch.Landing, request.Named, func(item *batch.Item) { gateItem(item, request) })
		case batch.Cleanup:
			return s.batchOf(batch.CleaningUp, request.Named, func(item *batch.Item) {
				if item.Discardable = item.ID == "b" && !request.Options.Discard; item.Discardable {
					item.LeftOut.Add("it has 1 commit that main lacks", "land it")
				}
			})
		}
		return s.batchOf(batch.Stopping, request.(batch.Stop).Named, func(*batch.Item) {})
	}
	return s
}

func gateItem(item *batch.Item, request batch.Land) {
	item.Ungated = item.ID == "d"
	switch fallback := request.FallbackGates[item.Repo]; {
	case item.ID == "w":
		item.LeftOut.Add("it is in the middle of a turn", "wait")
	case !item.Ungated:
		item.Gates = []string{"make test"}
	case fallback != "":
		item.Gates = []string{fallback}
	case !request.Options.AllowUngated:
		item.LeftOut.Add("no gate is known", "name one")
	}
}

// batchOf makes items that record their calls. The landing of b fails its gate.
func (s *screen) batchOf(verb batch.Verb, ids []string, adjust func(*batch.Item)) *batchDryRun {
	b := &batch.Batch{Verb: verb, InTurn: true}
	for _, id := range ids {
		item := &batch.Item{ID: id, Name: "row-" + id, Repo: "/home/u/shop", Steps: []string{"step of " + id}}
		if id == "d" {
			item.Repo = "/home/u/web"
		}
		item.Effect = "effect on " + id
		item.Do = func(ctx context.Context, p land.Progress) (batch.Outcome, error) {
			fmt.Fprintln(p.Output, "output of", id)
			err := s.fake.change(ctx, "%s %s", verb.Do, id)
			if id == "b" && verb == batch.Landing {
				err = &land.GateError{Command: "make test", Output: "--- FAIL: TestEvict\nexit 1"}
			}
			return batch.Outcome{ID: id}, err
		}
		adjust(item)
		b.Items = append(b.Items, item)
	}
	return &batchDryRun{Batch: b}
}

func (s *screen) selects(want string) {
	s.t.Helper()
	if got := s.successors.selected; got != want {
		s.t.Fatalf("%s is selected, not %s:\n%s", got, want, s)
	}
}

func TestMarksFollowTheirRowsAndAHiddenOneIsNamed(t *testing.T) {
	s := withBatches(t)
	s.press("m j j m")
	rows := slices.Clone(s.snapshot.Rows)
	slices.Reverse(rows)
	s.take(snapshot(rows...))
	s.wants("* ▲ ready      ●●●○  row-a", "* ▲ ready      ●●●○  row-c", "!* ▲ ready      ●●●○  row-b", "2 marked")
	s.press("/ n o n e enter")
	s.wants("2 marked, 2 hidden", "esc clear the filter")
	s.press("s")
	s.wants("Stop 2 of 2", "row-a", "row-c")
	s.press("esc esc")
	s.wants("2 marked", "!hidden")
	s.take(snapshot(rows[:len(rows)-1]...))
	s.wants("1 marked")
	s.press("esc")
	s.wants("!marked", "!*")
	s.called()
}

func TestMarkedRowsLandAfterOneConfirmationAndAreCleanedUp(t *testing.T) {
	s := withBatches(t)
	s.press("M G m L")
	s.wants(
		"Land 3 of 5",
		"Gates in shop",
		"$ make test",
		"row-d web",
		"no gate is known",
		"middle of a turn",
		"effect on c",
	)
	s.wants("!step of a")
	s.press("v")
	s.wants("step of a")
	s.called()
	s.press("enter")
	s.called("land a", "land b", "land c")
	s.wants("2 landed, 1 failed, 2 left out", "✕ row-b", "│ --- FAIL: TestEvict", "✓ row-c")
	s.selects("b")
	s.press("x enter")
	s.called("clean up a", "clean up c")
	s.wants("2 cleaned up")
	s.press("enter")
	s.wants("!marked")
}

func TestBatchAsksForAGateOnlyWhereTheBaseHasNone(t *testing.T) {
	s := withBatches(t)
	s.press("M L N")
	s.wants("Land 4 of 4", "$ make test", "Gates in web: none")
	s.press("g")
	s.wants("Gate in ~/web")
	s.pasteText("npm test")
	s.press("enter")
	s.wants("$ make test", "$ npm test")
	s.press("enter esc g M L")
	s.wants("Land 4 of 4", "last typed", "$ npm test")
	if got := s.fake.choices["/home/u/shop"]; got != (ledger.Choices{}) {
		t.Fatalf("shop has %+v", got)
	}
}

func TestBatchDiscardsOnlyAfterD(t *testing.T) {
	s := withBatches(t)
	s.press("j m x enter")
	s.wants("Clean up 0 of 1", "main lacks")
	s.called()
	s.press("D enter")
	s.called("clean up b")
}

func TestBatchGoesOnInTheBackgroundAndStillEndsInASummary(t *testing.T) {
	s := withBatches(t)
	s.fake.hold = make(chan struct{})
	s.press("M L")
	s.pressNow("enter")
	s.waitFor("│ output of a")
	s.wants("Landing: 0 of 3 done", "waits")
	s.pressNow("esc G")
	close(s.fake.hold)
	s.finish()
	s.wants("2 landed, 1 failed")
	s.selects("w")
}

func TestInterruptedBatchNamesWhatItDidNotDo(t *testing.T) {
	s := withBatches(t)
	s.fake.hold = make(chan struct{})
	s.press("m j j m s")
	s.pressNow("enter")
	s.waitFor("│ output of a")
	if err := s.exit(); err == nil || !strings.Contains(err.Error(), "row-a: interrupted\nrow-c: not tried") {
		t.Fatalf("it ends with %v", err)
	}
}

func TestMarkedHandoffsLaunchWithTheirSetupApprovedAndTheirChoicesShown(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.cfg.Agents = agent.Backends{new(claude.Backend)}
	s.fake.choices = map[string]ledger.Choices{s.handoffs.rows[0].Repo: {PermissionMode: "plan"}}
	s.fake.batch = func(request batch.Request) *batchDryRun {
		first := request.(batch.Launch)[0]
		dryRun := s.batchOf(batch.Launching, []string{"a", "c"}, func(item *batch.Item) {
			item.Model, item.PermissionMode = first.Model, first.PermissionMode
		})
		dryRun.setups = []setup{unapprovedSetup}
		return dryRun
	}
	s.press("2 m j m enter m o p enter")
	s.wants("Launch 2 of 2", "m model     opus", "p mode      plan", "$ npm ci")
	s.press("enter enter")
	s.called()
	s.press("y")
	s.called("ApproveSetup [npm ci]", "launch a", "launch c")
	if got := s.fake.choices["/home/u/shop"].Model; got != "opus" {
		t.Fatalf("the model is remembered as %q", got)
	}
}

func TestSelectionMovesOnToTheNextRowThatWantsAttention(t *testing.T) {
	s := withBatches(t)
	s.fake.landing = func(land.Options) *land.Landing { return &land.Landing{Base: "main"} }
	s.fake.cleanup = func(land.CleanupOptions) *land.Cleanup { return &land.Cleanup{} }
	s.press("j L")
	s.pressNow("enter")
	rows := s.snapshot.Rows
	s.give(snapshot(rows[0], rows[2], rows[3], rows[4], row("b", "row-b", "shop", "", monitor.Landed, "", 0)))
	s.finish()
	s.selects("c")
	s.press("esc j x enter")
	s.selects("a")
	s.fake.err = context.DeadlineExceeded
	s.press("s enter")
	s.selects("a")
}

func TestAZoomedPaneSaysWhichKeysActOnTheMarkedRows(t *testing.T) {
	s := withBatches(t)
	s.press("m j m j d")
	s.wants("2 marked for L s x", "q quit")
}

func TestARowBehindADialogStaysUnread(t *testing.T) {
	s := withBatches(t)
	s.press("?")
	s.successors.moveTo(1)
	s.press("j")
	if !s.seen.isUnread(s.successors.row()) {
		t.Error("a key in the dialog has marked the row as read")
	}
}

func TestASummaryWaitsWhileACommentIsTyped(t *testing.T) {
	s := withBatches(t)
	s.fake.hold = make(chan struct{})
	s.press("M L")
	s.pressNow("enter esc d")
	s.waitFor("const burst = 10")
	s.pressNow("c f i")
	close(s.fake.hold)
	s.finish()
	s.press("x")
	s.wants("┃ fix", "!2 landed")
	s.press("enter")
	s.wants("2 landed, 1 failed")
}

func TestTheSelectionStaysOnARowThatIsBeingReviewed(t *testing.T) {
	s := withBatches(t)
	s.fake.hold = make(chan struct{})
	s.press("m G L")
	s.pressNow("enter esc d")
	close(s.fake.hold)
	s.finish()
	s.selects("w")
}

func TestHelpWhileAFilterHidesEveryMarkedRow(t *testing.T) {
	s := withBatches(t)
	s.press("m / z z z enter ?")
	s.wants("Keys for the marked rows", "land its branch")
}
