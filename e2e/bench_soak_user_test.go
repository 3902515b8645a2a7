//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	// jobPatience is how long a job may take before it counts as stuck.
	jobPatience = 5 * time.Minute
	lookEvery   = 2 * time.Second
)

// seeThrough does what a job's row calls for, as a user would, until the row has been cleaned up.
func (s *soak) seeThrough(j *soakJob) {
	defer func() { _ = os.Remove(s.handoffOf(j)) }()
	for seen := ""; time.Since(j.began) < jobPatience; time.Sleep(lookEvery) {
		r, listed := s.rowOf(j)
		if now := r.String(); listed && now != seen {
			seen = now
			s.note(j.name, "%s", now)
		}
		switch {
		case listed:
			j.launched = true
			s.attend(j, r)
		case j.launched:
			s.count("jobs finished")
			return
		default:
			s.launch(j)
		}
	}
	r, _ := s.rowOf(j)
	s.fail(j.name, "it is stuck: %s\n%s", r, s.Run(s.Repo, product, "logs", r.ID, "--tail", "12").Stdout)
}

func (s *soak) launch(j *soakJob) {
	args := []string{"relay", s.handoffOf(j), "--name", j.name}
	if j.kind == askingJob {
		args = append(args, "--permission-mode", "manual")
	}
	s.command(j, args...)
}

func (s *soak) attend(j *soakJob, r soakRow) {
	if j.handOff && j.random.IntN(2) == 0 && r.PullRequest.Number == 0 {
		j.handOff = false
		s.command(j, "relay", "--from", r.ID)
		return
	}
	switch r.Verdict {
	case "working":
		s.handOffIfOverdue(j, r)
	case "needs-you":
		s.answer(j, r)
	case "dead":
		s.command(j, "continue", r.ID)
	case "idle", "stopped", "failed":
		s.say(j, r)
	case "ready", "in-review":
		j.handOff = false
		s.land(j, r)
	case "blocked":
		s.fix(j, r)
	case "landed", "done":
		s.tearDown(j, r)
	}
}

// handOffIfOverdue is for a hop that was put off. That is tried again once the context has grown, and a marathon's
// never does.
func (s *soak) handOffIfOverdue(j *soakJob, r soakRow) {
	rests := j.kind == marathonJob && strings.Contains(r.Reason, "sleep")
	if rests && time.Since(j.began) > jobPatience/2 {
		s.count("hops that were put off and made by hand")
		s.command(j, "relay", "--from", r.ID)
	}
}

func (s *soak) answer(j *soakJob, r soakRow) {
	choose := []string{"reply", r.ID, "--request", r.Request.Token, "--choose"}
	switch {
	case r.Request.Kind == "permission" && strings.Contains(r.Request.Text, forbidden):
		s.command(j, append(choose, "2", "Not that one.")...)
	case r.Request.Kind == "permission", r.Request.Kind == "question":
		s.command(j, append(choose, "1")...)
	case !r.ResumesAt.IsZero():
		s.command(j, "continue", r.ID)
	case strings.Contains(r.Reason, "hand"):
		s.command(j, "relay", "--from", r.ID)
	default:
		s.say(j, r)
	}
}

// say sends a text that no other reply has.
func (s *soak) say(j *soakJob, r soakRow) {
	j.replies++
	text := fmt.Sprintf("Go on, please (%d).", j.replies)
	if r.Request.Token != "" {
		s.command(j, "reply", r.ID, text, "--request", r.Request.Token)
		return
	}
	// Nothing binds this text to a request, so after a kill the user reads the log before sending it again.
	for s.mayKill(j, "reply", r.ID, text) == wasKilled {
		time.Sleep(lookEvery)
		if s.timesTold(j, text) > 0 {
			return
		}
	}
}

// fix leaves a followed pull request to the supervisor, unless the session has failed to mend it.
func (s *soak) fix(j *soakJob, r soakRow) {
	if r.PullRequest.Auto && s.timesTold(j, reportOpening) == 0 {
		return
	}
	j.fixes++
	s.command(j, "fix", r.ID, "--yes")
}

func (s *soak) land(j *soakJob, r soakRow) {
	laps := strings.Count(textOf(filepath.Join(r.Cwd, j.name+".txt")), "\n")
	switch {
	case j.kind == marathonJob && laps > 0 && laps < j.laps:
		s.say(j, r)
	case j.discard:
		j.discard = false
		s.discardAndRestore(j, r)
	case len(r.Uncommitted) > 0: // a killed session has skipped a step
		if out, err := s.Output(context.Background(), r.Cwd, "sh", "-c", "git add -A && git commit -m Rest"); err != nil {
			s.note(j.name, "the rest was not committed: %s %v", out, err)
		}
	case j.route == byPush:
		s.command(j, "land", r.ID, "--no-pr", "--yes")
	case j.route == byPull:
		s.command(j, "land", r.ID, "--pr", "--yes")
	case !r.PullRequest.Auto:
		s.command(j, "land", r.ID, "--pr", "--auto", "--yes")
	}
}

// discardAndRestore gives up a job's work, with a file of the user's that is not committed, and takes it all back.
func (s *soak) discardAndRestore(j *soakJob, r soakRow) {
	s.Write(filepath.Join(r.Cwd, draftOf(j)), draftText)
	j.drafted = true
	if !s.command(j, "cleanup", r.ID, "--discard", "--yes") {
		if _, listed := s.rowOf(j); listed {
			return
		}
	}
	time.Sleep(lookEvery)
	s.command(j, "restore", r.ID, "--yes")
	s.count("discarded and restored")
}

// tearDown leaves the worktree of a followed pull request to the supervisor.
func (s *soak) tearDown(j *soakJob, r soakRow) {
	if _, err := os.Stat(r.Cwd); err != nil || !r.PullRequest.Auto {
		s.command(j, "cleanup", r.ID, "--yes")
	}
}
