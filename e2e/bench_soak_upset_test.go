//go:build e2e && linux

package e2e

import (
	"context"
	"math/rand/v2"
	"syscall"
	"time"

	"handoff-tui/internal/role"
	"handoff-tui/internal/testbed"
)

// The streams of random numbers beside those of the jobs.
const (
	roleStream  = -1
	upsetStream = -2
)

func (s *soak) openDashboard() *testbed.Terminal {
	term := s.Terminal(s.Repo, 120, 30, product)
	term.Wait("Successors")
	return term
}

func (s *soak) quit(term *testbed.Terminal) {
	term.Send("q")
	if code := term.Exit(); code != 0 {
		s.fail("", "a dashboard exited with %d:\n%s", code, term.Screen())
	}
}

// passRole moves the supervisor's role round: from the veteran, a dashboard that lives throughout, to two others and
// to the detached process. The veteran gives way by being suspended.
func (s *soak) passRole(ctx context.Context, veteran *testbed.Terminal) {
	random := s.random(roleStream)
	for s.browse(ctx, random, veteran, 30) {
		first := s.openDashboard()
		s.signal("the veteran", veteran.PID(), syscall.SIGSTOP)
		second := s.openDashboard()
		for _, term := range []*testbed.Terminal{first, second} {
			s.browse(ctx, random, term, 2+random.IntN(10))
			if random.IntN(2) == 0 {
				s.quit(term)
			} else {
				s.kill("a dashboard", term.PID())
			}
		}
		for range 3 {
			pause(ctx, random, 15*time.Second)
			if holder := s.Supervisor(); holder.Kind == role.Background {
				s.kill("the supervisor", holder.PID)
			}
		}
		pause(ctx, random, 10*time.Second)
		s.signal("the veteran", veteran.PID(), syscall.SIGCONT)
	}
}

// browse presses keys that change nothing, about one in a second, and reports whether the soak goes on.
func (s *soak) browse(ctx context.Context, random *rand.Rand, term *testbed.Terminal, presses int) bool {
	keys := []string{"j", "j", "k", "\t", "\t", "2", "3", "1", "1"}
	for range presses {
		if !pause(ctx, random, 2*time.Second) {
			return false
		}
		term.Send(keys[random.IntN(len(keys))])
	}
	return true
}

// upset kills the agent's processes, and sets usage limits.
func (s *soak) upset(ctx context.Context) {
	random := s.random(upsetStream)
	for pause(ctx, random, 20*time.Second) {
		switch random.IntN(8) {
		case 0:
			s.kill("the daemon", s.LiveDaemon())
		case 1: // nothing restarts this worker, so its session is dead
			s.kill("the daemon", s.LiveDaemon())
			s.killWorker(random)
		case 2, 3, 4:
			s.killWorker(random)
		default:
			s.note("", "a usage limit begins")
			s.LimitUntil(time.Now().Add(6 * time.Second))
		}
	}
}

// killWorker prefers a session that is in its turn.
func (s *soak) killWorker(random *rand.Rand) {
	rows := s.Rows()
	random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
	victim := -1
	for i, r := range rows {
		if r.PID != 0 && (victim < 0 || r.Status == "busy") {
			victim = i
		}
	}
	if victim >= 0 {
		s.note(rows[victim].Name, "the worker of %s is killed", rows[victim].ID)
		s.mu.Lock()
		s.deaths[rows[victim].Name]++
		s.mu.Unlock()
		s.kill("a worker", rows[victim].PID)
	}
}

func (s *soak) kill(what string, pid int) {
	if s.signal(what, pid, syscall.SIGKILL) {
		s.count("kills of " + what)
	}
}

// signal reports whether there was such a process.
func (s *soak) signal(what string, pid int, signal syscall.Signal) bool {
	if pid <= 0 || syscall.Kill(pid, signal) != nil {
		return false
	}
	s.note("", "%s, pid %d: %s", what, pid, signal)
	return true
}
