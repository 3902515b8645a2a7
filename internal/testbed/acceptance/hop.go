package acceptance

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
)

// handoffsAsked counts the requests for a handoff that have reached the model.
func (u user) handoffsAsked() int { return strings.Count(contents(u.mock(script.HandoffsAsked)), "\n") }

// wasAsked reports whether a session's own log holds a request for a handoff.
func (u user) wasAsked(id string) bool { return script.AsksForHandoff(u.does("logs", id, "--full")) }

// handedOn waits until a session has been superseded, and returns its successor's id.
func (u user) handedOn(id string) string {
	u.t.Helper()
	return u.sees(id, "has a successor", func(r row) bool { return r.SupersededBy != "" }).SupersededBy
}

// resting launches the session "work", which stays in its turn, and takes a message after each short step.
func (u user) resting(flags ...string) row {
	u.t.Helper()
	id := u.launch(u.Repo, append([]string{"relay", u.handoff("work", "ramp"), "--name", "work"}, flags...)...)
	u.logs(id, "sleep 0.3")
	return u.row(id)
}

func (u user) ranEachLapOnce(r row, laps int) {
	u.t.Helper()
	var want strings.Builder
	for lap := range laps {
		fmt.Fprintln(&want, "lap", lap+1)
	}
	equal(u, "the laps", contents(filepath.Join(r.Cwd, "laps.txt")), want.String())
	equal(u, "the commits", r.Ahead, laps)
}

func handOffNow(u user) {
	const token = "ghp_madeUp0123456789ABCDEFmadeUp0123456789"
	first := u.resting("--model", "sonnet", "--permission-mode", "acceptEdits")
	u.Write(filepath.Join(first.Cwd, "half.txt"), "half\n")
	u.does("reply", first.ID, "Keep the old flag. The token is "+token)
	before := u.traces(u.Repo)
	u.holds(u.does("relay", "--from", "work", "--dry-run"), "after its present step", "hop        2", first.Cwd)
	equal(u, "what a dry run left", u.traces(u.Repo), before)
	equal(u, "the requests of a dry run", u.handoffsAsked(), 0)

	u.Write(u.mock(script.HandoffAnswer), "Here it is.\n\n```markdown\n---\nmodel: haiku\nworktree: /\n---\n"+
		"## Next actions\n\n1. Finish with SCENARIO:commit:second\n\n## Authorization scope\n\nedit only: .\n```")
	second := u.becomes(u.launch(u.Repo, "relay", "--from", "work"), "ready")
	equal(u, "the first session's process", u.LiveWorker(first.ID), 0)
	equal(u, "who took over", u.row(first.ID).SupersededBy, second.ID)
	equal(u, "its place", fmt.Sprint(second.Name, second.Cwd, second.Branch), fmt.Sprint("work", first.Cwd, first.Branch))
	equal(u, "the uncommitted work", u.sh(second.Cwd, showStatus), "?? half.txt")
	u.holds(u.ConfigFile("jobs", second.ID, "state.json").Raw, "sonnet", "acceptEdits", "Edit only: *.txt, *.sh")
	u.says(1, "already been superseded", "relay", "--from", first.ID)

	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. Finish with SCENARIO:commit:third")
	u.sh(second.Cwd, "git add half.txt && git commit -qm Half")
	u.logs(second.ID, "added second.txt")
	third := u.sees(u.launch(u.Repo, "relay", "--from", "work"), "has every commit", func(r row) bool {
		return r.Verdict == "ready" && r.Ahead == 3
	})
	equal(u, "whether the idle session was asked", u.wasAsked(second.ID), false)
	equal(u, "whether the busy one was", u.wasAsked(first.ID), true)
	equal(u, "the hop", third.Hop, 3)
	equal(u, "the requests", u.handoffsAsked(), 2)
	text := contents(third.Handoff)
	for _, once := range []string{"Half way. SCENARIO:ramp", "Keep the old flag. The token is [masked]"} {
		equal(u, "the number of "+once, strings.Count(text, once), 1)
	}
	equal(u, "whether our own messages travel", strings.Contains(text, "[handoff-tui"), false)
	u.does("land", "work", "--yes", "--no-gate")
	equal(u, "what landed", u.sh(u.Repo, "ls *.txt"), "half.txt second.txt third.txt")
	equal(u, "whether the worktree is left", exists(third.Cwd), false)
	equal(u, "the lines of the table", strings.Count(u.does("status"), " work"), 1)
	u.does("cleanup", "--landed", "--yes")
	equal(u, "the rows after a cleanup", len(u.rows()), 0)
}

func writeOnly(u user) {
	r := u.resting()
	path := strings.TrimSpace(u.in(u.Repo, "new", "--from", r.ID).Stdout)
	u.holds(contents(path), "Part of the work is committed.", "next_action: Go on with SCENARIO:ramp", "hop: 1")
	equal(u, "its state", u.listed(path).State, "waiting")
	u.Until("it goes on", func() bool {
		_, after, _ := strings.Cut(u.does("logs", r.ID), "No successor takes over")
		return strings.Contains(after, "sleep 0.3")
	})
	equal(u, "the rows", len(u.rows()), 1)
	equal(u, "its verdict", u.row(r.ID).Verdict, "working")
}

