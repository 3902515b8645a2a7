package branch

import (
	"errors"
	"os"
	"testing"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func TestACommandEndsThoughGitKeepsFailing(t *testing.T) {
	c := Channel{reading: &Reading{Err: os.ErrDeadlineExceeded}}
	if c.Due(nil, &Repo{}, true) || !c.Due(nil, &Repo{}, false) {
		t.Error("a failure is to be tried again by the dashboard alone")
	}
}

func TestARemoteThatFailsIsAskedLessAndLessOften(t *testing.T) {
	bed := testbed.New(t)
	cfg, err := config.Load(bed.Env, bed.Repo)
	away := bed.Remote + ".away"
	if err := errors.Join(err, os.Rename(bed.Remote, away)); err != nil {
		t.Fatal(err)
	}
	checkout, _ := git.Locate(bed.Repo)
	repo := NewRepo(cfg, checkout)
	repo.watched = true
	repo.Recheck()
	repo.RefsTask(func() {})(t.Context())()
	askAfter := func(pause time.Duration) {
		t.Helper()
		due := repo.Remote.Tried.Add(pause)
		if repo.remoteDue(due.Add(-time.Second), false) || !repo.remoteDue(due, false) {
			t.Fatalf("after %d failures the pause is not %s", repo.Remote.Failures, pause)
		}
		if ask := repo.RemoteTask(due, false); ask != nil { // a remote on this machine that is unchanged is not asked
			ask(t.Context())()
		}
	}
	repo.RemoteTask(time.Now(), false)(t.Context())()
	for _, minutes := range []time.Duration{1, 2, 4, 8, 10} {
		askAfter(minutes * time.Minute)
	}
	if err := os.Rename(away, bed.Remote); err != nil {
		t.Fatal(err)
	}
	askAfter(maxBackoff)
	askAfter(cfg.RemoteEvery)
}
