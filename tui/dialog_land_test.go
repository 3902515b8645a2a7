package tui

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/relay/land"
)

const landingDryRun = "PrepareLanding a1b2c3d4"

// withLanding opens the land dialog on a dry run that follows its options, and that adjust may change.
func withLanding(t *testing.T, adjust ...func(*land.Landing, land.Options)) *screen {
	s := open(t, fleet(t), 120, 30)
	s.fake.landing = func(o land.Options) *land.Landing {
		l := &land.Landing{Base: "main", Remote: "origin", Steps: slices.Concat([]string{"rebase"}, o.Gates)}
		if !o.NoPush {
			l.Steps = append(l.Steps, "push")
		}
		for _, f := range adjust {
			f(l, o)
		}
		return l
	}
	s.press("j j L")
	s.called(landingDryRun)
	return s
}

func needsGate(l *land.Landing, o land.Options) {
	l.Ungated = len(o.Gates) == 0 && !o.NoGate
	if l.Ungated && o.FallbackGate != "" {
		l.Steps = append(l.Steps, o.FallbackGate)
	} else if l.Ungated {
		l.NeedsGate = true
		l.Refusals.Add("there is no gate", "give one")
	}
}

func TestLandShowsItsStepsAndThenItsProgress(t *testing.T) {
	s := withLanding(t)
	s.fake.notes = []string{"your checkout is behind"}
	s.wants("Land rate-limits · a1b2c3d4 in api on feat/limits", "1. rebase", "2. push")
	s.press("enter")
	s.called("Land [rebase push]")
	s.wants("· Rebase onto main", "│ ok  limits", "✓ landed in main as 4f2c1ab", "your checkout is behind", "!hand it")
	s.press("enter")
	s.wants("!Land rate-limits")
}

func TestLandIsRefusedByAnObstacle(t *testing.T) {
	s := withLanding(t, func(l *land.Landing, _ land.Options) {
		l.Obstacles.Add("it is still working", "stop it first")
		l.Refusals = l.Obstacles
	})
	s.press("g enter")
	s.wants("✕ it is still working: stop it first", "!enter land", "!gate:", "!1. rebase")
	s.called()
}

func TestLandNeedsATickForEachFileOutOfScope(t *testing.T) {
	s := withLanding(t, func(l *land.Landing, o land.Options) {
		l.OutOfScope = []string{"go.mod", "main.go"}
		if len(o.Allow) < len(l.OutOfScope) {
			l.Refusals.Add("files are out of scope", "allow them")
		}
	})
	s.press("space enter")
	s.wants("[x] go.mod", "[ ] main.go", "!enter land")
	s.called(landingDryRun)
	s.press("down space space space enter")
	s.called(landingDryRun, landingDryRun, landingDryRun, "Land [rebase push]")
}

func TestLandWithATypedGate(t *testing.T) {
	s := withLanding(t, needsGate)
	s.wants("No gate is committed", "!enter land")
	s.press("enter g x esc g")
	s.pasteText("make test")
	s.wants("gate: make test")
	s.called()
	s.press("enter enter")
	s.called(landingDryRun, "Land [rebase make test push]")
}

func TestLandWithoutAGate(t *testing.T) {
	s := withLanding(t, needsGate)
	s.press("N enter")
	s.called(landingDryRun, "Land [rebase push]")
}

func TestLandWithPushOffNeverRunsTheEarlierDryRun(t *testing.T) {
	s := withLanding(t)
	s.pressNow("p enter")
	s.finish()
	s.wants("!2. push")
	s.press("enter")
	s.called(landingDryRun, "Land [rebase]")
}

func TestConflictIsHandedBack(t *testing.T) {
	s := withLanding(t, func(l *land.Landing, _ land.Options) { l.Conflicts = []string{"limits.go"} })
	s.wants("It will conflict in limits.go")
	s.fake.err = &land.ConflictError{Files: []string{"limits.go"}, Onto: "main"}
	s.press("enter")
	s.wants("✕ it conflicts with main in limits.go", "h hand it to the successor")
	s.fake.err = nil
	s.press("h")
	s.called("Land [rebase push]", "HandBackConflict a1b2c3d4 [limits.go]")
	s.wants("✓ delivered to rate-limits")
}

