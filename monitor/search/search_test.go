package search

import (
	"slices"
	"testing"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func TestOnMacOSHandoffsArePolledWithoutSearchingForNothing(t *testing.T) {
	bed := testbed.New(t)
	s := &Search{Config: config.Config{Dir: bed.Repo}, Polls: MustPoll("darwin")}
	// tick reports whether a search was due.
	tick := func() bool {
		s.NoteTime(time.Now(), false)
		work := s.Task(func(func(git.Checkout, bool) bool) {}, time.Now())
		if work != nil {
			work(t.Context())()
		}
		return work != nil
	}
	bed.Until("the searches come to rest", func() bool { return !tick() })
	for _, title := range []string{"First", "Edited in place"} {
		bed.Write("HANDOFF.md", "# "+title+"\n\n## Next steps\n\n1. Finish it.\n")
		bed.Until("the searches come to rest", func() bool { return !tick() })
		if found := s.Result().Found; len(found) != 1 || found[0].Title != title {
			t.Fatalf("want %s, got %+v", title, found)
		}
	}
	if watched := slices.Collect(s.Watched()); len(watched) > 0 {
		t.Errorf("it watches %q", watched)
	}
}
