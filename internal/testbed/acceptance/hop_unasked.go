package acceptance

import (
	"fmt"
	"strings"
	"syscall"

	"handoff-tui/internal/standin/script"
)

// handsOffWhenFull is the setting under which the scenarios marathon and ramp hand off by themselves.
const handsOffWhenFull = "handoff_at = \"70k\"\n"

// newest waits until the newest row of a name has a verdict, at a hop.
func (u user) newest(name string, hop int, verdict string) row {
	u.t.Helper()
	return u.sees(name, fmt.Sprint("is ", verdict, " at hop ", hop), func(r row) bool {
		return r.Hop == hop && r.Verdict == verdict
	})
}

func quietChain(u user) {
	u.configure(handsOffWhenFull)
	events := u.watch()
	u.launch(u.Repo, "relay", "--task", "Run. SCENARIO:marathon:8", "--name", "laps")
	last := u.newest("laps", 3, "ready")
	u.ranEachLapOnce(last, 8)
	u.Until(
		"the end is announced",
		func() bool { return len(u.events(events, func(e event) bool { return e.Alert })) > 0 },
	)
	for _, e := range u.events(events, func(e event) bool { return e.Alert || e.To == "ready" || e.To == "done" }) {
		equal(u, "what "+e.To+" was said of", e.ID, last.ID)
	}
	equal(u, "the requests", u.handoffsAsked(), 2)
}

func haltedChains(u user) {
	u.configure(handsOffWhenFull + "hop_max = 3\n")
	u.watch()
	full := u.launch(u.Repo, "relay", "--task", "SCENARIO:ramp:80", "--name", "born-full")
	u.launch(u.Repo, "relay", "--task", "SCENARIO:ramp", "--name", "idle")
	u.launch(u.Repo, "relay", "--task", "SCENARIO:marathon:10", "--name", "long")
	u.holds(u.newest("idle", 2, "needs-you").Reason, "two hops running changed nothing")
	long := u.newest("long", 3, "needs-you")
	u.holds(long.Reason, "reached the ceiling")
	u.says(1, "refused: hop 3 has reached the ceiling", "relay", "--from", "long")
	u.does("reply", "long", "Finish it yourself.")
	u.ranEachLapOnce(u.becomes(long.ID, "ready"), 10)
	equal(u, "a session that has hardly grown", u.row("born-full").ID+" "+u.row(full).Verdict, full+" working")
}

// uncommittedIsProgress makes three hops that commit nothing.
func uncommittedIsProgress(u user) {
	u.configure(handsOffWhenFull + "hop_max = 3\n")
	u.watch()
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:scribble")
	u.launch(u.Repo, "relay", "--task", "SCENARIO:scribble", "--name", "draft")
	u.holds(u.newest("draft", 3, "needs-you").Reason, "reached the ceiling")
}

func finishedIsNotHandedOff(u user) {
	u.configure(handsOffWhenFull)
	u.watch()
	u.Write(u.mock(script.HandoffAnswer), "Everything is committed.\n\nresult: all laps are run")
	id := u.launch(u.Repo, "relay", "--task", "SCENARIO:marathon:8")
	u.ranEachLapOnce(u.becomes(id, "ready"), 3)
	equal(u, "the sessions", len(u.Rows("--all")), 1)
}

func agentHandsOff(u user) {
	u.configure(handsOffWhenFull)
	plan := u.plan("`A2`",
		agent("A1", 1, "none", "`laps.txt`", "marathon:5"),
		agent("A2", 2, "`A1`", "`c.txt`", "commit:c"),
	)
	u.does("plan", plan)
	equal(u, "the plan's files", u.joined(), "c.txt laps.txt")
	equal(u, "the last lap", u.sh(u.Repo, "git show plan/limits:laps.txt | tail -1"), "lap 5")
	equal(u, "the requests", u.handoffsAsked(), 1)
}

// walkAway is one relay, with no dashboard, of a job that needs three contexts.
func walkAway(u user) {
	u.Subscribe()
	u.AllowSupervisor()
	u.configure(handsOffWhenFull)
	for _, file := range []string{"hold-2", script.HandoffHold, "limit-5"} {
		u.Write(u.mock(file), "")
	}
	first := u.launch(u.Repo, "relay", u.handoff("laps", "marathon:8"), "--name", "laps")
	u.sees(first, "has run a lap", func(r row) bool { return r.Ahead == 1 })
	crashed := u.DaemonPID()
	u.signal(crashed, syscall.SIGKILL)
	u.Until("there is a new daemon", func() bool { return u.LiveDaemon() != 0 && u.LiveDaemon() != crashed })
	u.Open("lap-2")

	u.Until("the model has the request", func() bool { return u.handoffsAsked() == 1 })
	u.signal(u.Supervisor().PID, syscall.SIGKILL)
	u.Until("the supervisor has gone", func() bool { return u.Supervisor().PID == 0 })
	u.Open(script.HandoffGate)
	u.does("continue", "--all") // any command that acts starts it again

	second := u.handedOn(first)
	u.logs(second, "A usage limit interrupted you")
	last := u.becomes(u.handedOn(second), "ready")
	u.ranEachLapOnce(last, 8)
	equal(u, "the hop", last.Hop, 3)
	equal(u, "the rows below the table's heading", strings.Count(u.in(u.Repo, "status").Stdout, "\n")-1, 1)
	equal(u, "the sessions", len(u.Rows("--all")), 3)
	equal(u, "the requests", u.handoffsAsked(), 2)
	done := u.does("activity")
	equal(u, "the hops in the activity", strings.Count(done, "(unasked) handed off to"), 2)
	equal(u, "the wakings", strings.Count(done, "(unasked) told to go on"), 1)
}

func dashboardFollowsSettings(u user) {
	term := u.dashboard()
	u.configure(handsOffWhenFull + "model = \"haiku\"\n")
	term.Wait("the new settings apply")
	u.configure("colour = \"opus\"\n")
	term.Wait(`"colour"`)
	term.Send("i")
	term.Wait("New task")
	term.Send("Laps SCENARIO:marathon:8\r")
	term.Wait("enter launch", "haiku")
	u.configure(handsOffWhenFull)
	term.Send("\r")
	showsRow(term, "ready", "·3")
}
