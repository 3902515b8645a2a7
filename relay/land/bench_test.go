package land_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/relay/land"
)

// BenchmarkLanding lands a commit on a base that has moved, in a repository of 50,000 files, with a gate that does
// nothing.
func BenchmarkLanding(b *testing.B) {
	w := newWorld(b)
	for i := range 50_000 {
		w.Write(fmt.Sprintf("pkg%03d/file%05d.txt", i/100, i), fmt.Sprintln(i))
	}
	w.Git(w.Repo, "add", "-A")
	w.Git(w.Repo, "commit", "-qm", "Grow")
	w.Git(w.Repo, "repack", "-qad")
	w.Git(w.Repo, "push", "-q")
	var dry, landing, teardown time.Duration
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		w.Until("the last worktree is deleted", func() bool {
			left, _ := os.ReadDir(filepath.Join(w.Repo, ".git/handoff-tui/trash"))
			return len(left) == 0
		})
		s := w.finished(fmt.Sprint("work", i))
		// Git reads a file again for as long as it is no older than the index, which a successor's work outlasts.
		made := time.Now().Unix()
		w.Until("the checkout is a second old", func() bool { return time.Now().Unix() > made })
		w.Git(s.dir, "status")
		w.Commit(w.Repo, fmt.Sprint("mine", i), "x")
		w.Git(w.Repo, "push", "-q")
		b.StartTimer()

		began := time.Now()
		l := w.prepare(s.id, land.Options{Gates: []string{"true"}})
		shown := time.Now()
		var landed time.Time
		_, err := l.Run(b.Context(), land.Progress{Begin: func(step string) {
			if strings.HasPrefix(step, "Record") {
				landed = time.Now()
			}
		}})
		w.must(err)
		dry += shown.Sub(began)
		landing += landed.Sub(shown)
		teardown += time.Since(landed)
		if exists(s.dir) {
			b.Fatal("the worktree is still there")
		}
	}
	for unit, total := range map[string]time.Duration{"dry-run-ms": dry, "landing-ms": landing, "teardown-ms": teardown} {
		b.ReportMetric(float64(total.Milliseconds())/float64(b.N), unit)
	}
}
