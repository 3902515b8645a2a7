//go:build e2e && linux

package e2e

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"
)

// soakRow is what the user reads of `status --json`.
type soakRow struct {
	ID, Name, Verdict, Reason, Cwd string
	Hop                            int
	Uncommitted                    []string
	SupersededBy                   string    `json:"superseded_by"`
	ResumesAt                      time.Time `json:"resumes_at"`
	Request                        struct{ Kind, Text, Token string }
	PullRequest                    struct {
		Number int
		Auto   bool
	} `json:"pull_request"`
}

func (r soakRow) String() string {
	return fmt.Sprintf("%s, hop %d, is %s: %s", r.ID, r.Hop, r.Verdict, r.Reason)
}

// soakStatus is the last `status`, which all lanes share, and how long each command took the last time.
type soakStatus struct {
	mu   sync.Mutex
	at   time.Time
	rows []soakRow

	took sync.Map
}

// rowOf gives a job's newest row, from a reading that began after the job's last command.
func (s *soak) rowOf(j *soakJob) (newest soakRow, listed bool) {
	s.status.mu.Lock()
	defer s.status.mu.Unlock()
	if s.status.at.Before(j.acted) || time.Since(s.status.at) > lookEvery {
		s.status.at = time.Now()
		var all struct{ Successors []soakRow }
		result := s.Run(s.Repo, product, "status", "--json")
		if err := json.Unmarshal([]byte(result.Stdout), &all); err != nil {
			s.b.Fatalf("status gave %+v: %v", result, err)
		}
		s.status.rows = all.Successors
	}
	for _, r := range s.status.rows {
		if r.Name == j.name && (!listed || r.SupersededBy == "") {
			newest, listed = r, true
		}
	}
	return newest, listed
}

// wasKilled is the exit code of a command that a signal has ended.
const wasKilled = -1

// command runs handoff-tui, again after each kill, and reports whether it succeeded.
func (s *soak) command(j *soakJob, args ...string) bool {
	code := s.mayKill(j, args...)
	for code == wasKilled && time.Since(j.began) < jobPatience {
		pause(context.Background(), j.random, 100*time.Millisecond)
		code = s.mayKill(j, args...)
	}
	return code == 0
}

// mayKill runs handoff-tui once, and gives its exit code. One run in three is killed at a random moment.
func (s *soak) mayKill(j *soakJob, args ...string) int {
	verb := args[0]
	if args[1] == "--from" {
		verb += " --from"
	}
	var killAfter time.Duration
	if j.random.IntN(3) == 0 {
		usual, _ := s.status.took.LoadOrStore(verb, 200*time.Millisecond)
		killAfter = 5*time.Millisecond + time.Duration(j.random.Int64N(int64(usual.(time.Duration))))
	}
	began := time.Now()
	code, output := s.runKilled(j, killAfter, args)
	j.acted = time.Now()
	took := j.acted.Sub(began)
	s.note(j.name, "%s: exit %d after %s: %s", strings.Join(args, " "), code, took.Round(time.Millisecond), output)
	switch code {
	case 0:
		s.status.took.Store(verb, min(took, 3*time.Second))
	case wasKilled:
		s.count("kills of " + verb)
	}
	return code
}

// runKilled kills only the command's own process, so that its children run on as they would. Zero lets it finish.
func (s *soak) runKilled(j *soakJob, killAfter time.Duration, args []string) (code int, output string) {
	const patience = 3 * time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), cmp.Or(killAfter, patience))
	defer cancel()
	cmd := exec.CommandContext(ctx, s.Env.Find(product), args...)
	cmd.Dir, cmd.Env = s.Repo, s.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = time.Second
	out, _ := cmd.CombinedOutput() // the exit code says it all
	code = cmd.ProcessState.ExitCode()
	output = strings.Join(strings.Fields(string(out)), " ")
	hung := code == wasKilled && killAfter == 0
	if hung || code > 1 {
		s.fail(j.name, "%q hung or crashed, with the exit code %d: %s", args, code, output)
	}
	return code, output
}
