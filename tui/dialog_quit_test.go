package tui

import (
	"errors"
	"testing"
)

// withSlowAnswer leaves an approval on its way in the background, until the test closes the fake's hold.
func withSlowAnswer(t *testing.T) *screen {
	s := withRequest(t, permissionRequest)
	s.fake.hold = make(chan struct{})
	s.pressNow("1 esc")
	return s
}

// exited checks that the dashboard has quit, and what it then prints.
func (s *screen) exited(want string) {
	s.t.Helper()
	if !s.hasQuit {
		s.t.Fatalf("it has not quit:\n%s", s)
	}
	got := ""
	if err := s.exit(); err != nil {
		got = err.Error()
	}
	if got != want {
		s.t.Fatalf("it prints %q, not %q", got, want)
	}
}

func TestQuitIsImmediateWithoutATask(t *testing.T) {
	for _, keys := range []string{"q", "? ctrl+c", "r ctrl+c"} {
		s := open(t, fleet(t), 120, 30)
		s.pressNow(keys)
		s.exited("")
	}
}

func TestQuitWaitsForAnAnswerOnItsWay(t *testing.T) {
	for _, keys := range []string{"q", "q q", "ctrl+c"} {
		s := withSlowAnswer(t)
		s.pressNow(keys)
		s.wants("Quitting", "│ … answering auth-refresh", "x interrupt")
		if s.hasQuit {
			t.Fatalf("%s did not wait", keys)
		}
		close(s.fake.hold)
		s.finish()
		s.called(`Reply 7c5dcf5d "" [{[1] }] token=t1`)
		s.exited("")
	}
}

func TestInterruptedTaskIsPrinted(t *testing.T) {
	for _, keys := range []string{"q x", "ctrl+c ctrl+c"} {
		s := withSlowAnswer(t)
		s.pressNow(keys)
		s.exited("answering auth-refresh was interrupted")
	}
}

func TestInterruptedTaskKeepsItsOwnAccount(t *testing.T) {
	s := withRequest(t, permissionRequest)
	s.fake.hold = make(chan struct{})
	s.fake.err = errors.New("nothing was sent")
	s.pressNow("1 ctrl+c x")
	s.exited("answering auth-refresh was interrupted: nothing was sent")
}

func TestTaskThatFailsWhileQuittingIsPrinted(t *testing.T) {
	s := withRequest(t, permissionRequest)
	s.fake.err = errors.New("it did not arrive")
	s.pressNow("1 esc q")
	s.finish()
	s.exited("answering auth-refresh failed: it did not arrive")
}

func TestTaskThatASignalInterruptsIsPrinted(t *testing.T) {
	if err := withSlowAnswer(t).exit(); err == nil || err.Error() != "answering auth-refresh was interrupted" {
		t.Fatalf("it prints %v", err)
	}
}

func TestEscStays(t *testing.T) {
	s := withSlowAnswer(t)
	s.pressNow("q esc")
	close(s.fake.hold)
	s.finish()
	s.wants("✓ delivered to auth-refresh")
	if s.hasQuit {
		t.Fatal("it quit")
	}
}
