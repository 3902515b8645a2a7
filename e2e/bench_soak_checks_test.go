//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/proc"
)

// How the messages open that handoff-tui writes, and that may rightly come more than once.
const (
	reportOpening     = "[handoff-tui report]"
	afterLimitOpening = "A usage limit interrupted you"
	afterDeathOpening = "Your process was interrupted"
)

// checkAll runs once every job has been landed and cleaned up, so all work has to be on the remote's base.
func (s *soak) checkAll() {
	s.checkNothingIsLeft()
	for _, j := range s.jobs {
		s.checkLaunches(j)
		s.checkMessages(j)
		s.checkApprovals(j)
		s.checkLaps(j)
		s.checkWork(j)
	}
	s.checkPulls()
	s.checkPrivacy()
}

func (s *soak) checkLaunches(j *soakJob) {
	byHop := map[int][]string{}
	for _, session := range s.sessionsOf(j) {
		byHop[session.hop] = append(byHop[session.hop], session.id)
	}
	for hop := 1; hop <= max(1, len(byHop)); hop++ {
		if len(byHop[hop]) != 1 {
			s.fail(j.name, "hop %d was not launched exactly once: %v", hop, byHop)
		}
	}
}

func (s *soak) checkMessages(j *soakJob) {
	for _, session := range s.sessionsOf(j) {
		for i, message := range session.messages {
			switch {
			case strings.HasPrefix(message, afterLimitOpening):
				s.counts["wakings after a limit"]++
				if session.messages[i-1] != usageLimit {
					s.fail(j.name, "%s was continued twice after one limit", session.id)
				}
			case message == usageLimit:
			case strings.HasPrefix(message, reportOpening), strings.HasPrefix(message, afterDeathOpening):
			case slices.Contains(session.messages[:i], message):
				s.fail(j.name, "%s was told twice: %.80q", session.id, message)
			}
		}
	}
	if told := s.timesTold(j, afterDeathOpening); told > s.deaths[j.name] {
		s.fail(j.name, "it was continued %d times after %d deaths", told, s.deaths[j.name])
	}
	due := j.fixes
	if j.route == byAuto {
		due++
	}
	if told := s.timesTold(j, reportOpening); told > due {
		s.fail(j.name, "it was handed its check %d times, of which %d were due", told, due)
	}
}

func (s *soak) checkApprovals(j *soakJob) {
	ran := textOf(s.ranFile(j))
	cutShort := ran == "" && s.deaths[j.name] > 0
	if j.kind == askingJob && ran != "build\n" && !cutShort {
		s.fail(j.name, "one command was approved, and these ran: %q", ran)
	}
}

// landedText is that of a file on the remote's base, and whether it is there.
func (s *soak) landedText(file string) (string, bool) {
	text, err := s.Output(context.Background(), s.Remote, "git", "show", "main:"+file)
	return text, err == nil
}

func (s *soak) checkLaps(j *soakJob) {
	if j.kind != marathonJob {
		return
	}
	var want []string
	for lap := range j.laps {
		want = append(want, fmt.Sprint("lap ", lap+1))
	}
	got, _ := s.landedText(j.name + ".txt")
	// A session that is stopped within a lap leaves its commit to the next lap, so there may be fewer.
	commits := slices.DeleteFunc(s.commitsOf(j), func(c soakCommit) bool { return !strings.HasPrefix(c.subject, "Lap ") })
	if got != strings.Join(want, "\n") || len(commits) > j.laps {
		s.fail(j.name, "its %d laps came to %q, in %d commits", j.laps, got, len(commits))
	}
}

// checkWork looks on the base for each file that was written, and for what its last commit held.
func (s *soak) checkWork(j *soakJob) {
	want := map[string]string{}
	for _, session := range s.sessionsOf(j) {
		for _, file := range session.written {
			want[file] = ""
		}
	}
	for _, c := range s.commitsOf(j) {
		for _, file := range c.files {
			want[file] = s.Git(s.Repo, "show", c.id+":"+file)
		}
	}
	if j.drafted {
		want[draftOf(j)] = strings.TrimSpace(draftText)
	}
	for file, text := range want {
		if got, landed := s.landedText(file); !landed || !strings.Contains(got, text) {
			s.fail(j.name, "%s is lost: the base has %q in place of %q", file, got, text)
		}
	}
}

func (s *soak) checkPulls() {
	subjects := s.Git(s.Remote, "log", "--format=%s", "main") + "\n"
	opened := map[string]int{}
	for _, p := range s.pulls() {
		job := jobName.FindString(p.Branch)
		if earlier := opened[job]; earlier != 0 {
			s.fail(job, "#%d was opened after #%d", p.Number, earlier)
		}
		opened[job] = p.Number
		if merges := strings.Count(subjects, fmt.Sprintf("(#%d)\n", p.Number)); merges != 1 {
			s.fail(job, "#%d was merged %d times", p.Number, merges)
		}
	}
}

func (s *soak) checkPrivacy() {
	published := []string{s.Git(s.Remote, "cat-file", "--batch-all-objects", "--batch")}
	for _, p := range s.pulls() {
		published = append(published, p.Title, p.Body)
	}
	if strings.Contains(strings.Join(published, ""), privateText) {
		s.fail("", "a private file was pushed")
	}
	for _, file := range privateFiles {
		if text := textOf(filepath.Join(s.Repo, file)); text != privateText+"\n" {
			s.fail("", "the private file %s now holds %q", file, text)
		}
	}
}

// checkNothingIsLeft gives the supervisor and the daemon the time in which they leave by themselves.
func (s *soak) checkNothingIsLeft() {
	const patience = 30 * time.Second
	proc.Until(context.Background(), patience, func() bool { return len(processesOf(s.Home)) == 0 })
	for _, pid := range processesOf(s.Home) {
		s.fail("", "a process is left: %q", textOf(fmt.Sprintf("/proc/%d/cmdline", pid)))
	}
	worktrees, _ := filepath.Glob(filepath.Join(s.Repo, ".claude", "worktrees", "j*"))
	branches := strings.Fields(s.Git(s.Repo, "branch", "--list", "--format=%(refname)", "*/*"))
	for _, left := range append(worktrees, branches...) {
		s.fail(jobName.FindString(left), "%s is left", left)
	}
}
