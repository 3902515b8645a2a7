package ledger

import "testing"

func TestAVersion1ApprovalHoldsForItsCloneAndCommandsAlone(t *testing.T) {
	l := Ledger("testdata/v1")
	if !l.SetupApproved("clone", []string{"npm ci", "make"}) {
		t.Error("the approval is no longer found")
	}
	if l.SetupApproved("other", []string{"npm ci", "make"}) {
		t.Error("it holds for another clone")
	}
	for _, commands := range [][]string{{"npm ci"}, {"make", "npm ci"}, {"npm cimake"}, {"npm ci", "make", ""}} {
		if l.SetupApproved("clone", commands) {
			t.Errorf("it holds for %q", commands)
		}
	}
}