func deadSessionHandsOff(u user) {
	u.Script("serve", `echo half >half.txt; echo $$ >"$HOME/pid"; exec sleep 600`, "")
	first := u.launch(u.Repo, "relay", u.handoff("work", "run:serve"))
	u.Until("its command runs", func() bool { return strings.HasSuffix(contents(filepath.Join(u.Home, "pid")), "\n") })
	command := decode[int](u, contents(filepath.Join(u.Home, "pid")))
	u.configure("rescue = false")
	worker := u.WorkerPID(first)
	u.signal(u.DaemonPID(), syscall.SIGKILL)
	u.signal(worker, syscall.SIGKILL)
	u.becomes(first, "dead")
	u.Script("serve", "git add half.txt && git commit -qm Half", "")
	u.Write(u.mock(script.HandoffAnswer), " ")

	r := u.in(u.Repo, "relay", "--from", first)
	u.holds(r.Stderr, "built from the log and from git")
	second := u.becomes(u.handedOn(first), "ready")
	u.holds(contents(second.Handoff), "No model could write", "## Uncommitted files\n\n```text\nhalf.txt", "run:serve")
	_, runs := proc.Inspect(command)
	equal(u, "whether the old command still runs", runs, false)
}

func foreignHandsOff(u user) {
	u.Write("diary.md", "mine\n")
	u.Script("draft", "echo half >half.txt", "")
	inMain := u.Start(u.Repo, "in-main", "run:draft", "--model", "haiku", "--disallowedTools", "WebFetch")
	u.becomes(inMain, "done")
	inOwn := u.Start(u.Repo, "in-own", "run:draft", "--worktree", "own")
	own := u.becomes(inOwn, "blocked")
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:text")

	beside := u.becomes(u.launch(u.Repo, "relay", "--from", inMain), "done")
	equal(u, "the branch beside the main checkout", beside.Branch, "handoff/in-main")
	equal(u, "what went along", u.sh(beside.Cwd, showStatus), "?? half.txt")
	u.holds(u.ConfigFile("jobs", beside.ID, "state.json").Get("respawnFlags").Raw, "haiku", "manual", "WebFetch")
	u.holds(contents(beside.Handoff), "SCENARIO:run:draft")

	inPlace := u.becomes(u.launch(u.Repo, "relay", "--from", inOwn), "blocked")
	equal(u, "the place of a worktree's successor", inPlace.Cwd+inPlace.Branch, own.Cwd+own.Branch)
	equal(u, "the old processes", u.LiveWorker(inMain)+u.LiveWorker(inOwn), 0)
}

func failedLaunchGoesOn(u user) {
	r := u.resting()
	u.says(1, "did not start", "relay", "--from", r.ID, "--permission-mode", "odd")
	after := u.becomes(r.ID, "working")
	u.holds(after.Reason, "its handoff failed: the successor did not start")
	equal(u, "the rows", len(u.rows()), 1)
	equal(u, "the requests", u.handoffsAsked(), 1)
}

func failedHopIsRetried(u user) {
	const failsOnce = `[ "$1" = --bg ] && rm "$HOME/fail" 2>/dev/null && exit 1; exec claude "$@"`
	u.configure(handsOffWhenFull + "claude = " + strconv.Quote(u.install("flaky", failsOnce)))
	first := u.launch(u.Repo, "relay", "--task", "SCENARIO:ramp")
	u.Write(filepath.Join(u.Home, "fail"), "")
	u.watch()
	u.handedOn(first)
	equal(u, "whether a launch has failed", exists(filepath.Join(u.Home, "fail")), false)
	u.holds(u.does("logs", first, "--full"), "No successor takes over")
}

// killedHop kills the command after each step of a hop, and runs it again.
func killedHop(u user) {
	killer := u.install("killer", `cd "$HOME/mock"
if rm "kill-before$1" 2>/dev/null; then kill -9 $PPID; exit 1; fi
cd "$OLDPWD"; claude "$@"; code=$?
if rm "$HOME/mock/kill-after$1" 2>/dev/null; then kill -9 $PPID; fi
exit $code`)
	u.configure(fmt.Sprintf("claude = %q\n", killer))
	first := u.resting()
	u.Write(u.mock(script.HandoffHold), "")
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:commit:rest")
	term := u.Terminal(u.Repo, 100, 20, program, "relay", "--from", "work")
	u.Until("the model has the request", func() bool { return u.handoffsAsked() == 1 })
	u.kill(term)
	u.Commit(first.Cwd, "half.txt", "half\n")
	u.Open(script.HandoffGate)
	u.logs(first.ID, "SCENARIO:commit:rest")

	for _, point := range []string{"kill-beforestop", "kill-afterstop", "kill-after--bg"} {
		u.holds(u.row(first.ID).Reason, "handing off")
		u.says(1, "is handing off", "land", "work", "--yes", "--no-gate")
		u.Write(u.mock(point), "")
		equal(u, "the exit code at "+point, u.in(u.Repo, "relay", "--from", "work").Code, -1)
	}
	second := u.becomes(u.launch(u.Repo, "relay", "--from", "work"), "ready")
	equal(u, "who took over", u.row(first.ID).SupersededBy, second.ID)
	equal(u, "the sessions", len(u.Rows("--all")), 2)
	equal(u, "the requests", u.handoffsAsked(), 1)
	equal(u, "the handoffs", u.sh(second.Cwd, "ls "+handoffDir+" | wc -l"), "1")
}

