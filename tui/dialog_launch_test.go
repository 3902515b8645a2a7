package tui

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/relay"
	"handoff-tui/relay/carry"
	"handoff-tui/relay/plan"
	"handoff-tui/relay/worktree"
)

const firstDryRun = "PrepareLaunch name= model= carry=[]"

var unapprovedSetup = setup{Setup: worktree.Setup{Commands: []string{"npm ci"}}, unapproved: true}

// withLaunch opens the launch dialog on a dry run that follows its options, and that adjust may change.
func withLaunch(t *testing.T, adjust ...func(*launchDryRun)) *screen {
	s := withLaunches(t, adjust...)
	s.press("n")
	s.called(firstDryRun)
	return s
}

func withLaunches(t *testing.T, adjust ...func(*launchDryRun)) *screen {
	s := open(t, fleet(t), 120, 40)
	s.cfg.Agents = agent.Backends{new(claude.Backend)}
	s.fake.launch = func(o relay.LaunchOptions) *launchDryRun {
		h := handoff.Handoff{Title: "Coupon totals"}
		if o.Task != nil {
			h = handoff.FromTask(*o.Task)
		}
		record := ledger.Record{Name: "coupons" + o.Name, Handoff: ledger.SourceOf(h), Hop: 1}
		record.Model, record.PermissionMode = o.Model, o.PermissionMode
		record.Repo = cmp.Or(o.Repo, "/home/u/shop")
		record.Dir = record.Repo + "/coupons"
		launch := &relay.Launch{Handoff: h, Record: record, Where: "a new worktree", Findings: h.Findings}
		dryRun := &launchDryRun{Launch: launch, command: "claude --bg"}
		for _, f := range adjust {
			f(dryRun)
		}
		return dryRun
	}
	return s
}

func TestLaunchWithChangedFields(t *testing.T) {
	s := withLaunch(t)
	s.wants("Dry run: Coupon totals", "name ›      coupons", "~/shop/coupons", "a new worktree", "!claude --bg")
	s.press("v enter")
	s.wants("│ claude --bg", "!a new worktree")
	s.press("esc tab 2 tab x esc m o p enter")
	s.wants("name ›      coupons2 ", "m model     opus ")
	s.called("PrepareLaunch name=2 model= carry=[]", "PrepareLaunch name=2 model=opus carry=[]")
	s.press("enter")
	s.called("Launch coupons2")
	s.wants("✓ launched coupons2 as d0c5517e", "▸  ● working", "!Dry run")
}

func TestLaunchWaitsForTheDryRunOfItsOptions(t *testing.T) {
	s := withLaunch(t)
	s.pressNow("tab 2 enter enter")
	s.finish()
	s.called("PrepareLaunch name=2 model= carry=[]")
	s.wants("enter launch")
}

func TestStaleDryRunIsDropped(t *testing.T) {
	s := withLaunch(t)
	s.pressNow("tab 2 enter")
	late := <-s.updates
	s.press("tab 3 enter")
	s.take(late)
	s.fake.takeCalls()
	s.press("enter")
	s.called("Launch coupons23")
}

func TestLaunchCarriesTheTickedFiles(t *testing.T) {
	s := withLaunch(t, func(d *launchDryRun) {
		d.Files = carry.Files{{Path: "total.js", Carried: true, Reason: carry.Named}, {Path: "notes.txt"}}
	})
	s.wants("[x] total.js", "[ ] notes.txt")
	s.press("c space down space")
	s.wants("[ ] total.js", "[x] notes.txt")
	s.called("PrepareLaunch name= model= carry=[none]", "PrepareLaunch name= model= carry=[none notes.txt]")
	s.press("a enter enter")
	s.called("PrepareLaunch name= model= carry=[none total.js notes.txt]", "Launch coupons")
}

func TestSetupIsApprovedOnlyByY(t *testing.T) {
	s := withLaunch(t, func(d *launchDryRun) { d.setup = unapprovedSetup })
	s.wants("not approved yet", "$ npm ci")
	s.press("enter enter")
	s.wants("Approve the setup?")
	s.press("esc")
	s.called()
	s.press("enter y")
	s.called("ApproveSetup [npm ci]", "Launch coupons")
}

