package monitor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent/claude"
)

// runsInATerminal gives a job's conversation a worker of the interactive kind.
func (j *job) runsInATerminal(entrypoint string, status claude.Status) {
	if j.worker.Cmd == nil {
		j.worker = j.w.process()
	}
	j.w.replace(j.workerFile(), fmt.Sprintf(
		`{%s,"kind":"interactive","entrypoint":%q,"sessionId":%q,"name":%q,"cwd":%q,"status":%q}`,
		j.worker.fields(), entrypoint, j.SessionID, j.Name, j.Cwd, status))
}

func TestInteractiveSessionsAreListedApartAndOnlyWatched(t *testing.T) {
	w := parallelWorld(t)
	own := w.job(w.Repo)
	own.log(prompted)
	w.job(w.Repo).runsInATerminal("sdk-cli", claude.Busy)
	verdicts := map[claude.Status]Verdict{claude.Busy: Working, claude.Waiting: NeedsYou, claude.Idle: Idle}
	for status, want := range verdicts {
		own.runsInATerminal("cli", status)
		s := Read(t.Context(), w.cfg, w.want)
		r, err := s.Find(own.Name)
		w.must(err)
		if len(s.Rows) != 0 || len(s.Interactive) != 1 || r.Verdict != want || !s.Daemon.Healthy() {
			t.Errorf(
				"%s: %d rows, %d interactive, %s, daemon %s",
				status,
				len(s.Rows),
				len(s.Interactive),
				r.Verdict,
				s.Daemon.State,
			)
		}
		for _, action := range []Action{Reply, Stop, Continue, Relaunch, Land, Fix, Cleanup} {
			if r.Can(action) == nil {
				t.Errorf("action %d is allowed", action)
			}
		}
	}
}

func TestANarrowReadingOpensOnlyTheLogOfAnInteractiveSessionThatItNames(t *testing.T) {
	w := parallelWorld(t)
	own := w.job(w.Repo)
	own.log(prompted)
	own.runsInATerminal("cli", claude.Idle)
	for query, want := range map[string]bool{own.Name: true, own.SessionID[:4]: true, "another": false} {
		if opened := Read(t.Context(), w.cfg, About(query)).Interactive[0].Log.Path != ""; opened != want {
			t.Errorf("for %s, its log is opened: %v", query, opened)
		}
	}
}

func TestAJobThatIsResumedInATerminalKeepsItsID(t *testing.T) {
	w := parallelWorld(t)
	j := w.finished(w.Repo)
	j.runsInATerminal("cli", claude.Idle)
	s := Read(t.Context(), w.cfg, w.want)
	if len(s.Interactive) != 1 || s.Interactive[0].ID == j.id || s.Row(j.id).Interactive() {
		t.Errorf("the job is %+v, beside %d interactive sessions", s.Row(j.id), len(s.Interactive))
	}
}

func TestAContextThatFillsUpRaisesOneAlert(t *testing.T) {
	w := parallelWorld(t)
	own := w.job(w.Repo)
	own.runsInATerminal("cli", claude.Idle)
	o := newObserver(w.cfg, w.want, false)
	var s *Snapshot
	for _, tokens := range []int{20_000, 150_000, 160_000} {
		own.log(fmt.Sprintf(`{"type":"assistant","message":{"model":"claude-opus-4-6","stop_reason":"end_turn",`+
			`"usage":{"input_tokens":%d},"content":[{"type":"text","text":"Done."}]}}`+"\n", tokens))
		s = o.pass(depthSweep, false)
	}
	alerts := slices.DeleteFunc(s.Events, func(e Event) bool { return !e.Alert })
	if len(alerts) != 1 || alerts[0].Kind != EventContext || !strings.Contains(s.Interactive[0].Reason, "nearly full") {
		t.Errorf("the alerts are %v, and the reason is %q", alerts, s.Interactive[0].Reason)
	}
}

func TestAWatcherIsToldWhenAnInteractiveSessionGetsBusy(t *testing.T) {
	w := parallelWorld(t)
	own := w.job(w.Repo)
	own.runsInATerminal("cli", claude.Idle)
	o := newObserver(w.cfg, w.want, false)
	idle := o.pass(depthSweep, true)
	own.runsInATerminal("cli", claude.Busy)
	if busy := o.pass(depthEvent, false); !busy.differs(idle, false) {
		t.Errorf("no snapshot is published for the change to %s", busy.Interactive[0].Verdict)
	}
}
