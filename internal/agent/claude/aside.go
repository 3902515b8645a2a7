package claude

import (
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
)

// outputTags enclose what a slash command or a `!` command has printed.
var outputTags = []string{"local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr"}

// decodeAside takes a record that the CLI writes in the user's name without asking the model, and reports whether this
// is one. No end of a turn follows such a record, so it must not open one.
func decodeAside(t *agent.Transcript, record gjson.Result, said string) bool {
	at := record.Get("timestamp").Time()
	switch {
	case record.Get("isCompactSummary").Bool():
	case strings.HasPrefix(said, "<command-name>"):
		addAside(t, at, commandLine(said))
		if tagged(said, "command-name") == "/clear" { // it begins a new transcript
			t.TurnOver = true
		}
	case strings.HasPrefix(said, "<bash-input>"):
		addAside(t, at, "! "+tagged(said, "bash-input"))
	default:
		for _, tag := range outputTags {
			if strings.HasPrefix(said, "<"+tag+">") {
				addAside(t, at, tagged(said, tag))
				return true
			}
		}
		return false
	}
	return true
}

func addAside(t *agent.Transcript, at time.Time, said string) {
	if line := text.Summary(said); line != "" {
		t.Entries = append(t.Entries, agent.Entry{At: at, Kind: agent.Notice, Aside: true, Text: line})
	}
}

// commandLine is a slash command as it was typed.
func commandLine(said string) string {
	return strings.TrimSpace(tagged(said, "command-name") + " " + tagged(said, "command-args"))
}

// tagged is the text inside the first element of that name, or "".
func tagged(said, tag string) string {
	_, after, _ := strings.Cut(said, "<"+tag+">")
	inside, _, _ := strings.Cut(after, "</"+tag+">")
	return inside
}
