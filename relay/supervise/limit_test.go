package supervise

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/workspace"
)

var reset = time.Date(2027, 1, 4, 15, 0, 0, 0, time.UTC)

// atLimit has n successors that met one usage limit an hour before its reset.
func atLimit(n int) *monitor.Snapshot {
	s := &monitor.Snapshot{}
	for i := range n {
		s.Rows = append(s.Rows, &monitor.Row{
			ID:        fmt.Sprint(i),
			Record:    &ledger.Record{Handoff: ledger.Source{Digest: "digest"}},
			Workspace: &workspace.Workspace{},
			Session:   &agent.Session{Created: reset.Add(time.Duration(i)*time.Second - 2*time.Hour)},
			Phase:     agent.Asking,
			Log:       &agent.Activity{Last: agent.Entry{At: reset.Add(-time.Hour)}, Turn: agent.Turn{LimitResetsAt: reset}},
		})
	}
	return s
}

// wakings plays the policy second by second, and gives the seconds after which each successor was woken.
func wakings(s *monitor.Snapshot, settings config.Settings, from time.Time) []int {
	var seconds []int
	for second := -5; second < 600; second++ {
		now := from.Add(time.Duration(second) * time.Second)
		for _, a := range wakeAfterLimit(s, settings, now) {
			a.row.Phase, a.row.Log = agent.Done, &agent.Activity{Last: agent.Entry{At: now}}
			seconds = append(seconds, second)
		}
	}
	return seconds
}

func TestSuccessorsAreWokenInTurn(t *testing.T) {
	morning := reset.Add(8 * time.Hour)
	slept, late := atLimit(3), atLimit(3)
	slept.MachineWoke, late.Supervisor.Since = morning, morning
	for name, got := range map[string][]int{
		"at the reset":         wakings(atLimit(3), config.Defaults(), reset),
		"after a sleep":        wakings(slept, config.Defaults(), morning),
		"by a late supervisor": wakings(late, config.Defaults(), morning),
	} {
		if !slices.Equal(got, []int{2, 5, 8}) {
			t.Errorf("%s: after %v seconds", name, got)
		}
	}
}

func TestASupervisorThatWasStoppedAcrossTheResetStillWakesInTurn(t *testing.T) {
	s, clock := atLimit(3), reset.Add(-time.Second)
	e := &executor{now: func() time.Time { return clock }}
	e.withLastGap(s)
	clock = reset.Add(20 * time.Second)
	if got := wakings(e.withLastGap(s), config.Defaults(), clock); !slices.Equal(got, []int{2, 5, 8}) {
		t.Errorf("after %v seconds", got)
	}
}

// In a snapshot, a dash is a paused session, and a letter is one that needs the user after that limit.
func TestEachLimitHasOneAlert(t *testing.T) {
	lifts := map[rune]time.Time{'a': reset, 'A': reset.Add(time.Second), 'b': reset.Add(2 * time.Minute)}
	for _, c := range []struct {
		name      string
		snapshots []string
		apart     time.Duration
		alerts    int
	}{
		{"all at once", []string{"--", "aA"}, time.Second, 1},
		{"one is late", []string{"--", "a-", "aA"}, time.Hour, 1},
		{"two limits", []string{"--", "a-", "ab"}, time.Minute, 2},
		{"the first goes on before the alert is raised", []string{"--", "aa", "-a"}, time.Second, 1},
		{"all do", []string{"--", "aa", "--"}, time.Second, 0},
	} {
		cfg := scratchConfig(t)
		cfg.AlertCommand = []string{"true"}
		for i, limits := range c.snapshots {
			s := atLimit(len(limits))
			s.At, s.Daemon.State = reset.Add(time.Duration(i)*c.apart), daemon.Up
			for j, limit := range limits {
				r := s.Rows[j]
				r.Session.Backend, r.Verdict = cfg.Agents[0], monitor.Paused
				if limit != '-' {
					r.Verdict, r.Cause = monitor.NeedsYou, monitor.CauseLimit
					r.Log.LimitResetsAt = lifts[limit]
				}
			}
			newRecorder(cfg).record(t.Context(), cfg, s, true)
		}
		newRecorder(cfg).state.read(func(told *reported) {
			if len(told.Alerts) != c.alerts {
				t.Errorf("%s: got %v", c.name, told.Alerts)
			}
		})
	}
}

func TestNobodyMovesUpWhileTheLogOfAWokenSuccessorLags(t *testing.T) {
	s := atLimit(2)
	s.Rows[0].Phase = agent.Working
	if got := wakings(s, config.Defaults(), reset); !slices.Equal(got, []int{5}) {
		t.Errorf("after %v seconds", got)
	}
}

func TestManyAreAllWokenWithinAMinute(t *testing.T) {
	if got := wakings(atLimit(100), config.Defaults(), reset); len(got) != 100 || slices.Max(got) > 50 {
		t.Errorf("after %v seconds", got)
	}
}

func TestOnlyOurWaitingSuccessorsAreWoken(t *testing.T) {
	for name, change := range map[string]func(*monitor.Row, *config.Settings){
		"launched by others": func(r *monitor.Row, _ *config.Settings) { r.Record = nil },
		"only landed by us":  func(r *monitor.Row, _ *config.Settings) { r.Record = &ledger.Record{} },
		"stopped on purpose": func(r *monitor.Row, _ *config.Settings) { r.Phase = agent.Stopped },
		"superseded":         func(r *monitor.Row, _ *config.Settings) { r.SupersededBy = "7c5dcf5d" },
		"without its folder": func(r *monitor.Row, _ *config.Settings) { r.Workspace.Missing = true },
		"on_limit is stop":   func(_ *monitor.Row, s *config.Settings) { s.OnLimit = config.StopAtLimit },
	} {
		s, settings := atLimit(1), config.Defaults()
		change(s.Rows[0], &settings)
		if got := wakings(s, settings, reset); len(got) > 0 {
			t.Errorf("%s: woken after %v seconds", name, got)
		}
	}
}

func TestARefusalAfterTheResetIsANewOccasionThatWaits(t *testing.T) {
	s := atLimit(1)
	first := wakeAfterLimit(s, config.Defaults(), reset.Add(time.Hour))[0].key
	s.Rows[0].Log.Last.At = reset.Add(3 * time.Second)
	if second := wakeAfterLimit(s, config.Defaults(), reset.Add(time.Hour))[0].key; second == first {
		t.Errorf("both have the key %q", first)
	}
	if got := wakings(s, config.Defaults(), reset); !slices.Equal(got, []int{35}) {
		t.Errorf("after %v seconds", got)
	}
}
