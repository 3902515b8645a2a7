package tui

import (
	"context"
	"errors"
	"strings"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// fakeChoices is the part of the fake client that stands for the state folder.
type fakeChoices struct {
	choices    map[string]ledger.Choices
	unsentTask string
}

func (f *fakeChoices) LastChoices(repo string) ledger.Choices { return f.choices[repo] }

func (f *fakeChoices) Remember(_ context.Context, repo string, change func(*ledger.Choices)) {
	last := f.choices[repo]
	change(&last)
	if f.choices == nil {
		f.choices = map[string]ledger.Choices{}
	}
	f.choices[repo] = last
}

func (*fakeChoices) KnownRepos(*monitor.Snapshot) []string {
	return []string{"/home/u/shop", "/home/u/web"}
}

func (f *fakeChoices) TakeLeftTasks() string { return f.unsentTask }

func (f *fakeChoices) SaveUnsentTask(text string) error {
	f.unsentTask = text
	return nil
}

func TestTaskOfSeveralLinesInAnotherRepository(t *testing.T) {
	s := withLaunches(t)
	s.here = git.Checkout{Top: "/home/u/web", GitDir: "/home/u/web/.git", Common: "/home/u/web/.git"}
	s.press("i q ctrl+j")
	s.pasteText("two\r\nthree")
	s.wants("New task", "❯ q", "repository  ~/web")
	s.press("tab s h enter enter")
	s.wants("Dry run: q", "task        q", "            three", "~/shop/coupons")
	s.press("enter i")
	s.called(firstDryRun, "Launch coupons")
	s.wants("What is the successor to do?", "repository  ~/web")
}

func TestTaskOutsideARepositoryOffersTheKnownOnesFirst(t *testing.T) {
	s := withLaunches(t)
	s.press("i")
	s.wants("repository  ~/shop")
	s.press("tab")
	s.wants("~/web", "which is no repository")
	s.pasteText("/srv/other")
	s.press("enter")
	s.wants("repository  /srv/other")
}

func TestEmptyTaskIsRefused(t *testing.T) {
	s := withLaunches(t)
	s.press("i space enter enter")
	s.wants("✕ the task is empty", "!enter launch")
	s.called(firstDryRun)
}

func TestTypedTextOutlastsEscAFailureAndTheDashboard(t *testing.T) {
	s := withLaunches(t)
	s.press("i")
	s.pasteText("Mend it")
	s.press("esc i enter esc")
	s.wants("❯ Mend it")

	s.fake.err = errors.New("no login")
	s.fake.hold = make(chan struct{})
	s.press("enter")
	s.pressNow("enter esc i")
	s.wants("What is the successor to do?")
	s.pressNow("esc")
	close(s.fake.hold)
	s.finish()
	s.wants("no login", "i opens it again")
	s.press("esc i")
	s.wants("❯ Mend it")

	if err := s.exit(); err != nil {
		t.Fatal(err)
	}
	next := withLaunches(t)
	next.fake.unsentTask = s.fake.unsentTask
	next.press("i")
	next.wants("❯ Mend it")
	next.press("enter enter")
	if err := next.exit(); err != nil || next.fake.unsentTask != "" {
		t.Fatalf("%q is kept after its launch: %v", next.fake.unsentTask, err)
	}
}

func TestModelAndModeAreRememberedForTheRepositoryOnceTheyHaveWorked(t *testing.T) {
	s := withLaunch(t)
	s.press("m")
	s.wants("▸  default", "sonnet")
	s.pasteText("my-model")
	s.press("enter p down down")
	s.wants("▸  acceptEdits", "asks before commands")
	s.press("enter esc n")
	s.wants("m model     default", "!as last time")

	s.press("m o p enter p a c c enter enter i x enter")
	s.wants("m model     opus  as last time", "p mode      acceptEdits  as last time")
	s.press("esc tab w e b enter enter")
	s.wants("m model     default", "!as last time")
	s.press("esc esc n m d e f enter enter n")
	s.wants("m model     default", "p mode      acceptEdits  as last time")
}

func TestRememberedModelYieldsToThatOfTheHandoff(t *testing.T) {
	s := withLaunches(t, func(d *launchDryRun) { d.Handoff.Model = "haiku" })
	s.fake.choices = map[string]ledger.Choices{"/home/u/shop": {Model: "opus", PermissionMode: "plan"}}
	s.press("n")
	s.wants("!opus", "plan  as last time")
}

func TestPlanPicksFromTheSameListsAndRemembers(t *testing.T) {
	s := withPlan(t, planDryRun{})
	s.wants("m model     each agent's own")
	s.press("m o p enter p m a n enter")
	s.wants("R1 · opus", "p mode      manual")
	s.press("enter n")
	s.wants("R1 · opus", "opus  as last time", "manual  as last time")
}

func TestTypedGateIsRememberedAndShown(t *testing.T) {
	s := withLanding(t, needsGate)
	id := s.successors.selected
	again := func() {
		s.selectRow(id)
		s.press("L")
		s.fake.takeCalls()
	}
	s.press("g")
	s.pasteText("make test")
	s.press("enter enter esc")
	again()
	s.wants("gate: make test  as last time", "enter land")
	s.press("enter esc")
	s.called("Land [rebase push make test]")
	again()
	s.press("N enter")
	s.called(landingDryRun, "Land [rebase push]")
}

func TestLongPasteIsFoldedAndArrivesWhole(t *testing.T) {
	log := strings.Repeat("a\tline\n", 12_000)
	var launched string
	s := withLaunches(t, func(d *launchDryRun) { launched = d.Handoff.Text })
	s.press("i a ctrl+j")
	s.pasteText(log)
	s.press("z")
	s.wants("[paste 1: 12000 lines]z")
	s.press("enter")
	if launched != "a\n"+log+"z\n" {
		t.Fatalf("the task has %d bytes, and the paste had %d", len(launched), len(log))
	}
}

func TestATaskIsStoredAsItIsTypedAndNoLongerOnceItIsLaunched(t *testing.T) {
	s := withLaunches(t)
	s.press("i M e n d")
	if s.fake.unsentTask != "Mend" {
		t.Fatalf("a kill would leave %q", s.fake.unsentTask)
	}
	s.press("enter enter")
	if s.fake.unsentTask != "" {
		t.Fatalf("a kill after the launch would leave %q", s.fake.unsentTask)
	}
}
