package relay

import (
	"context"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
)

const lostHeading = "\n\nThe user sent the following earlier, and it never reached you:\n\n"

// Lost picks those of the user's queued messages whose process has ended. It is pure.
func Lost(s *agent.Session, queued []agent.Entry) []string {
	var lost []string
	for _, e := range queued {
		processEnded := !s.Live() || e.At.Before(s.RunsSince)
		if words := UsersWords(e.Text); processEnded && words != "" {
			lost = append(lost, words)
		}
	}
	return lost
}

// readQueued gives the messages near the end of a session's log that have not reached its model.
func readQueued(s *agent.Session) []agent.Entry {
	const entries, reach = 200, 8 << 20
	t, err := s.Tail(entries, reach)
	if err != nil {
		return nil
	}
	return t.Queued
}

// withLost adds a session's lost messages to a text. Once its log holds that text, they no longer count as queued. A
// marked text gets none, since it may quote other people, whose words could then not be told from the user's.
func withLost(s *agent.Session, text string) string {
	if strings.HasPrefix(text, markerPrefix) {
		return text
	}
	lost := slices.DeleteFunc(Lost(s, readQueued(s)), func(words string) bool { return words == text })
	if len(lost) == 0 {
		return text
	}
	return text + lostHeading + strings.Join(lost, "\n\n")
}

// SendLost gives its lost messages to a session whose process the agent itself has restarted.
func SendLost(ctx context.Context, cfg config.Config, id string) error {
	return Reply(ctx, cfg, id, agent.Answer{Text: restarted})
}
