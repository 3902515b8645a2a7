package testbed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/ledger"
	"handoff-tui/internal/standin"
)

// Seed fills the bed for a benchmark with that many sessions in all, spread over repos repositories, of which Repo is
// the first. The live ones stay busy and write nothing. One in twenty of the others has a worktree and a commit.
func (b *Bed) Seed(sessions, live, repos int) {
	b.t.Helper()
	dirs := []string{b.Repo}
	for len(dirs) < repos {
		repo, _, err := b.AddRepo(context.Background(), fmt.Sprintf("proj-%d", len(dirs)), starterFiles())
		b.must(err)
		dirs = append(dirs, repo)
	}
	template := b.finishedSession()
	for i := range sessions - live {
		name := fmt.Sprintf("past-%04d", i)
		dir, branch := dirs[(i+i/20)%len(dirs)], "main"
		if i%20 == 0 {
			worktree := filepath.Join(b.Home, "worktrees", name)
			b.Git(dir, "worktree", "add", "-qb", name, worktree)
			dir, branch = worktree, name
		}
		b.copySession(template, ledger.NewKey(), dir, branch, name)
		if branch != "main" {
			b.Commit(dir, name+".txt", name+"\n")
		}
	}
	var ids []string
	for i := range live {
		ids = append(ids, b.Start(dirs[i%len(dirs)], fmt.Sprintf("live-%02d", i), "hang"))
	}
	for _, id := range ids {
		b.WorkerPID(id)
	}
}

const templateName = "seed-template"

// sessionFiles is what a finished session leaves on disk.
type sessionFiles struct{ sessionID, transcriptPath, job, transcript string }

// finishedSession runs a short session in Repo, takes its files, and removes it and its daemon.
func (b *Bed) finishedSession() sessionFiles {
	b.t.Helper()
	b.Script(templateName, "git status --short", "")
	id := b.Start(b.Repo, templateName, "run:"+templateName, "--allowedTools", "Bash")
	b.Until(
		"the template is done",
		func() bool { return b.ConfigFile("jobs", id, "state.json").Get("state").Str == "done" },
	)
	b.Run(b.Repo, standin.Name, "daemon", "stop", "--any")

	job := b.ConfigFile("jobs", id, "state.json")
	path := job.Get("linkScanPath").Str
	transcript, err := os.ReadFile(path)
	b.must(errors.Join(err, os.Remove(path), os.RemoveAll(filepath.Join(b.ConfigDir, "jobs", id))))
	return sessionFiles{job.Get("sessionId").Str, path, job.Raw, string(transcript)}
}

var notInSlug = regexp.MustCompile(`[^a-zA-Z0-9]`)

// copySession writes a session's files again under a new id, as if it had run in dir.
func (b *Bed) copySession(from sessionFiles, id, dir, branch, name string) {
	b.t.Helper()
	oldID := from.sessionID[:8]
	sessionID := id + from.sessionID[8:]
	path := filepath.Join(b.ConfigDir, "projects", notInSlug.ReplaceAllString(dir, "-"), sessionID+".jsonl")
	rewrite := strings.NewReplacer(
		from.transcriptPath, path,
		oldID, id,
		templateName, name,
		strconv.Quote(b.Repo), strconv.Quote(dir),
		`"gitBranch":"main"`, `"gitBranch":`+strconv.Quote(branch),
	)
	b.Write(path, rewrite.Replace(from.transcript))
	job, ended := filepath.Join(b.ConfigDir, "jobs", id, "state.json"), time.Now().Add(-time.Hour)
	b.Write(job, rewrite.Replace(from.job))
	b.must(errors.Join(os.Chtimes(path, ended, ended), os.Chtimes(job, ended, ended)))
}
