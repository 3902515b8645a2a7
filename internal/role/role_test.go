package role

import (
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"handoff-tui/internal/ledger"
)

func TestTheFirstFormatNamesAHolderOnlyWhileItIsLocked(t *testing.T) {
	data, _ := os.ReadFile("testdata/holder.json")
	file := In(t.TempDir())
	if err := os.WriteFile(string(file), data, 0o600); err != nil {
		t.Fatal(err)
	}
	if h := file.Holder(); h != (Holder{}) {
		t.Errorf("a file that a kill has left names %+v", h)
	}
	held, err := os.Open(string(file))
	if err != nil || unix.Flock(int(held.Fd()), unix.LOCK_EX) != nil {
		t.Fatal("it cannot be locked: ", err)
	}
	defer held.Close()
	want := Holder{
		Kind: Background, PID: 4121, Start: "88231", Since: time.Date(2027, 1, 4, 9, 12, 40, 0, time.UTC),
		Program: Program{Path: "/usr/local/bin/handoff-tui", Version: "v0.1.0", Written: 1799000000000000000, Inode: 5243},
	}
	if h := file.Holder(); h != want {
		t.Errorf("it names %+v", h)
	}
}

func TestTheRoleGoesToTheBetterClaim(t *testing.T) {
	dir := t.TempDir()
	takes := func(kind Kind, want bool) *Candidate {
		t.Helper()
		c := NewCandidate(In(dir), ledger.Ledger(dir), kind, Program{})
		t.Cleanup(c.Release)
		if ours, err := c.Take(t.Context()); ours != want || err != nil {
			t.Fatalf("a %s: %v, %v", kind, ours, err)
		}
		return c
	}
	takes(Command, true)
	background := takes(Background, true)
	takes(Background, false)
	takes(Command, false)
	dashboard := takes(Dashboard, true)
	takes(Dashboard, false)
	takes(Background, false)
	if err := dashboard.Leave(t.Context()); err != nil || background.Holds() || !dashboard.Holds() {
		t.Fatalf("the dashboard should hold on until another comes: %v", err)
	}
	takes(Background, true).Release()
	takes(Command, true)
}

func TestWhichBinarySupersedes(t *testing.T) {
	running := Program{Path: "/a", Version: "1.9.0", Written: 5, Inode: 1}
	for name, c := range map[string]struct {
		other Program
		want  bool
	}{
		"itself":                      {running, false},
		"an older one in its place":   {Program{"/a", "1.8.0", 4, 2}, true},
		"nothing in its place":        {Program{Path: "/a"}, false},
		"a later release, built once": {Program{"/b", "v1.10.0", 4, 2}, true},
		"an earlier one, just copied": {Program{"/b", "1.8.0", 6, 2}, false},
		"a later build":               {Program{"/b", "(devel)", 6, 2}, true},
		"an earlier build":            {Program{"/b", "(devel)", 4, 2}, false},
	} {
		if got := c.other.Supersedes(running); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

// The pid is this test's own, so a signal would end it.
func TestAPidThatHasBeenReusedGetsNoSignal(t *testing.T) {
	for _, start := range []string{"", time.Unix(7, 0).UTC().Format(time.ANSIC)} {
		if err := (Holder{Kind: Background, PID: os.Getpid(), Start: start}).Stop(t.Context()); err == nil {
			t.Errorf("the start %q was accepted", start)
		}
	}
}
