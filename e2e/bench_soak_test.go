//go:build e2e && linux

package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

var (
	soakFor   = flag.Duration("soak", 0, "how long BenchmarkSoak starts new jobs; it is skipped without this")
	soakSeed  = flag.Uint64("soak.seed", 0, "picks the jobs and the kills, though not their timing; 0 takes a new one")
	soakLanes = flag.Int("soak.lanes", 4, "how many jobs are under way at a time")
)

// soak is one run of BenchmarkSoak.
type soak struct {
	*testbed.Bed
	b     *testing.B
	seed  uint64
	began time.Time

	mu     sync.Mutex
	jobs   []*soakJob
	counts map[string]int
	deaths map[string]int // how often a worker was killed, by job
	notes  []soakNote

	status soakStatus
}

// soakNote is a line of the journal. One that names no job concerns them all.
type soakNote struct{ job, text string }

// BenchmarkSoak takes jobs from a handoff to the remote's base, while processes of every kind are killed and the
// supervisor's role moves. It then checks from the agent's and git's own records that nothing was doubled or lost.
func BenchmarkSoak(b *testing.B) {
	if *soakFor == 0 {
		b.Skip("give -soak 30m")
	}
	s := newSoak(b)
	fmt.Printf("\n-soak.seed %d\n", s.seed)
	veteran := s.openDashboard()
	ctx, cancel := context.WithTimeout(b.Context(), *soakFor)
	defer cancel()
	var users, upsets sync.WaitGroup
	for lane := range *soakLanes {
		users.Go(func() { s.runJobs(ctx, lane) })
	}
	upsets.Go(func() { s.passRole(ctx, veteran) })
	upsets.Go(func() { s.upset(ctx) })
	s.measure(veteran.PID())
	upsets.Wait()
	users.Wait()
	s.quit(veteran)
	s.checkAll()
	s.printCounts()
}

func newSoak(b *testing.B) *soak {
	s := &soak{Bed: standinBed(b), b: b, seed: *soakSeed, began: time.Now()}
	s.counts, s.deaths = map[string]int{}, map[string]int{}
	if s.seed == 0 {
		s.seed = rand.Uint64N(1e6) + 1
	}
	b.Cleanup(func() { endStrays(s.Home) })
	s.Subscribe()
	s.AllowSupervisor()
	// The real CLI takes this long to start a session, and its command outlives one of ours that is killed meanwhile.
	slowCLI := s.writeProgram(filepath.Join(s.Bin, "slow-claude"), `[ "$1" != --bg ] || sleep 0.7; exec claude "$@"`)
	s.Configure(fmt.Sprintf("handoff_at = \"70k\"\nremote_every = \"5s\"\nclaude = %q\n", slowCLI))
	s.Commit(s.Repo, ".gitignore", ".env\n.claude/\n")
	s.Commit(s.Repo, ".handoff-tui.toml", "gates = [\"sleep 0.1; test -f main.go\"]\ncopy = [\".env\"]\n")
	s.Git(s.Repo, "push", "-q")
	s.addCI()
	s.plantEvidence()
	return s
}

// writeProgram writes a shell script, and gives its path.
func (s *soak) writeProgram(path, text string) string {
	path = s.Write(path, "#!/bin/sh\n"+text+"\n")
	if err := os.Chmod(path, 0o755); err != nil {
		s.b.Fatal(err)
	}
	return path
}

// random gives each goroutine a sequence of its own.
func (s *soak) random(stream int) *rand.Rand { return rand.New(rand.NewPCG(s.seed, uint64(stream))) }

// pause waits for a random time up to a limit, and reports whether the soak goes on.
func pause(ctx context.Context, random *rand.Rand, limit time.Duration) bool {
	return proc.Sleep(ctx, time.Duration(random.Int64N(int64(limit))))
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// total adds up the counts whose names begin alike.
func (s *soak) total(prefix string) (sum int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for what, n := range s.counts {
		if strings.HasPrefix(what, prefix) {
			sum += n
		}
	}
	return sum
}

// note adds to the journal, which -v prints as it grows.
func (s *soak) note(job, format string, args ...any) {
	text := fmt.Sprintf("%s %s %s", time.Now().UTC().Format("15:04:05.000"), job, fmt.Sprintf(format, args...))
	if testing.Verbose() {
		fmt.Println(text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, soakNote{job, text})
}

// fail prints a fault with the end of its job's journal, since the log of a benchmark is cut after ten lines.
func (s *soak) fail(job, format string, args ...any) {
	const shown = 30
	s.b.Fail()
	s.mu.Lock()
	defer s.mu.Unlock()
	var journal, pending []string
	for _, n := range s.notes {
		if n.job == job || (n.job == "" && journal != nil) {
			pending = append(pending, "    "+n.text+"\n")
		}
		if n.job == job && job != "" {
			journal, pending = append(journal, pending...), nil
		}
	}
	journal = journal[max(0, len(journal)-shown):]
	fmt.Printf("FAULT %s: %s\n%s", job, fmt.Sprintf(format, args...), strings.Join(journal, ""))
}

// textOf is that of a file that may be absent.
func textOf(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
