package monitor

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestTheLedgerIsReadAgainOnlyIfItChangedBeforeItWasWatched(t *testing.T) {
	w := parallelWorld(t)
	w.record(w.finished(w.worktree("early")))
	s := scheduler{observer: newObserver(w.cfg, Options{}, false)}
	w.date(s.observer.ledger.Ledger.Launches(), longAgo())
	s.snapshot = s.observer.pass(depthSweep, true)
	if s.noteLedger(); s.ledgerChanged {
		t.Error("a ledger that has been still is read again")
	}
	w.record(w.finished(w.worktree("late")))
	if s.noteLedger(); !s.ledgerChanged {
		t.Error("a record that came after the first pass is missed")
	}
}

func TestOnlyOurOwnWorkWaitsForACostlyPass(t *testing.T) {
	s := scheduler{nextPass: time.NewTimer(time.Hour), passed: time.Now(), cost: time.Hour}
	s.afterRest(depthEvent)
	if time.Until(s.nextAt) < time.Hour {
		t.Errorf("it rests until %v", s.nextAt)
	}
	s.soon(depthTask)
	s.afterRest(depthTask)
	if time.Until(s.nextAt) > gatherFor || s.due != depthEvent {
		t.Errorf("the user's pass comes at %v, with the depth %d", s.nextAt, s.due)
	}
}

func TestTheClockKeepsItsPassesWhenItStopsHurrying(t *testing.T) {
	s := scheduler{observer: &observer{}, files: &watcher{err: errors.New("no file events")}}
	waits := []time.Duration{s.untilTick(), s.untilTick(), s.untilTick()}
	s.files.err = nil
	waits = append(waits, s.untilTick(), s.untilTick(), s.untilTick())
	want := []time.Duration{hurriedEvery, hurriedEvery, hurriedEvery, hurriedEvery, daemonEvery, daemonEvery}
	if !slices.Equal(waits, want) || s.tickAt != 2*passEvery {
		t.Errorf("it waits %v, until %v", waits, s.tickAt)
	}
}
