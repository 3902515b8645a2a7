package logs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
)

// plainAgent keeps its conversation as lines of text, and ends a turn with "done".
type plainAgent struct {
	agent.Backend
	path string
}

func (a plainAgent) Transcript(*agent.Session) string { return a.path }

func (plainAgent) CompactsAt(*agent.Session, *agent.Activity) int      { return 0 }
func (plainAgent) Subagents(string, []agent.Subagent) []agent.Subagent { return nil }

func (plainAgent) Decode(t *agent.Transcript, line []byte) {
	said := strings.TrimSpace(string(line))
	t.Entries = append(t.Entries, agent.Entry{Kind: agent.Message, Text: said})
	t.TurnOver = said == "done"
}

func TestTheChannelFollowsTheTranscriptOfAnyAgent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "transcript")
	session := &agent.Session{Backend: plainAgent{path: path}, PID: 1}
	var channel Channel
	var conversation []byte
	for _, said := range []string{"thinking", "done"} {
		conversation = append(conversation, said+"\n"...)
		if err := os.WriteFile(path, conversation, 0o600); err != nil {
			t.Fatal(err)
		}
		if log := channel.Read(session, time.Now()); log.Last.Text != said || log.TurnEnded() != (said == "done") {
			t.Errorf("after %q it reads %+v", said, log)
		}
	}
}