func TestRedGateIsHandedBack(t *testing.T) {
	s := withLanding(t)
	s.fake.err = &land.GateError{Command: "make test"}
	s.press("enter")
	s.wants("make test", "h hand it to the successor")
	s.fake.err = nil
	s.press("h")
	s.called("Land [rebase push]", "HandBackGate a1b2c3d4 make test")
	s.wants("✓ delivered to rate-limits")
}

func TestALandingGoesOnInTheBackground(t *testing.T) {
	for _, err := range []error{nil, &land.GateError{}} {
		s := withLanding(t)
		s.fake.hold, s.fake.err = make(chan struct{}), err
		s.pressNow("enter")
		s.waitFor("… Fast-forward main")
		s.pressNow("esc")
		s.wants("!Land rate-limits")
		s.pressNow("L")
		s.wants("… Fast-forward main", "x interrupt")
		s.pressNow("esc")
		close(s.fake.hold)
		s.finish()
		if err == nil {
			s.wants("✓ rate-limits: landed in main as 4f2c1ab", "!Land rate-limits")
		} else {
			s.wants("Land rate-limits", "h hand it to the successor")
		}
	}
}

func TestLandingIsInterruptedByX(t *testing.T) {
	s := withLanding(t)
	s.fake.hold = make(chan struct{})
	s.pressNow("enter")
	s.waitFor("… Fast-forward main")
	s.press("x h")
	s.wants("Land rate-limits", "✕", "!✓ landed in", "!hand it")
	s.called("Land [rebase push]")
}

func TestDryRunThatFailsIsShown(t *testing.T) {
	for key, call := range map[string]string{"L": landingDryRun, "x": "PrepareCleanup a1b2c3d4 discard=false"} {
		s := open(t, fleet(t), 120, 30)
		s.fake.readErr = errors.New("origin does not answer")
		s.press("j j " + key + " enter")
		s.wants("✕ origin does not answer")
		s.called(call)
	}
}

func TestCleanup(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.fake.notes = []string{"its branch stays"}
	s.fake.cleanup = func(land.CleanupOptions) *land.Cleanup { return &land.Cleanup{Steps: []string{"remove"}} }
	s.press("G x D")
	s.wants("Clean up old-flags", "1. remove", "u brings it back")
	s.press("enter")
	s.called("PrepareCleanup 0ddf1a95 discard=false", "Cleanup [remove]")
	s.wants("✓ cleaned up old-flags · its branch stays")
}

func TestUnlandedWorkGoesOnlyByDiscard(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.fake.cleanup = func(o land.CleanupOptions) *land.Cleanup {
		if o.Discard {
			return &land.Cleanup{Steps: []string{"discard"}}
		}
		return &land.Cleanup{Refusals: refusal.List{refusal.New("main lacks 5 commits", "land them")}, Discardable: true}
	}
	s.press("j j x enter")
	s.wants("✕ main lacks 5 commits", "D discard the work")
	s.called("PrepareCleanup a1b2c3d4 discard=false")
	s.press("D")
	s.wants("Discard rate-limits", "enter discard")
	s.press("enter")
	s.called("PrepareCleanup a1b2c3d4 discard=true", "Cleanup [discard]")
}

func TestRestore(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.press("u enter")
	s.wants("Nothing has been torn down")
	for id := range strings.FieldsSeq("11111111 0ddf1a95 33333333") {
		record := ledger.Record{ID: id, Name: "was-" + id}
		s.fake.removed = append(s.fake.removed, land.Removed{Record: record, Kept: ledger.Teardown{At: noon.Add(-time.Hour)}})
	}
	s.press("esc G u")
	s.wants("▸ 0ddf1a95 was-0ddf1a95  1h ago")
	s.press("down enter")
	s.called("Restore 33333333")
	s.wants("✓ restored was-33333333")
}

func TestANarrowHeaderNamesALandingInTheBackground(t *testing.T) {
	s := withLanding(t)
	s.take(tea.WindowSizeMsg{Width: 80, Height: 24})
	s.fake.hold = make(chan struct{})
	s.pressNow("enter")
	s.waitFor("… Fast-forward main")
	s.pressNow("esc")
	s.wants("… landing rate-limits")
	close(s.fake.hold)
	s.finish()
}