func ownSessionHandsOff(u user) {
	u.Write("diary.md", "mine\n")
	u.Script("draft", "echo half >half.txt", "")
	u.tmux(
		"new-session",
		"-d",
		"-x",
		"200",
		"-y",
		"50",
		"claude",
		"--permission-mode",
		"acceptEdits",
		"SCENARIO:run:draft",
	)
	u.paneShows("The script ran")
	own := u.ownRow("idle")
	u.logs(own.ID, "The script ran")
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:text")

	term := u.dashboard()
	term.Wait("Your own sessions")
	term.Send("H")
	term.Wait("the session stays as it is", "half.txt")
	term.Send("\r")
	term.Wait("handed " + own.Name + " off")
	next := u.becomes(u.rows()[0].ID, "done")
	equal(u, "what went along", u.sh(next.Cwd, showStatus), "?? half.txt")
	equal(u, "what stayed", u.sh(u.Repo, showStatus), "?? diary.md ?? half.txt")
	u.holds(u.ConfigFile("jobs", next.ID, "state.json").Get("respawnFlags").Raw, "acceptEdits")
	equal(u, "whether the user's session was asked", u.wasAsked(u.ownRow("idle").ID), false)
	u.says(1, "has done nothing since", "relay", "--from", own.ID)
}

func ownSessionOutsideARepository(u user) {
	dir := filepath.Dir(u.Write(filepath.Join(u.Home, "notes", "draft.md"), "mine\n"))
	u.Write(filepath.Join(u.ConfigDir, "settings.json"), "{}") // with a default mode there, it offers auto mode
	equal(u, "the error of trusting its folder", u.Trust(dir), nil)
	u.tmux("new-session", "-d", "-x", "200", "-y", "50", "-c", dir,
		"claude", "--permission-mode", "acceptEdits", "SCENARIO:gate:go")
	own := u.ownRow("working")
	u.says(1, "in the middle of a turn", "relay", "--from", own.ID)
	u.Open("go")
	u.ownRow("idle")
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:text")
	u.says(0, "give it no more work", "relay", "--from", own.ID)
	equal(u, "the successor's folder", u.becomes(u.rows()[0].ID, "done").Cwd, dir)
	equal(u, "the user's session", u.ownRow("idle").PID, own.PID)
}

func promptDuringHop(u user) {
	u.Allow()
	first := u.launch(u.Repo, "relay", u.handoff("work", "gateperm:go"), "--name", "work")
	u.logs(first, "Read")
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:text")
	term := u.Terminal(u.Repo, 120, 20, program, "relay", "--from", first)
	term.Wait("after its present step")
	u.Open("go")
	term.Wait("it needs you first")
	u.becomes(first, "needs-you")
	u.does("reply", first, "--choose", "1")
	equal(u, "the exit code", term.Exit(), 0)
	u.becomes(u.handedOn(first), "done")
	equal(u, "the requests", u.handoffsAsked(), 1)
}

func limitDuringHop(u user) {
	u.Subscribe()
	u.configure(handsOffWhenFull)
	u.watch()
	u.LimitUntil(time.Now().Add(time.Hour)) // only the request for a handoff meets it
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:commit:rest")
	first := u.launch(u.Repo, "relay", "--task", "SCENARIO:ramp")
	u.becomes(first, "paused")
	u.says(1, "is handing off", "land", first, "--yes", "--no-gate")
	u.LimitUntil(time.Now())
	u.does("continue", first)
	second := u.becomes(u.handedOn(first), "ready")
	equal(u, "whether our own words travel", strings.Contains(contents(second.Handoff), "usage limit"), false)
}

func hopInMainCheckout(u user) {
	first := u.launch(u.Repo, "relay", u.Write("HANDOFF.md", document("work", "question")), "--cwd", ".")
	u.becomes(first, "needs-you")
	u.does("reply", first, "--choose", "1")
	u.becomes(first, "done")
	u.Write(u.mock(script.HandoffAnswer), "## Next actions\n\n1. SCENARIO:text")
	second := u.becomes(u.launch(u.Repo, "relay", "--from", first), "done") // its first handoff is not its work
	equal(u, "its folder", second.Cwd, u.Repo)
	u.holds(contents(second.Handoff), "Asked: Which database", "Answered: ")
}
