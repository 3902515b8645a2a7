//go:build e2e && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/standin/github"
	"handoff-tui/internal/standin/script"
)

// The evidence comes from the agent's transcripts, a git hook, the remote and GitHub, and never from handoff-tui.

const (
	privateText = "for my eyes only"
	draftText   = "half a thought\n"

	// usageLimit stands among a session's messages where it met one.
	usageLimit = "(a usage limit)"
)

// privateFiles stay uncommitted in the main checkout: one untracked, one tracked, and one ignored that worktrees get.
var privateFiles = []string{"diary.md", "main.go", ".env"}

func draftOf(j *soakJob) string { return j.name + ".draft" }

func (s *soak) commitLog() string { return script.File(s.Home, "commits.log") }

// plantEvidence writes the private files, and a hook that logs each commit of a session with its files.
func (s *soak) plantEvidence() {
	for _, file := range privateFiles {
		s.Write(file, privateText+"\n")
	}
	const hook = `[ -z "$CLAUDECODE" ] || echo $(git show --format='%H|%s|' --name-only) >>`
	s.writeProgram(".git/hooks/post-commit", hook+s.commitLog())
}

type soakCommit struct {
	id, subject string
	files       []string
}

func (s *soak) commitsOf(j *soakJob) (commits []soakCommit) {
	for line := range strings.Lines(textOf(s.commitLog())) {
		if fields := strings.Split(line, "|"); jobName.FindString(line) == j.name {
			commits = append(commits, soakCommit{fields[0], fields[1], strings.Fields(fields[2])})
		}
	}
	return commits
}

// soakSession is what a transcript shows.
type soakSession struct {
	id, job  string
	hop      int
	messages []string // that it was sent, in order
	written  []string // the names of the files that it wrote or edited
}

func (s *soak) sessions() []soakSession { return s.sessionsIn("*") }

func (s *soak) sessionsOf(j *soakJob) []soakSession { return s.sessionsIn("*" + j.name + "*") }

func (s *soak) sessionsIn(folders string) (sessions []soakSession) {
	paths, _ := filepath.Glob(filepath.Join(s.ConfigDir, "projects", folders, "*.jsonl"))
	for _, path := range paths {
		session := soakSession{id: filepath.Base(path)[:8], job: jobName.FindString(path)}
		for line := range strings.Lines(textOf(path)) {
			session.add(gjson.Parse(line))
		}
		if len(session.messages) > 0 {
			_, after, _ := strings.Cut(session.messages[0], "You are hop ")
			_, _ = fmt.Sscan(after, &session.hop) // 0 fails the check of the launches
			sessions = append(sessions, session)
		}
	}
	return sessions
}

func (session *soakSession) add(record gjson.Result) {
	written := record.Get("toolUseResult.filePath").Str
	switch {
	case record.Get("origin.kind").Str == "human":
		session.messages = append(session.messages, strings.TrimSpace(record.Get("message.content").Str))
	case record.Get("attachment.origin.kind").Str == "human":
		session.messages = append(session.messages, strings.TrimSpace(record.Get("attachment.prompt").Str))
	case record.Get("quotaLimits").Exists():
		session.messages = append(session.messages, usageLimit)
	case written != "":
		session.written = append(session.written, filepath.Base(written))
	}
}

// timesTold counts the messages to a job's sessions that open in one way.
func (s *soak) timesTold(j *soakJob, opening string) (times int) {
	for _, session := range s.sessionsOf(j) {
		for _, message := range session.messages {
			if strings.HasPrefix(message, opening) {
				times++
			}
		}
	}
	return times
}

func (s *soak) pulls() (pulls []*github.Pull) {
	s.GitHub(func(state *github.State) { pulls = state.Pulls })
	return pulls
}

func (s *soak) mergedPulls() []*github.Pull {
	return slices.DeleteFunc(s.pulls(), func(p *github.Pull) bool { return p.State != "MERGED" })
}
