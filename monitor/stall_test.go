package monitor

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/cache"
	"handoff-tui/internal/proc"
)

// awakeWorld has a daemon, and knows that the machine has not just slept.
func awakeWorld(t *testing.T) *world {
	w := parallelWorld(t)
	newSleepDetector(w.cfg.Cache()).cache.Store(awake{Slept: proc.Slept()})
	w.daemon()
	return w
}

func TestEachCauseOfAStallShowsWhileANeighbourWorks(t *testing.T) {
	w := awakeWorld(t)
	w.want.Screens = false
	healthy, retrying, looping, frozen, silent := w.busy(
		w.Repo,
	), w.busy(
		w.Repo,
	), w.busy(
		w.Repo,
	), w.busy(
		w.Repo,
	), w.busy(
		w.Repo,
	)
	d := w.watch()
	retrying.log(strings.Repeat(requested, 4))
	looping.log(strings.Repeat(called+resulted, 5))
	w.must(frozen.worker.Process.Signal(syscall.SIGSTOP))
	silent.log(requested).quietFor(10 * time.Minute)
	d.await(retrying, Stalled, "API retry 3")
	d.await(looping, Stalled, "same call and result 5 times: Bash make test")
	d.await(frozen, Stalled, "its process is stopped")
	w.expect(silent, Stalled, "quiet for 10m")
	d.await(healthy, Working, "")

	retrying.log(called)
	w.must(frozen.worker.Process.Signal(syscall.SIGCONT))
	d.await(retrying, Working, "Bash: make test")
	d.await(frozen, Working, "")
}

func TestALongToolCallAndABusySubagentAreNoAlarm(t *testing.T) {
	w := awakeWorld(t)
	waiting, delegating := w.busy(
		w.Repo,
	).log(
		called,
	).quietFor(
		20*time.Minute,
	), w.busy(
		w.Repo,
	).log(
		called,
	).quietFor(
		45*time.Minute,
	)
	agent := filepath.Join(strings.TrimSuffix(delegating.transcript(), ".jsonl"), "subagents", "agent-1")
	w.date(w.Write(agent+".meta.json", `{"description":"Survey the repo"}`), longAgo())
	w.Write(agent+".jsonl", called)
	w.expect(waiting, Working, "Bash: make test")
	w.expect(delegating, Working, "subagent: Survey the repo")
	w.date(agent+".jsonl", longAgo())
	w.expect(delegating, Stalled, "quiet for 45m, in subagent")
}

func TestOnlyTheSpinnersTimerChangesForTenMinutes(t *testing.T) {
	w := awakeWorld(t)
	cli := w.claude(`printf '● Starting.\n✢ Fermenting… (%ss · ↓ 7 tokens)\n' $$`)
	j := w.busy(w.Repo).quietFor(10 * time.Minute)
	w.expect(j, Stalled, "quiet for 10m, waiting for the model")
	if w.expect(j, Stalled, ""); len(cli.calls()) != 2 {
		t.Errorf("two commands ran the CLI %d times, want the two looks of the first", len(cli.calls()))
	}
}

func TestALongAnswerIsNoAlarm(t *testing.T) {
	for name, screen := range map[string]string{
		"that scrolls by":          `printf 'line %s\n' $$ 1$$ 2$$ 3$$`,
		"that is being thought of": `printf '✢ Fermenting… (9m · ↓ %s tokens)\n' $$`,
	} {
		t.Run(name, func(t *testing.T) {
			w := awakeWorld(t)
			w.claude(screen)
			j := w.busy(w.Repo).quietFor(10 * time.Minute)
			w.watch().await(j, Working, "")
			w.expect(j, Working, "")
		})
	}
}

func TestScreensOfPastSessionsLeaveTheCache(t *testing.T) {
	w := awakeWorld(t)
	w.claude("exit 1")
	past := w.Write(cache.For[struct{}](w.cfg.Cache(), "screen", "past").Path, "{}")
	w.date(past, time.Now().AddDate(0, 0, -2))
	w.expect(w.busy(w.Repo).quietFor(10*time.Minute), Stalled, "")
	if _, err := os.Stat(past); err == nil {
		t.Error("a screen of two days ago is still cached")
	}
}

func TestWakingFromSleepIsNoAlarm(t *testing.T) {
	w := awakeWorld(t)
	j := w.busy(w.Repo).quietFor(10 * time.Minute)
	o := newObserver(w.cfg, Options{}, false)
	if s := o.pass(depthSweep, true); !is(j, Stalled, "")(s) {
		t.Fatal(describe(s))
	}
	// Whatever kind of pass comes first after the sleep has to notice it.
	o.sleep.checked = longAgo()
	if s := o.pass(depthTask, false); !is(j, Working, "")(s) {
		t.Error(describe(s))
	}
}

func TestACommandLearnsOfASleepFromTheKernel(t *testing.T) {
	cacheDir, now := t.TempDir(), time.Now()
	command := func(at time.Time, slept time.Duration) time.Time {
		return new(newSleepDetector(cache.Folder{Dir: cacheDir})).read(at, slept, false)
	}
	if woke := command(now, 0); !woke.IsZero() {
		t.Errorf("a machine that never slept woke at %s", woke)
	}
	for _, later := range []time.Duration{0, time.Minute} {
		if woke := command(now.Add(later), time.Hour); !woke.Equal(now) {
			t.Errorf("%s after waking, it woke at %s", later, woke)
		}
	}
}

func TestATranscriptIsFollowedThroughAMoveATruncationAndABurst(t *testing.T) {
	w := awakeWorld(t)
	j := w.busy(w.Repo).log(called)
	o := newObserver(w.cfg, Options{}, false)
	last := func() *agent.Activity { return o.pass(depthSweep, true).Row(j.id).Log }
	last()
	const burstMiB = 9 // more than is read at once
	filler := `{"type":"attachment","text":"` + strings.Repeat("x", 1<<20) + "\"}\n"
	if j.log(strings.Repeat(filler, burstMiB), answered); !last().TurnOver {
		t.Error("the end of a burst is not read")
	}
	if w.Write(j.transcript(), prompted); last().Last.Kind != agent.Prompt {
		t.Error("a truncated transcript is not read again")
	}
	moved := w.Write(w.home.Path("projects", "worktree", filepath.Base(j.transcript())), "")
	if w.must(os.Rename(j.transcript(), moved)); last().Path != moved {
		t.Error("a moved transcript is not found")
	}
}
