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

// tick reports whether a search was due.
func tick(t *testing.T, s *Search) bool {
	s.NoteTime(time.Now(), false)
	work := s.Task(func(func(git.Checkout, bool) bool) {}, time.Now())
	if work != nil {
		work(t.Context())()
	}
	return work != nil
}

func TestANoisyFolderIsPolledAndItsNoiseCausesNoSearch(t *testing.T) {
	bed := testbed.New(t)
	s := &Search{Config: config.Config{Dir: bed.Repo}}
	watched := func() bool { return slices.Contains(slices.Collect(s.Watched()), bed.Repo) }
	s.SetNoise(Noise{bed.Repo: {".mount"}})
	bed.Until("the searches come to rest", func() bool { return !tick(t, s) })
	bed.Write(".mount", "")
	if tick(t, s) || watched() {
		t.Error("the noise is heard")
	}
	bed.Write("HANDOFF.md", "# Limits\n\n## Next steps\n\n1. Finish it.\n")
	if !tick(t, s) || len(s.Result().Found) != 1 {
		t.Errorf("a new handoff gives %+v", s.Result().Found)
	}
	s.SetNoise(nil)
	if !tick(t, s) || !watched() {
		t.Error("once it is quiet, it is not searched and watched")
	}
}

func TestOnMacOSHandoffsArePolledWithoutSearchingForNothing(t *testing.T) {
	bed := testbed.New(t)
	s := &Search{Config: config.Config{Dir: bed.Repo}, Polls: MustPoll("darwin")}
	bed.Until("the searches come to rest", func() bool { return !tick(t, s) })
	for _, title := range []string{"First", "Edited in place"} {
		bed.Write("HANDOFF.md", "# "+title+"\n\n## Next steps\n\n1. Finish it.\n")
		bed.Until("the searches come to rest", func() bool { return !tick(t, s) })
		if found := s.Result().Found; len(found) != 1 || found[0].Title != title {
			t.Fatalf("want %s, got %+v", title, found)
		}
	}
	if watched := slices.Collect(s.Watched()); len(watched) > 0 {
		t.Errorf("it watches %q", watched)
	}
}
