package branch

import (
	"testing"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/monitor/workspace"
)

func TestABusyWorktreeIsAskedLessOftenWhileNothingChanges(t *testing.T) {
	var c Channel
	repo, subject := &Repo{}, Subject{Busy: true, Workspace: &workspace.Workspace{}}
	// pause grows the log each second, until git is due.
	pause := func(found git.Status) (waited time.Duration) {
		c.noteStatus(found)
		c.status, c.statusAt = found, time.Now()
		c.Observe(subject, repo, false, c.statusAt)
		for c.key = c.wanted; c.key == c.wanted; c.Observe(subject, repo, false, c.statusAt.Add(waited)) {
			waited += time.Second
			subject.LogSize++
		}
		return waited
	}
	clean, edited := git.Status{Head: "a"}, git.Status{Head: "a", Dirty: []string{"main.go"}}
	for i, step := range []struct {
		found   git.Status
		seconds time.Duration
	}{{clean, 15}, {clean, 60}, {clean, 60}, {edited, 15}} {
		if got := pause(step.found); got != step.seconds*time.Second {
			t.Errorf("pause %d is %s, not %d s", i, got, step.seconds)
		}
	}
}

func TestAFinishedWorktreeIsAskedAgainForWhatPeopleEdit(t *testing.T) {
	place := &workspace.Workspace{Own: true, Checkout: git.Checkout{Top: t.TempDir()}}
	repo, subject := &Repo{}, Subject{Workspace: place}
	c := Channel{reading: &Reading{}, statusAt: time.Now()}
	c.Observe(subject, repo, true, c.statusAt)
	c.key = c.wanted
	for _, waited := range []time.Duration{4 * time.Minute, 5 * time.Minute} {
		c.Observe(subject, repo, true, c.statusAt.Add(waited))
		if due := c.key != c.wanted; due != (waited == 5*time.Minute) {
			t.Errorf("after %s git is due: %v", waited, due)
		}
	}
}
