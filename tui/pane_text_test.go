package tui

import "testing"

func TestASearchKeepsCountWhenMatchesGo(t *testing.T) {
	b := note("go\ngo\ngo", 40).into(nil)
	b.search("go")
	b.jump(2)
	if got := note("go", 40).into(b).position().String(); got != "match 1 of 1" {
		t.Errorf("the position is %q", got)
	}
}
