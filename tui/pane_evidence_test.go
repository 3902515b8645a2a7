package tui

import (
	"strings"
	"testing"

	"handoff-tui/monitor"
)

func TestUncommittedFilesComeBeforeALanding(t *testing.T) {
	r := row("0badcafe", "draft", "shop", "handoff/draft", monitor.Ready, "1 uncommitted file", 0)
	r.Branch.Dirty = []string{"draft.txt"}
	if next := nextStep(snapshot(r), r); !strings.HasPrefix(next, "commit its files") {
		t.Errorf("the next step is %q", next)
	}
}
