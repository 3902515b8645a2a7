package branch

import (
	"context"
	"strings"
	"sync"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
)

const (
	mostLogs    = 4 // failed checks whose log is read
	endLines    = 40
	longestLine = 300 // bytes
)

// Feedback is what others have to say of a pull request. It is read on demand, never while watching.
type Feedback struct {
	Failures []Failure
	forge.Discussion
}

// Failure is a failed check, with the gist of what its failed steps wrote if that can be had.
type Failure struct {
	forge.Check
	Excerpt agent.Excerpt // the lines that say why
	End     []string      // the last lines
	LogErr  error
}

// readLog keeps little, since a log is large and the dashboard draws from this again and again.
func (f *Failure) readLog(ctx context.Context, from forge.Forge) {
	var log string
	log, f.LogErr = from.Log(ctx, f.Check)
	f.Excerpt = agent.ExcerptOf(log)
	lines := strings.Split(log, "\n")
	for _, line := range lines[max(len(lines)-endLines, 0):] {
		f.End = append(f.End, strings.Clone(text.Clip(line, longestLine)))
	}
}

// ForgeOf finds the forge of a repository that is known to have one.
func ForgeOf(ctx context.Context, cfg config.Config, checkout git.Checkout) (forge.Forge, error) {
	refs, err := ReadRefs(ctx, checkout)
	if err != nil {
		return nil, err
	}
	f, err := forge.Locate(cfg.Env, refs)
	if f == nil && err == nil {
		err = refusal.New("its remote is no longer on GitHub", "correct the remote's address, or set GH_REPO")
	}
	return f, err
}

// ReadFailures lists the checks that have failed at a branch's tip, and reads their logs side by side.
func ReadFailures(ctx context.Context, f forge.Forge, r *Reading) []Failure {
	if r.Checks() != forge.Failed {
		return nil
	}
	checks := r.Pull.ChecksWith(forge.Failed)
	failures := make([]Failure, len(checks))
	var reading sync.WaitGroup
	logs := 0
	for i, check := range checks {
		failures[i].Check = check
		if check.Job != "" && logs < mostLogs {
			logs++
			reading.Go(func() { failures[i].readLog(ctx, f) })
		}
	}
	reading.Wait()
	return failures
}

// ReadFeedback asks for nothing that the pull request is known not to have.
func ReadFeedback(ctx context.Context, f forge.Forge, r *Reading) (feedback Feedback, err error) {
	var reading sync.WaitGroup
	reading.Go(func() { feedback.Failures = ReadFailures(ctx, f, r) })
	if p := r.Pull; p.hasDiscussion() || p.Review == forge.ChangesRequested {
		feedback.Discussion, err = f.Discussion(ctx, p.Number)
	}
	reading.Wait()
	return feedback, err
}
