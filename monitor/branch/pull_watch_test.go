package branch

import (
	"testing"
	"time"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/refusal"
)

func TestThePauseBetweenTwoQuestionsToAForge(t *testing.T) {
	const every = 30 * time.Second
	tried, failure := time.Now(), refusal.New("offline", "wait")
	limited := pullMemory{NotBefore: tried.Add(time.Hour / 2)}
	for what, c := range map[string]struct {
		memory  pullMemory
		result  forge.Result
		oneShot bool
		want    time.Duration
	}{
		"after a change":           {want: every},
		"while it is undecided":    {memory: pullMemory{Undecided: 1}, want: soon},
		"if it stays undecided":    {memory: pullMemory{Undecided: triesSoon + 1}, want: every},
		"after a quiet while":      {memory: pullMemory{Quiet: quietAnswers}, want: 2 * every},
		"after a quiet day":        {memory: pullMemory{Quiet: 300}, want: slowest * every},
		"while checks run":         {memory: pullMemory{Quiet: 300}, result: forge.Pending, want: 2 * every},
		"for a command":            {memory: pullMemory{Quiet: 300}, oneShot: true, want: every},
		"after three failures":     {memory: pullMemory{Failure: failure, Failures: 3}, want: 4 * every},
		"near the rate limit":      {memory: limited, want: time.Hour / 2},
		"for a command, near that": {memory: limited, oneShot: true, want: time.Hour / 2},
	} {
		m, p := c.memory, pace{every: every, asking: AskWhenDue, oneShot: c.oneShot}
		m.Tried = tried
		m.Branches = map[string]pullEntry{"fix": {At: tried, Pull: &Pull{PullRequest: forge.PullRequest{Result: c.result}}}}
		wanted, due := map[string]want{"fix": {}}, tried.Add(c.want)
		if p.due(m, wanted, due.Add(-time.Millisecond)) || !p.due(m, wanted, due) {
			t.Errorf("%s it is not %s", what, c.want)
		}
	}
}