func TestNothingIsLaunchedIfTheApprovalCannotBeRecorded(t *testing.T) {
	s := withLaunch(t, func(d *launchDryRun) { d.setup = unapprovedSetup })
	s.fake.err = errors.New("the disk is full")
	s.press("enter y")
	s.called("ApproveSetup [npm ci]", firstDryRun)
	s.wants("✕ the disk is full")
}

func TestRefusedLaunchCanOnlyBeEdited(t *testing.T) {
	s := withLaunch(t, func(d *launchDryRun) { d.Refusals = refusal.List{refusal.New("it is a template", "fill it in")} })
	s.wants("Refused: Coupon totals", "✕ it is a template", "→ fill it in", "!enter launch")
	s.press("enter e")
	s.called("Edit /home/u/shop/HANDOFF.md", firstDryRun)
}

func TestLaunchShowsItsSetupAndCanBeInterrupted(t *testing.T) {
	s := withLaunch(t)
	s.fake.hold = make(chan struct{})
	s.pressNow("enter")
	s.waitFor("│ added 212 packages")
	s.press("x")
	s.wants("you interrupted it, and nothing was started", "enter launch")
}

func TestNotesOfALaunchGetADialog(t *testing.T) {
	s := withLaunch(t)
	s.fake.notes = []string{".env was not copied"}
	s.press("enter")
	s.wants("Launched coupons", ".env was not copied")
}

func TestAPromptRightAfterALaunchGetsNoDialog(t *testing.T) {
	s := withLaunch(t)
	s.fake.holdUp = "it needs you: approve Bash: make"
	s.fake.notes = []string{s.fake.holdUp}
	s.press("enter")
	s.wants("launched coupons")
	if strings.Contains(s.String(), "Launched coupons") {
		t.Errorf("a dialog would take the key that answers the prompt:\n%s", s)
	}
}

// withPlan opens the plan dialog.
func withPlan(t *testing.T, dryRun planDryRun, refusals ...*refusal.Refusal) *screen {
	state := fleet(t)
	state.Handoffs.List[1].Format = handoff.PlanFormat
	s := open(t, state, 120, 40)
	dryRun.Approval = &plan.Approval{}
	dryRun.Refusals = refusals
	dryRun.Record.Repo = "/home/u/shop"
	s.cfg.Agents = agent.Backends{new(claude.Backend)}
	dryRun.Plan.Title = "Split billing"
	dryRun.Plan.Assignments = []handoff.Assignment{{ID: "R1", Wave: 1, Research: true, Brief: "Find the callers"}}
	s.fake.plan = &dryRun
	s.press("n")
	s.called("PreparePlan /home/u/shop/HANDOFF.md")
	return s
}

func TestPlanIsApprovedAndDriven(t *testing.T) {
	s := withPlan(t, planDryRun{setup: unapprovedSetup})
	s.wants("Plan: Split billing", "Wave 1", "R1 ·", "Find the callers", "$ npm ci")
	s.press("enter y")
	s.called("ApproveSetup [npm ci]", "StartPlan Split billing", "DrivePlan 91a4c0de")
	s.wants("!Plan: Split billing")
}

func TestRefusedPlanCanOnlyBeEdited(t *testing.T) {
	s := withPlan(t, planDryRun{}, refusal.New("A1 depends on itself", "remove that"))
	s.wants("✕ A1 depends on itself", "!approve and run")
	s.press("enter e")
	s.called("Edit /home/u/shop/HANDOFF.md", "PreparePlan /home/u/shop/HANDOFF.md")
}

func TestPlanLinesAreStyledByTheirKind(t *testing.T) {
	var got []style
	report := plan.Lines{{Kind: plan.Heading, Text: "Wave 1"}, {Text: "      A1"}, {Kind: plan.Detail, Text: "brief"}}
	for _, l := range planLines(report, 80) {
		got = append(got, l[0].style)
	}
	if want := []style{title, plain, muted}; !slices.Equal(got, want) {
		t.Fatalf("the styles are %v, not %v", got, want)
	}
}

func TestLaunchThatEndsInTheBackgroundLeavesTheSelectionAlone(t *testing.T) {
	s := withLaunch(t)
	s.pressNow("enter esc 2")
	s.finish()
	s.wants("✓ launched coupons", "▌2 Handoffs")
}

func TestPlanThatStartsInTheBackgroundLeavesTheSelectionAlone(t *testing.T) {
	s := withPlan(t, planDryRun{})
	s.pressNow("enter esc 2")
	s.finish()
	s.wants("✓ the plan is running", "▌2 Handoffs")
}
