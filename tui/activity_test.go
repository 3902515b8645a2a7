package tui

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/exp/golden"

	"handoff-tui/internal/activity"
)

func (f *fakeClient) Activity() ([]activity.Entry, error) { return f.activity, f.readErr }

func (f *fakeClient) MarkActivitySeen(seq int) { f.record("seen activity %d", seq) }

// night opens a dashboard on five entries, of which the last three are new.
func night(t *testing.T, width, height int) *screen {
	state := fleet(t)
	state.Activity = activity.Count{Last: 5, Seen: 2}
	ready := state.Rows[2]
	s := open(t, state, width, height)
	s.fake.activity = []activity.Entry{
		{Kind: activity.Landed, ID: "0badc0de", Name: "old-cache", Text: "landed in main as 3f9c2ab"},
		{Kind: "paused", ID: ready.ID, Name: ready.Name, Text: "paused", Reason: "usage limit; goes on at 03:00"},
		{
			Kind: activity.Continued, ID: ready.ID, Name: ready.Name, Unasked: true,
			Text: "told to go on", Reason: "its usage limit has lifted",
		},
		{Kind: "rescue", Unasked: true, Text: "started a new daemon", Reason: "the daemon crashed under 3 sessions"},
		{Kind: "ready", ID: ready.ID, Name: ready.Name, Text: "finished, and is ready to land", Reason: "5 commits, pushed"},
	}
	for i := range s.fake.activity {
		s.fake.activity[i].Seq, s.fake.activity[i].At = i+1, noon.Add(time.Duration(i-5)*4*time.Hour)
	}
	return s
}

func TestActivityScreen(t *testing.T) {
	s := night(t, 80, 16)
	s.press("3 j j")
	golden.RequireEqual(t, s.String())
}

func TestNewActivityIsCountedUntilTheUserLooks(t *testing.T) {
	s := night(t, 120, 30)
	s.wants("3 Activity 3 new")
	s.press("3")
	s.called("seen activity 5")
	if screen := s.String(); strings.Contains(screen, "3 new") || strings.Count(screen, "• ") != 3 {
		t.Errorf("the count should go, and the marks stay:\n%s", screen)
	}

	later := *s.snapshot
	later.Activity.Last = 6
	s.fake.activity = append(s.fake.activity, activity.Entry{Seq: 6, At: noon, Text: "died"})
	s.take(&later)
	s.wants("3 Activity 1 new", "▸•", "died")
	s.called()
	s.press("1")
	s.called("seen activity 6")
}

func TestEnterGoesToTheRowOfAnEntry(t *testing.T) {
	s := night(t, 120, 30)
	s.press("3 j enter")
	s.wants("this entry is about no session")
	s.press("G enter")
	s.wants("old-cache has no row any more")
	s.press("/ l i f t e d enter enter")
	if r := s.successors.row(); s.view != successorsView || r.Name != "rate-limits" {
		t.Errorf("view %d shows %s", s.view, r.Name)
	}
}

func TestActivityWithNothingToShow(t *testing.T) {
	s := open(t, fleet(t), 80, 24)
	s.press("3 enter m z y")
	s.wants("Nothing has happened yet")

	s = open(t, fleet(t), 80, 24)
	s.fake.readErr = errors.New("permission denied")
	s.press("3")
	s.wants("cannot be read", "permission denied")
}
